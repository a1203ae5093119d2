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
			kind, err := matrixKind(from, to)
			if err != nil || to.Data.N == 0 {
				return err
			}
			from.Data.Kind, to.Data.Kind = kind, kind // the engine converts, and refuses what does not fit
			rows := from.Data.N / from.Width()
			if from.Transposed != to.Transposed || from.Width() == 1 { // the elements are in the right order already
				rows = 1
			}
			return compiled.Transpose(op.Op, to.Data, from.Data.AsSource(), rows)
		})
	})
}
