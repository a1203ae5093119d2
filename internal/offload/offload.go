// Package offload is gonum's BLAS and LAPACK with their costly routines on a device.
//
// A routine tries the device, and if that does not pay or does not work, it calls gonum's. So that gonum can always take over,
// the caller's memory is not written until the device has delivered every result.
package offload

import (
	"context"
	"errors"
	"log/slog"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
)

// A Device is where the routines are sent.
type Device struct {
	Runtime *engine.Runtime
	Always  bool // even those that are too small to gain by it, for tests
}

func (d Device) isGPU() bool {
	return d.Runtime.Check() == nil && compute.Device{Device: d.Runtime.Hardware()}.IsGPU()
}

// A request is one call of a routine.
type request struct {
	routine string
	m, n, k int  // its dimensions. If any is not positive, gonum gets it
	pays    bool // the device is expected to be faster
	valid   bool // gonum would not panic at the arguments, the matrices aside
}

var (
	errArguments = errors.New("its arguments are not valid")
	errTooSmall  = errors.New("it is too little work to repay the trip to the device")
)

// try runs work as an operation on the operands, which it only reads. If it returns false, gonum must do the routine.
func try[T float](d Device, r request, work func(compute.Op) error, operands ...view[T]) bool {
	for _, v := range operands {
		r.valid = r.valid && v.isValid()
	}
	var err error
	switch {
	case min(r.m, r.n, r.k) <= 0 || !r.pays && !d.Always:
		err = errTooSmall
	case !r.valid:
		err = errArguments
	default:
		err = operate(d.Runtime, work, operands)
	}
	if ctx := context.Background(); err != nil && d.Runtime.Logs(ctx) {
		d.Runtime.Log(ctx, "fallback", nil, slog.String("routine", r.routine), slog.Int("m", r.m), slog.Int("n", r.n), slog.Int("k", r.k),
			slog.Any("reason", err))
	}
	return err == nil
}

func operate[T float](rt *engine.Runtime, work func(compute.Op) error, operands []view[T]) error {
	if err := rt.Check(); err != nil {
		return err
	}
	return compute.Device{Device: rt.Hardware()}.Fitting(func(d compute.Device) error {
		op, err := rt.NewOperation(context.Background())
		if err != nil {
			return err
		}
		err = d.CheckKind(compute.KindFor[T]())
		for _, v := range operands {
			err = errors.Join(err, op.Use(v.matrix().Data.Data, false))
		}
		if err == nil {
			err = work(compute.Op{Operation: op, Device: d})
		}
		return op.End(err)
	})
}
