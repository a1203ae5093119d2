package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/bench/plot"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

type bencher struct {
	timing
	roofline string

	shapes  []shape
	kernels map[*oclrun.Runtime]*oclrun.Kernel
	failure error // the first
}

func (a *app) benchCommand() *cobra.Command {
	b := &bencher{kernels: map[*oclrun.Runtime]*oclrun.Kernel{}}
	c := b.command(a, &cobra.Command{
		Use:   "bench FILE --size N[,N,N] [flags] name=value...",
		Short: "Time a kernel, its transfers and the whole call",
		Long: `Time a kernel, its transfers and the whole call. Repeat --size, --precision or
--device to compare every combination. Ctrl-C keeps the results so far.`,
		Example: `  oclrun bench saxpy.cl --size 1e6 y=random:size x=random:size a=2.5
  oclrun bench saxpy.cl --size 1e4 --size 1e5 --size 1e6 --precision single,double \
      y=random:size x=random:size a=2.5 --flops '2*size' --plot scaling.svg`,
	}, time.Second, b.run)
	c.Flags().StringVar(&b.roofline, "roofline", "", "draw a roofline in a `FILE` (.svg or .png); it needs --bytes and --flops")
	return c
}

func (b *bencher) run(ctx context.Context) error {
	sweep, err := b.plan()
	if err != nil {
		return err
	}
	var results []bench.Result
	total := len(sweep.Sizes) * max(len(sweep.Devices), 1) * max(len(sweep.Precisions), 1)
	err = b.measuring(total, func(bar *progressbar.ProgressBar) (err error) {
		done := 0
		sweep.Case = func(rt *oclrun.Runtime, _ int) (bench.Case, error) { // two shapes may have the same size
			c, err := b.caseFor(rt, b.shapes[done%len(b.shapes)])
			b.failure = cmp.Or(b.failure, err)
			return c, err
		}
		sweep.Progress = func(bench.Result) { done++; _ = bar.Set(done) }
		results, err = sweep.Run(ctx)
		return err
	})
	if !slices.ContainsFunc(results, func(r bench.Result) bool { return r.Failed == "" }) {
		return cmp.Or(b.failure, err) // a mistake on the command line is told once, not for each case
	}
	for i := range results {
		results[i].Reason = reword(results[i].Reason)
	}
	return errors.Join(err, bench.Write(b.app.stdout, b.format, results...),
		draw(b.plot, func() (*plot.Figure, error) { return plot.Scaling(results) }),
		draw(b.roofline, func() (*plot.Figure, error) { return plot.Roofline(results) }))
}

func (b *bencher) plan() (sweep bench.Sweep, err error) {
	if len(b.groups) > 1 {
		return sweep, errors.New("give one --group; tune compares several")
	}
	if b.roofline != "" && (b.bytes == "" || b.flops == "") {
		return sweep, errors.New("--roofline needs both --bytes and --flops")
	}
	for _, size := range b.sizes {
		s, err := b.measurable(size, first(b.groups), b.options().Defines)
		if err != nil {
			return sweep, err
		}
		b.shapes, sweep.Sizes = append(b.shapes, s), append(sweep.Sizes, array.Count(s.size))
	}
	sweep.Devices = b.devices
	sweep.Precisions, err = b.parsePrecisions()
	return sweep, cmp.Or(err, checkPicture("--roofline", &b.roofline))
}

func (b *bencher) caseFor(rt *oclrun.Runtime, s shape) (c bench.Case, err error) {
	if b.kernels[rt] == nil {
		if b.kernels[rt], err = b.build(rt, b.options()); err != nil {
			return c, err
		}
	}
	c.Kernel = b.kernels[rt]
	b.app.noteWarnings(c.Kernel)
	arguments, err := b.arguments(c.Kernel, s)
	if err != nil {
		return c, err
	}
	want, err := b.expected(c.Kernel, s, arguments)
	c.Verify = want.verifier(arguments, b.tolerance)
	return c, cmp.Or(err, b.fill(&c, s, arguments))
}
