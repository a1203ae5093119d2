package matmul

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed transpose.cl
var transposeCL string

// Transpose admits the operation, and sets to to the transpose of from.
func Transpose(op compute.Op, kind spec.Kind, to, from compute.Matrix) error {
	const side = 32
	macros := matrixDefines(kind, 16)
	macros["SIDE"], macros["GROUP"] = side, compute.LargestGroup/2
	name, items := "transpose_cpu", 1
	if op.TakesTiles() {
		name, items = "transpose_gpu", compute.LargestGroup/2
	}
	rows, cols := from.Rows, from.Cols
	if from.Transposed {
		rows, cols = cols, rows
	}
	size := ocl.Dim(compute.CeilDiv(rows, side) * compute.CeilDiv(cols, side) * items)
	if from.Transposed != to.Transposed || min(rows, cols) == 1 { // the elements are in the right order already
		name, size = "copy", op.EachOf(to.Data.N)
	}
	kernel, err := op.Build(name, macros, matrixCL, transposeCL)
	if err == nil {
		err = op.AdmitWhole(0)
	}
	if err != nil {
		return err
	}
	return op.Begin(kernel).Output(to.Data).Array(from.Data).Ints(rows, cols).Launch(size)
}
