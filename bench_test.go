package oclrun_test

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// BenchmarkRun is for profiling the library's own share of a small call. The comparisons are in bench/peers.
func BenchmarkRun(b *testing.B) {
	rt, x, y := ocltest.Default(b), ramp[float32](1024), ramp[float32](1024)
	for name, args := range map[string][]any{"slices": {y, x, 0}, "Buffers": {upload(b, rt, y), upload(b, rt, x), 0}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := oclrun.Run(saxpy, 1024, args...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
