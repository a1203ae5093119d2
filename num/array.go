package num

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// An array is a checked operand that has memory: a slice, a Buffer, or a gonum vector or matrix.
type array struct {
	shape
	kind spec.Kind // of the elements on the device: one of goTypes. Its String is the name in OpenCL C.

	// The elements are in one of these.
	buffer  *move.Buffer
	flat    reflect.Value  // a slice; the data of a gonum operand that has no gaps is one too
	strided blas64.General // a view with gaps; a vector is one column
}

// A shape is the extent of an operand.
type shape struct {
	n          int // elements
	rows, cols int // of a gonum matrix; zero for anything else, gonum's vectors included
}

// fits reports whether s and t have one length and, if both are of matrices, the same rows.
func (s shape) fits(t shape) bool { return s.n == t.n && (s.rows == 0 || t.rows == 0 || s == t) }

func (s shape) String() string {
	if s.rows != 0 {
		return fmt.Sprintf("%d×%d elements", s.rows, s.cols)
	}
	return fmt.Sprintf("%d elements", s.n)
}

// mustFit returns an error unless the shapes of two named operands fit.
func mustFit(name string, s shape, otherName string, other shape) error {
	if s.fits(other) {
		return nil
	}
	return fmt.Errorf("%s has %v and %s has %v; they must have one length and shape", name, s, otherName, other)
}

// goTypes has the kinds that the package computes with.
var goTypes = map[spec.Kind]reflect.Type{
	spec.Float32: reflect.TypeFor[float32](), spec.Float64: reflect.TypeFor[float64](),
	spec.Int32: reflect.TypeFor[int32](), spec.Int64: reflect.TypeFor[int64](),
	spec.Uint32: reflect.TypeFor[uint32](), spec.Uint64: reflect.TypeFor[uint64](),
}

func kindFor[T Number]() spec.Kind { return pack.ScalarKind(reflect.TypeFor[T]()) }

// sizeOf returns the bytes in a number of kind k.
func sizeOf(k spec.Kind) int { return int(goTypes[k].Size()) }

// unsignedOf returns the unsigned integers that are as wide as k.
func unsignedOf(k spec.Kind) spec.Kind {
	if sizeOf(k) == 8 {
		return spec.Uint64
	}
	return spec.Uint32
}

// wrapping returns k, or for signed integers, whose overflow is undefined in C, the unsigned ones.
func wrapping(k spec.Kind) spec.Kind {
	if k.IsFloat() {
		return k
	}
	return unsignedOf(k)
}

// inputOf checks rt and an operand that is only read. Errors call it name. A gonum matrix that is neither a *mat.Dense
// nor a *mat.VecDense is copied.
func inputOf(rt *oclrun.Runtime, name string, v any) (array, error) {
	return arrayOf(rt, name, v, false)
}

// outputOf is inputOf for an operand that is written.
func outputOf(rt *oclrun.Runtime, name string, v any) (array, error) {
	return arrayOf(rt, name, v, true)
}

func arrayOf(rt *oclrun.Runtime, name string, v any, written bool) (array, error) {
	if err := checkOpen(rt); err != nil {
		return array{}, err
	}
	a, err := describe(moverOf(rt), v, written)
	if err == nil {
		err = checkKind(rt, a.kind)
	}
	if err != nil {
		return array{}, fmt.Errorf("%s (%T): %w", name, v, err)
	}
	return a, nil
}

func describe(device *move.Device, v any, written bool) (array, error) {
	if b, ok := move.BufferOf(v); ok {
		return describeBuffer(device, b)
	}
	switch v := v.(type) {
	case array:
		return v, nil
	case Shaped:
		return array{}, errors.New("only MatMulShaped, MatVec and Transpose take it, as a matrix; pass its slice or Buffer")
	case Expression:
		return array{}, errors.New("it is not an array, and cannot stand for one here; store it with Eval, and pass that")
	}
	value := reflect.ValueOf(v)
	switch m, isMatrix := v.(mat.Matrix); {
	case value.Kind() == reflect.Pointer && value.IsNil():
		return array{}, errors.New("the pointer is nil")
	case isMatrix:
		return describeMatrix(m, written)
	case value.Kind() != reflect.Slice:
		return array{}, errors.New("it is not an array; pass a slice, a Buffer, or a gonum vector or matrix")
	}
	return sliceArray(value), checkElem(value.Type().Elem())
}

func sliceArray(slice reflect.Value) array {
	return array{shape: shape{n: slice.Len()}, kind: pack.ScalarKind(slice.Type().Elem()), flat: slice}
}

func checkElem(elem reflect.Type) error {
	switch elem.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint, reflect.Uint32, reflect.Uint64:
		return nil
	}
	return fmt.Errorf("its elements are %v; use float32, float64, or integers of 32 or 64 bits", elem)
}

func describeBuffer(device *move.Device, b *move.Buffer) (array, error) {
	if err := b.Usable(); err != nil {
		return array{}, err
	}
	kind := b.Plan().Scalar
	switch {
	case b.Device() != device:
		return array{}, move.ErrOtherDevice
	case goTypes[kind] == nil && checkElem(b.Elem()) == nil:
		return array{}, fmt.Errorf("it is stored as %v; store it in 32 or 64 bits", match.TypeOf(kind))
	}
	return array{shape: shape{n: b.Len()}, kind: kind, buffer: b}, checkElem(b.Elem())
}

