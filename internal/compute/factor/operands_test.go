package factor_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

func TestGonumOperands(t *testing.T) {
	rt, whole := ocltest.Default(t), random(9, 9)
	a, b := whole.Slice(1, 6, 2, 7).T(), whole.ColView(0).(*mat.VecDense).SliceVec(0, 5)
	var got, want mat.VecDense
	if ocltest.Refused(t, num.Solve(rt, &got, a, b)) {
		return
	}
	ocltest.Check(t, want.SolveVec(a, b))
	ocltest.Check(t, bench.Near(got.RawVector().Data, want.RawVector().Data, 1e-13))

	mixed := make([]float32, 5)
	ocltest.Check(t, num.Solve(rt, mixed, a, b))
	single.wantSmall(t, "the error of a float32 dst", math.Abs(float64(mixed[4])/want.AtVec(4)-1), 0.25)

	// The result goes over b, in a view.
	over := mat.DenseCopyOf(whole)
	view := over.Slice(0, 5, 0, 1).(*mat.Dense)
	ocltest.Check(t, num.Solve(rt, view, a, view))
	whole.Slice(0, 5, 0, 1).(*mat.Dense).Copy(&want)
	double.wantSmall(t, "the error in place", distance(over, whole), 100*norm(&want))

	var l mat.Dense
	ocltest.Check(t, num.Cholesky(rt, &l, mat.NewSymDense(2, []float64{4, 2, -99, 10}))) // a SymDense keeps its upper triangle
	ocltest.Check(t, bench.Near(l.RawMatrix().Data, []float64{2, 0, 1, 3}, 1e-15))
}

func TestBuffersInPlace(t *testing.T) {
	rt := ocltest.Default(t)
	a, b := ocltest.Must(oclrun.Upload(rt, []float32{4, 2, 2, 10}))(t), ocltest.Must(oclrun.Upload(rt, []float32{0, 4, 6}))(t)
	defer a.Close()
	defer b.Close()
	l, x := num.Matrix(a, 2, 2), ocltest.Must(b.Slice(1, 3))(t)
	ocltest.Check(t, num.Cholesky(rt, a, l))
	ocltest.Check(t, bench.Near(ocltest.Must(a.Read())(t), []float32{2, 0, 1, 3}, 1e-6))
	ocltest.Check(t, num.Solve(rt, x, l.T(), x))
	ocltest.Check(t, bench.Near(ocltest.Must(b.Read())(t), []float32{0, 1, 2}, 1e-6))
}

func TestEmptySystems(t *testing.T) {
	rt, x, none := ocltest.Default(t), []float32{7, 7}, []float32{}
	ocltest.Check(t, num.Cholesky(rt, none, num.Matrix(none, 0, 0)))
	ocltest.Check(t, num.Solve(rt, none, num.Matrix(none, 2, 0), x))
	ocltest.Check(t, num.Solve(rt, x, num.Matrix(none, 0, 2), none))
	ocltest.WantEqual(t, x, []float32{0, 0})
}

func TestRefusedOperands(t *testing.T) {
	rt, x := ocltest.Default(t), make([]float32, 6)
	tall := num.Matrix(x, 3, 2)
	ocltest.WantError(t, num.Solve(rt, x[:2], tall, x[:2]), "a is 3×2 and b is 2×1", "a row for each row")
	ocltest.WantError(t, num.Solve(rt, x[:3], tall, x[:3]), "dst has 3 elements", "2×1")
	ocltest.WantError(t, num.Solve(rt, x[:2], x, x[:3]), "has no shape")
	ocltest.WantError(t, num.Solve(rt, x[:2], tall, []int32{1, 2, 3}), "b holds int32", "use float32 or float64")
	ocltest.WantError(t, num.Cholesky(rt, x, tall), "a is 3×2", "must be square")
}
