// Package arg holds the insides of the argument markers that package ocl exports, and the error that any layer
// returns about one argument.
package arg

import (
	"fmt"
	"reflect"
)

// A Direction says which way an argument's data moves.
type Direction uint8

// The directions.
const (
	Declared Direction = iota // as the parameter's declaration implies
	In
	Out
	// Overwritten is Out for an argument of which the kernel writes every byte, so that it need not be cleared first.
	// Only the project's own kernels are trusted with it.
	Overwritten
)

// A Marker wraps an argument. ocl.Arg converts to it.
type Marker struct {
	value     any
	direction Direction
	asBytes   bool
	split     bool
}

// Mark wraps value.
func Mark(value any, d Direction) Marker { return Marker{value: value, direction: d} }

// MarkAsBytes wraps a value that is to pass as it lies in memory.
func MarkAsBytes(value any) Marker { return Marker{value: value, asBytes: true} }

// AsBytes reports whether MarkAsBytes made m.
func (m Marker) AsBytes() bool { return m.asBytes }

// MarkSplit wraps a value that divides among a range.
func MarkSplit(value any) Marker { return Marker{value: value, split: true} }

// Split reports whether MarkSplit made m.
func (m Marker) Split() bool { return m.split }

// Value returns what was wrapped.
func (m Marker) Value() any { return m.value }

// Direction returns how it was wrapped.
func (m Marker) Direction() Direction { return m.direction }

// Raw is the value inside the Marker that ocl.Raw returns.
type Raw []byte

// Local asks for local memory. ocl.LocalSpec converts to it.
type Local struct {
	n       int
	elem    uint8 // an ocl.Type
	perItem bool
}

// NewLocal returns a request for n elements, per work-item or per work-group.
func NewLocal(n int, elem uint8, perItem bool) Local { return Local{n, elem, perItem} }

// Parts returns what NewLocal was given.
func (l Local) Parts() (n int, elem uint8, perItem bool) { return l.n, l.elem, l.perItem }

// An Error is about the argument at Index. The engine adds the kernel and the parameter.
type Error struct {
	Index int
	Got   reflect.Type // of the argument, if the call has none at Index yet
	Err   error
}

// Errorf returns an *Error.
func Errorf(index int, format string, args ...any) error {
	return &Error{Index: index, Err: fmt.Errorf(format, args...)}
}

// Blame returns err as an *Error, or nil if it is nil.
func Blame(index int, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Index: index, Err: err}
}

func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
