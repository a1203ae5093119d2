package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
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

// command completes c for a measurement. The context that do gets ends at the first Ctrl-C; a second ends the process,
// which is the way out of a kernel that never returns.
func (t *timing) command(a *app, c *cobra.Command, budget time.Duration, do func(context.Context) error) *cobra.Command {
	t.call.command(a, c, func(c *cobra.Command) error {
		if a.json && c.Flags().Changed("format") && t.format != bench.JSON {
			return fmt.Errorf("choose one of --json and --format %s", t.format)
		} else if a.json {
			t.format = bench.JSON
		}
		if err := cmp.Or(t.checkNumbers(), checkPicture("--plot", &t.plot), overrideGuard()); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop)
		return do(ctx)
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

// measurable works out a range that is not empty.
func (t *timing) measurable(size, group string, defines map[string]any) (shape, error) {
	s, err := t.shape(size, group, defines)
	if err == nil && array.Count(s.size) == 0 {
		err = fmt.Errorf("--size %s is empty, so there is nothing to measure", size)
	}
	return s, err
}

// checkPicture finds what is wrong with a picture's path before the measurements have taken their time.
func checkPicture(flag string, path *string) (err error) {
	if *path == "" {
		return nil
	}
	if ext := strings.ToLower(filepath.Ext(*path)); ext != ".svg" && ext != ".png" {
		return fmt.Errorf("%s %s: the file's name must end in .svg or .png", flag, *path)
	}
	if *path, err = destination(*path); err != nil {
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
		n, err := s.names.Int(cmp.Or(text, "0"))
		if err == nil && n < 0 {
			err = fmt.Errorf("%d is negative", n)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", flag, err)
		}
		return float64(n), nil
	}
	var badBytes, badFlops error
	c.Size, c.Args, c.Sampling = s.Range, argument.Values(arguments), t.sampling
	c.Bytes, badBytes = count("--bytes", t.bytes)
	c.Flops, badFlops = count("--flops", t.flops)
	return errors.Join(badBytes, badFlops)
}

// measuring calls do with a progress bar, which only a terminal is shown.
func (t *timing) measuring(total int, do func(*progressbar.ProgressBar) error) error {
	f, isFile := t.app.stderr.(*os.File)
	bar := progressbar.NewOptions(total, progressbar.OptionSetWriter(t.app.stderr),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(f.Fd()))),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	defer bar.Finish() //nolint:errcheck // a bar that cannot be drawn is no reason to lose the results
	return t.app.keepingStdoutIf(t.format != bench.Table, func() error { return do(bar) })
}
