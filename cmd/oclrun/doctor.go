package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var device string
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Check that a device and its driver give right answers",
		Long: `Check that a device and its driver give right answers.

It tries each way of moving data, structs, local memory, fills, timers and each
family of numeric kernels, and compares the results with Go's. What it prints is
what a bug report needs. The exit status is 1 if a check fails.`,
		Example:           "  oclrun doctor\n  oclrun doctor --device gpu",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(c *cobra.Command, _ []string) error { return a.doctor(device, c.Root().Version) },
	}
	c.Flags().StringVar(&device, "device", "", "the `DEVICE`: gpu, cpu, an ID or part of a name (default $OCLRUN_DEVICE, or the best)")
	complete(c, "device", completeDevices)
	return c
}

type doctorJSON struct {
	Version string          `json:"version"`
	Device  deviceFields    `json:"device"`
	Checks  []doctor.Result `json:"checks"`
}

// doctor names each check before it runs, so that the output tells which one a driver has crashed or hung in.
func (a *app) doctor(device, version string) error {
	rt, err := oclrun.Open(oclrun.Config{Device: device})
	if err != nil {
		return err
	}
	defer rt.Close()
	d, out := rt.Device(), a.stdout
	if a.json {
		out = io.Discard
	}
	report := doctorJSON{Version: version, Device: deviceFields(d)}
	fmt.Fprintf(out, "oclrun %s\n%s  %-17s %s; %s\n\n", version, describeDevice(d, false), "vendor", d.Vendor, d.Version)
	var failed []string
	for _, check := range doctor.Checks {
		if _, err := fmt.Fprintf(out, "%-19s ", check.Name); err != nil {
			return err
		}
		result := check.Run(rt)
		fmt.Fprintln(out, strings.TrimSuffix(string(result.Status)+": "+result.Detail, ": "))
		if report.Checks = append(report.Checks, result); result.Status == doctor.Failed {
			failed = append(failed, check.Name)
		}
	}
	if a.json {
		err = a.printJSON(report)
	} else if failed == nil {
		_, err = fmt.Fprintln(out, "\nNo check has failed.")
	}
	if failed != nil {
		return errors.Join(fmt.Errorf("%d of %d checks have failed (%s); paste all of this output into a bug report",
			len(failed), len(doctor.Checks), strings.Join(failed, ", ")), err)
	}
	return err
}
