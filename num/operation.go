package num

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// An operation is one call of an exported function. It checks its operands, is admitted, and then launches its kernels.
type operation struct {
	*engine.Operation
	device
}

// do runs work as one operation. Its error is that of the named exported function.
func do(rt *oclrun.Runtime, function string, work func(operation) error) error {
	return begin(context.Background(), rt, function, func(op operation) error { return op.End(work(op)) })
}

// begin is do for work that ends the operation itself.
func begin(ctx context.Context, rt *oclrun.Runtime, function string, work func(operation) error) error {
	err := (*engine.Runtime)(rt).Check()
	if err == nil {
		err = deviceOf(rt).fitting(func(d device) error {
			op, err := (*engine.Runtime)(rt).NewOperation(ctx)
			if err != nil {
				return err
			}
			return work(operation{op, d})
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

// admit waits for the operation's turn. Its launches get the operands whole, and it takes so many bytes of scratch memory.
func (op operation) admit(scratch int) error { return op.Admit(op.Copies(math.MaxInt) + scratch) }

// scratch returns n undefined elements of a kind, on the device.
func (op operation) scratch(kind spec.Kind, n int) (array, error) {
	plan, err := pack.Native(pack.GoType(kind))
	if err != nil {
		return array{}, err
	}
	data, err := op.Scratch(pack.GoType(kind), n, plan)
	return array{shape{n: n}, kind, data}, err
}

// scratchLike returns scratch memory that can be copied to and from a.
func (op operation) scratchLike(a array) (array, error) {
	if a.data.Elem == nil {
		return op.scratch(a.kind, a.n)
	}
	plan, err := pack.Native(a.data.Elem)
	if err != nil {
		return array{}, err
	} else if a.onDevice() {
		plan = a.data.Storage.Plan()
	}
	data, err := op.Scratch(a.data.Elem, a.n, plan)
	return array{shape{n: a.n}, a.kind, data}, err
}

// A call is a launch that is being given its arguments, in order. Launch ends it.
type call struct {
	*engine.Call
	perGroup    int // if not 0, the arrays that are passed are split, with so many elements for each work-group
	refusesNull bool
}

func (op operation) call(k *engine.Kernel) call {
	return call{Call: op.Call(k), refusesNull: op.Traits.Has(trait.RefusesNull)}
}

// splitting lets the engine run the call in pieces, so that host arrays may be larger than the device's memory. The operation
// must have been admitted for its SplitCopies.
func (c call) splitting(perGroup int) call { c.perGroup = perGroup; return c }

func (c call) ints(values ...int) call   { c.Ints(values...); return c }
func (c call) values(values ...any) call { c.Values(values...); return c }

// array passes a with no gaps, and reads it back unless the parameter is const. The zero array is for a pointer that
// the kernel will not use. It need not be NULL, so another argument must tell the kernel.
func (c call) array(a array) call { return c.pass(a, arg.Declared) }

// output passes an array of which the kernel writes every element. It is neither sent nor cleared, and if it overlaps an
// input, the kernel writes to a copy.
func (c call) output(a array) call { return c.pass(a, arg.Overwritten) }

// outputOver is output for a kernel that reads each element of its sources before it writes that of a, and no other. So a
// needs no copy if it is one of their arrays.
func (c call) outputOver(a array, sources ...*source) call {
	for _, s := range sources {
		if s.reads(a.same) {
			return c.array(a)
		}
	}
	return c.output(a)
}

// unused is an element of any of num's types.
var unused any = ocl.In(ocl.Raw(make([]byte, 8)))

func (c call) pass(a array, direction arg.Direction) call {
	switch {
	case a.data.Elem == nil && c.refusesNull: // as clvk does
		c.Values(unused)
	case a.data.Elem == nil:
		c.Values(nil)
	case c.perGroup > 0:
		c.Split(a.data, direction, c.perGroup)
	default:
		c.Array(a.data, direction)
	}
	return c
}

// flag returns a bool as a kernel takes it.
func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A device is what the choice of kernels and of their ranges depends on.
type device struct {
	*cl.Device
	groupLimit int // that a kernel has been found to have, or 0
}

// deviceOf takes a runtime that has been checked.
func deviceOf(rt *oclrun.Runtime) device { return device{Device: (*engine.Runtime)(rt).Hardware()} }

var errNoDouble = errors.New("the device has no double precision; use float32, or a Buffer from UploadAs(rt, data, ocl.Float32)")

func (d device) checkKind(k spec.Kind) error {
	if k == spec.Float64 && !d.Double {
		return errNoDouble
	}
	return nil
}

func (d device) widestFloat() spec.Kind { return engine.Numeric(d.Double) }

// isGPU reports whether kernels should be shaped for a GPU (many work-items that read side by side, and local memory) and
// not for a CPU (few work-items, each with a long run of vectors).
func (d device) isGPU() bool { return d.Traits.Has(trait.ManyThreads) }

// largestGroup is the most work-items in a group of any kernel, and GROUP in groupscan.cl.
const largestGroup = 256

// groupSize returns the work-items in a group of a kernel that is shaped for a GPU: a power of two.
func (d device) groupSize() int {
	return grid.FloorPow2(min(cmp.Or(d.groupLimit, largestGroup), d.MaxGroupSize, d.MaxGroupSizes[0]))
}

// takesTiles is isGPU for the kernels that need groups of largestGroup. Those for CPUs run anywhere.
func (d device) takesTiles() bool { return d.isGPU() && d.groupSize() == largestGroup }

// eachOf returns the range for a kernel that tests its index against n. Its groups are the same for any n, since PoCL
// compiles a kernel anew for each size of group.
func (d device) eachOf(n int) ocl.Range { return ocl.Dim(n).Group(d.groupSize()).Pad() }
