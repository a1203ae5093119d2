package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/pick"
)

// A Sweep measures a case at every combination of device, precision and size.
type Sweep struct {
	Devices    []string           // each as in oclrun.Config; none is the default device
	Precisions []oclrun.Precision // none is the default precision
	Sizes      []int

	// Case makes the case of size n for a runtime, which the sweep opens and closes.
	Case func(rt *oclrun.Runtime, n int) (Case, error)

	// Progress, if set, is given each result as it comes.
	Progress func(Result)
}

// Run returns a result for each combination, with the sizes changing fastest. One that fails has its Failed and its
// Reason set and the sweep goes on; the error then names them all. If ctx ends, Run returns the results so far.
func (s Sweep) Run(ctx context.Context) ([]Result, error) {
	if err := s.check(); err != nil {
		return nil, named("sweep", err)
	}
	var results []Result
	var failures []error
	record := func(r Result, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("%s, %v, n = %d: %w", r.Device, r.Precision, r.N, err))
		}
		if results = append(results, r); s.Progress != nil {
			s.Progress(r)
		}
	}
	for _, device := range orZero(s.Devices) {
		for _, precision := range orZero(s.Precisions) {
			if err := s.runOn(ctx, oclrun.Config{Device: device, Precision: precision}, record); err != nil {
				return results, named("sweep", errors.Join(append(failures, err)...))
			}
		}
	}
	return results, named("sweep", errors.Join(failures...))
}

func orZero[T any](values []T) []T {
	if len(values) == 0 {
		return make([]T, 1)
	}
	return values
}

// check finds a misspelt device before the time is spent on the others.
func (s *Sweep) check() error {
	if s.Case == nil {
		return errors.New("it has no Case; give a function that makes one")
	}
	if len(s.Sizes) == 0 || slices.Min(s.Sizes) < 1 {
		return fmt.Errorf("the Sizes are %v; give one or more, each at least 1", s.Sizes)
	}
	for _, device := range orZero(s.Devices) {
		if _, err := pick.Device(device); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sweep) runOn(ctx context.Context, config oclrun.Config, record func(Result, error)) error {
	rt, refusal := oclrun.Open(config)
	if refusal == nil {
		defer rt.Close()
	}
	for _, n := range s.Sizes {
		if err := ctx.Err(); err != nil {
			return err
		}
		if refusal != nil { // as of double precision
			device, _ := pick.Device(config.Device)
			r := Result{N: n, Precision: config.Precision}
			r.Device, r.Driver = identify(device)
			record(r.failing(Setup, refusal), refusal)
		} else if r, err := s.measure(ctx, rt, n); err == nil || ctx.Err() == nil {
			record(r, err)
		} else {
			return ctx.Err()
		}
	}
	return nil
}

func (s *Sweep) measure(ctx context.Context, rt *oclrun.Runtime, n int) (Result, error) {
	c, err := s.Case(rt, n)
	if c.N = cmp.Or(c.N, n); err == nil && c.Kernel.Runtime() != nil && c.Kernel.Runtime() != rt {
		err = errors.New("the Kernel belongs to another runtime; build it on the one that Case is given")
	}
	if err != nil {
		return c.label(rt).failing(stageOf(err, Setup), err), err
	}
	r, err := measureWithPeak(ctx, &c)
	if err != nil {
		return c.label(rt).failing(stageOf(err, Launch), err), err
	}
	return r, nil
}
