package bench

import (
	"cmp"
	"slices"
)

// A Trial is the outcome of one configuration. Its Result has the kernel's time, and no other phase and no Peak; or
// else Failed and Reason.
type Trial struct {
	Config Config `json:"config"`
	Result
	Stored bool `json:"stored"` // it was read from the Store, not run now
}

// A Tuning is what a search has found.
type Tuning struct {
	Trials  []Trial `json:"trials"`  // the fastest first, and failures last
	Allowed int     `json:"allowed"` // the number of configurations that the constraints allow, tried or not
}

// Best returns the fastest trial, and false if none has worked. If Tune returns no error, there is one.
func (t Tuning) Best() (Trial, bool) {
	if len(t.Trials) == 0 || t.Trials[0].Failed != "" {
		return Trial{}, false
	}
	return t.Trials[0], true
}

// Ties returns the trials that cannot be told from the best, the fastest first: their intervals overlap its own, or
// their medians are within 2% of its own, by which a time drifts from one measurement to the next.
func (t Tuning) Ties() []Trial {
	best, ok := t.Best()
	if !ok {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Trials[1:]), func(trial Trial) bool {
		return trial.Failed != "" || trial.Kernel.Low > best.Kernel.High && trial.Kernel.Median > best.Kernel.Median+best.Kernel.Median/50
	})
}

// Results returns the results of the trials, for Write.
func (t Tuning) Results() []Result {
	results := make([]Result, len(t.Trials))
	for i, trial := range t.Trials {
		results[i] = trial.Result
	}
	return results
}

// add puts a trial in its place, after those that it ties with.
func (t *Tuning) add(trial Trial) {
	at := len(t.Trials)
	if trial.Failed == "" {
		at, _ = slices.BinarySearchFunc(t.Trials, trial, func(old, trial Trial) int {
			if old.Failed != "" {
				return 1
			}
			return cmp.Or(cmp.Compare(old.Kernel.Median, trial.Kernel.Median), -1)
		})
	}
	t.Trials = slices.Insert(t.Trials, at, trial)
}

// Progress is the state of a search after a trial.
type Progress struct {
	Done, Total int   // trials; a Budget may end the search before Total
	Last        Trial // that has just ended
	Best        Trial // so far; its Samples is 0 while none has worked
}
