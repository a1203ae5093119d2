package num

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func wantClose[T Number](t *testing.T, what string, got, want T, tolerance float64) {
	t.Helper()
	if !closeTo(got, want, tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// wholeNoise returns whole numbers, which add exactly and have many ties.
func wholeNoise(n int) []float64 {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	return grid.Tabulate(n, func(int) float64 { return float64(r.IntN(2001) - 700) })
}

var opTwins = map[Op]func([]float64) float64{
	OpArgMin:   func(x []float64) float64 { return float64(floats.MinIdx(x)) },
	OpVariance: func(x []float64) float64 { return stat.Variance(x, nil) },
}

// widest returns x, or a copy in float32 if the device has no double precision.
func widest(x []float64) any { return ocltest.Widest[any](x, converted[float32](x)) }

// checkAlong reduces the rows and the columns of m with each of ops. Without double precision it does so to a copy in float32.
func checkAlong(t *testing.T, rt *oclrun.Runtime, m mat.Matrix, ops ...Op) {
	t.Helper()
	for _, op := range ops {
		for _, c := range []struct {
			reduce func(*oclrun.Runtime, any, any, Op) error
			lines  mat.Matrix
		}{{ReduceRows, m}, {ReduceCols, m.T()}} {
			lines, length := c.lines.Dims()
			var got mat.VecDense
			if ocltest.Refused(t, c.reduce(rt, &got, m, op)) {
				rows, cols := m.Dims()
				single := make([]float32, lines)
				ocltest.Check(t, c.reduce(rt, single, Matrix(widest(mat.DenseCopyOf(m).RawMatrix().Data), rows, cols), op))
				got = *mat.NewVecDense(lines, converted[float64](single))
			}
			for line := range lines {
				if want := opTwins[op](mat.Row(nil, line, c.lines)); !closeTo(got.AtVec(line), want, ocltest.Widest(1e-12, 1e-5)) {
					t.Fatalf("the %v of line %d of %d, of length %d, is %v, want %v", op, line, lines, length, got.AtVec(line), want)
				}
			}
		}
	}
}

func noiseView(rows, cols int) mat.Matrix {
	return mat.NewDense(rows, cols+1, wholeNoise(rows*(cols+1))).Slice(0, rows, 0, cols)
}

func TestReduceAtAnyShape(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		for _, s := range [][2]int{{1, 7}, {1, ocltest.Scale(33_003, 303)}} {
			checkAlong(t, rt, noiseView(s[0], s[1]), OpArgMin)
		}
		for _, s := range [][2]int{{8, 9}, {37, 33}, {3, ocltest.Scale(33_003, 303)}, {ocltest.Scale(600, 2), 70}} {
			checkAlong(t, rt, noiseView(s[0], s[1]), OpArgMin, OpVariance)
		}
	})
}

func TestReduceBeyondTheMemoryLimit(t *testing.T) {
	ocltest.Widest(testReduceBeyondTheMemoryLimit[float64], testReduceBeyondTheMemoryLimit[float32])(t)
}

func testReduceBeyondTheMemoryLimit[T float32 | float64](t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: 96 << 10}, ocltest.Staging)
	n := ocltest.Scale(60_000, 6000)
	for _, cols := range []int{30, 1500} {
		checkAlong(t, rt, noiseView(n/cols, cols), OpArgMin)
	}
	x := converted[T](wholeNoise(n))
	x[n-2] = -1e4
	got := []T{0}
	ocltest.Check(t, ReduceRows(rt, got, x, OpArgMin))
	ocltest.WantEqual(t, got, []T{T(n - 2)})
	wantClose(t, "the sum", ocltest.Must(Sum[float64](rt, x))(t), floats.Sum(converted[float64](x)), ocltest.Widest(0, 2e-7))

	// The first band's results land on the last band's elements.
	want := grid.Tabulate(n/30, func(row int) T { return T(floats.MinIdx(converted[float64](x[row*30:][:30]))) })
	ocltest.Check(t, ReduceRows(rt, x[n-len(want):], x, OpArgMin))
	ocltest.WantEqual(t, x[n-len(want):], want)

	// Likewise in a Buffer, whose bands are bounded by the states of their rows.
	b := bufferWith(t, rt, x[:2000])
	want = grid.Tabulate(1000, func(row int) T { return T(floats.MinIdx(converted[float64](x[row*2:][:2]))) })
	ocltest.Check(t, ReduceRows(rt, ocltest.Must(b.Slice(1000, 2000))(t), b, OpArgMin))
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), slices.Concat(x[:1000], want))
}

