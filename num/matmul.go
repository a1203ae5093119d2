package num

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/matmul"
)

// MatMul sets dst to the product of a and b, as dst.Mul(a, b) does. They may be any gonum matrices, views and transposes
// included. An empty dst sizes itself, and dst may be, or overlap, a or b.
//
// The product is computed in float64, whatever the runtime's precision. A device that lacks the type is an error.
func MatMul(rt *oclrun.Runtime, dst *mat.Dense, a, b mat.Matrix) error {
	return do(rt, "MatMul", func(op operation) error { return op.matMul(dst, a, b) })
}

// MatMulShaped is [MatMul] for any [Number], and for Buffers. a and b come from [Matrix], or are gonum matrices. So
// may dst, or it is a slice or a Buffer that receives the rows one after another.
//
// Floats are multiplied in the widest type of the three, which a Buffer among them must be stored as. Integers must be
// of one type, and wrap around as Go's do.
func MatMulShaped(rt *oclrun.Runtime, dst, a, b any) error {
	return do(rt, "MatMulShaped", func(op operation) error { return op.matMul(dst, a, b) })
}

func (op operation) matMul(dst, left, right any) error {
	a, err := op.matrix("a", left, false)
	if err != nil {
		return err
	}
	b, err := op.matrix("b", right, false)
	if err != nil {
		return err
	}
	if a.Cols != b.Rows {
		return fmt.Errorf("%v and %v; b needs a row for each column of a", a, b)
	}
	return op.multiplyInto(dst, a, b)
}

// multiplyInto checks dst and sets it to the product of two matrices that fit.
func (op operation) multiplyInto(dst any, a, b compute.Matrix) error {
	return op.intoMatrix(dst, a.Rows, b.Cols, func(c compute.Matrix) error {
		kind, err := matrixKind(a, b, c)
		if err != nil {
			return err
		}
		plan := matmul.Product{Kind: kind, A: a, B: b, C: c, Alpha: 1}.Plan(op.Device)
		return plan.Run(op.Op)
	})
}
