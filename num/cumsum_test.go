package num

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
)

func runningSums[S, T Number](x []T) []S {
	var sum S
	sums := make([]S, len(x))
	for i, v := range x {
		sum += S(v)
		sums[i] = sum
	}
	return sums
}

// testCumSum takes floats whose sums are exact, and integers whose sums wrap around.
func testCumSum[S, T Number](t *testing.T) {
	lengths := tileLengths()
	if deviceOf(ocltest.Default(t)).Scheme().Lookback { // more tiles than a node of its tree has branches
		lengths = append(lengths, ocltest.Scale(1<<20+77, 2))
	}
	for _, n := range lengths {
		x, got := wildNumbers[T](n), make([]S, n)
		if compute.KindFor[S]().IsFloat() {
			x = numbersBelow[T](n, 8)
		}
		ocltest.Check(t, CumSum(ocltest.Default(t), got, x))
		ocltest.WantEqual(t, got, runningSums[S](x))
	}
}

// testCumSumRounding holds the sums to a bound that a loop in float32 misses by far, and to the same bits on each run.
func testCumSumRounding(t *testing.T) {
	rt, x := ocltest.Default(t), numbersBelow[float32](ocltest.Scale(900_000, 4200), 10)
	for i := range x {
		x[i] = x[i]/1000 + 0.1
	}
	first := slices.Clone(x)
	ocltest.Check(t, CumSum(rt, first, first))
	for i, want := range runningSums[float64](x) {
		if !(math.Abs(float64(first[i])-want) <= 2e-6*want) {
			t.Fatalf("sum %d is %v, want %v", i, first[i], want)
		}
	}
	for range ocltest.Scale(3, 1) {
		b := bufferWith(t, rt, x)
		ocltest.Check(t, CumSum(rt, b, b))
		ocltest.WantEqual(t, ocltest.Must(b.Read())(t), first)
	}
}

func testCumSumFloat32(t *testing.T) {
	testCumSum[float32, float32](t)
	testCumSumRounding(t)
	negativeZero, inf := float32(math.Copysign(0, -1)), float32(math.Inf(1))
	x := make([]float32, ocltest.Scale(9000, 20))
	copy(x, []float32{negativeZero, negativeZero, 1, inf, 2, -inf})
	ocltest.Check(t, CumSum(ocltest.Default(t), x, x))
	wantSameBits(t, x[:5], []float32{negativeZero, negativeZero, 1, inf, inf})
	if i := slices.IndexFunc(x[5:], func(v float32) bool { return !math.IsNaN(float64(v)) }); i >= 0 {
		t.Errorf("sum %d is %v, want NaN", 5+i, x[5+i])
	}
}

func TestCumSum(t *testing.T) {
	t.Run("float32", testCumSumFloat32)
	t.Run("float64", inDouble(testCumSum[float64, float64], func(rt *oclrun.Runtime, x []float64) error { return CumSum(rt, x, x) }))
	t.Run("uint32", testCumSum[uint32, uint32])
	t.Run("int32 in int64", testCumSum[int64, int32])
}

func TestCumSumOnOtherDevices(t *testing.T) {
	withScheme(t, "serial", 0, testCumSumFloat32)
	withScheme(t, "tiled", trait.ManyThreads, testCumSumFloat32)
	withScheme(t, "lookback", trait.ManyThreads|trait.ForwardProgress, testCumSum[int64, int32])
}

func TestCumSumOperands(t *testing.T) {
	rt := ocltest.Default(t)
	// An expression with no array has dst's length.
	triangular := make([]float32, 5)
	ocltest.Check(t, CumSum(rt, triangular, Expr("i", nil)))
	ocltest.WantEqual(t, triangular, []float32{0, 1, 3, 6, 10})

	x := numbersBelow[uint32](ocltest.Scale(20000, 50), 9)
	b, want := bufferWith(t, rt, x), slices.Concat(x[:1], runningSums[uint32](x[:len(x)-1]))
	slice := func(lo, hi int) *oclrun.Buffer[uint32] { return ocltest.Must(b.Slice(lo, hi))(t) }
	ocltest.Check(t, CumSum(rt, slice(1, len(x)), slice(0, len(x)-1)))
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), want)
	ocltest.Check(t, CumSum(rt, x[1:], x[:len(x)-1]))
	ocltest.WantEqual(t, x, want)

	ocltest.WantError(t, CumSum(rt, triangular, []float32{1}), "dst has 5", "src has 1")
	ocltest.WantError(t, CumSum(rt, []int{0}, []float32{0.5}), "int64", "float32", "round")

	parent := mat.NewDense(2, 3, []float64{1, 2, -1, 3, 4, -1})
	view := parent.Slice(0, 2, 0, 2)
	if ocltest.Refused(t, CumSum(rt, view, view)) {
		return
	}
	ocltest.WantEqual(t, parent.RawMatrix().Data, []float64{1, 3, -1, 6, 10, -1})

	ocltest.WantError(t, CumSum(rt, parent, mat.NewDense(3, 2, nil)), "2×3", "3×2")
}
