package num

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/script"
)

// A signal is an operand of a transform: an array of any numbers, with any axes.
type signal struct {
	compute.Array
	dims []int
	flat bool // it was given no shape
}

// signal checks an operand, and adds it to the operation.
func (op operation) signal(name string, v any, written bool) (s signal, err error) {
	shaped, isShaped := v.(Shaped)
	if isShaped {
		v = shaped.data
	}
	var dims operand.Shape
	if s.Data, dims, err = signalData(v, written); err == nil {
		s.Kind, err = elementKind(op.Device, s.Data)
	}
	if err == nil {
		err = op.Use(s.Data, written)
	}
	if err != nil {
		return s, variableError(name, v, err)
	}
	switch s.N = s.Data.Len; {
	case isShaped:
		if err = shaped.check(name, s.N); err != nil {
			return s, err
		}
		if s.dims = slices.Clone(shaped.dims[:shaped.axes]); shaped.transposed && len(longAxes(s.dims)) > 1 {
			err = fmt.Errorf("%s is transposed, and its elements are needed in order; pass it as it lies, and name the axes in reverse", name)
		} else if shaped.transposed {
			slices.Reverse(s.dims)
		}
	case dims.Rows > 0 && !isVector(v):
		s.dims = []int{dims.Rows, dims.Cols}
	default:
		s.dims, s.flat = []int{s.N}, true
	}
	return s, err
}

// signalData is operand.Of, for gonum's complex matrices too. One that is not a *mat.CDense is copied.
func signalData(v any, written bool) (a operand.Array, dims operand.Shape, err error) {
	if _, isExpression := v.(Expression); isExpression {
		return a, dims, errors.New("it is not an array, and cannot stand for one here; store it with Eval, and pass that")
	}
	m, isMatrix := v.(mat.CMatrix)
	if value := reflect.ValueOf(v); !isMatrix || value.Kind() == reflect.Pointer && value.IsNil() {
		return operand.Of(v, written)
	}
	dense, isDense := m.(*mat.CDense)
	if !isDense && written {
		return a, dims, errors.New("of gonum's complex matrices, only a *mat.CDense can be written")
	} else if !isDense {
		err = operand.CallMethods(func() {
			rows, cols := m.Dims()
			dense = mat.NewCDense(rows, cols, nil)
			dense.Copy(m)
		})
	}
	if err != nil {
		return a, dims, err
	}
	raw := dense.RawCMatrix()
	view, fits := pack.Rows(raw.Data, raw.Rows, raw.Cols, raw.Stride)
	if !fits {
		return a, dims, errors.New("its shape and stride do not fit its data")
	}
	a = operand.Array{Elem: reflect.TypeFor[complex128](), Len: raw.Rows * raw.Cols, Host: view}
	return a, operand.Shape{Rows: raw.Rows, Cols: raw.Cols}, nil
}

// longAxes returns dims without the ones, which do not change the order of the elements.
func longAxes(dims []int) []int {
	return slices.DeleteFunc(slices.Clone(dims), func(d int) bool { return d == 1 })
}

// mustHave returns an error unless dst can take results of a shape.
func (s signal) mustHave(dims []int, mayBeOdd bool) error {
	if n := grid.Product(dims); s.N == n && (s.flat || n == 0 || slices.Equal(longAxes(s.dims), longAxes(dims))) {
		return nil
	}
	note := ""
	if mayBeOdd {
		note = ", or one longer on the last of the axes"
	}
	return fmt.Errorf("dst has %s elements, and the result has %s%s; pass a dst of that shape", script.FormatShape(s.dims), script.FormatShape(dims), note)
}

// sizingSignal is sizing for results with any axes, and for a *mat.CDense too. Only one or two axes fit gonum's types.
func sizingSignal(dst any, dims []int, write func(sized bool) error) error {
	s := compute.Shape{N: grid.Product(dims), Rows: dims[0], Cols: grid.Product(dims[1:])}
	if len(dims) > 2 {
		return write(false)
	}
	m, isComplex := dst.(*mat.CDense)
	if !isComplex || !m.IsEmpty() || s.N == 0 {
		return sizing(dst, s, write)
	}
	m.ReuseAs(s.Rows, s.Cols)
	err := write(true)
	if err != nil {
		m.Reset()
	}
	return err
}
