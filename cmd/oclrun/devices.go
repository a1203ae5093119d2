package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun/internal/pick"
	"github.com/oclrun/oclrun/ocl"
)

func (a *app) devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List the devices, their limits, and which is the default",
		Long: `List the devices, their limits, and which is the default.

The default is the one that $OCLRUN_DEVICE names or, failing that, the best:
a discrete GPU, then any GPU, then a CPU.`,
		Example:           "  oclrun devices\n  oclrun devices --json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return a.devices() },
	}
}

// devices lists what there is even if $OCLRUN_DEVICE names none of it, since that is when the list is needed.
func (a *app) devices() error {
	devices, err := ocl.Devices()
	if err != nil {
		return err
	}
	best, noDefault := pick.Device("")
	var text []string
	var all []deviceJSON
	for _, d := range devices {
		text, all = append(text, describeDevice(d, d.ID == best.ID)), append(all, deviceJSON{d.ID == best.ID, deviceFields(d)})
	}
	if a.json {
		err = a.printJSON(all)
	} else {
		_, err = fmt.Fprint(a.stdout, strings.Join(text, "\n"))
	}
	if err == nil && noDefault != nil {
		return fmt.Errorf("there is no default, with $OCLRUN_DEVICE as it is: %w", noDefault)
	}
	return err
}

func describeDevice(d ocl.Device, isDefault bool) string {
	text := d.String()
	if isDefault {
		text += ", the default"
	} else if !d.Available {
		text += ", not available"
	}
	images := "no"
	if d.Images {
		images = fmt.Sprintf("up to %s and %s", joinSizes(d.MaxImage2D[:], "×"), joinSizes(d.MaxImage3D[:], "×"))
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	for _, row := range [][2]string{
		{"driver", d.DriverVersion + "; " + strings.TrimSpace(d.LanguageVersion)},
		{"compute units", fmt.Sprintf("%d at %d MHz", d.ComputeUnits, d.ClockMHz)},
		{"work-group", fmt.Sprintf("up to %d work-items, within %s", d.MaxGroupSize, joinSizes(d.MaxGroupSizes[:], "×"))},
		{"global memory", fmt.Sprintf("%s, and %s in one buffer", size(d.GlobalMemory), size(d.MaxAlloc))},
		{"local memory", size(d.LocalMemory)},
		{"constant memory", size(d.ConstantMemory)},
		{"double precision", map[bool]string{true: "yes", false: "no"}[d.Double]},
		{"images", images},
	} {
		text += fmt.Sprintf("\n  %-17s %s", row[0], row[1])
	}
	return text + "\n"
}

func joinSizes(sizes []int, between string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", between)
}

type deviceJSON struct {
	Default bool `json:"default"`
	deviceFields
}

// deviceFields is an ocl.Device with the names that its fields have in JSON.
type deviceFields struct {
	ID               string         `json:"id"`
	Name             string         `json:"name"`
	Type             ocl.DeviceType `json:"type"`
	Platform         string         `json:"platform"`
	Vendor           string         `json:"vendor"`
	Version          string         `json:"version"`
	DriverVersion    string         `json:"driver_version"`
	LanguageVersion  string         `json:"language_version"`
	Profile          string         `json:"profile"`
	Extensions       []string       `json:"extensions"`
	Available        bool           `json:"available"`
	Double           bool           `json:"double"`
	Images           bool           `json:"images"`
	UnifiedMemory    bool           `json:"unified_memory"`
	ComputeUnits     int            `json:"compute_units"`
	ClockMHz         int            `json:"clock_mhz"`
	AddressBits      int            `json:"address_bits"`
	MaxGroupSize     int            `json:"max_group_size"`
	MaxGroupSizes    [3]int         `json:"max_group_sizes"`
	GlobalMemory     int64          `json:"global_memory"`
	GlobalCache      int64          `json:"global_cache"`
	MaxAlloc         int64          `json:"max_alloc"`
	LocalMemory      int64          `json:"local_memory"`
	ConstantMemory   int64          `json:"constant_memory"`
	MaxParameterSize int64          `json:"max_parameter_size"`
	MaxImage2D       [2]int         `json:"max_image_2d"`
	MaxImage3D       [3]int         `json:"max_image_3d"`
}
