package main

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"runtime"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

func init() {
	suites["split"] = func(c *comparison) error { return errors.Join(timeSplit(c), timeSpread(c)) }
}

// timeSplit times a large y = a·x + y from host to host, in pieces and on few cores.
func timeSplit(c *comparison) error {
	const reps = 9
	n := c.size(26)
	job := fmt.Sprintf("saxpy 2^%d in pieces", bits.Len(uint(n))-1)
	limited, err := oclrun.Open(oclrun.Config{MemoryLimit: int64(max(n, 1<<16))})
	if err != nil {
		return err
	}
	defer limited.Close()
	pinned, err := oclrun.NewPinned[float32](c.rt, 2*n)
	if err != nil {
		return err
	}
	defer pinned.Close()
	plain, whole := make([]float32, 2*n), func(v any) any { return v }
	split := func(v any) any { return ocl.Split(v) }
	for _, who := range []struct {
		name  string
		rt    *oclrun.Runtime
		both  []float32
		wrap  func(any) any
		cores int // 0 is all
	}{
		{"oclrun, Split", c.rt, plain, split, 0},
		{"oclrun, Split, in an eighth of the memory", limited, plain, split, 0},
		{"oclrun, Split, Pinned slices", c.rt, pinned.Slice(), split, 0},
		{"oclrun, whole", c.rt, plain, whole, 0},
		{"oclrun, whole, 4 cores", c.rt, plain, whole, 4},
		{"oclrun, whole, 2 cores", c.rt, plain, whole, 2},
	} {
		k, err := who.rt.Kernel(saxpy, "")
		if err != nil {
			return err
		}
		y, x := who.both[:n], who.both[n:]
		saxpyInputs(y, x)
		cores := runtime.GOMAXPROCS(min(who.cores, runtime.NumCPU()))
		err = c.time(job, who.name, reps, func() error { return oclrun.Run(k, n, who.wrap(y), who.wrap(x), 1) })
		if runtime.GOMAXPROCS(cores); err == nil {
			err = verifySaxpy(y, reps+1)
		}
		if err != nil {
			return err
		}
	}
	return c.host(job, "floor", n, reps)
}

const scramble = `kernel void scramble(global uint *x, int rounds) {
	uint v = get_global_id(0);
	for (int r = 0; r < rounds; r++) v = (v ^ v >> 15) * 747796405u + 1;
	x[get_global_id(0)] = v;
}`

// timeSpread times a kernel that only computes, on all the machine's devices and on the default one.
func timeSpread(c *comparison) error {
	all, err := oclrun.OpenAll(oclrun.Config{Device: "OpenCL"}) // which is in every device's version
	if err != nil {
		return err
	}
	var kernels []*oclrun.Kernel
	for _, rt := range all {
		defer rt.Close()
		k, err := rt.Kernel(scramble, "")
		if err != nil {
			return err
		}
		kernels = append(kernels, k)
	}
	x, rounds := make([]uint32, c.size(16)), 1<<10
	if c.onGPU() {
		x, rounds = make([]uint32, c.size(24)), 1<<15
	}
	const job = "a kernel that only computes"
	check := func(who string, run func() error) error {
		clear(x)
		if err := c.time(job, who, 5, run); err != nil {
			return err
		}
		for i := 0; i < len(x); i += 1 + len(x)/2000 {
			want := uint32(i)
			for range rounds {
				want = (want^want>>15)*747796405 + 1
			}
			if x[i] != want {
				return fmt.Errorf("%s is wrong: element %d is %d, not %d", who, i, x[i], want)
			}
		}
		return nil
	}
	return errors.Join(
		check(fmt.Sprintf("oclrun, Spread over %d devices", len(all)), func() error {
			return oclrun.Spread(context.Background(), kernels, len(x), ocl.Split(ocl.Out(x)), rounds)
		}),
		check("oclrun, Run on one", func() error { return oclrun.Run(scramble, len(x), ocl.Out(x), rounds) }))
}
