package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/stopwatch"
)

// ErrWrongResult reports that a Case's Verify has failed. The error wraps Verify's own too.
var ErrWrongResult = errors.New("the result is wrong")

// Measure times a call. It runs it once and verifies the result, warms up, and then samples until the noise is small
// or the budget is spent. Compilation is in none of the times. Every run starts from the arguments as they were
// given, and so they are left, Buffers included, whether or not there is an error. With an error there are no times.
//
// If the Case has Bytes or Flops, the device's peak is measured too: once in a process, in about a second.
func Measure(ctx context.Context, c Case) (Result, error) {
	r, err := measureWithPeak(ctx, &c)
	return r, named(c.label(nil).Name, err)
}

// named says which case an error, which may be nil, is about.
func named(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case name == "":
		return fmt.Errorf("bench: %w", err)
	}
	return fmt.Errorf("bench: %s: %w", name, err)
}

func measureWithPeak(ctx context.Context, c *Case) (Result, error) {
	r, err := measure(ctx, c, ruleFor(c.Sampling), true)
	if err == nil && c.Bytes+c.Flops > 0 {
		if r.Peak, err = peakOf(ctx, c.Kernel.Runtime().Device(), r.Precision); err != nil {
			return Result{}, err
		}
	}
	return r, err
}

// measure samples until the rule says to stop. Unless whole is set, it times only the kernel.
func measure(ctx context.Context, c *Case, until rule, whole bool) (Result, error) {
	var stop Stop
	r, err := withSampler(ctx, c, whole, func(s *sampler) error {
		for watch := stopwatch.Start(); stop == ""; stop = until.stop(s.kernel, s.call, watch.Elapsed()) {
			if err := s.sample(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		r.Stop = stop
	}
	return r, err
}

// A sampler runs a Case again and again from the same start.
type sampler struct {
	*Case
	whole    bool
	snapshot *engine.Snapshot
	flusher  *flusher // or nil

	upload, kernel, download, call []time.Duration
}

// errNotRestored reports that the arguments could not be put back, so that nothing more can be measured on them.
var errNotRestored = errors.New("the arguments could not be restored")

// withSampler verifies and warms up a Case, lets take sample it, and puts everything back.
func withSampler(ctx context.Context, c *Case, whole bool, take func(*sampler) error) (r Result, err error) {
	if err := errors.Join(ctx.Err(), c.check()); err != nil {
		return r, err
	}
	s := &sampler{Case: c, whole: whole}
	if s.snapshot, err = (*engine.Kernel)(c.Kernel).Snapshot(c.Size, c.Args); err != nil {
		return r, err
	}
	defer func() { // even if Verify panics or ends its goroutine, as t.Fatal does
		if err = errors.Join(err, s.close()); err != nil {
			r = Result{}
		}
	}()
	if err = s.prepare(ctx); err == nil {
		err = take(s)
	}
	return s.result(), err
}

func (s *sampler) close() error {
	err := s.snapshot.Restore()
	if err != nil {
		err = fmt.Errorf("%w: %w", errNotRestored, err)
	}
	return errors.Join(err, s.snapshot.Close(), s.flusher.close())
}

func (s *sampler) prepare(ctx context.Context) (err error) {
	// PoCL compiles a kernel anew for each shape of group, at its first launch.
	if err := oclrun.Run(s.Kernel, s.Size, s.Args...); err != nil {
		return err
	}
	if s.Verify != nil {
		if err := s.Verify(); err != nil {
			return fmt.Errorf("%w: %w", ErrWrongResult, err)
		}
	}
	if s.Sampling.Flush {
		if s.flusher, err = newFlusher(s.Kernel.Runtime()); err != nil {
			return err
		}
	}
	return s.warmUp(ctx)
}

// warmUp creates the timing queue, fills the pool, and gives the clocks of an idle device a moment to rise.
func (s *sampler) warmUp(ctx context.Context) (err error) {
	span := min(ruleFor(s.Sampling).budget/10, 20*time.Millisecond)
	for watch := stopwatch.Start(); err == nil && (len(s.kernel) == 0 || watch.Elapsed() < span); {
		err = s.sample(ctx)
	}
	s.upload, s.kernel, s.download, s.call = nil, nil, nil, nil
	return err
}

// sample runs the call twice, because the waits that part the phases would count in the time of the whole.
func (s *sampler) sample(ctx context.Context) error {
	if err := s.reset(ctx); err != nil {
		return err
	}
	phases, err := (*engine.Kernel)(s.Kernel).Time(s.Size, s.Args)
	if s.kernel = append(s.kernel, phases.Kernel); err != nil || !s.whole {
		return err
	}
	s.upload, s.download = append(s.upload, phases.Upload), append(s.download, phases.Download)
	if err := s.reset(ctx); err != nil {
		return err
	}
	watch := stopwatch.Start()
	err = oclrun.Run(s.Kernel, s.Size, s.Args...)
	s.call = append(s.call, watch.Elapsed())
	return err
}

// beforeRunKey finds, in a context, a function to call before each timed run.
type beforeRunKey struct{}

func (s *sampler) reset(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.snapshot.Restore(); err != nil {
		return err
	}
	if beforeRun, ok := ctx.Value(beforeRunKey{}).(func()); ok {
		beforeRun()
	}
	return s.flusher.flush()
}

func (s *sampler) result() Result {
	r := s.label(s.Kernel.Runtime())
	r.Upload, r.Kernel, r.Download, r.Call = summarize(s.upload), summarize(s.kernel), summarize(s.download), summarize(s.call)
	r.Samples, r.Verified = len(s.kernel), s.Verify != nil
	return r
}

// stageOf returns the stage at which making or measuring a Case has failed with err, if err tells.
func stageOf(err error, otherwise Stage) Stage {
	switch {
	case errors.Is(err, ErrWrongResult):
		return Verify
	case errors.As(err, new(*oclrun.BuildError)):
		return Build
	}
	return otherwise
}
