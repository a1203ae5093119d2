package main

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/oclrun/oclrun/bench"
)

// A supervisor carries one search through as many children as it takes.
type supervisor struct {
	trials   []bench.Trial
	index    map[string]int  // of each configuration's trial
	crashed  map[string]bool // configurations that have had a first crash
	failures int
	allowed  int
	progress func(message)
}

func newSupervisor(progress func(message)) *supervisor {
	return &supervisor{index: map[string]int{}, crashed: map[string]bool{}, progress: progress}
}

// run starts children, by start, until the search has ended.
func (s *supervisor) run(start func(order, func(message)) error) error {
	began := time.Now()
	for o := (order{}); ; o = (order{s.trials, time.Since(began)}) {
		failures := s.failures
		err := start(o, s.take)
		var died *death
		var ended *ending
		switch {
		case errors.As(err, &died) && died.during != nil && s.blame(died):
		case errors.As(err, &ended) && ended.DeviceLost && s.failures > failures: // only a new process gets the device back
		default:
			return err
		}
	}
}

// blame records a death as a trial's failure, and reports whether the search can go on. A crash counts only the second
// time, in a new process, since it may be due to memory that an earlier trial has damaged.
func (s *supervisor) blame(d *death) bool {
	trial, name := *d.during, d.during.Config.String()
	if s.hasFailed(name) { // the child should have passed over it
		return false
	}
	if d.timeout == 0 && !s.crashed[name] {
		s.crashed[name] = true
		return true
	}
	trial.Reason = d.Error()
	s.take(message{Trial: &trial})
	return true
}

func (s *supervisor) hasFailed(config string) bool {
	i, known := s.index[config]
	return known && s.trials[i].Failed != ""
}

// take keeps a message's trial, in place of any earlier one of its configuration.
func (s *supervisor) take(m message) {
	if m.Trial == nil {
		return
	}
	name := m.Trial.Config.String()
	if m.Trial.Failed != "" && !s.hasFailed(name) {
		s.failures++
	}
	if i, known := s.index[name]; known {
		s.trials[i] = *m.Trial
	} else {
		s.index[name], s.trials = len(s.trials), append(s.trials, *m.Trial)
	}
	if m.Total > 0 {
		s.allowed = m.Allowed
		s.progress(m)
	}
}

// tuning returns the trials so far: the fastest first, and failures last.
func (s *supervisor) tuning() bench.Tuning {
	rank := func(t bench.Trial) time.Duration {
		if t.Failed != "" {
			return math.MaxInt64
		}
		return t.Kernel.Median
	}
	trials := slices.SortedStableFunc(slices.Values(s.trials), func(a, b bench.Trial) int { return cmp.Compare(rank(a), rank(b)) })
	return bench.Tuning{Trials: trials, Allowed: max(s.allowed, len(trials))}
}
