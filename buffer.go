package oclrun

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// A Buffer is a row of T that stays on the device, as R's clBuffer does. A kernel takes it wherever it takes a []T,
// with nothing transferred. T is a number, a bool, or an array or a struct of them.
//
// Numbers are not converted for a kernel: they must be stored as the parameter's type, which UploadAs can choose.
// Structs take on the layout, and the members' types, of the last kernel that could write them.
type Buffer[T any] struct {
	ref
	runtime *engine.Runtime
}

type ref = operand.Ref

// AnyBuffer is a *Buffer[T] for any T.
type AnyBuffer interface {
	Len() int
	Storage() ocl.Type
	Close() error
	inner() *operand.Buffer
}

// NewBuffer returns a Buffer of n zeros.
func NewBuffer[T any](rt *Runtime, n int) (*Buffer[T], error) {
	plan, err := storagePlan(rt, reflect.TypeFor[T](), ocl.Auto)
	if err != nil {
		return nil, wrap("NewBuffer", err)
	}
	b, err := newBuffer[T](rt, n, plan, nil)
	return b, wrap("NewBuffer", err)
}

// Upload returns a Buffer with a copy of data.
func Upload[T any](rt *Runtime, data []T) (*Buffer[T], error) { return UploadAs(rt, data, ocl.Auto) }

// UploadAs is Upload with the numbers stored as another type, as R's as.clBuffer(x, ctx, "numeric") does. They are
// converted, both ways, as a slice's would be. ocl.Auto is T's own type.
func UploadAs[T any](rt *Runtime, data []T, storage ocl.Type) (*Buffer[T], error) {
	plan, err := storagePlan(rt, reflect.TypeFor[T](), storage)
	if err != nil {
		return nil, wrap("Upload", err)
	}
	view := pack.Slice(data)
	b, err := newBuffer[T](rt, len(data), plan, &view)
	return b, wrap("Upload", err)
}

func storagePlan(rt *Runtime, elem reflect.Type, storage ocl.Type) (*pack.Plan, error) {
	if err := rt.inner().Check(); err != nil {
		return nil, err
	}
	kind := match.KindOf(storage)
	switch storage {
	case ocl.Auto:
		return pack.Native(elem)
	case ocl.Numeric:
		kind = engine.Numeric(rt.inner().Config().Double)
	case ocl.Byte:
		kind = spec.Uint8
	}
	if kind == spec.Opaque {
		return nil, fmt.Errorf("%v is not an ocl.Type", storage)
	}
	return pack.Fit(elem, spec.Builtin(kind.String()))
}

func newBuffer[T any](rt *Runtime, n int, plan *pack.Plan, data *pack.View) (*Buffer[T], error) {
	elements, err := rt.inner().NewBuffer(reflect.TypeFor[T](), n, plan, data)
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{operand.NewRef(elements, false), rt.inner()}, nil
}

// inner returns nil for a nil or zero Buffer.
func (b *Buffer[T]) inner() *operand.Buffer {
	inner, _ := operand.BufferOf(b)
	return inner
}

// part returns the elements from lo up to hi of an open Buffer.
func (b *Buffer[T]) part(lo, hi int) (operand.Array, error) {
	all, err := b.inner().Array()
	if err != nil {
		return all, err
	}
	return all.Range(lo, hi)
}

// do applies a method to the elements from lo up to hi.
func (b *Buffer[T]) do(name string, lo, hi int, method func(operand.Array) error) error {
	part, err := b.part(lo, hi)
	if err == nil {
		err = method(part)
	}
	if err == nil {
		return nil
	}
	return wrap("Buffer."+name, err)
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	all, _ := b.inner().Array() // even if it is closed
	return all.Len
}

// Storage returns the type that the numbers have on the device: never ocl.Numeric, but what that stood for. For
// structs and bools it returns ocl.Auto.
func (b *Buffer[T]) Storage() ocl.Type {
	all, _ := b.inner().Array()
	if !all.OnDevice() {
		return ocl.Auto
	}
	return match.TypeOf(all.Storage.Plan().Scalar)
}

// Read returns a copy of the elements.
func (b *Buffer[T]) Read() (data []T, err error) {
	if err := b.do("Read", 0, b.Len(), func(all operand.Array) error {
		data = make([]T, all.Len)
		return b.runtime.Read(pack.Slice(data), all, false)
	}); err != nil {
		return nil, err
	}
	return data, nil
}

// ReadAt fills dst with the elements from offset on.
func (b *Buffer[T]) ReadAt(dst []T, offset int) error {
	return b.do("ReadAt", offset, offset+len(dst), func(part operand.Array) error { return b.runtime.Read(pack.Slice(dst), part, false) })
}

// WriteAt sets the elements from offset on to src. If a value does not fit the storage, nothing is written.
func (b *Buffer[T]) WriteAt(src []T, offset int) error {
	return b.do("WriteAt", offset, offset+len(src), func(part operand.Array) error { return b.runtime.Write(part, pack.Slice(src)) })
}

// Fill sets every element to value, on the device.
func (b *Buffer[T]) Fill(value T) error {
	return b.do("Fill", 0, b.Len(), func(all operand.Array) error { return b.runtime.Fill(all, pack.Slice([]T{value})) })
}

// CopyFrom sets the elements to those of src, which has as many and may overlap b. The copy is made on the device,
// unless the two are stored differently.
func (b *Buffer[T]) CopyFrom(src *Buffer[T]) error {
	return b.do("CopyFrom", 0, b.Len(), func(all operand.Array) error {
		from, err := src.inner().Array()
		if err != nil {
			return err
		}
		return b.runtime.Copy(all, from)
	})
}

// Slice returns the elements from lo up to hi as a Buffer that shares b's memory. Closing the slice leaves b open;
// closing the Buffer that owns the memory closes all its slices.
func (b *Buffer[T]) Slice(lo, hi int) (slice *Buffer[T], err error) {
	err = b.do("Slice", lo, hi, func(part operand.Array) error {
		slice = &Buffer[T]{operand.NewRef(part, true), b.runtime}
		return nil
	})
	return slice, err
}

// String describes the Buffer and shows its first elements, as in "Buffer[float64] of 1000, stored as float32:
// [0 0.5 1 1.5 2 2.5 3 3.5 ...]". It waits for the jobs that write the Buffer.
func (b *Buffer[T]) String() string {
	const shown = 8
	elem := reflect.TypeFor[T]()
	text := fmt.Sprintf("Buffer[%v] of %d", elem, b.Len())
	if b.Storage() != match.TypeOf(pack.ScalarKind(elem)) {
		text += ", stored as " + b.Storage().String()
	}
	first := make([]T, min(b.Len(), shown))
	part, err := b.part(0, len(first))
	if err == nil {
		err = b.runtime.Read(pack.Slice(first), part, true)
	}
	if err != nil {
		return text + ": " + err.Error()
	}
	if text += ": " + fmt.Sprint(first); b.Len() > shown {
		text = strings.TrimSuffix(text, "]") + " ...]"
	}
	return text
}

// Close frees the memory once the jobs on it have ended, and reports their failure if nothing has yet. Close may be
// repeated, or left to the collector.
func (b *Buffer[T]) Close() error {
	wasOpen, owner := b.inner().Close()
	if !wasOpen {
		return nil
	}
	all, _ := b.inner().Array()
	return wrap("Buffer.Close", b.runtime.CloseBuffer(all, owner))
}
