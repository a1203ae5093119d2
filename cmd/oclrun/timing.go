package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/bench/plot"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

// A timing is what bench and tune have in common: a call, how to measure it, and how to report.
type timing struct {
	call
	sampling     bench.Sampling
	bytes, flops string
	expects      []string
	tolerance    float64
	format       bench.Format
	plot         string
}

// A measurement is a command in two halves. measure runs in a child, and lead in the process that the user has started.
type measurement interface {
	lead(context.Context) error
	measure(context.Context) error
}

// command completes c for a measurement. Its context ends at the first Ctrl-C; a second ends the process.
func (t *timing) command(a *app, c *cobra.Command, budget time.Duration, m measurement) *cobra.Command {
	t.call.command(a, c, func(c *cobra.Command) error {
		if a.parent != nil {
			return m.measure(c.Context())
		}
		if a.json && c.Flags().Changed("format") && t.format != bench.JSON {
			return fmt.Errorf("choose one of --json and --format %s", t.format)
		} else if a.json {
			t.format = bench.JSON
		}
		if err := cmp.Or(t.checkNumbers(), checkPicture("--plot", &t.plot), overrideGuard()); err != nil {
			return err
		}
		ctx, stop := holdSignals(c.Context())
		defer stop()
		context.AfterFunc(ctx, stop)
		return m.lead(ctx)
	})
	f := c.Flags()
	f.DurationVar(&t.sampling.Budget, "time", budget, "sample each case for at most this `TIME`")
	f.Float64Var(&t.sampling.Noise, "noise", 0.01, "stop sampling once the median is known to within this `FRACTION`")
	f.BoolVar(&t.sampling.Flush, "flush", false, "evict the arguments from the device's cache before each sample")
	f.StringVar(&t.bytes, "bytes", "", "the `COUNT` of bytes that the kernel must move, for GB/s, as in '12*size'")
	f.StringVar(&t.flops, "flops", "", "the `COUNT` of operations that it must do, for GFLOP/s")
	f.StringArrayVar(&t.expects, "expect", nil, "the right result, as `name=value`, such as y=@want.npy; a wrong one gets no time")
	f.Float64Var(&t.tolerance, "tolerance", 1e-4, "the `FRACTION` by which a float in the result may be off")
	f.TextVar(&t.format, "format", bench.Table, "the `FORMAT`: table, json, csv or benchstat")
	f.StringVar(&t.plot, "plot", "", "draw the times in a `FILE` (.svg or .png)")
	complete(c, "format", oneOf("table", "json", "csv", "benchstat"))
	return c
}

func (t *timing) checkNumbers() error {
	switch s := t.sampling; {
	case !(t.tolerance >= 0):
		return fmt.Errorf("--tolerance is %v; give 0, or a fraction such as 1e-5", t.tolerance)
	case s.Budget <= 0:
		return fmt.Errorf("--time is %v; give more, as in 100ms", s.Budget)
	case !(0 < s.Noise && s.Noise < 1):
		return fmt.Errorf("--noise is %v; give a fraction between 0 and 1, such as 0.01 for 1%%", s.Noise)
	}
	return nil
}

func (s shape) checkMeasurable(size string) error {
	if array.Count(s.size) == 0 {
		return fmt.Errorf("--size %s is empty, so there is nothing to measure", size)
	}
	return nil
}

// checkPicture finds what is wrong with a picture's path before the measurements have taken their time.
func checkPicture(flag string, path *string) (err error) {
	if *path == "" {
		return nil
	}
	if ext := strings.ToLower(filepath.Ext(*path)); ext != ".svg" && ext != ".png" {
		return fmt.Errorf("%s %s: the file's name must end in .svg or .png", flag, *path)
	}
	if *path, err = destination(*path); err == nil {
		err = checkWritable(*path)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// draw saves a figure, if there is a path for it.
func draw(path string, figure func() (*plot.Figure, error)) error {
	if path == "" {
		return nil
	}
	f, err := figure()
	if err != nil {
		return err
	}
	return f.Save(path)
}

// fill gives a case its range, arguments and counts.
func (t *timing) fill(c *bench.Case, s shape, arguments []argument.Argument) error {
	count := func(flag, text string) (float64, error) {
		n, err := evaluate(s, flag, cmp.Or(text, "0"), s.names.Int)
		if err == nil && n < 0 {
			return 0, fmt.Errorf("--%s: %d is negative", flag, n)
		}
		return float64(n), err
	}
	var badBytes, badFlops error
	c.Size, c.Args, c.Sampling = s.Range, argument.Values(arguments), t.sampling
	c.Bytes, badBytes = count("bytes", t.bytes)
	c.Flops, badFlops = count("flops", t.flops)
	return errors.Join(badBytes, badFlops)
}

// progressBar returns a function that shows how far a message says the work has got, and one that clears the bar. Only a
// terminal is shown it. A bar that cannot be drawn is no reason to lose the results, so its errors are dropped.
func (t *timing) progressBar() (show func(message), finish func()) {
	f, isFile := t.app.stderr.(*os.File)
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(t.app.stderr),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(f.Fd()))),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	show = func(m message) {
		bar.ChangeMax(m.Total)
		bar.Describe(m.Best)
		_ = bar.Set(m.Done)
	}
	return show, func() { _ = bar.Finish() }
}
