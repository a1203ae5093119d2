package num

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// An array is a checked operand that has memory: a slice, a Buffer, or a gonum vector or matrix.
type array struct {
	shape
	kind spec.Kind // of the elements on the device. Its String is the name in OpenCL C.
	data operand.Array
}

// A shape is the extent of an operand.
type shape struct {
	n          int // elements
	rows, cols int // of a matrix; zero for anything else, gonum's vectors included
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

func kindFor[T summable]() spec.Kind { return pack.ScalarKind(reflect.TypeFor[T]()) }

// sizeOf returns the bytes in a number of kind k.
func sizeOf(k spec.Kind) int { return int(pack.GoType(k).Size()) }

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

// arrayOf returns a slice of the package's own as an array.
func arrayOf[T summable](s []T) array { return array{shape{n: len(s)}, kindFor[T](), operand.Slice(s)} }

// input checks an operand that is only read, and adds it to the operation. Errors call it name. A gonum matrix that is
// neither a *mat.Dense nor a *mat.VecDense is copied.
func (op operation) input(name string, v any) (array, error) {
	a, err := op.array(name, v, false)
	return wide(name, a, err)
}

// output is input for an operand that is written.
func (op operation) output(name string, v any) (array, error) {
	a, err := op.array(name, v, true)
	return wide(name, a, err)
}

// array is input or output for an operand of any real type.
func (op operation) array(name string, v any, written bool) (array, error) {
	a, _, err := op.operand(name, v, written)
	return a, err
}

// operand is array, and also returns the dimensions of a gonum value.
func (op operation) operand(name string, v any, written bool) (a array, dims operand.Shape, err error) {
	switch v := v.(type) {
	case Shaped:
		a, err = op.shaped(name, v, written)
		if err == nil && v.transposed && a.n > slices.Max(v.dims[:]) {
			err = fmt.Errorf("%s is transposed, and its elements are needed in order; store it with Transpose, and pass that", name)
		} else if v.transposed {
			a.rows, a.cols = a.cols, a.rows
		}
		return a, dims, err
	case Expression:
		err = errors.New("it is not an array, and cannot stand for one here; store it with Eval, and pass that")
	default:
		a.data, dims, err = operand.Of(v, written)
	}
	if err == nil {
		a.kind, err = op.elementKind(a.data)
	}
	if err == nil && isComplex(a.data.Elem) {
		err = errComplex
	}
	if err == nil {
		err = op.Use(a.data, written)
	}
	if err != nil {
		return array{}, dims, variableError(name, v, err)
	}
	if a.n = a.data.Len; !isVector(v) {
		a.rows, a.cols = dims.Rows, dims.Cols
	}
	return a, dims, nil
}

func isVector(v any) bool {
	_, is := v.(mat.Vector)
	return is
}

// shaped returns the data of s, with the shape in which that lies.
func (op operation) shaped(name string, s Shaped, written bool) (array, error) {
	a, err := op.array(name, s.data, written)
	if err == nil {
		err = s.check(name, a.n)
	}
	if a.rows, a.cols = 0, 0; s.axes == 2 {
		a.rows, a.cols = s.dims[0], s.dims[1]
	}
	return a, err
}

// elementKind returns the kind that an operand's elements have on the device, or each part of a complex one.
func (d device) elementKind(data operand.Array) (spec.Kind, error) {
	kind := pack.ScalarKind(data.Elem)
	if !isNumber(data.Elem.Kind()) || kind == spec.Float16 && !data.OnDevice() {
		return 0, fmt.Errorf("its elements are %v; use float32, float64, integers, bools or complex numbers", data.Elem)
	}
	if data.OnDevice() {
		kind = data.Storage.Plan().Scalar
	}
	if kind == spec.Float16 {
		return 0, fmt.Errorf("it is stored as %v; store it in 32 or 64 bits", match.TypeOf(kind))
	}
	return kind, d.checkKind(kind)
}

// The errors for elements that only the compiler of scripts has kernels for.
var (
	errComplex = errors.New("only scripts, Eval, Norm, and a complex Sum or Dot take complex numbers; use their real, imag or abs")
	errNarrow  = errors.New("use float32, float64, or integers of 32 or 64 bits; Eval converts")
)

// wide passes on the results of checking an operand, with an error if it holds bools or integers of 8 or 16 bits.
func wide(name string, a array, err error) (array, error) {
	if err == nil && sizeOf(a.kind) < 4 {
		return a, fmt.Errorf("%s holds %v: %w", name, pack.GoType(a.kind), errNarrow)
	}
	return a, err
}

// sizing calls write, and tells it whether dst has been sized. If dst is an empty gonum matrix or vector, it first takes the
// shape s, as with gonum's own functions, and is empty again if write fails.
func sizing(dst any, s shape, write func(sized bool) error) error {
	var sized mat.Reseter
	if m, isDense := dst.(*mat.Dense); isDense && m != nil && m.IsEmpty() && s.n > 0 {
		m.ReuseAs(s.n/max(s.cols, 1), max(s.cols, 1))
		sized = m
	} else if v, isVector := dst.(*mat.VecDense); isVector && v != nil && v.IsEmpty() && s.n > 0 {
		v.ReuseAsVec(s.n)
		sized = v
	}
	err := write(sized != nil)
	if err != nil && sized != nil {
		sized.Reset()
	}
	return err
}

// into is sizing for a dst that has been checked, as the array to.
func (op operation) into(dst any, to array, s shape, write func(array) error) error {
	return sizing(dst, s, func(sized bool) (err error) {
		if sized {
			if to, err = op.output("dst", dst); err != nil {
				return err
			}
		}
		return write(to)
	})
}

// onDevice reports whether a is a Buffer or scratch memory.
func (a array) onDevice() bool { return a.data.OnDevice() }

func (a array) bytes() int { return a.n * sizeOf(a.kind) }

// grain is the length of a row of a view with gaps, and otherwise 1.
func (a array) grain() int { return a.data.Grain() }

// slice returns the elements from lo up to hi, which share a's memory. They must lie within one grain, or be whole
// grains, as those from [pieces] do. A kernel works on a copy of a Buffer's slice unless that begins at a multiple of
// [alignment] elements.
func (a array) slice(lo, hi int) array { return array{shape{n: hi - lo}, a.kind, a.data.Part(lo, hi)} }

// overlaps reports whether a and b share an element.
func (a array) overlaps(b array) bool { return a.data.Overlaps(&b.data) }

// same reports whether a and b are the same elements, in the same order.
func (a array) same(b array) bool { return a.kind == b.kind && a.data.Same(&b.data) }
