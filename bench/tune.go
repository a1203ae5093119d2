package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/oclrun/oclrun/internal/supervise"
)

// Tune builds, verifies and times the configurations of a search, and ranks them by the kernel's median time. One that
// fails is a Trial with its reason, and the search goes on; if none works, that is an error. The Case's arguments are
// left as they were. Leaders whose times are in doubt are measured a second time; see [Tuning.Ties].
//
// If ctx ends, or the device is lost, Tune returns the trials so far with the error. With a Store, the same call then
// resumes the search; after a whole search, it returns the result without building anything.
func Tune(ctx context.Context, s Search) (Tuning, error) {
	t := &tuner{
		Search: s, start: time.Now(), supervisor: supervise.From[Trial](ctx),
		points: map[string]int{}, times: map[int]time.Duration{}, remeasured: map[int]bool{}, begun: map[string]int{},
	}
	err := t.plan(ctx)
	if err == nil {
		err = t.resume(ctx)
	}
	if err == nil {
		err = errors.Join(t.search(ctx), t.tidy())
	}
	best, ok := t.tuning.Best()
	if !ok {
		return t.tuning, named("tune", cmp.Or(err, t.whyNoneWorks()))
	}
	for i := range t.tuning.Trials { // one that has not built has no parameters to tell its precision by
		if trial := &t.tuning.Trials[i]; trial.Failed == Setup || trial.Failed == Build {
			trial.Precision = best.Precision
		}
	}
	return t.tuning, named("tune", err)
}

func (t *tuner) whyNoneWorks() error {
	if len(t.tuning.Trials) == 0 {
		return nil
	}
	first, hint := t.tuning.Trials[0], ""
	if first.Stored {
		hint = " (as stored; search afresh to try it again)"
	}
	return fmt.Errorf("none of the %d configurations tried works; the first, %s, fails at %s%s: %s",
		len(t.tuning.Trials), first.Name, first.Failed, hint, first.Reason)
}

type tuner struct {
	Search
	start    time.Time
	space    *space
	strategy strategy
	total    int // trials to make
	programs *simplelru.LRU[int, built]

	supervisor *supervise.Supervisor[Trial] // or nil

	tuning     Tuning
	points     map[string]int        // by configuration
	times      map[int]time.Duration // by point
	remeasured map[int]bool          // by point
	begun      map[string]int        // by key: how often an earlier process has ended within the trial

	// The store's records that counted at the start, those that did not, and those added since.
	loaded, replaced, saved int
}

func (t *tuner) plan(ctx context.Context) (err error) {
	if err = t.settle(); err != nil {
		return err
	}
	if t.space, err = newSpace(t.Defines, t.Groups); err != nil {
		return err
	}
	if err = t.checkMistakes(); err != nil {
		return err
	}
	points, err := t.space.allowed(ctx, t.Allow)
	if err != nil {
		return err
	}
	t.tuning.Allowed, t.total = len(points), min(cmp.Or(t.MaxTrials, len(points)), len(points))
	if t.strategy = exhaustive(t.space.axes, points); t.total < len(points) || t.Budget > 0 {
		t.strategy = budgeted(t.space.axes, points, t.MaxTrials, t.Seed)
	}
	t.programs, err = simplelru.NewLRU(16, func(_ int, b built) { b.program.Close() })
	return err
}

// checkMistakes finds what is wrong with the search itself, rather than with a configuration, before any is built.
func (t *tuner) checkMistakes() error {
	for i, name := range t.space.names {
		for _, value := range t.space.values[i] {
			if _, _, err := t.expand(Config{Defines: map[string]any{name: value}}); err != nil {
				return err
			}
		}
	}
	if t.Adjust != nil {
		return nil
	}
	for _, group := range t.space.groups {
		c, _ := t.caseFor(Config{Group: group}) // only Adjust can fail
		if err := c.checkRange(); err != nil {
			return err
		}
	}
	return nil
}

// add ranks a trial, in place of any earlier one of its point.
func (t *tuner) add(point int, trial Trial) {
	_, again := t.times[point]
	if again {
		t.tuning.Trials = slices.DeleteFunc(t.tuning.Trials, func(old Trial) bool { return t.pointOf(old) == point })
	}
	t.points[fmt.Sprintf("%#v", trial.Config)] = point
	if t.times[point] = trial.Kernel.Median; trial.Failed != "" {
		t.times[point] = failed
	}
	// A caller may count its calls, but a supervisor must learn of every change.
	if t.tuning.add(trial); t.Progress != nil && (!again || t.supervisor != nil) {
		best, _ := t.tuning.Best()
		t.Progress(Progress{Done: len(t.times), Total: t.total, Last: trial, Best: best})
	}
}

func (t *tuner) pointOf(trial Trial) int { return t.points[fmt.Sprintf("%#v", trial.Config)] }

func (t *tuner) search(ctx context.Context) error {
	defer t.programs.Purge()
	// However small the budget, each search gets further than the last. A supervisor's later process is the same search.
	for first := len(t.supervised()) == 0; first || !t.hasSpent(1); first = false {
		point, ok := t.next(first)
		if !ok {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.try(ctx, point); err != nil {
			return err
		}
	}
	return nil
}

func (t *tuner) hasSpent(share float64) bool {
	return t.Budget > 0 && time.Since(t.start).Seconds() >= share*t.Budget.Seconds()
}

// next returns a new point or, once there is none or the budget is nearly spent, a leader to measure again.
func (t *tuner) next(first bool) (point int, ok bool) {
	const forNewTrials = 0.85 // of the budget
	complete := len(t.times) >= t.total
	if complete || !first && t.hasSpent(forNewTrials) {
		if leader, ok := doubtful(t.tuning, func(trial Trial) bool { return t.remeasured[t.pointOf(trial)] }); ok {
			return t.pointOf(leader), true
		}
	}
	if complete {
		return 0, false
	}
	return t.strategy.next(t.times)
}
