package csrc

import (
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// Usage is what a kernel's source shows of how the kernel must be called.
type Usage struct {
	Groups grid.Hint
	Params []ParamUsage
	// PerGroup says that the kernel uses a group's id by itself, as in sums[get_group_id(0)].
	PerGroup bool

	// The local variables that the kernel declares and uses:
	LocalBytes  int  // they take at least so many bytes
	LocalArray  bool // one of them is more than a number or a vector
	LocalsKnown bool // it declares no others, not even unused ones
}

// ParamUsage is what the source shows of a pointer parameter.
type ParamUsage struct {
	// Accessed lists the kinds of number that the kernel reads or writes through the pointer, after any casts. Opaque
	// stands for a struct, or for a type that is not known.
	Accessed []spec.Kind
	// Indices are those at which the last work-item of a one-dimensional group uses the pointer.
	Indices []grid.Index
}

// Usage reads a kernel. If it cannot, the result says nothing.
func (d *Declarations) Usage(kernel string) Usage {
	f := d.functions[kernel]
	if f == nil || f.body == nil {
		return Usage{}
	}
	w := newWalker(d.scope)
	// The kernels share a budget for the functions that they call, which keeps the time linear in the source's size.
	w.functions, w.sizes, w.budget = d.functions, d.sizes, (8*d.tokens+1<<17)/max(len(d.kernels), 1)
	uses, args := make([]paramUse, len(f.params)), make([]value, len(f.params))
	for i, param := range f.params {
		switch {
		case param.shape.isPointer():
			uses[i].declared = param.shape.Elem
			args[i].pointer = pointer{&uses[i], param.shape.Elem}
		case param.shape.isInteger():
			args[i].sum = variableFor(firstParam + symbol(i))
		default:
			args[i] = w.unknown(false)
		}
	}
	w.enter(f, args)

	u := w.usage
	u.Groups, u.LocalsKnown = w.hint(), !w.missedKernel && len(w.used) == len(w.declared)
	for _, use := range uses {
		if !use.adjacent {
			use.Indices = append(use.Indices, use.perhaps...)
		}
		u.Params = append(u.Params, use.ParamUsage)
	}
	return u
}

// An observer gathers a kernel's Usage from the values that the walker meets.
type observer struct {
	usage          Usage
	dims           [3]dimension
	steps          map[int64]bool       // the constants by which indices advance
	ranges         map[product][2]int64 // the first and last values of loop counters
	declared, used map[*node]bool       // the local variables; those that are used are counted in usage
	missedKernel   bool                 // a kernel that this one calls, and whose local memory it shares, was not walked
}

// maxFacts limits each list of facts, which a call has to go through.
const maxFacts = 16

func addFact[T comparable](facts []T, fact T) []T {
	if len(facts) == maxFacts || slices.Contains(facts, fact) {
		return facts
	}
	return append(facts, fact)
}
