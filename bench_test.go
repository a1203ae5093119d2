package oclrun_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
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

// BenchmarkEventChecks gives the time of a short call that checks its commands' events over that of one that trusts clFinish. The
// two take turns, so that a drift in the machine's speed touches both.
func BenchmarkEventChecks(b *testing.B) {
	var kernels [2]*oclrun.Kernel
	for i, pose := range []standin.Pose{{Without: trait.ReliableFinish}, {With: trait.ReliableFinish}} {
		kernels[i] = must(ocltest.OpenAs(b, oclrun.Config{}, pose).Kernel(saxpy, ""))(b)
	}
	var times [2][]time.Duration
	y, x := ramp[float32](1024), ramp[float32](1024)
	for b.Loop() {
		for i, k := range kernels {
			start := time.Now()
			check(b, oclrun.Run(k, len(y), y, x, 0))
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(t []time.Duration) float64 { return float64(slices.Sorted(slices.Values(t))[len(t)/2]) }
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
}

// BenchmarkOneBuffer shows that the cost of a call does not grow with the number of goroutines that wait for its Buffer.
func BenchmarkOneBuffer(b *testing.B) {
	y := upload(b, ocltest.Default(b), ramp[float32](1024))
	for _, goroutines := range []int{10, 1000} {
		b.Run(fmt.Sprint(goroutines), func(b *testing.B) {
			ocltest.Together(b, goroutines, func(g int) (err error) {
				for i := g; i < b.N && err == nil; i += goroutines {
					err = oclrun.Run(saxpy, 1024, y, y, 0)
				}
				return err
			})
		})
	}
}
