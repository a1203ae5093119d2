package num

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// BenchmarkTuneMatMul searches for the device's best tiling, and prints the ranking. Run it with -benchtime 1x.
func BenchmarkTuneMatMul(b *testing.B) {
	b.Run("float32", tuneMatMul[float32])
	b.Run("float64", tuneMatMul[float64])
}

// A tilingSpace is the tilings to try, and how to plan a product with one.
type tilingSpace struct {
	side   int
	values map[string][]any
	allow  func(tiling) bool
	plan   func(matrixProduct, tiling) productPlan
}

func tilingSpaceFor(rt *oclrun.Runtime, elemBytes int) tilingSpace {
	lanes := deviceOf(rt).registerBytes() / elemBytes
	if deviceOf(rt).takesTiles() {
		return tilingSpace{side: 4096, plan: matrixProduct.planGPU,
			values: map[string][]any{"TM": {64, 128}, "TN": {64, 128, 256}, "TK": {8, 16}, "RM": {8, 16}, "RN": {4, 8}},
			allow: func(t tiling) bool { // whole pieces of a slab for each work-item, and room for its sums and the slabs
				items := t.m / t.rows * t.n / t.cols
				return items >= 64 && items <= largestGroup && items*lanes <= min(t.m, t.n)*t.k && t.n/lanes <= items &&
					t.rows*t.cols*elemBytes <= 512 && 2*t.k*(t.m+t.n+2*lanes)*elemBytes < deviceOf(rt).LocalMemory
			}}
	}
	return tilingSpace{side: 1024, plan: matrixProduct.planCPU,
		values: map[string][]any{"TM": {528}, "TN": {12 * lanes, 30 * lanes, 60 * lanes}, "TK": {128, 256, 512},
			"RM": {4, 6, 8, 12}, "RN": {2 * lanes, 3 * lanes}},
		allow: func(t tiling) bool { // the sums take most of the registers
			sums, registers := t.rows*t.cols/lanes, max(16, deviceOf(rt).registerBytes()/2)
			return 2*sums > registers && sums < registers
		}}
}

func tuneMatMul[T float32 | float64](b *testing.B) {
	rt := ocltest.Default(b)
	space := tilingSpaceFor(rt, sizeOf(kindFor[T]()))
	n := space.side
	left, right := smallNumbers[T](n*n), smallNumbers[T](n*n)
	upload := func(s []T) *oclrun.Buffer[T] { return ocltest.Must(oclrun.Upload(rt, s))(b) }
	dst := upload(make([]T, n*n))
	x, y := upload(left), upload(right)
	var p matrixProduct // for its plans only
	ocltest.Check(b, withProduct(rt, dst, Matrix(x, n, n), Matrix(y, n, n), func(checked matrixProduct) error {
		p = checked
		return nil
	}))
	tilingOf := func(c bench.Config) tiling {
		return tiling{c.Int("TM"), c.Int("TN"), c.Int("TK"), c.Int("RM"), c.Int("RN"), deviceOf(rt).registerBytes()}
	}
	shipped := p.plan()
	for name := range space.values {
		delete(shipped.macros, name)
	}
	search := bench.Search{Runtime: rt, Source: matrixCL + shipped.text, Kernel: shipped.kernel,
		Build: oclrun.BuildOptions{Defines: shipped.macros}, Defines: space.values,
		Allow: func(c bench.Config) bool { return space.allow(tilingOf(c)) },
		Case: bench.Case{Flops: 2 * float64(n*n*n), Sampling: bench.Sampling{Budget: 100 * time.Millisecond}, Verify: func() error {
			row, got := rand.IntN(n), make([]T, n)
			if err := dst.ReadAt(got, row*n); err != nil {
				return err
			}
			return bench.Near(got, plainProduct(left[row*n:], right, 1, n, n), 0)
		}},
		Adjust: func(c bench.Config, trial *bench.Case) error {
			plan := space.plan(p, tilingOf(c))
			trial.Size, trial.Args = plan.size, []any{dst, x, y}
			for _, size := range plan.sizes {
				trial.Args = append(trial.Args, size)
			}
			if plan.workspace > 0 {
				trial.Args = append(trial.Args, upload(make([]T, plan.workspace)))
			}
			return nil
		}}
	shipped.macros["ELEM"], shipped.macros["T"] = p.kind.String(), p.kind.String()
	var tuning bench.Tuning
	for b.Loop() {
		tuning = ocltest.Must(bench.Tune(b.Context(), search))(b)
	}
	ocltest.Check(b, bench.Write(os.Stdout, bench.Table, tuning.Results()...))
}

