package num

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
)

// MatVec sets the array dst to the product of the matrix a and the array x. a comes from [Matrix], or is a gonum matrix.
// An empty *mat.VecDense sizes itself, and dst may be x. The types are as for [MatMulShaped].
func MatVec(rt *oclrun.Runtime, dst, a, x any) error {
	return do(rt, "MatVec", func(op operation) error { return op.matVec(dst, a, x) })
}

func (op operation) matVec(dst, a, x any) error {
	left, err := op.matrix("a", a, false)
	if err != nil {
		return err
	}
	vector, err := op.input("x", x)
	switch {
	case err != nil:
		return err
	case min(vector.Rows, vector.Cols) > 1:
		return fmt.Errorf("x is a matrix of %d×%d; pass a vector, or use MatMul", vector.Rows, vector.Cols)
	case vector.N != left.Cols:
		return fmt.Errorf("%v and x has %d elements; x needs one for each column of a", left, vector.N)
	}
	return op.multiplyInto(dst, left, compute.Matrix{Name: "x", Data: vector, Rows: vector.N, Cols: 1})
}