// A GPU's parts of long columns interleave, and ties among them must still go to the first row.
func TestLongColumns(t *testing.T) {
	ocltest.PoseAsGPU(t, true)
	checkAlong(t, ocltest.Default(t), noiseView(ocltest.Scale(200_003, 300), 3), OpArgMin)
}

func TestRowsThatAreEachBeyondTheMemoryLimit(t *testing.T) {
	rt, cols := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: 64 << 10}, ocltest.Staging), ocltest.Scale(30_001, 3001)
	x := smallWhole[int32](3 * cols)
	want := make([]int32, 3)
	for i, v := range x {
		want[i/cols] += v + int32(i%5)
	}
	ocltest.Check(t, ReduceRows(rt, x[len(x)-3:], Expr("x + i % 5", Vars{"x": x}), OpSum))
	ocltest.WantEqual(t, x[len(x)-3:], want)

	// Each of these fits, but not as many as fill a Buffer's alignment with their results.
	sums := bufferWith(t, rt, make([]int32, 40))
	ocltest.Check(t, ReduceRows(rt, sums, slices.Repeat([]int32{3}, 40*1000), OpSum))
	ocltest.WantEqual(t, ocltest.Must(sums.Read())(t), slices.Repeat([]int32{3000}, 40))
	wantClose(t, "the sum of nothing", ocltest.Must(Sum[float32](rt, []float32{}))(t), 0, 0)
	wantClose(t, "the sum of no integers", ocltest.Must(Sum[int32](rt, x[:0]))(t), 0, 0)

	x[len(x)-1], x[len(x)-2] = math.MaxInt32, math.MaxInt32
	for _, rows := range []int{3, cols} {
		ocltest.WantError(t, ReduceRows(rt, make([]int32, rows), x, OpSum), "does not fit in int32")
	}
}

func TestSumIsPairwiseAndRepeatable(t *testing.T) {
	n := ocltest.Scale(20_000_000, 5000)
	noise := grid.Tabulate(n/20, func(i int) float32 { return float32(math.Sin(float64(i))) })
	ocltest.EachShape(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		b := ocltest.Must(oclrun.NewBuffer[float32](rt, n))(t)
		wantClose(t, "the sum of nothing", ocltest.Must(Sum[float32](rt, []float32{}))(t), 0, 0)
		ocltest.Check(t, b.Fill(1))
		wantClose(t, "the sum of ones", ocltest.Must(Sum[float32](rt, b))(t), float32(n), 0)
		ocltest.Check(t, b.Fill(0.1))
		wantClose(t, "the sum of tenths", ocltest.Must(Sum[float32](rt, b))(t), float32(n)/10, 4e-7)
		first := ocltest.Must(Sum[float32](rt, noise))(t)
		wantClose(t, "a second sum", ocltest.Must(Sum[float32](rt, append([]float32{0}, noise...)[1:]))(t), first, 0)
		wantClose(t, "a sum with infinity", ocltest.Must(Sum[float32](rt, []float32{1, float32(math.Inf(1)), 2}))(t), float32(math.Inf(1)), 0)
	})
}

func TestNaNPropagates(t *testing.T) {
	rt := ocltest.Default(t)
	wantClose(t, "the maximum", ocltest.Must(Max[float64](rt, widest([]float64{2, math.NaN(), 5})))(t), math.NaN(), 0)
	for _, at := range []int{0, 17, 98} {
		x := wholeNoise(100)
		x[at], x[99], x[50] = math.NaN(), math.NaN(), math.Inf(1)
		for name, f := range map[string]func(*oclrun.Runtime, any) (float64, error){
			"Sum": Sum[float64], "Max": Max[float64], "Mean": Mean, "Variance": Variance, "Norm": Norm,
		} {
			wantClose(t, name, ocltest.Must(f(rt, widest(x)))(t), math.NaN(), 0)
		}
		wantClose(t, "ArgMax", ocltest.Must(ArgMax(rt, converted[float32](x)))(t), at, 0)
	}
}

