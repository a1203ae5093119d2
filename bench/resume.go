package bench

import (
	"context"
	"errors"
	"maps"
	"slices"
)

// mostBeginnings is how often a trial may be cut short before it takes the blame. Once can be a power cut.
const mostBeginnings = 2

var errEndedProcess = errors.New("the process has ended twice during this trial, so it crashes or hangs the driver")

// resume takes in the trials of this search that have been made before: by the supervisor's earlier processes, or else
// as the store has them.
func (t *tuner) resume(ctx context.Context) error {
	records, err := store(t.Store).load()
	if err != nil {
		return err
	}
	lines := len(records)
	records = current(records)
	if t.loaded, t.replaced = len(records), lines-len(records); t.Fresh {
		records = nil
	}
	byKey, configs := make(map[string]*record, len(records)), map[string]bool{}
	for i, r := range records {
		byKey[r.Key], configs[r.Config] = &records[i], true
	}
	supervised := t.supervised()
	if len(records)+len(supervised) == 0 {
		return nil
	}
	found := map[int]Trial{}
	var unsaved, upgraded []record
	for _, point := range t.strategy.order {
		if err := ctx.Err(); err != nil {
			return err
		}
		config := t.space.config(point)
		name := config.String()
		if trial, ok := supervised[name]; ok {
			trial.Config = config
			found[point], unsaved = t.completed(trial, unsaved)
		} else if !configs[name] { // a key takes a pass over the source, so it is worked out only where it may be found
			continue
		} else if trial, r, ok := t.recall(config, byKey); ok {
			found[point], t.remeasured[point] = trial, byKey[r.Key].Remeasured
			if byKey[r.Key].Source == "" {
				upgraded = append(upgraded, r.with(trial.Result))
			}
		} else if old := byKey[r.Key]; old != nil {
			t.begun[r.Key] = old.Begun
		}
	}
	t.total = max(t.total, len(found))
	for _, point := range slices.Sorted(maps.Keys(found)) {
		t.add(point, found[point])
	}
	if len(upgraded) > 0 {
		_ = t.save(upgraded...) // only Lookup gains by it, and a finished search must still resume from a read-only file
	}
	if len(unsaved) > 0 {
		return t.save(unsaved...)
	}
	return nil
}

// supervised returns the supervisor's trials, by their configurations.
func (t *tuner) supervised() map[string]Trial {
	trials := map[string]Trial{}
	if t.supervisor != nil {
		for _, trial := range t.supervisor.Trials {
			trials[trial.Config.String()] = trial
		}
	}
	return trials
}

// completed labels a trial that has ended its process, and adds its record to unsaved. Any other trial is complete already.
func (t *tuner) completed(trial Trial, unsaved []record) (Trial, []record) {
	if trial.Device != "" {
		return trial, unsaved
	}
	c, err := t.caseFor(trial.Config)
	trial = t.blank(trial.Config, &c).failedAt(trial.Failed, errors.New(trial.Reason))
	if r, keyErr := t.recordOf(trial.Config, &c); err == nil && keyErr == nil {
		unsaved = append(unsaved, r.with(trial.Result))
	}
	return trial, unsaved
}

// recall returns a configuration's stored trial, if that has an outcome, and its record without one.
func (s *Search) recall(config Config, stored map[string]*record) (_ Trial, r record, found bool) {
	c, err := s.caseFor(config)
	if err == nil {
		r, err = s.recordOf(config, &c)
	}
	old := stored[r.Key]
	if err != nil || old == nil || !old.ended() && old.Begun < mostBeginnings {
		return Trial{}, r, false
	}
	trial := s.blank(config, &c)
	trial.Stored = true
	if old.fill(&trial.Result); !old.ended() {
		trial = trial.failedAt(Launch, errEndedProcess)
	}
	trial.Verified = c.Verify != nil && trial.Failed == ""
	return trial, r, true
}

// save appends records to the store.
func (t *tuner) save(records ...record) error {
	t.saved += len(records)
	return store(t.Store).append(records...)
}

// tidy compacts the store if this search has written to it, and a fifth of its lines may be replaced ones. So a small
// store has one line for each trial, and a large one is seldom rewritten.
func (t *tuner) tidy() error {
	if t.saved == 0 || 4*(t.replaced+t.saved) < t.loaded {
		return nil
	}
	return store(t.Store).compact()
}
