package num

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// mustFit returns an error unless the shapes of two named operands fit.
func mustFit(name string, s compute.Shape, otherName string, other compute.Shape) error {
	if s.Fits(other) {
		return nil
	}
	return fmt.Errorf("%s has %v and %s has %v; they must have one length and shape", name, s, otherName, other)
}

// input checks an operand that is only read, and adds it to the operation. Errors call it name. A gonum matrix that is
// neither a *mat.Dense nor a *mat.VecDense is copied.
func (op operation) input(name string, v any) (compute.Array, error) {
	a, err := op.array(name, v, false)
	return wide(name, a, err)
}

// output is input for an operand that is written.
func (op operation) output(name string, v any) (compute.Array, error) {
	a, err := op.array(name, v, true)
	return wide(name, a, err)
}

// array is input or output for an operand of any real type.
func (op operation) array(name string, v any, written bool) (compute.Array, error) {
	a, _, err := op.operand(name, v, written)
	return a, err
}

// operand is array, and also returns the dimensions of a gonum value.
func (op operation) operand(name string, v any, written bool) (a compute.Array, dims operand.Shape, err error) {
	if s, isShaped := v.(Shaped); isShaped {
		a, err = op.shaped(name, s, written)
		if err == nil && s.transposed && a.N > slices.Max(s.dims[:]) {
			err = fmt.Errorf("%s is transposed, and its elements are needed in order; store it with Transpose, and pass that", name)
		} else if s.transposed {
			a.Rows, a.Cols = a.Cols, a.Rows
		}
		return a, dims, err
	}
	if a, dims, err = op.describe(v, written); err == nil && compute.IsComplex(a.Data.Elem) {
		err = errComplex
	}
	if err == nil {
		err = op.Use(a.Data, written)
	}
	if err != nil {
		return compute.Array{}, dims, variableError(name, v, err)
	}
	return a, dims, nil
}

// describe returns a slice, a Buffer or a gonum value of any numbers as an array, with the dimensions of a gonum value.
func (op operation) describe(v any, written bool) (a compute.Array, dims operand.Shape, err error) {
	if _, isExpression := v.(Expression); isExpression {
		return a, dims, errors.New("it is not an array, and cannot stand for one here; store it with Eval, and pass that")
	}
	if a.Data, dims, err = operand.Of(v, written); err != nil {
		return a, dims, err
	}
	if a.N = a.Data.Len; !isVector(v) {
		a.Rows, a.Cols = dims.Rows, dims.Cols
	}
	a.Kind, err = elementKind(op.Device, a.Data)
	return a, dims, err
}

func isVector(v any) bool {
	_, is := v.(mat.Vector)
	return is
}

// shaped returns the data of s, with the shape in which that lies.
func (op operation) shaped(name string, s Shaped, written bool) (compute.Array, error) {
	a, err := op.array(name, s.data, written)
	if err == nil {
		err = s.check(name, a.N)
	}
	if a.Rows, a.Cols = 0, 0; s.axes == 2 {
		a.Rows, a.Cols = s.dims[0], s.dims[1]
	}
	return a, err
}

// elementKind returns the kind that an operand's elements have on the device, or each part of a complex one.
func elementKind(d compute.Device, data operand.Array) (spec.Kind, error) {
	kind := pack.ScalarKind(data.Elem)
	if data.Elem.Kind() == reflect.Slice {
		return 0, fmt.Errorf("its elements are %v; join the rows with slices.Concat, and give that its shape with num.Matrix", data.Elem)
	}
	if !isNumber(data.Elem.Kind()) || kind == spec.Float16 && !data.OnDevice() {
		return 0, fmt.Errorf("its elements are %v; use float32, float64, integers, bools or complex numbers", data.Elem)
	}
	if data.OnDevice() {
		kind = data.Storage.Plan().Scalar
	}
	if kind == spec.Float16 {
		return 0, fmt.Errorf("it is stored as %v; store it in 32 or 64 bits", match.TypeOf(kind))
	}
	return kind, d.CheckKind(kind)
}

var errComplex = errors.New("only scripts, Eval, the transforms, Norm, and a complex Sum or Dot take complex numbers; use their real, imag or abs")

// wide passes on the results of checking an operand, with an error if it holds bools or integers of 8 or 16 bits.
func wide(name string, a compute.Array, err error) (compute.Array, error) {
	if err == nil && compute.SizeOf(a.Kind) < 4 {
		return a, fmt.Errorf("%s holds %v: use float32, float64, or integers of 32 or 64 bits; Eval converts", name, pack.GoType(a.Kind))
	}
	return a, err
}

// isEmptyGonum reports whether v is a gonum value that has no shape yet, and can be given one.
func isEmptyGonum(v any) bool {
	switch m := v.(type) {
	case *mat.Dense:
		return m != nil && m.IsEmpty()
	case *mat.CDense:
		return m != nil && m.IsEmpty()
	case *mat.VecDense:
		return m != nil && m.IsEmpty()
	}
	return false
}

// resize gives such a value its shape. A vector takes as many elements.
func resize(v any, rows, cols int) mat.Reseter {
	m := v.(mat.Reseter)
	m.Reset() // a script may have it under two names
	if vector, isVector := v.(*mat.VecDense); isVector {
		vector.ReuseAsVec(rows * cols)
	} else {
		v.(interface{ ReuseAs(rows, cols int) }).ReuseAs(rows, cols)
	}
	return m
}

// sizing calls write, and tells it whether dst has been sized. If dst is an empty gonum matrix or vector, it first takes the
// shape s, as with gonum's own functions, and is empty again if write fails.
func sizing(dst any, s compute.Shape, write func(sized bool) error) error {
	var sized mat.Reseter
	if isEmptyGonum(dst) && s.N > 0 {
		sized = resize(dst, s.N/max(s.Cols, 1), max(s.Cols, 1))
	}
	err := write(sized != nil)
	if err != nil && sized != nil {
		sized.Reset()
	}
	return err
}

// into is sizing for a dst that has been checked, as the array to.
func (op operation) into(dst any, to compute.Array, s compute.Shape, write func(compute.Array) error) error {
	return sizing(dst, s, func(sized bool) (err error) {
		if sized {
			if to, err = op.output("dst", dst); err != nil {
				return err
			}
		}
		return write(to)
	})
}