func TestExtremes(t *testing.T) {
	rt := ocltest.Default(t)
	x := wholeNoise(ocltest.Scale(100_003, 103))
	wantClose(t, "Max", ocltest.Must(Max[float64](rt, widest(x)))(t), floats.Max(x), 0)
	wantClose(t, "ArgMax", ocltest.Must(ArgMax(rt, converted[float32](x)))(t), floats.MaxIdx(x), 0)
	wantClose(t, "ArgMax of zeros", ocltest.Must(ArgMax(rt, []float32{-1, float32(math.Copysign(0, -1)), 0}))(t), 1, 0)
	wantClose(t, "ArgMin", ocltest.Must(ArgMin(rt, []uint32{math.MaxUint32, 1 << 31, 5, 5}))(t), 2, 0)
	wantClose(t, "ArgMin of the greatest", ocltest.Must(ArgMin(rt, []uint32{math.MaxUint32, math.MaxUint32}))(t), 0, 0)
	wantClose(t, "Min", ocltest.Must(Min[uint32](rt, []int{1 << 40, math.MaxUint32}))(t), math.MaxUint32, 0)
	_, err := Min[uint32](rt, []int{3, -1})
	ocltest.WantError(t, err, "num.Min", "does not fit in uint32")
}

func TestIntegerSumsAreExact(t *testing.T) {
	rt := ocltest.Default(t)
	wantClose(t, "a sum that wraps on the way", ocltest.Must(Sum[int](rt, []int{math.MaxInt64, math.MaxInt64, math.MinInt64, -7}))(t),
		math.MaxInt64-8, 0)
	wantClose(t, "a negative sum", ocltest.Must(Sum[int](rt, slices.Repeat([]int{-3}, 1001)))(t), -3003, 0)
	wantClose(t, "a sum beyond 64 bits", ocltest.Must(Sum[float64](rt, slices.Repeat([]uint64{3 << 62}, 20)))(t), 60<<62, 0)
	for _, x := range [][]int{{math.MaxInt64, 1}, {math.MinInt64, -1}, slices.Repeat([]int{1 << 62}, 16)} {
		_, err := Sum[int](rt, x)
		ocltest.WantError(t, err, "does not fit in int64")
	}
}

func TestVarianceSurvivesALargeMean(t *testing.T) {
	x := wholeNoise(1001)
	shifted := grid.Tabulate(len(x), func(i int) float64 { return x[i] + ocltest.Widest(1e15, 1e7) })
	wantClose(t, "the variance", ocltest.Must(Variance(ocltest.Default(t), widest(shifted)))(t), stat.Variance(x, nil), ocltest.Widest(1e-13, 1e-5))
	wantClose(t, "the mean", ocltest.Must(Mean(ocltest.Default(t), widest(x)))(t), stat.Mean(x, nil), ocltest.Widest(1e-15, 2e-7))
}

func TestVarianceSurvivesAnOutlierThatComesFirst(t *testing.T) {
	x := grid.Tabulate(ocltest.Scale(1_000_003, 103), func(i int) float32 { return float32(math.Sin(float64(i))) })
	x[0] = 1e6
	wantClose(t, "the variance", ocltest.Must(Variance(ocltest.Default(t), x))(t), stat.Variance(converted[float64](x), nil), ocltest.Widest(1e-12, 1e-5))
}

func TestNormNeitherOverflowsNorUnderflows(t *testing.T) {
	for _, x := range ocltest.Widest([][]float64{
		{}, {3, -4}, {3e300, 4e300}, {3e-300, 4e-300}, {5e-324}, {1e-154, 2e-154}, {1e146, 3e146}, {1e-300, 1, 1e300}, wholeNoise(999),
	}, [][]float64{
		{}, {3, -4}, {3e37, 4e37}, {3e-37, 4e-37}, {leastKept(t)}, {1e-19, 2e-19}, {1e15, 3e15}, {1e-37, 1, 1e37}, wholeNoise(999),
	}) {
		wantClose(t, "the norm", ocltest.Must(Norm(ocltest.Default(t), widest(x)))(t), floats.Norm(x, 2), ocltest.Widest(1e-14, 1e-6))
	}
}

