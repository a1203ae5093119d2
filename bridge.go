package oclrun

import (
	"errors"

	"github.com/oclrun/oclrun/internal/bridge"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/ocl"
)

func init() {
	bridge.Device = func(runtime any) (*move.Device, error) {
		rt := runtime.(*Runtime)
		if err := rt.check(); err != nil {
			return nil, err
		}
		return rt.device, nil
	}
	bridge.ImageUse = func(kernel any, param int) []string { return kernel.(*Kernel).info.Params[param].ImageUse }
	bridge.Timed = func(kernel any, size ocl.Range, args []any) (phases move.Phases, err error) {
		k, c, err := prepare(kernel.(*Kernel), size, args)
		if c == nil {
			return phases, err
		}
		c.Phases = &phases
		err = k.program.runtime.scheduler.Run(c)
		return phases, err
	}
	bridge.Snapshot = func(kernel any, size ocl.Range, args []any) (*move.Snapshot, error) {
		_, c, err := prepare(kernel.(*Kernel), size, args)
		if c == nil {
			return new(move.Snapshot), err
		}
		snapshot, err := c.Snapshot()
		return snapshot, errors.Join(err, c.Free())
	}
}
