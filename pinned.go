package oclrun

import (
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/ocl"
)

// Pinned is a slice in host memory that a discrete GPU transfers directly, at the full speed of its link and with no
// work for the CPU. On other devices it is ordinary memory.
//
// The collector cannot tell when the slice is no longer used, so the memory stays until Close, even if the runtime
// is closed first. To touch the slice after Close may crash the program.
type Pinned[T any] struct {
	memory *memory.Pinned
	slice  []T
}

// NewPinned returns n zeros. Pinning takes far longer than a transfer, so it pays for memory that is used many times.
func NewPinned[T any](rt *Runtime, n int) (*Pinned[T], error) {
	elem := reflect.TypeFor[T]()
	plan, err := storagePlan(rt, elem, ocl.Auto)
	if err == nil && n < 0 {
		err = fmt.Errorf("the length %d is negative", n)
	}
	if err != nil {
		return nil, wrap("NewPinned", err)
	}
	pinned, err := rt.inner().NewPinned(plan.Size(n, elem))
	if err != nil {
		return nil, wrap("NewPinned", err)
	}
	return &Pinned[T]{pinned, pack.Elements[T](pinned.Bytes)}, nil
}

// Slice returns the elements. Pass it, or any part of it, to a call as any other slice.
func (p *Pinned[T]) Slice() []T {
	if p == nil || p.memory == nil || p.memory.Closed() {
		return nil
	}
	return p.slice
}

// Close frees the memory once the calls and jobs that use it have ended. It may be repeated.
func (p *Pinned[T]) Close() error {
	if p != nil && p.memory != nil {
		p.memory.Close()
	}
	return nil
}
