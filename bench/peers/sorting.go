package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

func init() {
	suites["cumsum"] = cumSumSuite
	suites["sort"] = func(c *comparison) error {
		if c.onGPU() {
			return c.timeTableJobs([]tableJob{
				{"sort", "uint32", 1, 1 << 26, 0}, {"sort", "float64", 1, 1 << 26, 0}, {"sort", "float32", 1, 1 << 16, 0},
				{"median", "float32", 1, 1 << 26, 0}, {"top", "float32", 1, 1 << 26, 100},
			})
		}
		return errors.Join(timeHostSort(c, "sort uint32", (*rand.Rand).Uint32), timeHostSort(c, "sort float64", (*rand.Rand).NormFloat64))
	}
}

//go:embed programs/sorting.py
var sortingScript string

func drawn[T any](n int, draw func(*rand.Rand) T) []T {
	random, x := rand.New(rand.NewPCG(1, 2)), make([]T, n)
	for i := range x {
		x[i] = draw(random)
	}
	return x
}

// cumSumSuite times the cumulative sum of float32 Buffers.
func cumSumSuite(c *comparison) error {
	const job, reps = "cumulative sum", 21
	n := c.size(24)
	if c.onGPU() {
		n = c.size(26)
	}
	host, got := drawn(n, (*rand.Rand).Float32), make([]float32, n)
	x, errX := oclrun.Upload(c.rt, host)
	y, errY := oclrun.NewBuffer[float32](c.rt, n)
	defer x.Close()
	defer y.Close()
	err := errors.Join(errX, errY, c.time(job, "num.CumSum", reps, func() error { return num.CumSum(c.rt, y, x) }), y.ReadAt(got, 0))
	if err != nil {
		return err
	}
	want := 0.0
	for i, v := range host {
		if want += float64(v); !(math.Abs(float64(got[i])-want) <= 1e-5*want) {
			return fmt.Errorf("the cumulative sum is wrong: element %d is %v, not %v", i, got[i], want)
		}
	}
	if err := c.time(job, "a copy on the device", reps, func() error { return y.CopyFrom(x) }); err != nil {
		return err
	}
	if c.onGPU() {
		return c.python("cupy", sortingScript, tableJob{"cumsum", "float32", 1, n, 0}.argument(job))
	}
	return c.time(job, "a Go loop", reps, func() error {
		var sum float32
		for i, v := range host {
			sum += v
			got[i] = sum
		}
		return nil
	})
}

func timeHostSort[T uint32 | float64](c *comparison, job string, draw func(*rand.Rand) T) error {
	x := drawn(c.size(24), draw)
	got, want := make([]T, len(x)), make([]T, len(x))
	err := errors.Join(
		c.timeFrom(job, "num.Sort", 3, func() error { copy(got, x); return nil }, func() error { return num.Sort(c.rt, got) }),
		c.timeFrom(job, "slices.Sort", 1, func() error { copy(want, x); return nil }, func() error { slices.Sort(want); return nil }))
	if err != nil {
		return err
	}
	return verify(job, got, func(i int) T { return want[i] })
}
