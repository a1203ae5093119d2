package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestWhichLeadersAreInDoubt(t *testing.T) {
	trial := func(name string, low, median, high time.Duration, stop Stop) Trial {
		return Trial{Result: Result{Name: name, Kernel: Timing{Low: low, Median: median, High: high}, Stop: stop}, Stored: true}
	}
	fresh := trial("a", 99, 100, 101, Steady)
	fresh.Stored = false
	equals := []Trial{fresh, fresh, fresh, fresh}
	equals[1].Name, equals[2].Name, equals[3].Name = "b", "c", "d"
	lucky, near := trial("a", 90, 100, 730, OutOfTime), trial("b", 118, 120, 125, OutOfTime)
	broken := Trial{Result: Result{Failed: Build}}
	for _, c := range []struct {
		trials     []Trial
		remeasured string
		want, ties string
	}{
		{[]Trial{fresh, near}, "", "a", ""},
		{[]Trial{fresh, near}, "a", "", ""},
		{[]Trial{fresh, broken}, "", "", ""},
		{equals, "bc", "a", "bcd"},
		{equals, "bcd", "", "bcd"},
		{[]Trial{lucky, broken}, "", "a", ""},
		{[]Trial{lucky, near}, "", "a", "b"},
		{[]Trial{lucky, near}, "a", "b", "b"},
		{[]Trial{lucky, near}, "ab", "", "b"},
		{[]Trial{trial("a", 99, 100, 101, OutOfTime), near}, "", "", ""},
		{[]Trial{trial("a", 99, 100, 119, Steady), near}, "", "b", "b"},
		{[]Trial{trial("a", 90, 100, 730, MaxSamples), trial("b", 200, 210, 220, Outrun)}, "", "", "b"},
		{[]Trial{trial("a", 190, 200, 210, OutOfTime), trial("b", 200, 210, 220, Outrun)}, "a", "b", "b"},
		{[]Trial{lucky, near, trial("c", 1, 130, 140, OutOfTime), trial("d", 1, 140, 150, OutOfTime)}, "abc", "", "bcd"},
		{[]Trial{lucky, near, trial("c", 1, 130, 140, OutOfTime), trial("d", 1, 140, 150, OutOfTime)}, "bcd", "a", "bcd"},
		{[]Trial{trial("a", 100, 100, 100, Steady), trial("b", 102, 102, 102, Steady), trial("c", 103, 103, 103, Steady)}, "", "", "b"},
		{[]Trial{broken}, "", "", ""},
	} {
		tuning, ties := Tuning{Trials: c.trials}, ""
		for _, tie := range tuning.Ties() {
			ties += tie.Name
		}
		got, _ := doubtful(tuning, func(trial Trial) bool { return strings.Contains(c.remeasured, trial.Name) })
		if got.Name != c.want || ties != c.ties {
			t.Errorf("%+v: %q is in doubt, and %q tie", c, got.Name, ties)
		}
	}
}

func TestALuckyStoredWinnerIsMeasuredAgainOnce(t *testing.T) {
	s, y := doubling(t)
	s.Groups, s.Case.Sampling = s.Groups[:2], Sampling{Budget: time.Nanosecond, Noise: 1e-12}
	s.Runtime = ocltest.Open(t, oclrun.Config{})
	// No launch takes a nanosecond, or an hour.
	plant(t, s, Config{Defines: map[string]any{"MODE": 0}, Group: []int{4}},
		Result{Kernel: Timing{Low: 1, Median: 1, High: time.Hour}, Samples: 3, Stop: OutOfTime})
	var done []int
	s.Progress = func(p Progress) { done = append(done, p.Done) }
	tuning := ocltest.Must(Tune(t.Context(), s))(t)
	ocltest.WantEqual(t, y, ramp(items, 1))
	ocltest.WantEqual(t, done, []int{1, 2})
	lucky := tuning.Trials[slices.IndexFunc(tuning.Trials, func(trial Trial) bool { return trial.Config.Group[0] == 4 })]
	if len(tuning.Trials) != 2 || lucky.Stored || lucky.Samples < steadySamples || !lucky.Verified || lucky.Kernel.High == time.Hour {
		t.Fatalf("got %+v", tuning)
	}
	builds := s.Runtime.Stats().Builds
	again := ocltest.Must(Tune(t.Context(), s))(t)
	if countStored(again) != 2 || s.Runtime.Stats().Builds != builds || again.Trials[0].Kernel.Median != tuning.Trials[0].Kernel.Median {
		t.Errorf("the finished search gives %+v", again)
	}
}
