package oclrun_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

const copies = `
kernel void widest(global numeric *y, global const numeric *x) { y[get_global_id(0)] = x[get_global_id(0)]; }
kernel void floats(global float *y, global const float *x) { y[get_global_id(0)] = x[get_global_id(0)]; }`

func rowMajor(m mat.Matrix) []float64 {
	rows, cols := m.Dims()
	return fill(rows*cols, func(i int) float64 { return m.At(i/cols, i%cols) })
}

func TestMatricesAsInput(t *testing.T) {
	dense := mat.NewDense(4, 4, ramp[float64](16))
	for name, m := range map[string]mat.Matrix{
		"dense": dense, "transposed": dense.T(), "view": dense.Slice(1, 3, 1, 4), "transposed view": dense.Slice(1, 3, 1, 4).T(),
		"column": dense.ColView(2), "row": dense.RowView(1), "diagonal": dense.DiagView(),
		"symmetric": mat.NewSymDense(3, ramp[float64](9)), "triangular": mat.NewTriDense(3, mat.Lower, ramp[float64](9)),
	} {
		t.Run(name, func(t *testing.T) {
			for _, precision := range []string{"widest", "floats"} {
				want := rowMajor(m)
				got := make([]float64, len(want))
				check(t, oclrun.Run(kernel(t, copies, precision), len(got), got, m))
				wantEqual(t, got, want)
			}
		})
	}
}

func TestMatrixViewsAsOutput(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		for _, name := range []string{"widest", "floats"} {
			for _, n := range []int{6, ocltest.Scale(700, 200)} {
				k := must(rt.Kernel(copies, name))(t)
				m, want := mat.NewDense(n, n, ramp[float64](n*n)), mat.NewDense(n, n, ramp[float64](n*n))
				left := func(m *mat.Dense) *mat.Dense { return m.Slice(1, n, 0, n/2).(*mat.Dense) }
				right := func(m *mat.Dense) *mat.Dense { return m.Slice(0, n-1, n/2, n).(*mat.Dense) }
				check(t, oclrun.Run(k, (n-1)*n/2, left(m), right(m)))
				left(want).Copy(mat.DenseCopyOf(right(want)))
				check(t, oclrun.Run(k, n, ocl.Out(m.ColView(n-1)), m.RowView(0)))
				want.SetCol(n-1, mat.Row(nil, 0, want))
				wantEqual(t, rowMajor(m), rowMajor(want))
			}
		}
	})
}

type brokenMatrix struct{ mat.Matrix }

func TestMatrixRefusals(t *testing.T) {
	both := kernel(t, directions, "both")
	m := mat.NewDense(2, 4, ramp[float64](8))
	check(t, oclrun.Run(both, 2, m.ColView(0), m.ColView(1))) // interleaved, but disjoint
	wantEqual(t, rowMajor(m), []float64{-1, 4, 3, 4, -1, 12, 7, 8})
	wantArgError(t, oclrun.Run(both, 2, m.ColView(0), m.RowView(1)), "b", "overlaps")
	wantArgError(t, oclrun.Run(both, 2, m.T(), make([]float32, 2)), "a", "ocl.In")
	wantArgError(t, oclrun.Run(both, 2, new(mat.Dense), m), "a", "empty")
	wantArgError(t, oclrun.Run(both, 2, (*mat.Dense)(nil), m), "a", "nil")
	wantArgError(t, oclrun.Run(both, 2, ocl.In(brokenMatrix{}), m), "a", "panicked")
	wantArgError(t, oclrun.Run(kernel(t, scalars, "double_int"), 2, m), "x", "floats for integers")
}
