package main

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun"
)

func init() { suites["saxpy"] = saxpySuite }

const saxpy = `kernel void saxpy(global float *y, global const float *x, float a) { size_t i = get_global_id(0); y[i] += a * x[i]; }`

// saxpySuite times y = a·x + y from host slices to host slices.
func saxpySuite(c *comparison) error {
	var jobs [][]any
	for _, n := range slices.Compact([]int{c.size(10), c.size(16), c.size(20), c.size(26)}) {
		job, reps := fmt.Sprintf("saxpy 2^%d", bits.Len(uint(n))-1), min(max(1<<28/n, 7), 501)
		err := errors.Join(
			timeSaxpy(c, job, "oclrun", reps, make([]float32, n), make([]float32, n)),
			c.host(job, "saxpy", n, reps))
		if err == nil && c.onGPU() {
			err = timePinnedSaxpy(c, job, n, reps)
		}
		if err != nil {
			return err
		}
		jobs = append(jobs, []any{job, n, reps})
	}
	c.note("pinned memory held for staging: %d MiB", c.rt.Stats().PinnedBytes>>20)
	return errors.Join(
		c.python("saxpy.py", []string{"pyopencl"}, "pyopencl", c.rt.Device().ID, jobs),
		c.python("saxpy.py", []string{"cupy"}, "cupy", c.rt.Device().ID, jobs))
}

// saxpyInputs sets x and y to small whole numbers, on which the arithmetic is exact.
func saxpyInputs[T float](y, x []T) {
	for i := range x {
		x[i], y[i] = T(i%97+1), T(i%13)
	}
}

func verifySaxpy[T float](y []T, launches int) error {
	return verify("saxpy", y, func(i int) T { return T(i%13 + launches*(i%97+1)) })
}

func timeSaxpy[T float](c *comparison, job, contender string, reps int, y, x []T) error {
	saxpyInputs(y, x)
	if err := c.time(job, contender, reps, func() error { return oclrun.Run(saxpy, len(y), y, x, 1) }); err != nil {
		return err
	}
	return verifySaxpy(y, reps+1)
}

func timePinnedSaxpy(c *comparison, job string, n, reps int) error {
	both, err := oclrun.NewPinned[float32](c.rt, 2*n)
	if err != nil {
		return err
	}
	defer both.Close()
	return timeSaxpy(c, job, "oclrun, Pinned slices", reps, both.Slice()[:n], both.Slice()[n:])
}
