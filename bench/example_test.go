package bench_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/ocl"
)

const square = `kernel void square(global float *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }`

// squareCase squares n threes.
func squareCase(rt *oclrun.Runtime, n int) (bench.Case, error) {
	k, err := rt.Kernel(square, "")
	x := slices.Repeat([]float32{3}, n)
	return bench.Case{
		Kernel: k, Size: ocl.Dim(n).Group(4), Args: []any{x},
		Verify:   func() error { return bench.Near(x, slices.Repeat([]float32{9}, n), 0) },
		Sampling: bench.Sampling{MaxSamples: 5},
	}, err
}

func ExampleMeasure() {
	rt, err := oclrun.Default()
	if err != nil {
		log.Fatal(err)
	}
	k, err := rt.Kernel(square, "")
	if err != nil {
		log.Fatal(err)
	}
	x := []float32{1, 2, 3, 4}
	r, err := bench.Measure(context.Background(), bench.Case{
		Kernel: k, Size: ocl.Dim(len(x)), Args: []any{x},
		Verify:   func() error { return bench.Near(x, []float32{1, 4, 9, 16}, 0) },
		Sampling: bench.Sampling{Budget: 20 * time.Millisecond},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Name, "verified:", r.Verified, "timed:", r.Kernel.Median > 0 && r.Call.Median > 0)
	fmt.Println("x is as it was:", x)
	// Output:
	// square verified: true timed: true
	// x is as it was: [1 2 3 4]
}

func ExampleBenchmark() {
	// In a _test.go file, this is func BenchmarkSquare(b *testing.B).
	result := testing.Benchmark(func(b *testing.B) {
		rt, err := oclrun.Default()
		if err != nil {
			b.Fatal(err)
		}
		c, err := squareCase(rt, 256)
		if err != nil {
			b.Fatal(err)
		}
		bench.Benchmark(b, c)
	})
	fmt.Println(result.Extra["kernel-ns/op"] > 0)
	// Output: true
}

func ExampleSweep_Run() {
	results, err := bench.Sweep{Sizes: []int{64, 256}, Case: squareCase}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Println(r.Name, r.N, r.Precision, r.Verified)
	}
	// Output:
	// square 64 single true
	// square 256 single true
}

func ExampleTune() {
	x := slices.Repeat([]float32{3}, 64)
	search := bench.Search{
		Source: square,
		Groups: [][]int{{4}, {7}},
		Case: bench.Case{
			Size: ocl.Dim(len(x)), Args: []any{x},
			Verify: func() error { return bench.Near(x, slices.Repeat([]float32{9}, len(x)), 0) },
		},
		Progress: func(p bench.Progress) {
			if p.Last.Failed != "" {
				fmt.Println(p.Last.Config, "fails at", p.Last.Failed)
			}
		},
	}
	tuning, err := bench.Tune(context.Background(), search)
	if err != nil {
		log.Fatal(err)
	}
	best, _ := tuning.Best()
	c, err := search.Prepare(best.Config)
	if err != nil {
		log.Fatal(err)
	}
	if err := oclrun.Run(c.Kernel, c.Size, c.Args...); err != nil {
		log.Fatal(err)
	}
	fmt.Println(best.Config, "gives", x[0])
	// Output:
	// group=7 fails at launch
	// group=4 gives 9
}

func ExampleMeasurePeak() {
	rt, err := oclrun.Open(oclrun.Config{Precision: oclrun.Single})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()
	peak, err := bench.MeasurePeak(context.Background(), rt)
	fmt.Println(peak.GBps > 0, peak.GFLOPS > 0, err)
	// Output: true true <nil>
}

func ExampleWrite() {
	r := bench.Result{ // as Measure returns it
		Name: "square", N: 1 << 20, Device: "Some GPU", Driver: "Some Platform 1.2", Precision: oclrun.Single,
		Kernel:  bench.Timing{Median: 16000, Low: 15900, High: 16100},
		Samples: 27, Stop: bench.Steady, Verified: true, Bytes: 8 << 20,
	}
	if err := bench.Write(os.Stdout, bench.Table, r); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Some GPU (Some Platform 1.2), single precision
	// name    n        kernel         GB/s  samples  notes
	// square  1048576  16.0 µs ±0.6%  524   27       steady
}

func ExampleNear() {
	fmt.Println(bench.Near([]float64{1, 2.000001}, []float64{1, 2}, 1e-5))
	fmt.Println(bench.Near([]float64{1, 2.1}, []float64{1, 2}, 1e-5))
	// Output:
	// <nil>
	// element 1 is 2.1, want 2 (1 of 2 differ)
}
