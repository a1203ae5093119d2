package doctor

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/num"
	"github.com/oclrun/oclrun/ocl"
)

// These checks try each family of num's kernels.

// many is enough elements for several work-groups of any kernel, and a multiple of no group.
const many = 100_003

func expressions(rt *oclrun.Runtime) error {
	var t trial
	x, y := grid.Tabulate(many, scattered[float32]), make([]float32, many)
	err := num.Eval(rt, y, "fmax(x*x + a, 100)", num.Vars{"x": x, "a": 3})
	equal(&t, "floats", err, y, func(i int) float32 { return max(x[i]*x[i]+3, 100) })
	if rt.Device().Double {
		x, y := grid.Tabulate(many, scattered[float64]), make([]float64, many)
		equal(&t, "doubles", num.Eval(rt, y, "x * 0.1", num.Vars{"x": x}), y, func(i int) float64 { return x[i] * 0.1 })
	}
	return t.err
}

func reductions(rt *oclrun.Runtime) error {
	const rows, cols = 100, 1000
	var t trial
	var sum, squares float64
	x, rowSums := grid.Tabulate(rows*cols, scattered[float32]), make([]float32, rows)
	for i, v := range x {
		sum, squares, rowSums[i/cols] = sum+float64(v), squares+float64(v*v), rowSums[i/cols]+v
	}
	got, err := num.Sum[float32](rt, x)
	t.near("Sum", err, float64(got), sum, 0)
	norm, err := num.Norm(rt, x)
	t.near("Norm", err, norm, math.Sqrt(squares), 1e-5*math.Sqrt(squares))
	at, err := num.ArgMin(rt, x)
	t.near("ArgMin", err, float64(at), float64(slices.Index(x, slices.Min(x))), 0)
	sums := make([]float32, rows)
	equal(&t, "ReduceRows", num.ReduceRows(rt, sums, x, num.OpSum), sums, func(i int) float32 { return rowSums[i] })
	return t.err
}

func subnormals(rt *oclrun.Runtime) error {
	const least = math.SmallestNonzeroFloat32
	var t trial
	x := []float32{least, 3 * least, 0, -5 * least}
	most, err := num.Max[float64](rt, x)
	t.near("Max", err, most, 3*least, 0)
	y := make([]float32, len(x))
	equal(&t, "a comparison", num.Eval(rt, y, "x > 0", num.Vars{"x": x}), y, func(i int) float32 { return float32(max(cmp.Compare(x[i], 0), 0)) })
	if t.ok("arithmetic", saxpy(rt, 1, ocl.Out(y), x, 2)) && y[0] == 0 {
		return remark{Noted, "float32 arithmetic takes numbers below 1.2e-38 as zero"}
	}
	t.near("arithmetic", nil, float64(y[0]), 2*least, 0)
	return t.err
}

func runningSums(rt *oclrun.Runtime) error {
	var t trial
	var sum int32
	x, sums := grid.Tabulate(many, scattered[int32]), make([]int32, many)
	equal(&t, "CumSum", num.CumSum(rt, sums, x), sums, func(i int) int32 { sum += x[i]; return sum })
	return t.err
}

func filters(rt *oclrun.Runtime) error {
	var t trial
	x, kept := grid.Tabulate(many, scattered[int32]), make([]int32, many)
	n, err := num.Filter(rt, kept, x, num.Expr("x > 7", num.Vars{"x": x}))
	want := slices.DeleteFunc(x, func(v int32) bool { return v <= 7 })
	t.near("Filter's count", err, float64(n), float64(len(want)), 0)
	equal(&t, "Filter", nil, kept[:len(want)], func(i int) int32 { return want[i] })
	return t.err
}

func sorts(rt *oclrun.Runtime) error {
	var t trial
	x, order := grid.Tabulate(many, scattered[float32]), make([]int32, many)
	want := grid.Tabulate(many, func(i int) int32 { return int32(i) })
	slices.SortStableFunc(want, func(i, j int32) int { return cmp.Compare(x[i], x[j]) })
	equal(&t, "ArgSort", num.ArgSort(rt, order, x), order, func(i int) int32 { return want[i] })
	equal(&t, "Sort", num.Sort(rt, x), x, func(i int) float32 { return scattered[float32](int(want[i])) })
	return t.err
}

func histograms(rt *oclrun.Runtime) error {
	var t trial
	x, got, want := grid.Tabulate(many, scattered[float32]), make([]int, 32), make([]int, 32)
	for _, v := range x {
		want[int(v+128)/8]++
	}
	equal(&t, "Histogram", num.Histogram(rt, got, x, -128, 128), got, func(i int) int { return want[i] })
	return t.err
}

func matrices(rt *oclrun.Runtime) error {
	const m, n, k = 70, 67, 130
	var t trial
	a, b := grid.Tabulate(m*k, scattered[float32]), grid.Tabulate(k*n, scattered[float32])
	dot := func(row, first, step int) (sum float32) {
		for j := range k {
			sum += a[row*k+j] * b[first+j*step]
		}
		return sum
	}
	left, c := num.Matrix(a, m, k), make([]float32, m*k)
	equal(&t, "MatMul", num.MatMulShaped(rt, c[:m*n], left, num.Matrix(b, k, n)), c[:m*n], func(i int) float32 { return dot(i/n, i%n, n) })
	equal(&t, "MatVec", num.MatVec(rt, c[:m], left, b[:k]), c[:m], func(i int) float32 { return dot(i, 0, 1) })
	equal(&t, "Transpose", num.Transpose(rt, c, left), c, func(i int) float32 { return a[i%m*k+i/m] })
	return t.err
}

func random(rt *oclrun.Runtime) error {
	const seed = 0x0123456789abcdef
	var t trial
	words := make([]uint32, many)
	equal(&t, "Uniform", num.Uniform(rt, words, seed), words, func(i int) uint32 { return philox([4]uint32{uint32(i / 4)}, seed)[i%4] })
	x := make([]float32, many)
	err := num.Normal(rt, x, seed)
	var sum, squares float64
	for _, v := range x {
		sum, squares = sum+float64(v), squares+float64(v*v)
	}
	t.near("Normal's mean", err, sum/many, 0, 0.02)
	t.near("Normal's variance", nil, squares/many, 1, 0.03)
	return t.err
}

// philox returns Philox4x32-10's block for a counter.
func philox(c [4]uint32, seed uint64) [4]uint32 {
	key0, key1 := uint32(seed), uint32(seed>>32)
	for range 10 {
		hi0, lo0 := bits.Mul32(c[0], 0xD2511F53)
		hi1, lo1 := bits.Mul32(c[2], 0xCD9E8D57)
		c = [4]uint32{hi1 ^ c[1] ^ key0, lo1, hi0 ^ c[3] ^ key1, lo0}
		key0, key1 = key0+0x9E3779B9, key1+0xBB67AE85
	}
	return c
}
