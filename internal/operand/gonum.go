package operand

import (
	"errors"
	"reflect"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/pack"
)

type matrix = mat.Matrix

// A Shape is the dimensions of a gonum value. It is zero for a slice or a Buffer.
type Shape struct{ Rows, Cols int }

// ofMatrix returns the memory of a *mat.Dense or a *mat.VecDense, and a copy of any other matrix.
func ofMatrix(m mat.Matrix, written bool) (Array, Shape, error) {
	var raw blas64.General
	switch m := m.(type) {
	case *mat.Dense:
		raw = m.RawMatrix()
	case *mat.VecDense:
		v := m.RawVector()
		raw = blas64.General{Rows: v.N, Cols: min(v.N, 1), Stride: v.Inc, Data: v.Data}
	default:
		if written {
			return Array{}, Shape{}, ErrReadOnlyMatrix
		}
		if err := CallMethods(func() {
			if raw.Rows, raw.Cols = m.Dims(); raw.Rows != 0 && raw.Cols != 0 {
				raw = mat.DenseCopyOf(m).RawMatrix()
			}
		}); err != nil {
			return Array{}, Shape{}, err
		}
	}
	a, ok := General(raw)
	if !ok {
		return Array{}, Shape{}, errors.New("its shape and stride do not fit its data")
	}
	return a, Shape{raw.Rows, raw.Cols}, nil
}

// ErrReadOnlyMatrix is the error of Of for a matrix that is to be written, and whose memory cannot be reached.
var ErrReadOnlyMatrix = errors.New("of gonum's types, only a *mat.Dense or a *mat.VecDense can be written")

// General returns the elements of g, and whether its data holds them.
func General(g blas64.General) (Array, bool) {
	view, ok := pack.Rows(g.Data, g.Rows, g.Cols, g.Stride)
	return Array{Elem: reflect.TypeFor[float64](), Len: g.Rows * g.Cols, Host: view}, ok
}
