package operand

import (
	"errors"
	"reflect"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/pack"
)

// A Shape is the dimensions of a gonum value. It is zero for a slice or a Buffer.
type Shape struct{ Rows, Cols int }

// ErrReadOnlyMatrix is the error of Of for a matrix that is to be written, and whose memory cannot be reached.
var ErrReadOnlyMatrix = errors.New("of gonum's types, only a *mat.Dense, a *mat.VecDense or a *mat.CDense can be written")

// IsGonum reports whether v is one of gonum's vectors or matrices, real or complex.
func IsGonum(v any) bool {
	switch v.(type) {
	case mat.Matrix, mat.CMatrix:
		return true
	}
	return false
}

// ofGonum returns the memory of a *mat.Dense, a *mat.VecDense or a *mat.CDense, and a copy of any other gonum value.
func ofGonum(v any, written bool) (Array, Shape, error) {
	switch m := v.(type) {
	case *mat.Dense:
		raw := m.RawMatrix()
		return rowsOf(raw.Data, raw.Rows, raw.Cols, raw.Stride)
	case *mat.VecDense:
		raw := m.RawVector()
		return rowsOf(raw.Data, raw.N, min(raw.N, 1), raw.Inc)
	case *mat.CDense:
		raw := m.RawCMatrix()
		return rowsOf(raw.Data, raw.Rows, raw.Cols, raw.Stride)
	}
	if written {
		return Array{}, Shape{}, ErrReadOnlyMatrix
	}
	if err := CallMethods(func() { v = denseCopy(v) }); err != nil {
		return Array{}, Shape{}, err
	}
	return ofGonum(v, false)
}

// denseCopy returns a *mat.Dense or a *mat.CDense that has a gonum value's shape and elements.
func denseCopy(v any) any {
	if m, isReal := v.(mat.Matrix); isReal {
		if rows, cols := m.Dims(); rows == 0 || cols == 0 { // which NewDense refuses
			var empty mat.Dense
			empty.SetRawMatrix(blas64.General{Rows: rows, Cols: cols})
			return &empty
		}
		return mat.DenseCopyOf(m)
	}
	m, dense := v.(mat.CMatrix), new(mat.CDense)
	if rows, cols := m.Dims(); rows != 0 && cols != 0 {
		dense.ReuseAs(rows, cols)
		dense.Copy(m)
	}
	return dense
}

// rowsOf returns a matrix in data whose rows begin stride elements apart.
func rowsOf[T any](data []T, rows, cols, stride int) (Array, Shape, error) {
	view, fits := pack.Rows(data, rows, cols, stride)
	if !fits {
		return Array{}, Shape{}, errors.New("its shape and stride do not fit its data")
	}
	return Array{Elem: reflect.TypeFor[T](), Len: rows * cols, Host: view}, Shape{rows, cols}, nil
}
