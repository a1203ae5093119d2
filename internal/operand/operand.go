// Package operand describes the memory that a caller passes: a slice, a gonum value or a Buffer. It calls no driver.
package operand

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/pack"
)

// An Array is elements of one Go type, in the host's memory or in a Buffer's. The host's may have gaps between its rows.
type Array struct {
	Elem reflect.Type
	Len  int

	Host    pack.View // empty for a Buffer
	Storage Storage   // nil for the host's memory
	Start   int       // the index in Storage of element 0
}

// Slice returns s as an Array.
func Slice[T any](s []T) Array {
	return Array{Elem: reflect.TypeFor[T](), Len: len(s), Host: pack.Slice(s)}
}

// ErrNotArray is the error of Of for a value that has no elements to refer to.
var ErrNotArray = errors.New("it is not an array; pass a slice, a Buffer, or a gonum vector or matrix")

// ErrNilPointer is the error of Of for a nil pointer that is not a Buffer.
var ErrNilPointer = errors.New("the pointer is nil")

// Of returns the elements of a slice, a Buffer or a gonum value, in row-major order, and the shape of the last. Elements
// that will be written are always the caller's own memory.
func Of(v any, written bool) (Array, Shape, error) {
	if b, ok := BufferOf(v); ok {
		a, err := b.Array()
		return a, Shape{}, err
	}
	value := reflect.ValueOf(v)
	if value.Kind() == reflect.Pointer && value.IsNil() {
		return Array{}, Shape{}, ErrNilPointer
	}
	if IsGonum(v) {
		return ofGonum(v, written)
	}
	if value.Kind() == reflect.Struct && IsGonum(reflect.Zero(reflect.PointerTo(value.Type())).Interface()) {
		return Array{}, Shape{}, errors.New("gonum's values are passed by pointer; put & before it")
	}
	if value.Kind() != reflect.Slice {
		return Array{}, Shape{}, ErrNotArray
	}
	return Array{Elem: value.Type().Elem(), Len: value.Len(), Host: pack.Of(value)}, Shape{}, nil
}

// OnDevice reports whether a is a Buffer or a part of one.
func (a *Array) OnDevice() bool { return a.Storage != nil }

// Whole reports whether a is all of a Buffer's memory.
func (a *Array) Whole() bool { return a.OnDevice() && a.Len == a.Storage.Len() }

// Grain returns the elements in a row of an array with gaps, and otherwise 1.
func (a *Array) Grain() int {
	if bytes := a.Host.RowBytes(); bytes > 0 {
		return bytes / int(a.Elem.Size())
	}
	return 1
}

// Part returns the elements from lo up to hi, which must lie within one grain or be whole grains.
func (a Array) Part(lo, hi int) Array {
	if a.Len = hi - lo; a.OnDevice() {
		a.Start += lo
	} else {
		size := int(a.Elem.Size())
		a.Host = a.Host.Part(lo*size, hi*size)
	}
	return a
}

// Range is Part for bounds that a caller has given.
func (a Array) Range(lo, hi int) (Array, error) {
	if lo < 0 || hi < lo || hi > a.Len {
		return Array{}, fmt.Errorf("the range [%d:%d] is not within the Buffer's %d elements", lo, hi, a.Len)
	}
	return a.Part(lo, hi), nil
}

// Widen returns a with the fewest elements before it that make it begin at a multiple of align in its Storage, and their
// number. A kernel that skips them can work on any part of a Buffer in place.
func (a Array) Widen(align int) (wide Array, skip int) {
	skip = a.Start % align
	a.Start, a.Len = a.Start-skip, a.Len+skip
	return a, skip
}

// Overlaps reports whether a and b share an element.
func (a *Array) Overlaps(b *Array) bool {
	if a.OnDevice() || b.OnDevice() {
		return a.Storage == b.Storage && max(a.Start, b.Start) < min(a.Start+a.Len, b.Start+b.Len)
	}
	return a.Host.Overlaps(b.Host)
}

// Same reports whether a and b are the same memory, in the same order.
func (a *Array) Same(b *Array) bool {
	return a.Storage == b.Storage && a.Host == b.Host && (!a.OnDevice() || a.Start == b.Start && a.Len == b.Len)
}

// CallMethods calls f, which must do nothing but use the methods of a caller's value, and returns a panic as an error.
func CallMethods(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("one of its methods panicked: %v", r)
		}
	}()
	f()
	return nil
}
