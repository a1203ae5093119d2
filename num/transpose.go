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
func Transpose(rt *oclrun.Runtime, dst, a any) (err error) {
	defer annotate("Transpose", &err)
	from, err := matrixOf(rt, "a", a, inputOf)
	if err != nil {
		return err
	}
	return intoMatrix(rt, dst, from.cols, from.rows, func(to matrix) error { return transposeInto(rt, to, from) })
}

func transposeInto(rt *oclrun.Runtime, to, from matrix) error {
	kind, err := matrixKind(from, to)
	if err != nil {
		return err
	}
	const side = 32
	macros := matrixDefines(kind, 16)
	macros["SIDE"], macros["GROUP"] = side, largestGroup/2
	name, items := "transpose_cpu", 1
	if takesTiles(rt) {
		name, items = "transpose_gpu", largestGroup/2
	}
	rows, cols := from.rows, from.cols
	if from.transposed {
		rows, cols = cols, rows
	}
	size := ocl.Dim(ceilDiv(rows, side) * ceilDiv(cols, side) * items)
	if from.transposed != to.transposed || min(rows, cols) == 1 { // the elements are in the right order already
		name, size = "copy", eachOf(rt, to.data.n)
	}
	kernel, err := build(rt, name, macros, matrixCL, transposeCL)
	if err != nil {
		return err
	}
	return oclrun.Run(kernel, size, to.data.writeOnly(), from.data.arg(), rows, cols)
}
