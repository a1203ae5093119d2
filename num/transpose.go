package num

import (
	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/compiled"
)

// Transpose sets dst to the transpose of a, which comes from [Matrix] or is a gonum matrix. dst and the types are as for
// [MatMulShaped], and dst may be a's own memory. A product needs no such copy: pass it a.T().
func Transpose(rt *oclrun.Runtime, dst, a any) error {
	return do(rt, "Transpose", func(op operation) error {
		from, err := op.matrix("a", a, false)
		if err != nil {
			return err
		}
		return op.intoMatrix(dst, from.Cols, from.Rows, func(to compute.Matrix) error {
			if _, err := matrixKind(from, to); err != nil {
				return err
			}
			if from.Transposed {
				from, to = from.T(), to.T()
			}
			if !to.Transposed && min(from.Rows, from.Cols) > 1 {
				return compiled.Transpose(op.Op, to.Data, from.Data.AsSource(), from.Rows)
			}
			if err := op.Admit(op.SplitCopies()); err != nil {
				return err
			}
			return compiled.Assign(op.Op, to.Data, from.Data.AsSource()) // the elements are in the right order already
		})
	})
}