func TestDot(t *testing.T) {
	rt := ocltest.Default(t)
	wantClose(t, "a product beyond 32 bits", ocltest.Must(Dot[int](rt, []int32{1 << 30, -2}, []int32{8, 3}))(t), 1<<33-6, 0)
	x, y := Expr("x + 1 // shifted", Vars{"x": []float32{1, 2}}), Expr("x * exp", Vars{"x": []float32{3, 4}, "exp": 10})
	wantClose(t, "a product of expressions", ocltest.Must(Dot[float64](rt, x, y))(t), 180, 0)
}

func TestOperator(t *testing.T) {
	rt, product := ocltest.Default(t), Operator("b * a", 1)
	x := grid.Tabulate(ocltest.Scale(170_000, 700), func(i int) uint32 { return uint32(2*i + 1) })
	want := uint32(1)
	for _, v := range x {
		want *= v
	}
	ocltest.EachShape(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		wantClose(t, "the product", ocltest.Must(Reduce[uint32](rt, x, product))(t), want, 0)
		wantClose(t, "the product of nothing", ocltest.Must(Reduce[uint32](rt, x[:0], product))(t), 1, 0)
	})
	b, got := ocltest.Must(oclrun.Upload(rt, x[:6]))(t), ocltest.Must(oclrun.NewBuffer[uint32](rt, 2))(t)
	ocltest.Check(t, ReduceRows(rt, got, b, product))
	ocltest.WantEqual(t, ocltest.Must(got.Read())(t), []uint32{1 * 3 * 5, 7 * 9 * 11})
}

func TestOperatorWithNaNForIdentityIsRemembered(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{})
	var builds int64
	for range 2 {
		got := ocltest.Must(Reduce[float32](rt, []float32{1}, Operator("fmax(a, b)", math.NaN())))(t)
		builds = cmp.Or(builds, rt.Stats().Builds)
		ocltest.WantEqual(t, []int64{int64(got), rt.Stats().Builds}, []int64{1, builds})
	}
}

func TestReduceRefusals(t *testing.T) {
	rt, x := ocltest.Default(t), []float32{1, 2, 3, 4, 5, 6}
	failure := func(_ any, err error) error { return err }
	for _, err := range []error{
		failure(Min[float64](rt, x[:0])), failure(Max[int](rt, []int(nil))), failure(ArgMin(rt, x[:0])), failure(ArgMax(rt, ocltest.Widest[any](&mat.Dense{}, Matrix(x[:0], 0, 0)))),
		failure(Mean(rt, x[:0])), failure(Variance(rt, x[:1])), ReduceRows(rt, x, x[:0], OpMin),
	} {
		if !errors.Is(err, ErrEmpty) {
			t.Errorf("too few elements give %v", err)
		}
	}
	for want, err := range map[string]error{
		"the result is a float, and int64":  failure(Sum[int](rt, x)),
		"the elements are floats":           failure(Reduce[int](rt, x, Operator("a+b", 0))),
		"has no length":                     failure(Sum[int](rt, Expr("i", nil))),
		`num.Mean: in "y", at character 1`:  failure(Mean(rt, Expr("y", Vars{"x": x}))),
		"x has 6 elements and y has 2":      failure(Dot[float64](rt, x, x[:2])),
		"the Op is nil":                     failure(Reduce[float64](rt, x, nil)),
		`unknown name "c"`:                  failure(Reduce[float64](rt, x, Operator("a+c", 0))),
		"an operator has no index":          failure(Reduce[float64](rt, x, Operator("a+i", 0))),
		"the identity does not fit":         failure(Reduce[uint32](rt, []uint32{1}, Operator("a&b", -1))),
		"do not make 4 rows":                ReduceRows(rt, x[:4], x, OpSum),
		"do not make 0 columns":             ReduceCols(rt, x[:0], x, OpSum),
		"one for each of the 3 columns":     ReduceCols(rt, x[:2], Matrix(x, 2, 3), OpSum),
		"dst has 2×3 elements; pass a vect": ReduceRows(rt, Matrix(x, 2, 3), x, OpSum),
	} {
		ocltest.WantError(t, err, want)
	}
}
