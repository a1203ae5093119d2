package num

import (
	"context"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
)

// do runs work as one operation. Its error is that of the named exported function.
func do(rt *oclrun.Runtime, function string, work func(operation) error) error {
	return begin(context.Background(), rt, function, func(op operation) error { return op.End(work(op)) })
}

// begin is do for work that ends the operation itself.
func begin(ctx context.Context, rt *oclrun.Runtime, function string, work func(operation) error) error {
	err := (*engine.Runtime)(rt).Check()
	if err == nil {
		err = deviceOf(rt).Fitting(func(d compute.Device) error {
			op, err := (*engine.Runtime)(rt).NewOperation(ctx)
			if err != nil {
				return err
			}
			return work(operation{compute.Op{Operation: op, Device: d}})
		})
	}
	return errorOf(function, err)
}

func errorOf(function string, err error) error {
	if err != nil {
		return fmt.Errorf("num.%s: %w", function, err)
	}
	return nil
}

// deviceOf takes a runtime that has been checked.
func deviceOf(rt *oclrun.Runtime) compute.Device {
	return compute.Device{Device: (*engine.Runtime)(rt).Hardware()}
}

// An operation is one call of an exported function. It checks its operands, and hands them to a family of kernels.
type operation struct{ compute.Op }
