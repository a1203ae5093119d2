package num

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// A testArray is an array of some sort, and a way to see its elements.
type testArray struct {
	array any
	read  func() []float64
}

// The sorts of array that the device holds as float64, and as float32.
var (
	doubleSorts = []string{"named slice", "Buffer's slice", "Buffer stored wider", "column", "view"}
	singleSorts = []string{"named float32 slice", "Buffer stored narrower"}
)

// operandOf returns a copy of x, which has a multiple of 6 elements. None begins where a vector may.
func operandOf(t *testing.T, rt *oclrun.Runtime, sort string, x []float64) testArray {
	switch sort {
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

// checkOperands calls each function with a src of one sort and a dst of another, or, if the two are one, with src for dst.
func checkOperands(t *testing.T, rt *oclrun.Runtime, srcSort, dstSort string) {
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
		src := operandOf(t, rt, srcSort, x)
		dst := src
		if dstSort != srcSort || len(want) != len(x) {
			dst = operandOf(t, rt, dstSort, x[:len(want)])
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
	check(tabulate(6, func(col int) float64 { return float64(floats.MinIdx(mat.Col(nil, col, mat.NewDense(rows, 6, x)))) }),
		func(dst, src any) error { return ReduceCols(rt, dst, src, OpArgMin) })
	check(plainProduct(x, square, rows, 6, 6), func(dst, src any) error {
		return MatMulShaped(rt, Matrix(dst, rows, 6), Matrix(src, rows, 6), Matrix(converted[float32](square), 6, 6))
	})
	dot := ocltest.Must(Dot[float64](rt, operandOf(t, rt, srcSort, x).array, operandOf(t, rt, dstSort, x).array))(t)
	wantClose(t, "the dot product", dot, floats.Dot(x, x), 0)
}

func TestEverySortOfOperand(t *testing.T) {
	guarded := ocltest.Open(t, oclrun.Config{Guard: true, Precision: oclrun.Single})
	for _, sort := range doubleSorts {
		ocltest.Refused(t, Sort(guarded, operandOf(t, guarded, sort, make([]float64, 6)).array))
	}
	sorts := ocltest.Widest(doubleSorts, singleSorts)
	for i, sort := range sorts {
		next := sorts[(i+1)%len(sorts)]
		t.Run(sort+" in place", func(t *testing.T) { checkOperands(t, ocltest.Default(t), sort, sort) })
		t.Run(sort+" to "+next+", guarded", func(t *testing.T) { checkOperands(t, guarded, sort, next) })
	}
}

// The limit leaves room for a sort's scratch memory, and for no other copy.
func TestSharesAnyPartOfASlice(t *testing.T) {
	poseAsGPU(t, false)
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