// BenchmarkMatrix times the operations on Buffers of float32, at shapes that take each path.
func BenchmarkMatrix(b *testing.B) {
	rt, side := ocltest.Default(b), 1024
	if deviceOf(rt).isGPU() {
		side = 4096
	}
	area := 4 * side * side
	data := smallNumbers[float32](area)
	upload := func() *oclrun.Buffer[float32] { return ocltest.Must(oclrun.Upload(rt, data))(b) }
	in, other, out := upload(), upload(), upload()
	first := func(of *oclrun.Buffer[float32], rows, cols int) Shaped {
		return Matrix(ocltest.Must(of.Slice(0, rows*cols))(b), rows, cols)
	}
	operand := func(of *oclrun.Buffer[float32], rows, cols int, transposed bool) Shaped {
		if transposed {
			return first(of, cols, rows).T()
		}
		return first(of, rows, cols)
	}
	run := func(name string, elements int, flops float64, f func() error) {
		b.Run(name, func(b *testing.B) {
			ocltest.Check(b, f()) // the build
			b.SetBytes(int64(4 * elements))
			for b.Loop() {
				ocltest.Check(b, f())
			}
			b.ReportMetric(flops*float64(b.N)/float64(b.Elapsed()), "GFLOPS")
		})
	}
	cases := []productCase{{m: side, n: side, k: side}, {side, side, side, true, false}, {side, side, side, false, true},
		{m: side - 1, n: side - 1, k: side - 1}, {m: side / 2, n: side / 2, k: side / 2}, {m: side / 4, n: side / 4, k: side / 4},
		{m: side / 16, n: side / 16, k: side / 16}, {32, 32, area / 32, true, false}, {m: area / 32, n: 8, k: 32}}
	for _, m := range []int{8, 2 * side, area / 8} {
		cases = append(cases, productCase{m: m, n: 1, k: area / m}, productCase{m: m, n: 1, k: area / m, ta: true})
	}
	for _, c := range cases {
		dst, left, right := first(out, c.m, c.n), operand(in, c.m, c.k, c.ta), operand(other, c.k, c.n, c.tb)
		run(fmt.Sprintf("product/%dx%dx%d,ta=%v,tb=%v", c.m, c.n, c.k, c.ta, c.tb), c.m*c.k+c.k*c.n+c.m*c.n, 2*float64(c.m*c.n*c.k),
			func() error { return MatMulShaped(rt, dst, left, right) })
	}
	run("transpose", 2*area, 0, func() error { return Transpose(rt, out, Matrix(in, 2*side, 2*side)) })
	run("copy", 2*area, 0, func() error { return out.CopyFrom(in) })
}

// BenchmarkBLAS shows where the device begins to pay, and what a factorization gains.
func BenchmarkBLAS(b *testing.B) {
	rt := ocltest.Default(b)
	defer blas64.Use(blas64.Implementation())
	run := func(name string, device blas.Float64, f func()) {
		for i, impl := range []blas.Float64{gonum.Implementation{}, device} {
			b.Run(name+[]string{"/gonum", "/device"}[i], func(b *testing.B) {
				blas64.Use(impl)
				f()
				for b.Loop() {
					f()
				}
			})
		}
	}
	for _, s := range [][3]int{{32, 32, 32}, {48, 48, 48}, {64, 64, 64}, {96, 96, 96}, {128, 128, 128}, {512, 512, 4}, {512, 512, 8},
		{512, 512, 16}, {4096, 4, 256}, {4096, 16, 256}, {16, 16, 16384}} {
		left, right, c := smallDense(s[0], s[2]).RawMatrix(), smallDense(s[2], s[1]).RawMatrix(), smallDense(s[0], s[1]).RawMatrix()
		run(fmt.Sprintf("%dx%dx%d", s[0], s[1], s[2]), forcedBLAS(rt), func() {
			blas64.Gemm(blas.NoTrans, blas.NoTrans, 1, left, right, 1, c)
		})
	}
	a := smallDense(1200, 1200)
	run("LU", BLAS(rt), func() { new(mat.LU).Factorize(a) })
	run("SymOuterK", BLAS(rt), func() { new(mat.SymDense).SymOuterK(1, a) })
}
