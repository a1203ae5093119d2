package num

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// A testArray is an array of some kind, and a way to see its elements.
type testArray struct {
	array any
	read  func() []float64
}

// The kinds of array that the device holds as float64, and as float32.
var (
	doubleKinds = []string{"named slice", "Buffer's slice", "Buffer stored wider", "column", "view"}
	singleKinds = []string{"named float32 slice", "Buffer stored narrower"}
)

// operandOf returns a copy of x as an array of some kind, mostly not aligned for vectors. x has a multiple of 6 elements.
func operandOf(t *testing.T, rt *oclrun.Runtime, kind string, x []float64) testArray {
	switch kind {
	case "named float32 slice":
		type celsius float32
		y := append([]celsius{0}, converted[celsius](x)...)[1:]
		return testArray{y, func() []float64 { return converted[float64](y) }}
	case "Buffer stored narrower":
		b := ocltest.Must(ocltest.Must(oclrun.UploadAs(rt, append([]float64{0}, x...), ocl.Float32))(t).Slice(1, 1+len(x)))(t)
		return testArray{b, func() []float64 { return ocltest.Must(b.Read())(t) }}
	case "named slice":
		type celsius float64
		y := append([]celsius{0}, converted[celsius](x)...)[1:]
		return testArray{y, func() []float64 { return converted[float64](y) }}
	case "Buffer's slice":
		b := ocltest.Must(bufferWith(t, rt, append([]float64{0}, x...)).Slice(1, 1+len(x)))(t)
		return testArray{b, func() []float64 { return ocltest.Must(b.Read())(t) }}
	case "Buffer stored wider":
		b := ocltest.Must(oclrun.UploadAs(rt, converted[float32](x), ocl.Float64))(t)
		return testArray{b, func() []float64 { return converted[float64](ocltest.Must(b.Read())(t)) }}
	case "column":
		m := mat.NewDense(len(x), 2, nil)
		m.SetCol(1, x)
		return testArray{m.ColView(1), func() []float64 { return mat.Col(nil, 1, m) }}
	}
	m := mat.NewDense(len(x)/6, 7, nil).Slice(0, len(x)/6, 1, 7).(*mat.Dense)
	m.Copy(mat.NewDense(len(x)/6, 6, x))
	return testArray{m, func() []float64 { return mat.DenseCopyOf(m).RawMatrix().Data }}
}

// checkOperands calls each function with a src of one kind and a dst of another, or, if the two are one, with src for dst.
func checkOperands(t *testing.T, rt *oclrun.Runtime, srcKind, dstKind string) {
	rows := ocltest.Scale(3000, 8)
	x, square := numbersBelow[float64](6*rows, 20), smallNumbers[float64](36)
	flags, kept := make([]bool, len(x)), make([]float64, 0, len(x))
	for i, v := range x {
		if flags[i] = v > 7; flags[i] {
			kept = append(kept, v)
		}
	}
	check := func(want []float64, call func(dst, src any) error) {
		t.Helper()
		src := operandOf(t, rt, srcKind, x)
		dst := src
		if dstKind != srcKind || len(want) != len(x) {
			dst = operandOf(t, rt, dstKind, x[:len(want)])
		}
		ocltest.Check(t, call(dst.array, src.array))
		ocltest.WantEqual(t, dst.read(), want)
	}
	check(wantAffine(x, 2), func(dst, src any) error { return Eval(rt, dst, affine, Vars{"a": 2, "x": src}) })
	check(runningSums[float64](x), func(dst, src any) error { return CumSum(rt, dst, src) })
	check(append(kept, x[len(kept):]...), func(dst, src any) error {
		_, err := Filter(rt, dst, src, flags)
		return err
	})
	check(stablySorted(x), func(dst, _ any) error { return Sort(rt, dst) })
	check(converted[float64](binCounts(converted[float32](x), floats.Span(make([]float64, 7), 0, 24))),
		func(dst, src any) error { return Histogram(rt, dst, src, 0, 24) })
	check(grid.Tabulate(6, func(col int) float64 { return float64(floats.MinIdx(mat.Col(nil, col, mat.NewDense(rows, 6, x)))) }),
		func(dst, src any) error { return ReduceCols(rt, dst, src, OpArgMin) })
	check(plainProduct(x, square, rows, 6, 6), func(dst, src any) error {
		return MatMulShaped(rt, Matrix(dst, rows, 6), Matrix(src, rows, 6), Matrix(converted[float32](square), 6, 6))
	})
	dot := ocltest.Must(Dot[float64](rt, operandOf(t, rt, srcKind, x).array, operandOf(t, rt, dstKind, x).array))(t)
	wantClose(t, "the dot product", dot, floats.Dot(x, x), 0)
}

