package bench

import "slices"

// The least of many noisy times is likely to be a lucky one. So the leaders of a search are measured a second time, and
// the second time replaces the first.
const (
	mostLeaders = 3   // are measured again; beyond them, only one that then takes the lead
	noisyWinner = 0.1 // is measured again even if it has no rival
)

// doubtful returns the trial to measure again, if there is one. remeasured says whether a trial has been already.
func doubtful(tuning Tuning, remeasured func(Trial) bool) (Trial, bool) {
	best, ok := tuning.Best()
	hasRival := len(tuning.Trials) > 1 && tuning.Trials[1].Failed == ""
	if ok && hasRival && !best.Stored && best.Stop != MaxSamples && !remeasured(best) { // however steady, it may have met a quiet moment
		return best, true
	}
	leaders := append([]Trial{best}, tuning.Ties()...)
	if !ok || len(leaders) == 1 && best.Kernel.Noise() <= noisyWinner {
		return Trial{}, false
	}
	done := len(slices.DeleteFunc(slices.Clone(tuning.Trials), func(trial Trial) bool { return !remeasured(trial) }))
	if done >= mostLeaders {
		leaders = leaders[:1]
	}
	for _, trial := range leaders {
		// MaxSamples is the caller's limit. A trial may have been outrun by a lucky time.
		unsure := trial.Stop == OutOfTime || trial.Stop == Outrun && !outruns(best.Kernel.Median, trial.Kernel)
		if unsure && !remeasured(trial) {
			return trial, true
		}
	}
	return Trial{}, false
}
