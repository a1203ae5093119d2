package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/num"
)

func init() {
	suites["cumsum"] = cumSumSuite
	suites["sort-shapes"] = func(c *comparison) error { return timeSortingJobs(c, sweptSortingJobs()) }
	suites["sort"] = func(c *comparison) error {
		if c.onGPU() {
			return timeSortingJobs(c, []sortingJob{
				{"sort", "uint32", 1, 1 << 26, 0}, {"sort", "float64", 1, 1 << 26, 0}, {"sort", "float32", 1, 1 << 16, 0},
				{"median", "float32", 1, 1 << 26, 0}, {"top", "float32", 1, 1 << 26, 100},
			})
		}
		return errors.Join(timeHostSort(c, "sort uint32", (*rand.Rand).Uint32), timeHostSort(c, "sort float64", (*rand.Rand).NormFloat64))
	}
}

func drawn[T any](n int, draw func(*rand.Rand) T) []T {
	random := seeded()
	return grid.Tabulate(n, func(int) T { return draw(random) })
}

// cumSumSuite times the cumulative sum of float32 Buffers.
func cumSumSuite(c *comparison) error {
	const job, reps = "cumulative sum", 21
	n, w := c.size(c.byDevice(26, 24)), &workspace{comparison: c}
	defer w.close()
	host := drawn(n, (*rand.Rand).Float32)
	x, y := upload(w, host), allocate[float32](w, n)
	w.measure(job, "num.CumSum", reps, func() error { return num.CumSum(c.rt, y, x) })
	got := download(w, y)
	if w.err != nil {
		return w.err
	}
	want := 0.0
	for i, v := range host {
		want += float64(v)
		if err := verifyClose(job, float64(got[i]), want, 1e-5); err != nil {
			return fmt.Errorf("element %d: %w", i, err)
		}
	}
	if err := c.time(job, "a copy on the device", reps, func() error { return y.CopyFrom(x) }); err != nil {
		return err
	}
	if c.onGPU() {
		return c.python("sorting.py", []string{"cupy"}, [][]any{sortingJob{"cumsum", "float32", 1, n, 0}.forPythonAs(job)})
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

// sweptSortingJobs returns jobs at the types and the small, odd and skinny shapes that the other suites leave out.
func sweptSortingJobs() (jobs []sortingJob) {
	const long = 10_000_019
	flat := func(function string, k int, dtypes ...string) {
		for _, dtype := range dtypes {
			for _, n := range []int{1000, 20_011, 300_007, long} {
				jobs = append(jobs, sortingJob{function, dtype, 1, n, k})
			}
		}
	}
	flat("sort", 0, "float32", "float64", "int32")
	flat("argsort", 0, "float32", "float64")
	flat("top", 10, "float32", "float64")
	flat("top", 1000, "float32")
	flat("median", 0, "float32", "float64")
	flat("quantiles", 9, "float32")
	flat("quantiles", 99, "float32")
	flat("unique", 100, "int32")
	flat("unique", 1<<24, "int32")
	flat("cumsum", 0, "float32", "float64", "int64")
	flat("filter", 0, "float32", "float64")
	flat("histogram", 10, "float32")
	flat("histogram", 1000, "float32", "float64")
	flat("histogram", 100_000, "float32")
	flat("uniform", 0, "float32", "float64")
	flat("normal", 0, "float32", "float64")
	for _, dtype := range []string{"float32", "float64"} {
		for _, s := range [][2]int{{100, 100}, {1_000_000, 4}, {250_000, 17}, {32_000, 128}, {4000, 1025},
			{1000, 4096}, {400, 10_007}, {4, 1_000_003}} {
			jobs = append(jobs, sortingJob{"sortrows", dtype, s[0], s[1], 0}, sortingJob{"top", dtype, s[0], s[1], min(s[1]/2, 10)})
		}
	}
	return jobs
}

// timeSortingJobs times num at each job and then, on a GPU, CuPy and PyTorch.
func timeSortingJobs(c *comparison, jobs []sortingJob) error {
	for i, j := range jobs {
		if j.rows > 1 {
			jobs[i].rows = max(j.rows>>c.shrink, 2)
		} else {
			jobs[i].cols = max(j.cols>>c.shrink, 1000)
		}
	}
	if err := timeAll(c, jobs); err != nil {
		return err
	}
	return c.python("sorting.py", []string{"cupy"}, forPython(jobs...))
}
