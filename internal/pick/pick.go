// Package pick chooses a device from the words of Config.Device.
package pick

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// Device returns the device that Config.Device stands for: the Best of all, with $OCLRUN_DEVICE for "".
func Device(want string) (ocl.Device, error) {
	devices, err := ocl.Devices()
	if err != nil {
		return ocl.Device{}, err
	}
	return Best(devices, cmp.Or(want, os.Getenv("OCLRUN_DEVICE")))
}

// All returns every available device that Config.Device stands for. With no words, that is every GPU, or else the Best.
func All(want string) ([]ocl.Device, error) {
	best, err := Device(want)
	want = strings.ToLower(strings.TrimSpace(cmp.Or(want, os.Getenv("OCLRUN_DEVICE"))))
	if err != nil || want == "" && best.Type != ocl.GPU {
		return []ocl.Device{best}, err
	}
	devices, err := ocl.Devices()
	return fitting(devices, cmp.Or(want, string(ocl.GPU))), err
}

func fitting(devices []ocl.Device, want string) []ocl.Device {
	return slices.DeleteFunc(slices.Clone(devices), func(d ocl.Device) bool { return !d.Available || !describes(want, d) })
}

// Best returns the best available device that want describes: a type, an ID, or a part of the name of the device,
// its vendor or its platform, in any case. The empty string describes them all.
func Best(devices []ocl.Device, want string) (ocl.Device, error) {
	want = strings.ToLower(strings.TrimSpace(want))
	fits := fitting(devices, want)
	if len(fits) == 0 {
		return ocl.Device{}, &noMatch{want, devices}
	}
	return slices.MaxFunc(fits, func(a, b ocl.Device) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.ComputeUnits*a.ClockMHz, b.ComputeUnits*b.ClockMHz))
	}), nil
}

func describes(want string, d ocl.Device) bool {
	switch ocl.DeviceType(want) {
	case ocl.GPU, ocl.CPU, ocl.Accelerator:
		return d.Type == ocl.DeviceType(want)
	}
	names := d.Name + "\n" + d.Vendor + "\n" + d.Platform + "\n" + d.Version // only the last says "PoCL"
	return want == d.ID || strings.Contains(strings.ToLower(names), want)
}

func rank(d ocl.Device) int {
	switch {
	case trait.IsSimulator(d.Platform):
		return 0
	case d.Type == ocl.GPU && !d.UnifiedMemory:
		return 4
	case d.Type == ocl.GPU:
		return 3
	case d.Type == ocl.CPU:
		return 2
	}
	return 1
}

// noMatch is an ocl.ErrNoDevice that lists what there is to choose from.
type noMatch struct {
	want    string
	devices []ocl.Device
}

func (e *noMatch) Unwrap() error { return ocl.ErrNoDevice }

func (e *noMatch) Error() string {
	var list strings.Builder
	for _, d := range e.devices {
		list.WriteString("\n\t" + d.String())
		if !d.Available {
			list.WriteString(", not available")
		}
	}
	return fmt.Sprintf("no OpenCL device matches %q; install its driver, or name one of these by ID, type or part of its name:%s",
		e.want, &list)
}

// Driver returns the binding's view of a device that ocl.Devices listed.
func Driver(d ocl.Device) (*cl.Device, error) {
	platforms, err := cl.Platforms()
	if err != nil {
		return nil, err
	}
	var platform, device int
	if _, err := fmt.Sscanf(d.ID, "%d:%d", &platform, &device); err != nil {
		return nil, err
	}
	return platforms[platform].Devices[device], nil
}
