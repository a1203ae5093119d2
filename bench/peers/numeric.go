package main

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/oclrun/oclrun/num"
)

func init() {
	suites["numeric"] = func(c *comparison) error {
		if c.onGPU() {
			return numericOnGPU(c)
		}
		return numericOnCPU(c)
	}
}

const (
	densityJob, sumJob = "normal density", "sum"

	densityCode             = "exp(-0.5*(x-mu)*(x-mu)/(s*s)) / (s*sqrt(2*M_PI))"
	densityMu, densitySigma = 0.25, 1.5
)

// densityLoop is the loop that a Go programmer would write, with what is constant taken out of it.
func densityLoop[T float](y, x []T) {
	scale, height := -0.5/(densitySigma*densitySigma), 1/(densitySigma*math.Sqrt(2*math.Pi))
	for i, v := range x {
		d := float64(v) - densityMu
		y[i] = T(math.Exp(scale*d*d) * height)
	}
}

func exactSum[T float](x []T) (sum float64) {
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}

func timeDensity(c *comparison, job, contender string, reps int, y, x any) error {
	return c.time(job, contender, reps, func() error {
		return num.Eval(c.rt, y, densityCode, num.Vars{"x": x, "mu": densityMu, "s": densitySigma})
	})
}

func verifyDensity[T float](y, x []T, tolerance float64) error {
	want := make([]T, len(x))
	densityLoop(want, x)
	for i := range y {
		if err := verifyClose(densityJob, float64(y[i]), float64(want[i]), tolerance); err != nil {
			return err
		}
	}
	return nil
}

func timeSum[T float](c *comparison, reps int, x any, want float64) error {
	return c.time(sumJob, "oclrun", reps, func() error {
		got, err := num.Sum[T](c.rt, x)
		return errors.Join(err, verifyClose(sumJob, float64(got), want, 1e-6))
	})
}

// timeAsScripts times the density and the sum through Do. It leaves the density in y.
func timeAsScripts[T float](c *comparison, reps int, y, x any, want float64) error {
	var sum T
	vars := num.Vars{"y": y, "x": x, "mu": densityMu, "s": densitySigma, "total": &sum}
	do := func(code string) error { return num.Do(context.Background(), c.rt, code, vars) }
	return errors.Join(
		do("y = 0"),
		c.time(densityJob, "oclrun, as a script", reps, func() error { return do("y = " + densityCode) }),
		c.time(sumJob, "oclrun, as a script", reps, func() error {
			err := do("total = sum(x)")
			return errors.Join(err, verifyClose(sumJob, float64(sum), want, 1e-6))
		}))
}

func numericOnCPU(c *comparison) error {
	const reps = 7
	x := sawtooth[float64](c.size(24))
	y, sum := make([]float64, len(x)), exactSum(x)
	return errors.Join(
		timeDensity(c, densityJob, "oclrun", reps, y, x),
		verifyDensity(y, x, 1e-13),
		c.time(densityJob, "Go loop", reps, func() error { densityLoop(y, x); return nil }),
		timeSum[float64](c, reps, x, sum),
		timeAsScripts[float64](c, reps, y, x, sum),
		verifyDensity(y, x, 1e-13),
		c.time(sumJob, "floats.Sum", reps, func() error { return verifyClose(sumJob, floats.Sum(x), sum, 0) }))
}

func numericOnGPU(c *comparison) error {
	const reps, hostJob = 101, "normal density, host slices"
	hostX := sawtooth[float32](c.size(26))
	hostY, sum := make([]float32, len(hostX)), exactSum(hostX)
	w := &workspace{comparison: c}
	defer w.close()
	x, y := upload(w, hostX), allocate[float32](w, len(hostX))
	if w.err != nil {
		return w.err
	}
	return errors.Join(
		timeDensity(c, hostJob, "oclrun", 7, hostY, hostX),
		verifyDensity(hostY, hostX, 1e-5),
		c.time(hostJob, "oclrun, WriteAt and ReadAt alone", 7, func() error {
			return errors.Join(x.WriteAt(hostX, 0), y.ReadAt(hostY, 0))
		}),
		timeDensity(c, densityJob, "oclrun", reps, y, x),
		y.ReadAt(hostY, 0),
		verifyDensity(hostY, hostX, 1e-5),
		c.time(densityJob, "a device copy", reps, func() error { return y.CopyFrom(x) }),
		timeSum[float32](c, reps, x, sum),
		timeAsScripts[float32](c, reps, y, x, sum),
		y.ReadAt(hostY, 0),
		verifyDensity(hostY, hostX, 1e-5),
		c.python("numeric.py", []string{"cupy"}, len(hostX), reps))
}
