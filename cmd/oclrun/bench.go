package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/bench/plot"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

type bencher struct {
	timing
	roofline string
	tuned    *tunedCall
}

func (a *app) benchCommand() *cobra.Command {
	b := new(bencher)
	c := b.command(a, &cobra.Command{
		Use:   "bench FILE --size N[,N,N] [flags] name=value...",
		Short: "Time a kernel, its transfers and the whole call",
		Long: `Time a kernel, its transfers and the whole call. Repeat --size, --precision or
--device to compare every combination. Ctrl-C keeps the results so far.`,
		Example: `  oclrun bench saxpy.cl --size 1e6 y=random:size x=random:size a=2.5
  oclrun bench saxpy.cl --size 1e4 --size 1e5 --size 1e6 --precision single,double \
      y=random:size x=random:size a=2.5 --flops '2*size' --plot scaling.svg`,
	}, time.Second, b)
	b.tuned = newTunedCall(&b.call, c)
	c.Flags().StringVar(&b.roofline, "roofline", "", "draw a roofline in a `FILE` (.svg or .png); it needs --bytes and --flops")
	return c
}

func (b *bencher) lead(ctx context.Context) error {
	if len(b.groups) > 1 {
		return errors.New("give one --group; tune compares several")
	}
	if b.roofline != "" && (b.bytes == "" || b.flops == "") {
		return errors.New("--roofline needs both --bytes and --flops")
	}
	if err := checkPicture("--roofline", &b.roofline); err != nil {
		return err
	}
	var results []bench.Result
	show, finish := b.progressBar()
	err := b.app.delegate(ctx, order{}, 0, func(m message) {
		m.Result.Reason = reword(m.Result.Reason)
		results = append(results, *m.Result)
		show(m)
	})
	if finish(); !slices.ContainsFunc(results, hasTime) {
		return err
	}
	// The pictures come first, since the reader of the standard output may never take it.
	return errors.Join(err, draw(b.plot, func() (*plot.Figure, error) { return plot.Scaling(results) }),
		draw(b.roofline, func() (*plot.Figure, error) { return plot.Roofline(results) }),
		bench.Write(b.app.stdout, b.format, results...))
}

func hasTime(r bench.Result) bool { return r.Failed == "" }

func (b *bencher) measure(ctx context.Context) error {
	sweep, err := b.plan()
	if err != nil {
		return err
	}
	var failure error // the first
	done, total := 0, len(sweep.Sizes)*max(len(sweep.Devices), 1)*max(len(sweep.Precisions), 1)
	sweep.Case = func(rt *oclrun.Runtime, _ int) (bench.Case, error) { // two shapes may have the same size
		c, err := b.caseFor(rt, b.sizes[done%len(b.sizes)])
		failure = cmp.Or(failure, err)
		return c, err
	}
	sweep.Progress = func(r bench.Result) {
		if done++; r.Range == "" && b.sizesNeedDevice() {
			r.N = 0 // it was never worked out
		}
		b.app.parent.send(message{Result: &r, Done: done, Total: total})
	}
	results, err := sweep.Run(ctx)
	if !slices.ContainsFunc(results, hasTime) {
		return cmp.Or(failure, err) // a mistake on the command line is told once, not for each case
	}
	return err
}

// sizesNeedDevice reports whether a size may depend on a kernel's types, or on what has been tuned for it.
func (b *bencher) sizesNeedDevice() bool { return b.tuned.store != "" || b.asksForArrays() }

// plan finds a mistake in any size before the time is spent on the others, where it can.
func (b *bencher) plan() (sweep bench.Sweep, err error) {
	for _, size := range b.sizes {
		n := 1 // until caseFor gives the true one
		if !b.sizesNeedDevice() {
			s, err := b.shapeOf(nil, size, bench.Config{})
			if err = cmp.Or(err, s.checkMeasurable(size)); err != nil {
				return sweep, err
			}
			n = array.Count(s.size)
		}
		sweep.Sizes = append(sweep.Sizes, n)
	}
	sweep.Devices = b.devices
	sweep.Precisions, err = b.parsePrecisions()
	return sweep, err
}

func (b *bencher) caseFor(rt *oclrun.Runtime, size string) (c bench.Case, err error) {
	k, s, err := b.tuned.prepare(rt, size)
	if err = cmp.Or(err, s.checkMeasurable(size)); err != nil {
		return c, err
	}
	c.Kernel, c.Size, c.N = k, s.Range, array.Count(s.size)
	arguments, err := b.arguments(k, s)
	if err != nil {
		return c, err
	}
	want, err := b.expected(k, s, arguments)
	c.Verify = want.verifier(arguments, b.tolerance)
	return c, cmp.Or(err, b.fill(&c, s, arguments))
}
