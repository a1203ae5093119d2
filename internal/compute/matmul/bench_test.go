package matmul

import (
	"fmt"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// BenchmarkTilings times square products with each of the tilings that a GPU chooses from.
func BenchmarkTilings(b *testing.B) {
	if !device(b).TakesTiles() {
		b.Skip("the device takes the kernel for CPUs, which has one tiling")
	}
	b.Run("float32", benchmarkTilings[float32])
	b.Run("float64", benchmarkTilings[float64])
}

func benchmarkTilings[T float32 | float64](b *testing.B) {
	d, kind := device(b), compute.KindFor[T]()
	for _, n := range []int{256, 512, 1000, 2048, 4096, 4097} {
		square := func() compute.Matrix {
			return compute.Matrix{Data: arrayOf[T](b, ocltest.Must(oclrun.Upload(ocltest.Default(b), smallNumbers[T](n*n)))(b)), Rows: n, Cols: n}
		}
		product := Product{Kind: kind, A: square(), B: square(), C: square(), Alpha: 1}
		for _, c := range tilingsFor(d.Traits, kind) {
			b.Run(fmt.Sprintf("side=%d/tile=%dx%d", n, c.m, c.n), func(b *testing.B) {
				plan := product.upright()
				plan.forGPU(d, c.tiling)
				ocltest.Check(b, run(b, d, &plan)) // the build
				for b.Loop() {
					ocltest.Check(b, run(b, d, &plan))
				}
			})
		}
	}
}
