package compute

import (
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// An Array is a checked operand that has memory: a slice, a Buffer, or a gonum vector or matrix.
type Array struct {
	Shape
	Kind spec.Kind // of the elements on the device. Its String is the name in OpenCL C.
	Data operand.Array
}

// A Shape is the extent of an operand.
type Shape struct {
	N          int // elements
	Rows, Cols int // of a matrix; zero for anything else, gonum's vectors included
}

// Fits reports whether s and t have one length and, if both are of matrices, the same rows.
func (s Shape) Fits(t Shape) bool { return s.N == t.N && (s.Rows == 0 || t.Rows == 0 || s == t) }

func (s Shape) String() string {
	if s.Rows != 0 {
		return fmt.Sprintf("%d×%d elements", s.Rows, s.Cols)
	}
	return fmt.Sprintf("%d elements", s.N)
}

// KindFor returns the kind of a Go number.
func KindFor[T any]() spec.Kind { return pack.ScalarKind(reflect.TypeFor[T]()) }

// IsComplex reports whether a Go type is a complex number, which is a pair of its kind on the device.
func IsComplex(t reflect.Type) bool {
	return t.Kind() == reflect.Complex64 || t.Kind() == reflect.Complex128
}

// SizeOf returns the bytes in a number of kind k.
func SizeOf(k spec.Kind) int { return int(pack.GoType(k).Size()) }

// Epsilon returns the distance from 1 to the next number of a floating kind.
func Epsilon(k spec.Kind) float64 {
	if k == spec.Float32 {
		return 0x1p-23
	}
	return 0x1p-52
}

// UnsignedOf returns the unsigned integers that are as wide as k.
func UnsignedOf(k spec.Kind) spec.Kind {
	if SizeOf(k) == 8 {
		return spec.Uint64
	}
	return spec.Uint32
}

// Wrapping returns k, or for signed integers, whose overflow is undefined in C, the unsigned ones.
func Wrapping(k spec.Kind) spec.Kind {
	if k.IsFloat() {
		return k
	}
	return UnsignedOf(k)
}

// ArrayOf returns a slice of the package's own as an array.
func ArrayOf[T any](s []T) Array { return Array{Shape{N: len(s)}, KindFor[T](), operand.Slice(s)} }

// OnDevice reports whether a is a Buffer or scratch memory.
func (a Array) OnDevice() bool { return a.Data.OnDevice() }

// Bytes returns the size of a on the device.
func (a Array) Bytes() int { return a.N * SizeOf(a.Kind) }

// Grain is the length of a row of a view with gaps, and otherwise 1.
func (a Array) Grain() int { return a.Data.Grain() }

// Slice returns the elements from lo up to hi, which share a's memory. They must lie within one grain, or be whole
// grains. A kernel works on a copy of a Buffer's slice unless that begins at a multiple of
// [Alignment] elements.
func (a Array) Slice(lo, hi int) Array {
	if a.Shape = (Shape{N: hi - lo}); a.Data.Elem != nil { // a pipeline that has failed goes on with arrays that have no memory
		a.Data = a.Data.Part(lo, hi)
	}
	return a
}

// Overlaps reports whether a and b share an element.
func (a Array) Overlaps(b Array) bool { return a.Data.Overlaps(&b.Data) }

// Same reports whether a and b are the same elements, in the same order.
func (a Array) Same(b Array) bool { return a.Kind == b.Kind && a.Data.Same(&b.Data) }

// Alignment is a number of elements at whose multiples any device can begin a slice of a Buffer.
const Alignment = 1024

// HostBytes returns the device memory that a launch takes for each element of an array.
func (a Array) HostBytes() int {
	if a.OnDevice() {
		return 0
	}
	return SizeOf(a.Kind)
}
