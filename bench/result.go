package bench

import (
	"time"

	"github.com/oclrun/oclrun"
)

// A Result is the measurement of a Case.
type Result struct {
	Name  string `json:"name"`
	N     int    `json:"n"`
	Range string `json:"range"`

	Device string `json:"device"`
	Driver string `json:"driver"` // the platform's name and the driver's version
	// Precision is that of the widest floats among the kernel's parameters or, if there are none, that of numeric.
	Precision oclrun.Precision `json:"precision"`

	// Kernel is the time from the kernel's start to its end, by the device's own clock.
	Kernel Timing `json:"kernel,omitzero"`
	// Upload and Download are the times of moving the arguments, each with a wait for the device.
	Upload   Timing `json:"upload,omitzero"`
	Download Timing `json:"download,omitzero"`
	// Call is the time of an ordinary Run. That waits only once, so it is not the sum of the phases.
	Call Timing `json:"call,omitzero"`

	Samples  int  `json:"samples"`
	Stop     Stop `json:"stop,omitempty"`
	Verified bool `json:"verified"` // the Case had a Verify, and it passed
	Flushed  bool `json:"flushed"`

	Bytes float64 `json:"bytes,omitempty"`
	Flops float64 `json:"flops,omitempty"`
	Peak  Peak    `json:"peak,omitzero"` // measured if the Case has Bytes or Flops

	// Failed is the stage at which a case of a Sweep or a trial of Tune failed, and Reason says why. It has no times.
	Failed Stage  `json:"failed,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// A Timing sums up the samples of one phase.
type Timing struct {
	Median time.Duration `json:"median_ns"`
	// Low and High bound the median with 95% confidence. With fewer than six samples they are the least and the greatest.
	Low  time.Duration `json:"low_ns"`
	High time.Duration `json:"high_ns"`
	// Batches are the medians of up to ten equal stretches of the samples, in order. They show drift, and are the
	// runs that benchstat is given.
	Batches []time.Duration `json:"batches_ns,omitempty"`
}

// Noise returns half the width of the interval, as a fraction of the median.
func (t Timing) Noise() float64 { return ratio(float64(t.High-t.Low)/2, float64(t.Median)) }

// A Stop says why the sampling ended.
type Stop string

// The reasons to stop.
const (
	Steady     Stop = "steady"  // the noise was small enough
	OutOfTime  Stop = "budget"  // the time ran out first
	MaxSamples Stop = "samples" // the samples ran out first
	Outrun     Stop = "outrun"  // in Tune: it was plainly slower than the best so far
)

// A Stage is a step at which a case can fail.
type Stage string

// The stages.
const (
	Setup  Stage = "setup" // making the Case
	Build  Stage = "build"
	Launch Stage = "launch"
	Verify Stage = "verify"
)

// GBps returns the kernel's rate in 10⁹ bytes a second, or 0 if the Case gave no Bytes.
func (r Result) GBps() float64 { return ratio(r.Bytes, float64(r.Kernel.Median)) }

// GFLOPS returns the kernel's rate in 10⁹ operations a second, or 0 if the Case gave no Flops.
func (r Result) GFLOPS() float64 { return ratio(r.Flops, float64(r.Kernel.Median)) }

// PeakShare returns the kernel's rate as a fraction of the device's peak: of its bandwidth or of its arithmetic,
// whichever it comes nearer to. Data that stays in a cache can take it above 1. Without a Peak it is 0.
func (r Result) PeakShare() float64 {
	return max(ratio(r.GBps(), r.Peak.GBps), ratio(r.GFLOPS(), r.Peak.GFLOPS))
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func (r Result) failing(stage Stage, err error) Result {
	r.Failed, r.Reason = stage, err.Error()
	return r
}
