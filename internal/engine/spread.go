package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/oclrun/oclrun/internal/grid"
)

// Spread runs one call in pieces on the devices of several kernels. Each device has a Call of its own, and they share a progress.
func Spread(ctx context.Context, kernels []*Kernel, request grid.Request, args []any) error {
	calls, err := bindAll(ctx, kernels, request, args)
	if err != nil || calls[0].empty() {
		for _, c := range calls {
			_ = c.End(err)
		}
		return err
	}
	if slices.ContainsFunc(calls, func(c *Call) bool { return c.whyWhole() != "" }) {
		for _, c := range calls[1:] {
			_ = c.End(nil)
		}
		return calls[0].Run()
	}
	step := 1
	for _, c := range calls {
		step = max(step, c.bound.Step())
	}
	p := newProgress(ctx, calls[0].bound.Groups(), step)
	p.several = len(calls) > 1
	for _, c := range calls { // all before any runs, since Divide copies the inputs that pieces would overwrite
		c.ctx, c.progress, c.division = p.ctx, p, c.bound.Divide(request)
	}
	var wg sync.WaitGroup
	for _, c := range calls {
		rt := c.runtime
		wg.Go(func() { p.fail(rt, c.Run()) })
	}
	wg.Wait()
	return p.result()
}

// bindAll returns a bound call of each kernel, all with the same work-groups. If it fails, it returns those that it has begun.
func bindAll(ctx context.Context, kernels []*Kernel, request grid.Request, args []any) (calls []*Call, err error) {
	if len(kernels) == 0 {
		return nil, errors.New("oclrun: Spread has no kernel; pass one for each runtime, from its Kernel method")
	}
	onDevice := func(k *Kernel, err error) error {
		if k.Info() == nil || len(kernels) == 1 {
			return err
		}
		return fmt.Errorf("on the device %v: %w", k.program.runtime.config.Device, err)
	}
	for _, k := range kernels {
		c, err := k.Begin(ctx)
		if err != nil {
			return calls, onDevice(k, err)
		}
		if calls = append(calls, c); k.info.Name != kernels[0].info.Name {
			return calls, fmt.Errorf("oclrun: Spread runs one kernel, and is given %s and %s", kernels[0].info.Name, k.info.Name)
		}
		if c.Bind(request, args).err != nil {
			return calls, onDevice(k, c.err)
		}
	}
	if !calls[0].bound.IsSplit() {
		return calls, errors.New("oclrun: Spread needs arguments that divide among the devices; wrap them in ocl.Split")
	}
	// Left to choose, devices choose differently. The smallest group fits them all.
	smallest := slices.MinFunc(calls, func(a, b *Call) int { return a.bound.Launch.GroupItems() - b.bound.Launch.GroupItems() }).bound.Launch
	for _, c := range calls {
		if c.fail(c.bound.Regroup(request, smallest)); c.err != nil {
			return calls, onDevice(c.kernel, c.err)
		}
	}
	return calls, nil
}
