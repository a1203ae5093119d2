package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
)

type runner struct {
	call
	tuned   *tunedCall
	saves   []string
	noGuard bool
}

func (a *app) runCommand() *cobra.Command {
	r := new(runner)
	c := r.command(a, &cobra.Command{
		Use:   "run FILE --size N[,N,N] [flags] name=value...",
		Short: "Run a kernel, and print what it may have written",
		Long: `Run a kernel, and print what it may have written. Long arrays are shortened;
--json and --save give them whole. A write outside an argument is an error.`,
		Example: `  oclrun run saxpy.cl --size 3 y=1,2,3 x=4,5,6 a=2.5
  oclrun run sum.cl --size 1024 sums=zeros:4 v=@data.csv:height tmp=local:256
  oclrun run blur.cl --size 640,480 src=@photo.png dst=zeros:640,480 --save dst=out.png`,
	}, func(c *cobra.Command) error { return r.run(c.Context()) })
	r.tuned = newTunedCall(&r.call, c)
	addSaveFlag(c, &r.saves)
	c.Flags().BoolVar(&r.noGuard, "no-guard", false, "do not look for writes outside the arguments, which takes memory and time")
	return c
}

func (r *runner) run(ctx context.Context) error {
	if len(r.sizes) > 1 || len(r.groups) > 1 {
		return errors.New("give one --size and one --group, with commas between dimensions; bench and tune compare several")
	}
	if r.noGuard {
		if err := overrideGuard(); err != nil {
			return err
		}
	}
	rt, err := r.open(!r.noGuard && os.Getenv("OCLRUN_GUARD") == "") // if that is set, it decides
	if err != nil {
		return err
	}
	defer rt.Close()
	k, s, err := r.tuned.prepare(rt, r.sizes[0])
	if err != nil {
		return err
	}
	return r.launch(ctx, k, s)
}

func (r *runner) launch(ctx context.Context, k *oclrun.Kernel, s shape) error {
	arguments, err := r.arguments(k, s)
	if err != nil {
		return err
	}
	saves, err := r.app.planSaves(r.saves, arguments, s.size)
	if err != nil {
		return err
	}
	return r.app.produce(ctx, arguments, saves, flatLists, func() error { return oclrun.Run(k, s.Range, argument.Values(arguments)...) })
}
