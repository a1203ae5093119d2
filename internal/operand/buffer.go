package operand

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/pack"
)

// A Storage is the device memory behind a Buffer and its slices.
type Storage interface {
	Len() int
	// Plan returns how the elements are laid out at present.
	Plan() *pack.Plan
	// Usable returns an error if the memory, or its runtime, has been closed.
	Usable() error
}

// A Buffer is what oclrun.Buffer is without its type parameter.
type Buffer struct {
	elements Array
	isSlice  bool
	closed   atomic.Bool
}

// ErrBufferClosed is the gate.ErrClosed of a Buffer.
var ErrBufferClosed = fmt.Errorf("the Buffer is %w", gate.ErrClosed)

// A Ref is embedded in oclrun.Buffer, so that BufferOf can open it without anything being exported.
type Ref struct{ buffer *Buffer }

// NewRef returns a new Buffer of the elements. One that is a slice does not own their Storage.
func NewRef(elements Array, isSlice bool) Ref {
	return Ref{&Buffer{elements: elements, isSlice: isSlice}}
}

func (r *Ref) untyped() *Buffer { return r.buffer }

// BufferOf reports whether v is an *oclrun.Buffer, and returns its Buffer: nil if v is a nil pointer or a zero value.
func BufferOf(v any) (b *Buffer, ok bool) {
	holder, ok := v.(interface{ untyped() *Buffer })
	if ok { // the method panics for a nil pointer, also one that a caller's own type embeds
		_ = CallMethods(func() { b = holder.untyped() })
	}
	return b, ok
}

// Array returns the elements, and an error unless b is an open Buffer. b may be nil.
func (b *Buffer) Array() (Array, error) {
	switch {
	case b == nil:
		return Array{}, errors.New("the Buffer is nil or the zero value; make one with NewBuffer or Upload")
	case b.closed.Load():
		return b.elements, ErrBufferClosed
	}
	return b.elements, b.elements.Storage.Usable()
}

// Close marks b as closed. It reports whether b was open, and whether it owns its Storage.
func (b *Buffer) Close() (wasOpen, owner bool) {
	if b == nil {
		return false, false
	}
	return !b.closed.Swap(true), !b.isSlice
}
