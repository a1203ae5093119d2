package bench

// The least of many noisy times is likely to be a lucky one. So the leaders of a search are measured a second time, and
// the second time replaces the first.
const (
	// mostLeaders limits that work. Among many equal configurations, each second time hands the lead to another lucky one.
	mostLeaders = 3
	// noisy is the noise above which a winner with few samples is measured again, whatever the limit.
	noisy = 0.1
)

// doubtful returns the trial to measure again, if there is one. remeasured says whether a trial has been already.
func doubtful(tuning Tuning, remeasured func(Trial) bool) (Trial, bool) {
	best, ok := tuning.Best()
	if !ok {
		return Trial{}, false
	}
	var ever, now int // trials that have been measured again: at any time, and by this search
	for _, trial := range tuning.Trials {
		if remeasured(trial) {
			if ever++; !trial.Stored {
				now++
			}
		}
	}
	if best.Stop != MaxSamples && !remeasured(best) { // MaxSamples is the caller's limit
		hasRival := len(tuning.Trials) > 1 && tuning.Trials[1].Failed == ""
		if best.Samples < steadySamples && best.Kernel.Noise() > noisy || hasRival && !best.Stored && now < mostLeaders {
			return best, true
		}
	}
	if ties := tuning.Ties(); len(ties) > 0 && ever < mostLeaders {
		for _, trial := range append([]Trial{best}, ties...) {
			// A trial may have been outrun by a lucky time.
			unsure := trial.Stop == OutOfTime || trial.Stop == Outrun && !outruns(best.Kernel.Median, trial.Kernel)
			if unsure && !remeasured(trial) {
				return trial, true
			}
		}
	}
	return Trial{}, false
}
