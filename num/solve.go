package num

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/spec"
)

var (
	// ErrSingular reports equations that do not determine a solution, in the precision that they are solved in.
	ErrSingular = factor.ErrSingular
	// ErrNotPositiveDefinite reports a matrix that has no Cholesky factor.
	ErrNotPositiveDefinite = factor.ErrNotPositiveDefinite
)

// Solve sets dst to the x for which a·x = b. A square a is factorized with partial pivoting. A tall one gives the x that brings
// a·x closest to b, and a wide one the shortest x, both by Householder's QR.
//
// a comes from [Matrix], or is a gonum matrix. So may b, which has a column for each right side, or it is any array, for one. dst and
// the types are as for [MatMulShaped], without integers.
//
// The error is [ErrSingular] if a is singular or lacks full rank, or is so near to that that no digit of x could be trusted. The scale
// of a square a's rows and columns plays no part in that. NaN or an infinity in a or b is an error too, and dst then stays as it was.
//
// Scratch memory is a copy of a, one of the longer of b and x with four more columns and, unless a is square, up to 128 of
// a's longer lines.
func Solve(rt *oclrun.Runtime, dst, a, b any) error {
	return do(rt, "Solve", func(op operation) error {
		left, err := op.matrix("a", a, false)
		if err != nil {
			return err
		}
		right, err := op.rightSides(b)
		if err != nil {
			return err
		}
		if left.Rows != right.Rows {
			return fmt.Errorf("%v and %v; b needs a row for each row of a", left, right)
		}
		return op.intoMatrix(dst, left.Cols, right.Cols, func(x compute.Matrix) error {
			kind, err := solverKind(left, right, x)
			if err != nil {
				return err
			}
			return factor.Solve(op.Op, kind, x, left, right)
		})
	})
}

// rightSides checks a matrix, or any other array as one column.
func (op operation) rightSides(b any) (compute.Matrix, error) {
	shaped, isShaped := b.(Shaped)
	if operand.IsGonum(b) || isShaped && shaped.axes != 1 {
		return op.matrix("b", b, false)
	}
	column, err := op.input("b", b)
	return compute.Matrix{Name: "b", Data: column, Rows: column.N, Cols: 1}, err
}

// Cholesky sets dst to the lower triangle L for which L·Lᵀ = a, with zeros above it. Only a's lower triangle is read. a comes from
// [Matrix], or is a gonum matrix such as a *mat.SymDense. dst and the types are as for [MatMulShaped], without integers.
//
// The error is [ErrNotPositiveDefinite] if a pivot is negative, or zero to working precision. NaN or an infinity is an error too, and
// dst then stays as it was. Scratch memory is one copy of a.
func Cholesky(rt *oclrun.Runtime, dst, a any) error {
	return do(rt, "Cholesky", func(op operation) error {
		from, err := op.matrix("a", a, false)
		if err != nil {
			return err
		}
		if from.Rows != from.Cols {
			return fmt.Errorf("%v; it must be square", from)
		}
		return op.intoMatrix(dst, from.Rows, from.Rows, func(l compute.Matrix) error {
			kind, err := solverKind(from, l)
			if err != nil {
				return err
			}
			return factor.Cholesky(op.Op, kind, l, from)
		})
	})
}

// solverKind is matrixKind for operands that must hold floats.
func solverKind(operands ...compute.Matrix) (spec.Kind, error) {
	for _, m := range operands {
		if !m.Data.Kind.IsFloat() {
			return 0, fmt.Errorf("%s holds %v; use float32 or float64 (Eval converts)", m.Name, match.TypeOf(m.Data.Kind))
		}
	}
	return matrixKind(operands...)
}
