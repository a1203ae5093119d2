package num

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// checkQuantile compares with NumPy's rule on a sorted copy. x has no NaN.
func checkQuantile[F float32 | float64, T Number](t *testing.T, x []T, q []float64) {
	t.Helper()
	got, before, sorted := make([]F, len(q)), slices.Clone(x), slices.Sorted(slices.Values(x))
	ocltest.Check(t, Quantile(ocltest.Default(t), got, x, q))
	wantSameBits(t, x, before)
	for i := range q {
		place, fraction := math.Modf(q[i] * float64(len(x)-1))
		a, b := float64(sorted[int(place)]), float64(sorted[int(place+math.Ceil(fraction))])
		want, slack := a*(1-fraction)+b*fraction, 1e-15*max(math.Abs(a), math.Abs(b))
		if a == b {
			want, slack = a, 0
		}
		if !(F(want-slack) <= got[i] && got[i] <= F(want+slack)) && got[i] != F(want) {
			t.Fatalf("the quantile %v of %d elements is %v, want %v", q[i], len(x), got[i], want)
		}
	}
}

// quantileLists has lists of quantiles that a key is compared with, that it is looked up in, and that take a sort.
var quantileLists = [][]float64{
	{0.5}, {1, 0, 0.25, 0.25, 0.999}, grid.Tabulate(15, func(i int) float64 { return (float64(i) + 0.3) / 15 }),
	grid.Tabulate(101, func(i int) float64 { return float64(i) / 100 }),
}

func withoutNaN[T Number](x []T) []T {
	return slices.DeleteFunc(x, func(v T) bool { return math.IsNaN(float64(v)) })
}

func TestQuantile(t *testing.T) {
	eachScheme(t, func(t *testing.T) {
		for _, n := range []int{1, 40, 2100, 90001}[:ocltest.Scale(4, 3)] {
			for _, q := range quantileLists[:ocltest.Scale(4, 2)] {
				checkQuantile[float32](t, append(withoutNaN(wildNumbers[float32](n)), 1), q)
				checkQuantile[float32](t, numbersBelow[float32](n, 4), q)
			}
			x, got := numbersBelow[float32](n, 100), make([]float32, 2)
			x[n/2] = float32(math.NaN())
			ocltest.Check(t, Quantile(ocltest.Default(t), got, x, []float64{0.5, 1}))
			if len(withoutNaN(got)) > 0 {
				t.Errorf("of %d elements with a NaN, a quantile is %v", n, got[0])
			}
		}
	})
}

func TestQuantileOfWideIntegers(t *testing.T) {
	checkQuantile[float32](t, wildNumbers[int](ocltest.Scale(140001, 1100)), quantileLists[1])
}

// The results are those of numpy.quantile.
func TestQuantileOperands(t *testing.T) {
	rt, x, q := ocltest.Default(t), []float32{10, 7, 4, 3, 2, 1}, []float64{0.5, 0.25, 0.75}
	b := bufferWith(t, rt, make([]float32, 3))
	ocltest.Check(t, Quantile(rt, b, Matrix(x, 2, 3), q))
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), []float32{3.5, 2.25, 6.25})

	var sized mat.VecDense
	if !ocltest.Refused(t, Quantile(rt, &sized, x, q)) {
		ocltest.WantEqual(t, sized.RawVector().Data, []float64{3.5, 2.25, 6.25})
	}
	ocltest.Check(t, Quantile(rt, x[:0], x, nil))

	ocltest.WantError(t, Quantile(rt, x[:1], x, []float64{50}), "num.Quantile:", "q[0] is 50", "percentile")
	ocltest.WantError(t, Quantile(rt, x[:2], x, []float64{0, math.NaN()}), "q[1] is NaN")
	ocltest.WantError(t, Quantile(rt, x[:2], x, q), "dst has 2", "q has 3")
	ocltest.WantError(t, Quantile(rt, make([]int, 3), x, q), "int64", "floats")
	ocltest.WantError(t, Quantile(rt, x[:3], x[:0], q), "src is empty")
	ocltest.WantEqual(t, x, []float32{10, 7, 4, 3, 2, 1})
}
