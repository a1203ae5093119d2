package compute

import (
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// A Call is a launch that is being given its arguments, in order. Launch ends it.
type Call struct {
	*engine.Call
	perGroup    int // if not 0, the arrays that are passed are split, with so many elements for each work-group
	refusesNull bool
}

// Begin begins a launch of k.
func (op Op) Begin(k *engine.Kernel) Call {
	return Call{Call: op.Call(k), refusesNull: op.Traits.Has(trait.RefusesNull)}
}

// Splitting lets the engine run the call in pieces, so that host arrays may be larger than the device's memory. The operation
// must have been admitted for its SplitCopies.
func (c Call) Splitting(perGroup int) Call { c.perGroup = perGroup; return c }

// Ints passes integers, for parameters of any numeric type.
func (c Call) Ints(values ...int) Call { c.Call.Ints(values...); return c }

// Values passes anything that oclrun.Run takes.
func (c Call) Values(values ...any) Call { c.Call.Values(values...); return c }

// Array passes a with no gaps, and reads it back unless the parameter is const. The zero array is for a pointer that
// the kernel will not use. It need not be NULL, so another argument must tell the kernel.
func (c Call) Array(a Array) Call { return c.pass(a, arg.Declared) }

// Output passes an array of which the kernel writes every element. It is neither sent nor cleared, and if it overlaps an
// input, the kernel writes to a copy.
func (c Call) Output(a Array) Call { return c.pass(a, arg.Overwritten) }

// OutputOver is Output for a kernel that reads each element of its sources before it writes that of a, and no other. So a
// needs no copy if it is one of their arrays.
func (c Call) OutputOver(a Array, sources ...*Source) Call {
	for _, s := range sources {
		if s.Reads(a.Same) {
			return c.Array(a)
		}
	}
	return c.Output(a)
}

// unused is an element of any of num's types.
var unused any = ocl.In(ocl.Raw(make([]byte, 8)))

func (c Call) pass(a Array, direction arg.Direction) Call {
	switch {
	case a.Data.Elem == nil && c.refusesNull: // as clvk does
		c.Values(unused)
	case a.Data.Elem == nil:
		c.Values(nil)
	case c.perGroup > 0:
		c.Split(a.Data, direction, c.perGroup)
	default:
		c.Call.Array(a.Data, direction)
	}
	return c
}

// Flag returns a bool as a kernel takes it.
func Flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Widened passes an array that ends with a's elements, and the number that come before them. It saves each launch a copy
// of a Buffer's slice.
func (c Call) Widened(a Array) Call {
	skip := 0
	a.Data, skip = a.Data.Widen(Alignment)
	return c.Array(a).Ints(skip)
}

// Front passes an array of which the kernel writes the first n elements, and no others. The sources are those of
// [Call.OutputOver], and a may be the zero array.
func (c Call) Front(a Array, n int, sources ...*Source) Call {
	if a.N == 0 {
		return c.Array(a)
	}
	if a = a.Slice(0, grid.CeilDiv(n, a.Grain())*a.Grain()); a.N == n {
		return c.OutputOver(a, sources...)
	}
	return c.Array(a)
}