func describeMatrix(m mat.Matrix, written bool) (a array, err error) {
	defer func() {
		if r := recover(); r != nil { // a Matrix has methods of the caller's
			err = fmt.Errorf("one of its methods panicked: %v", r)
		}
	}()
	var raw blas64.General
	switch m := m.(type) {
	case *mat.Dense:
		raw = m.RawMatrix()
	case *mat.VecDense:
		v := m.RawVector()
		raw = blas64.General{Rows: v.N, Cols: 1, Stride: v.Inc, Data: v.Data}
	default:
		if written {
			return a, errors.New("of gonum's types, only a *mat.Dense or a *mat.VecDense can be written")
		}
		if rows, cols := m.Dims(); rows != 0 && cols != 0 {
			raw = mat.DenseCopyOf(m).RawMatrix()
		}
	}
	if _, ok := pack.Rows(raw.Data, raw.Rows, raw.Cols, raw.Stride); !ok {
		return a, errors.New("its shape and stride do not fit its data")
	}
	a = generalArray(raw)
	if _, isVector := m.(mat.Vector); !isVector {
		a.rows, a.cols = raw.Rows, raw.Cols
	}
	return a, nil
}

// sizing calls write. If dst is an empty gonum matrix or vector, it first takes the shape s, as with gonum's own
// functions, and is empty again if write fails.
func sizing(dst any, s shape, write func() error) error {
	var sized mat.Reseter
	if m, isDense := dst.(*mat.Dense); isDense && m != nil && m.IsEmpty() && s.n > 0 {
		m.ReuseAs(s.n/max(s.cols, 1), max(s.cols, 1))
		sized = m
	} else if v, isVector := dst.(*mat.VecDense); isVector && v != nil && v.IsEmpty() && s.n > 0 {
		v.ReuseAsVec(s.n)
		sized = v
	}
	err := write()
	if err != nil && sized != nil {
		sized.Reset()
	}
	return err
}

// into is sizing for a write that takes dst as an array.
func into(rt *oclrun.Runtime, dst any, s shape, write func(array) error) error {
	return sizing(dst, s, func() error {
		to, err := outputOf(rt, "dst", dst)
		if err != nil {
			return err
		}
		return write(to)
	})
}

// generalArray returns the elements of g, without its rows and cols.
func generalArray(g blas64.General) array {
	a := array{shape: shape{n: g.Rows * g.Cols}, kind: spec.Float64}
	if a.n == 0 || g.Rows == 1 || g.Stride == g.Cols {
		a.flat = reflect.ValueOf(g.Data[:a.n])
	} else {
		a.strided = g
	}
	return a
}

// onDevice reports whether a is a Buffer.
func (a array) onDevice() bool { return a.buffer != nil }

// arg returns a as the argument for a pointer to a.kind. The kernel sees the elements with no gaps.
func (a array) arg() any {
	switch {
	case a.onDevice():
		return a.buffer
	case a.flat.IsValid():
		return a.flat.Interface()
	}
	var m mat.Dense
	m.SetRawMatrix(a.strided)
	return &m
}

// writeOnly is arg for an array of which a kernel writes every element. It is neither sent nor cleared, and if it
// overlaps an input, the kernel writes to a copy.
func (a array) writeOnly() any { return ocl.Arg(arg.Mark(a.arg(), arg.Overwritten)) }

// inPlace is writeOnly for a kernel that reads each element of its inputs before it writes that of a, and no other. So a
// needs no copy if it is one of them.
func (a array) inPlace(inputs []array) any {
	if slices.ContainsFunc(inputs, a.same) {
		return a.arg()
	}
	return a.writeOnly()
}

// grain is the length of a row of a view with gaps, and otherwise 1.
func (a array) grain() int { return max(a.strided.Cols, 1) }

// slice returns the elements from lo up to hi, which share a's memory. They must lie within one grain, or be whole
// grains, as those from [pieces] do. A kernel works on a copy of a Buffer's slice unless that begins at a multiple of
// [alignment] elements.
func (a array) slice(lo, hi int) (part array, err error) {
	part = array{shape: shape{n: hi - lo}, kind: a.kind}
	switch g := a.strided; {
	case lo == 0 && hi == a.n:
		return a, nil
	case a.onDevice():
		part.buffer, err = a.buffer.Slice(lo, hi)
	case a.flat.IsValid():
		part.flat = a.flat.Slice(lo, hi)
	case lo == hi:
		part = generalArray(blas64.General{})
	default:
		cols := min(g.Cols, part.n)
		data := g.Data[lo/g.Cols*g.Stride+lo%g.Cols:]
		part = generalArray(blas64.General{Rows: part.n / cols, Cols: cols, Stride: g.Stride, Data: data})
	}
	return part, err
}

// view returns the host's memory of a: none, if a is a Buffer.
func (a array) view() pack.View {
	if a.flat.IsValid() {
		return pack.Of(a.flat)
	}
	view, _ := pack.Rows(a.strided.Data, a.strided.Rows, a.strided.Cols, a.strided.Stride)
	return view
}

// overlaps reports whether a and b share an element.
func (a array) overlaps(b array) bool {
	if a.onDevice() && b.onDevice() {
		return a.buffer.Overlaps(b.buffer)
	}
	return a.view().Overlaps(b.view())
}

// same reports whether a and b are the same elements, in the same order.
func (a array) same(b array) bool {
	if a.onDevice() || b.onDevice() {
		return a.onDevice() && b.onDevice() && a.buffer.Same(b.buffer)
	}
	return a.kind == b.kind && a.view() == b.view()
}
