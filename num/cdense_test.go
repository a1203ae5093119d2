package num

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestComplexMatricesAreArrays(t *testing.T) {
	rt := ocltest.Default(t)
	frame := mat.NewCDense(2, 3, []complex128{1 + 1i, 2, 9, 3i, 4 - 2i, 9})
	view := frame.Slice(0, 2, 0, 2).(*mat.CDense)
	var sums mat.CDense
	err := Do(t.Context(), rt, "sums[r,c] = z[r,c] + h[r,c]; z[r,c] = 2 * z[r,c]", Vars{"sums": &sums, "z": view, "h": view.H()})
	if ocltest.Refused(t, err) {
		return
	}
	ocltest.WantEqual(t, sums.RawCMatrix().Data, []complex128{2, 2 - 3i, 2 + 3i, 8})
	ocltest.WantEqual(t, frame.RawCMatrix().Data, []complex128{2 + 2i, 4, 9, 6i, 8 - 4i, 9})

	var power mat.Dense
	ocltest.Check(t, Eval(rt, &power, "real(z * conj(z))", Vars{"z": view}))
	ocltest.WantEqual(t, power.RawMatrix().Data, []float64{8, 16, 36, 80})

	ocltest.Check(t, oclrun.Run(`kernel void swap(global double2 *z) { z[get_global_id(0)] = z[get_global_id(0)].yx; }`, 4, view))
	ocltest.WantEqual(t, frame.RawCMatrix().Data, []complex128{2 + 2i, 4i, 9, 6, -4 + 8i, 9})

	ocltest.WantError(t, Eval(rt, view.H(), "z", Vars{"z": view}), "a *mat.CDense can be written")
	ocltest.WantError(t, MatMulShaped(rt, &sums, view, view), "complex numbers")
}
