package num

import (
	"fmt"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// BenchmarkMatrix times the operations on Buffers of float32, at shapes that take each path.
func BenchmarkMatrix(b *testing.B) {
	rt, side := ocltest.Default(b), 1024
	if deviceOf(rt).IsGPU() {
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
