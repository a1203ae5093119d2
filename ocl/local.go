package ocl

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/arg"
)

// A LocalSpec is the argument for a local pointer: a length and an element type, and no memory. It is an immutable
// value that any number of calls may share. Its size in bytes is worked out, and checked, by the call.
type LocalSpec arg.Local

// Local asks for n elements of local memory per work-group, as R's clLocal does.
func Local(n int, t Type) LocalSpec { return LocalSpec(arg.NewLocal(n, uint8(t), false)) }

// LocalPerItem asks for n elements of local memory for each work-item of the group.
func LocalPerItem(n int, t Type) LocalSpec { return LocalSpec(arg.NewLocal(n, uint8(t), true)) }

// Len returns the n that the spec was made with.
func (l LocalSpec) Len() int {
	n, _, _ := arg.Local(l).Parts()
	return n
}

// String describes the spec, as in "local float32[256]" or "local auto[2] per work-item".
func (l LocalSpec) String() string {
	n, t, perItem := arg.Local(l).Parts()
	s := fmt.Sprintf("local %v[%d]", Type(t), n)
	if perItem {
		s += " per work-item"
	}
	return s
}
