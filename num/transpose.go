package num

import (
	_ "embed"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed transpose.cl
var transposeCL string

// Transpose sets dst to the transpose of a, which comes from [Matrix] or is a gonum matrix. dst and the types are as for
// [MatMulShaped], and dst may be a's own memory. A product needs no such copy: pass it a.T().
func Transpose(rt *oclrun.Runtime, dst, a any) error {
	return do(rt, "Transpose", func(op operation) error {
		from, err := op.matrix("a", a, false)
		if err != nil {
			return err
		}
		return op.intoMatrix(dst, from.cols, from.rows, func(to matrix) error { return op.transpose(to, from) })
	})
}

func (op operation) transpose(to, from matrix) error {
	kind, err := matrixKind(from, to)
	if err != nil {
		return err
	}
	const side = 32
	macros := matrixDefines(kind, 16)
	macros["SIDE"], macros["GROUP"] = side, largestGroup/2
	name, items := "transpose_cpu", 1
	if op.takesTiles() {
		name, items = "transpose_gpu", largestGroup/2
	}
	rows, cols := from.rows, from.cols
	if from.transposed {
		rows, cols = cols, rows
	}
	size := ocl.Dim(ceilDiv(rows, side) * ceilDiv(cols, side) * items)
	if from.transposed != to.transposed || min(rows, cols) == 1 { // the elements are in the right order already
		name, size = "copy", op.eachOf(to.data.n)
	}
	kernel, err := op.build(name, macros, matrixCL, transposeCL)
	if err == nil {
		err = op.admit(0)
	}
	if err != nil {
		return err
	}
	return op.call(kernel).output(to.data).array(from.data).ints(rows, cols).Launch(size)
}
