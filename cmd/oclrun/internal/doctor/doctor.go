// Package doctor checks a device and its driver. Each check runs real kernels, and compares the results with Go's.
package doctor

import (
	"errors"
	"fmt"
	"math"

	"github.com/oclrun/oclrun"
)

// A Check tries one thing that the library relies on.
type Check struct {
	Name string
	run  func(*oclrun.Runtime) error
}

// Checks has them all, the most basic first.
var Checks = []Check{
	{"small slices", func(rt *oclrun.Runtime) error { return slicesOf[float32](rt, 100) }},
	{"large slices", func(rt *oclrun.Runtime) error { return slicesOf[float32](rt, 5<<20) }},
	{"converted slices", func(rt *oclrun.Runtime) error { return slicesOf[float64](rt, 1<<20) }},
	{"pinned memory", pinned},
	{"shared memory", sharing},
	{"buffers", buffers},
	{"jobs", jobs},
	{"fills", fills},
	{"images", images},
	{"structs", structs},
	{"local memory", localMemory},
	{"large groups", largeGroups},
	{"pieces", pieces},
	{"doubles", doubles},
	{"guard mode", guardMode},
	{"timers", timers},
	{"num: expressions", expressions},
	{"num: reductions", reductions},
	{"num: subnormals", subnormals},
	{"num: running sums", runningSums},
	{"num: filters", filters},
	{"num: sorts", sorts},
	{"num: histograms", histograms},
	{"num: matrices", matrices},
	{"num: random", random},
	{"num: scripts", scripts},
}

// A Status is how a check has ended.
type Status string

// The statuses. Only Failed means that a call may be wrong, or be refused for no good reason.
const (
	Passed  Status = "ok"
	Noted   Status = "note" // it has passed, and the device has a limit that is worth knowing
	Skipped Status = "skipped"
	Failed  Status = "FAILED"
)

// A Result is the outcome of a Check.
type Result struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
}

// A remark ends a check that has not failed.
type remark struct {
	status Status
	text   string
}

func (r remark) Error() string { return r.text }

// Run runs the check on rt's device.
func (c Check) Run(rt *oclrun.Runtime) Result {
	var r remark
	switch err := c.run(rt); {
	case err == nil:
		return Result{c.Name, Passed, ""}
	case errors.As(err, &r):
		return Result{c.Name, r.status, r.text}
	default:
		return Result{c.Name, Failed, err.Error()}
	}
}

// A trial is a check's steps. After the first failure, it keeps that and ignores the rest.
type trial struct{ err error }

// ok notes the outcome of a step, and reports whether all is well so far.
func (t *trial) ok(step string, err error) bool {
	if t.err == nil && err != nil {
		t.err = fmt.Errorf("%s: %w", step, err)
	}
	return t.err == nil
}

// equal is ok for a step that has also filled got, whose element i should be want(i).
func equal[T comparable](t *trial, step string, err error, got []T, want func(i int) T) {
	for i := 0; t.ok(step, err) && i < len(got); i++ {
		if w := want(i); got[i] != w {
			t.ok(step, fmt.Errorf("element %d of %d is %v, and Go gives %v", i, len(got), got[i], w))
		}
	}
}

// near is ok for a step whose result should be within a tolerance of want.
func (t *trial) near(step string, err error, got, want, tolerance float64) {
	if t.ok(step, err) && !(math.Abs(got-want) <= tolerance) {
		t.ok(step, fmt.Errorf("the result is %v, and Go gives %v", got, want))
	}
}

// scattered returns whole numbers from -125 to 125 in no order, on which float32 arithmetic is exact.
func scattered[T float32 | float64 | int32](i int) T { return T(uint32(i)*2654435761>>8%251) - 125 }
