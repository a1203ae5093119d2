package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// A Case is a call to measure: oclrun.Run(Kernel, Size, Args...). The other fields are optional.
type Case struct {
	Name   string // "" is the kernel's
	Kernel *oclrun.Kernel
	Size   ocl.Range
	Args   []any

	// Verify checks the result against a reference; see [Near]. It is called once, before anything is timed, while
	// Args hold what one call has left in them.
	Verify func() error

	// Bytes is what the kernel must read from and write to global memory, and Flops the floating-point operations
	// that it must do. Each gives a rate, and a share of the device's peak.
	Bytes, Flops float64

	// N is the size of the problem, for reports and plots. 0 is the number of work-items or, in a Sweep, its size.
	N int

	Sampling Sampling
}

// Sampling says how samples are taken. The zero value works.
type Sampling struct {
	// Noise ends the sampling once the medians are known to within this fraction, either way. 0 is 0.01.
	Noise float64
	// Budget ends it after this long, but never before three samples. 0 is a second; in Tune, a fifth of a second.
	Budget time.Duration
	// MaxSamples ends it after so many samples. 0 is 10,000.
	MaxSamples int
	// Flush evicts the arguments from the device's cache before each call. An upload puts its data back there, so
	// this is for Buffers and, on a CPU, for large slices.
	Flush bool
}

func (s Sampling) check() error {
	if s.Budget < 0 || s.MaxSamples < 0 {
		return fmt.Errorf("the sampling's Budget is %v and its MaxSamples %d; neither may be negative", s.Budget, s.MaxSamples)
	}
	if !(s.Noise >= 0 && s.Noise < 1) {
		return fmt.Errorf("the Noise is %v; give a fraction below 1, such as 0.01 for 1%%", s.Noise)
	}
	return nil
}

func (c *Case) check() error {
	if c.Kernel.Runtime() == nil {
		return errors.New("the Case has no Kernel; get one from Runtime.Kernel or Program.Kernel")
	}
	return cmp.Or(c.checkRange(), c.checkFigures())
}

func (c *Case) checkRange() error {
	request := c.request()
	if err := request.Check(); err != nil {
		return err
	}
	if request.Size.Count() == 0 {
		return fmt.Errorf("the range %v is empty, so there is nothing to measure", c.Size)
	}
	return nil
}

func (c *Case) checkFigures() error {
	if sum := c.Bytes + c.Flops; c.Bytes < 0 || c.Flops < 0 || c.N < 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("the Case's Bytes, Flops and N are %v, %v and %d; each is a count, or 0", c.Bytes, c.Flops, c.N)
	}
	return c.Sampling.check()
}

func (c *Case) request() grid.Request { return grid.Range(c.Size).Open() }

// label returns a Result that says what c is and where it runs, and has no times.
func (c *Case) label(rt *oclrun.Runtime) Result {
	r := Result{
		Name: cmp.Or(c.Name, c.Kernel.Name()), N: c.N, Bytes: c.Bytes, Flops: c.Flops, Flushed: c.Sampling.Flush,
		Precision: cmp.Or(precisionOf(c.Kernel), rt.Precision()),
	}
	if request := c.request(); request.Check() == nil {
		r.N, r.Range = cmp.Or(r.N, request.Size.Count()), c.Size.String()
	}
	r.Device, r.Driver = identify(rt.Device())
	return r
}

func identify(d ocl.Device) (device, driver string) {
	return d.Name, d.Platform + " " + d.DriverVersion
}

// precisionOf goes by the widest floats in a kernel's parameters, since one that is written in float stays so whatever
// numeric is. It decides which peak the kernel is held against.
func precisionOf(k *oclrun.Kernel) (p oclrun.Precision) {
	for _, param := range k.Params() {
		switch param.Type.Scalar().Kind {
		case spec.Float64:
			return oclrun.Double
		case spec.Float32:
			p = oclrun.Single
		}
	}
	return cmp.Or(p, k.Precision())
}