func TestEveryKindOfOperand(t *testing.T) {
	guarded := ocltest.Open(t, oclrun.Config{Guard: true, Precision: oclrun.Single})
	for _, kind := range doubleKinds {
		ocltest.Refused(t, Sort(guarded, operandOf(t, guarded, kind, make([]float64, 6)).array))
	}
	kinds := ocltest.Widest(doubleKinds, singleKinds)
	for i, kind := range kinds {
		next := kinds[(i+1)%len(kinds)]
		t.Run(kind+" in place", func(t *testing.T) { checkOperands(t, ocltest.Default(t), kind, kind) })
		t.Run(kind+" to "+next+", guarded", func(t *testing.T) { checkOperands(t, guarded, kind, next) })
	}
}

// The limit leaves room for a sort's scratch memory, and for no other copy.
func TestSharesAnyPartOfASlice(t *testing.T) {
	ocltest.PoseAsGPU(t, false)
	n := ocltest.Scale(1<<16, 1<<12)
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(6 * n)}, ocltest.Sharing)
	x := smallWhole[float32](n + 1)[1:]
	want := stablySorted(wantAffine(x, 2))
	ocltest.Check(t, Eval(rt, x, affine, Vars{"a": 2, "x": x}))
	if n := rt.Stats().Allocations; n != 0 {
		t.Errorf("a slice that is not aligned for vectors was copied: %d allocations", n)
	}
	ocltest.Check(t, Sort(rt, x))
	ocltest.WantEqual(t, x, want)

	y, sums := smallWhole[float32](2*n + 1)[1:], make([]float32, 2)
	ocltest.Check(t, MatVec(rt, sums, Matrix(y, 2, n), slices.Repeat([]float32{1}, n)))
	ocltest.WantEqual(t, sums, []float32{runningSums[float32](y[:n])[n-1], runningSums[float32](y[n:])[n-1]})
	want = runningSums[float32](y)
	ocltest.Check(t, CumSum(rt, y, y))
	ocltest.WantEqual(t, y, want)
}

func TestEmptyDstIsSizedOnlyBySuccess(t *testing.T) {
	rt, column := ocltest.Default(t), mat.NewDense(3, 1, []float64{1, 2, 3})
	var v mat.VecDense
	ocltest.WantError(t, ReduceRows(rt, &v, column, OpVariance), ocltest.Widest("too few elements", "no double precision"))
	if !v.IsEmpty() {
		t.Fatal("a refused call has sized dst")
	}
	if ocltest.Refused(t, CumSum(rt, &v, column)) {
		return
	}
	ocltest.WantEqual(t, v.RawVector().Data, []float64{1, 3, 6})
}

func TestExprMeansTheSameInDot(t *testing.T) {
	rt, halves := ocltest.Default(t), Expr("x/2", Vars{"x": []int32{1, 3, 5}})
	ones, shadow := []float32{1, 1, 1}, Expr("x + i", Vars{"x": []float32{1, 0, -1}})
	ocltest.WantEqual(t, []float32{
		ocltest.Must(Sum[float32](rt, halves))(t), ocltest.Must(Dot[float32](rt, halves, ones))(t), ocltest.Must(Dot[float32](rt, shadow, halves))(t),
	}, []float32{3, 3, 3})
}

func TestShapedServesAsAnArray(t *testing.T) {
	rt := ocltest.Default(t)
	m := Matrix(bufferWith(t, rt, []int32{1, 2, 3, 4, 5, 6}), 2, 3)
	two, three, six := make([]int32, 2), make([]int32, 3), make([]int32, 6)
	ocltest.Check(t, ReduceRows(rt, two, m, OpSum))
	ocltest.Check(t, ReduceRows(rt, three, m.T(), OpSum))
	ocltest.Check(t, Eval(rt, Matrix(six, 2, 3), "-x", Vars{"x": m}))
	ocltest.Check(t, Sort(rt, Matrix(six, 3, 2)))
	ocltest.WantEqual(t, slices.Concat(two, three, six), []int32{6, 15, 5, 7, 9, -6, -5, -4, -3, -2, -1})
	ocltest.WantError(t, ReduceRows(rt, three, m, OpSum), "2×3", "2 rows")
	ocltest.WantError(t, ReduceCols(rt, three, m.T(), OpSum), "2 columns")
	ocltest.WantError(t, CumSum(rt, Matrix(six, 3, 2), m), "3×2", "2×3")
}
