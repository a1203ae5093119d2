package num

import (
	"errors"
	"fmt"
	"reflect"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/bridge"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/pack"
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

// goTypes has the kinds that the package computes with.
var goTypes = map[spec.Kind]reflect.Type{
	spec.Float32: reflect.TypeFor[float32](), spec.Float64: reflect.TypeFor[float64](),
	spec.Int32: reflect.TypeFor[int32](), spec.Int64: reflect.TypeFor[int64](),
	spec.Uint32: reflect.TypeFor[uint32](), spec.Uint64: reflect.TypeFor[uint64](),
}

func kindFor[T Number]() spec.Kind { return pack.ScalarKind(reflect.TypeFor[T]()) }

// sizeOf returns the bytes in a number of kind k.
func sizeOf(k spec.Kind) int { return int(goTypes[k].Size()) }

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
	device, err := deviceOf(rt)
	if err != nil {
		return array{}, err
	}
	a, err := describe(device, v, written)
	if err == nil {
		err = checkKind(rt, a.kind)
	}
	if err != nil {
		return array{}, fmt.Errorf("%s (%T): %w", name, v, err)
	}
	return a, nil
}

// deviceOf returns an error unless rt is open.
func deviceOf(rt *oclrun.Runtime) (*move.Device, error) {
	device, err := bridge.Device(rt)
	if err == nil && device.Closed() {
		return nil, fmt.Errorf("the runtime is %w", oclrun.ErrClosed)
	}
	return device, err
}

func checkKind(rt *oclrun.Runtime, k spec.Kind) error {
	if k == spec.Float64 && !hardware(rt).Double {
		return errors.New("the device has no double precision; use float32, or a Buffer from UploadAs(rt, data, ocl.Float32)")
	}
	return nil
}

func describe(device *move.Device, v any, written bool) (array, error) {
	if b, ok := move.BufferOf(v); ok {
		return describeBuffer(device, b)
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
	return array{shape: shape{n: value.Len()}, kind: pack.ScalarKind(value.Type().Elem()), flat: value}, checkElem(value.Type().Elem())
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

// newScratch returns n uninitialized elements in the device's pooled memory. The caller must free them.
func newScratch(rt *oclrun.Runtime, kind spec.Kind, n int) (array, error) {
	device, err := deviceOf(rt)
	if err != nil {
		return array{}, err
	}
	plan, err := pack.Native(goTypes[kind])
	if err != nil {
		return array{}, err
	}
	b, err := device.NewBuffer(goTypes[kind], n, plan)
	return array{shape: shape{n: n}, kind: kind, buffer: b}, err
}

// free gives a scratch array back once the jobs on it have ended. If *err is nil, it becomes their failure. Use it as in
// defer scratch.free(&err).
func (a array) free(err *error) {
	if closed := a.buffer.Close(); *err == nil {
		*err = closed
	}
}
