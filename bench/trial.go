package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oclrun/oclrun"
)

// trialBudget is a trial's Sampling.Budget, unless it is given. A build takes about as long.
const trialBudget = 200 * time.Millisecond

// A built is the outcome of a build, which the configurations that differ only in their group share.
type built struct {
	program *oclrun.Program
	err     error
}

// A searchError is a failure of the search, and no fault of the configuration that has met it.
type searchError struct{ error }

func (e searchError) Unwrap() error { return e.error }

// try makes one trial, or measures it again, and saves it. It returns only the errors that end the search.
func (t *tuner) try(ctx context.Context, point int) error {
	config := t.space.config(point)
	_, t.remeasured[point] = t.times[point]
	c, err := t.caseFor(config)
	if err != nil {
		t.add(point, t.blank(config, &c).failedAt(Setup, err))
		return nil
	}
	r, err := t.recordOf(config, &c) // as it stands, it withdraws a beginning
	if err != nil {
		return err
	}
	if err := t.saveBeginning(r); err != nil {
		return err
	}
	trial, err := t.run(ctx, point, config, &c)
	if err != nil && (ctx.Err() != nil || errors.Is(err, oclrun.ErrClosed) || errors.As(err, new(searchError))) {
		return errors.Join(cmp.Or(ctx.Err(), err), t.save(r))
	}
	outOfMemory := errors.Is(err, oclrun.ErrOutOfMemory) // it may well work another time
	if outOfMemory && t.remeasured[point] {
		return t.save(r) // the first time stands
	}
	if outcome := r.with(trial.Result); !outOfMemory && outcome.valid() {
		r = outcome
		r.Kernel, r.Remeasured = cmp.Or(r.Kernel, c.Kernel.Name()), t.remeasured[point]
	}
	saveErr := t.save(r)
	if t.add(point, trial); errors.Is(err, oclrun.ErrDeviceLost) || errors.Is(err, errNotRestored) {
		return errors.Join(fmt.Errorf("%s: %w", trial.Name, err), saveErr)
	}
	return saveErr
}

// saveBeginning counts the beginnings of a trial. A kernel that writes out of bounds on a CPU takes the process with it,
// and would do so at every resumption.
func (t *tuner) saveBeginning(r record) error {
	if t.supervisor != nil { // which sees why a process ends; but an unwritable store is still found before the trial
		return t.save()
	}
	r.Begun = t.begun[r.Key] + 1
	return t.save(r)
}

// run returns the trial of a configuration, and the error that it has failed with, if any.
func (t *tuner) run(ctx context.Context, point int, config Config, c *Case) (_ Trial, err error) {
	t.announce(config, Build)
	if c.Kernel, err = t.kernel(point, config); err != nil {
		return t.blank(config, c).failedAt(Build, err), err
	}
	c.Sampling.Budget = cmp.Or(c.Sampling.Budget, trialBudget)
	until, verified := ruleFor(c.Sampling), c.Verify != nil
	if t.remeasured[point] {
		until.least, c.Verify = steadySamples, nil // its result has passed
	} else if best, ok := t.tuning.Best(); ok {
		until.rival = best.Kernel.Median
	}
	beforeRun := func() { t.announce(config, Launch) }
	beforeRun()
	r, err := measure(context.WithValue(ctx, beforeRunKey{}, beforeRun), c, until, false)
	if err != nil {
		return t.blank(config, c).failedAt(stageOf(err, Launch), err), err
	}
	r.Verified = verified
	return Trial{Config: config, Result: r}, nil
}

// announce tells the supervisor, if there is one, what to blame if the process now hangs or ends.
func (t *tuner) announce(config Config, stage Stage) {
	if t.supervisor != nil {
		t.supervisor.Begin(Trial{Config: config, Result: Result{Failed: stage}})
	}
}

func (t *tuner) kernel(point int, config Config) (*oclrun.Kernel, error) {
	b, ok := t.programs.Get(t.space.build(point))
	if !ok {
		b.program, b.err = t.compile(config)
		t.programs.Add(t.space.build(point), b)
	}
	if b.err != nil {
		if !errors.As(b.err, new(*oclrun.BuildError)) { // not the compiler's verdict; the device may have been lost earlier
			return nil, searchError{b.err}
		}
		return nil, b.err
	}
	k, err := b.program.Kernel(t.Kernel)
	if err != nil && t.misnamed(config, b.program) {
		return nil, searchError{err}
	}
	return k, err
}

// misnamed reports whether a program lacks the kernel because of the Search's Kernel, rather than because a macro has
// left it out. Then no other configuration would fare better.
func (t *tuner) misnamed(config Config, program *oclrun.Program) bool {
	if t.Kernel == "" {
		return len(program.Kernels()) > 1
	}
	text, _, err := t.expand(config)
	return err == nil && !strings.Contains(text, t.Kernel)
}

func (t Trial) failedAt(stage Stage, err error) Trial {
	t.Result = t.failing(stage, err)
	return t
}
