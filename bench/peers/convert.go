package main

import (
	"errors"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
)

func init() {
	suites["convert"] = func(c *comparison) error {
		return errors.Join(timeSend[float64](c, "oclrun, float64"), timeSend[float32](c, "oclrun, float32"),
			timeRoundTrip[float64](c, "oclrun, float64"), timeRoundTrip[float32](c, "oclrun, float32"), timeMatrix(c),
			timeStructs(c, "oclrun, ten times as many", 10), timeStructs(c, "oclrun", 1))
	}
}

// timeSend times a call that does nothing much but send a slice to a float pointer.
func timeSend[T float](c *comparison, contender string) error {
	const last = `kernel void last(global float *out, global const float *x, long n) { *out = x[n - 1]; }`
	x, out := make([]T, c.size(26)), []float32{0}
	saxpyInputs(x, x)
	if err := c.time("send to float*", contender, 7, func() error { return oclrun.Run(last, 1, out, x, len(x)) }); err != nil {
		return err
	}
	return verify("the last element", out, func(int) float32 { return float32(x[len(x)-1]) })
}

func timeRoundTrip[T float](c *comparison, contender string) error {
	return timeSaxpy(c, "saxpy in float", contender, 7, make([]T, c.size(26)), make([]T, c.size(26)))
}

// timeMatrix times the same memory as gonum's matrices and as slices.
func timeMatrix(c *comparison) error {
	const job, reps, cols = "saxpy in double", 7, 64
	source, y, x := strings.ReplaceAll(saxpy, "float", "numeric"), make([]float64, c.size(24)), make([]float64, c.size(24))
	saxpyInputs(y, x)
	denseY, denseX := mat.NewDense(len(y)/cols, cols, y), mat.NewDense(len(x)/cols, cols, x)
	return errors.Join(
		c.time(job, "oclrun, *mat.Dense", reps, func() error { return oclrun.Run(source, len(y), denseY, denseX, 1) }),
		c.time(job, "oclrun, slices", reps, func() error { return oclrun.Run(source, len(y), y, x, 1) }),
		verifySaxpy(y, 2*(reps+1)))
}

// timeStructs times structs that are repacked, there and back.
func timeStructs(c *comparison, contender string, times int) error {
	const move = `typedef struct { int id; float3 at, speed; } Particle;
		kernel void move(global Particle *p) { p += get_global_id(0); p->at += p->speed; }`
	type particle struct {
		ID        int32
		At, Speed [3]float32
	}
	const reps = 7
	after := func(i, steps int) particle {
		return particle{int32(i), [3]float32{float32(steps), float32(i % 97), 0}, [3]float32{1, 0, 0}}
	}
	particles := make([]particle, times*c.size(20))
	for i := range particles {
		particles[i] = after(i, 0)
	}
	if err := c.time("repack structs", contender, reps, func() error { return oclrun.Run(move, len(particles), particles) }); err != nil {
		return err
	}
	return verify("the particles", particles, func(i int) particle { return after(i, reps+1) })
}
