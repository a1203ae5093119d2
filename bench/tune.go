package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Tune builds, verifies and times the configurations of a search, and ranks them by the kernel's median time. One that
// fails is a Trial with its reason, and the search goes on; if none works, that is an error. The Case's arguments are
// left as they were.
//
// If ctx ends, or the device is lost, Tune returns the trials so far with the error. With a Store, the same call then
// resumes the search; after a whole search, it returns the result without building anything.
func Tune(ctx context.Context, s Search) (Tuning, error) {
	t := &tuner{Search: s, start: time.Now(), times: map[int]time.Duration{}, begun: map[string]int{}}
	err := t.plan(ctx)
	if err == nil {
		err = t.resume(ctx)
	}
	if err == nil {
		err = t.search(ctx)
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

	tuning Tuning
	times  map[int]time.Duration // by point
	begun  map[string]int        // by key: how often an earlier process has ended within the trial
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

// resume takes in the stored trials that belong to this search.
func (t *tuner) resume(ctx context.Context) error {
	records, err := store(t.Store).load()
	if err != nil || t.Fresh || len(records) == 0 {
		return err
	}
	byKey, configs := map[string]*record{}, map[string]bool{}
	for i, r := range records {
		byKey[r.Key], configs[r.Config] = &records[i], true
	}
	var points []int
	var trials []Trial
	for _, point := range t.strategy.order {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A key takes a pass over the source, so it is worked out only where it may be found.
		if config := t.space.config(point); configs[config.String()] {
			if trial, ok := t.recall(config, byKey); ok {
				points, trials = append(points, point), append(trials, trial)
			}
		}
	}
	t.total = max(t.total, len(points))
	for i, point := range points {
		t.add(point, trials[i])
	}
	return nil
}

// mostBeginnings is how often a trial may be cut short before it takes the blame. Once can be a power cut.
const mostBeginnings = 2

var errEndedProcess = errors.New("the process has ended twice during this trial, so it crashes or hangs the driver")

func (t *tuner) recall(config Config, records map[string]*record) (Trial, bool) {
	c, err := t.caseFor(config)
	if err != nil {
		return Trial{}, false
	}
	key, err := t.key(config, &c)
	r := records[key]
	if err != nil || r == nil {
		return Trial{}, false
	}
	trial := t.blank(config, &c)
	trial.Stored = true
	if r.fill(&trial.Result); r.Begun >= mostBeginnings {
		trial = trial.failedAt(Launch, errEndedProcess)
	} else if r.Begun > 0 {
		t.begun[key] = r.Begun
		return Trial{}, false
	}
	trial.Verified = c.Verify != nil && trial.Failed == ""
	return trial, true
}

// blank returns a trial that has no outcome yet.
func (t *tuner) blank(config Config, c *Case) Trial {
	trial := Trial{Config: config, Result: c.label(t.Runtime)}
	if c.Kernel == nil {
		trial.Precision = t.precision()
	}
	return trial
}

func (t *tuner) add(point int, trial Trial) {
	if t.times[point] = trial.Kernel.Median; trial.Failed != "" {
		t.times[point] = failed
	}
	if t.tuning.add(trial); t.Progress != nil {
		best, _ := t.tuning.Best()
		t.Progress(Progress{Done: len(t.times), Total: t.total, Last: trial, Best: best})
	}
}

func (t *tuner) search(ctx context.Context) error {
	defer t.programs.Purge()
	// However small the budget, each call gets further than the last.
	for first := true; len(t.times) < t.total && (first || t.Budget == 0 || time.Since(t.start) < t.Budget); first = false {
		if err := ctx.Err(); err != nil {
			return err
		}
		point, _ := t.strategy.next(t.times)
		if err := t.try(ctx, point); err != nil {
			return err
		}
	}
	return nil
}
