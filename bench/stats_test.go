package bench

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// series returns n made-up samples: the values, over and over.
func series(n int, values ...time.Duration) []time.Duration { return slices.Repeat(values, n)[:n] }

func TestEstimate(t *testing.T) {
	for _, test := range []struct {
		samples           []time.Duration
		median, low, high time.Duration
	}{
		{nil, 0, 0, 0},
		{[]time.Duration{7}, 7, 7, 7},
		{[]time.Duration{30, 10, 20}, 20, 10, 30},
		// By the binomial distribution, the 2nd and the 9th of ten hold the median with 97.9% confidence.
		{[]time.Duration{9000, 10, 20, 30, 40, 50, 60, 70, 80, 90}, 55, 20, 90},
	} {
		before := slices.Clone(test.samples)
		if got := estimate(test.samples); got.Median != test.median || got.Low != test.low || got.High != test.high {
			t.Errorf("%v gives %+v", test.samples, got)
		}
		ocltest.WantEqual(t, test.samples, before)
	}
}

func TestTheIntervalHoldsTheMedianAsOftenAsItClaims(t *testing.T) {
	random, held := rand.New(rand.NewPCG(1, 2)), 0
	const runs, median = 1000, 1e6 * math.Ln2
	for range runs {
		samples := make([]time.Duration, 100)
		for i := range samples {
			samples[i] = time.Duration(1e6 * random.ExpFloat64())
		}
		if e := estimate(samples); float64(e.Low) <= median && median <= float64(e.High) {
			held++
		}
	}
	if held < 930 || held > 985 {
		t.Errorf("%d of %d intervals hold the true median", held, runs)
	}
}

func TestBatchesShowDrift(t *testing.T) {
	drifting := slices.Concat(series(15, 10), series(15, 20))
	ocltest.WantEqual(t, summarize(drifting).Batches, []time.Duration{10, 10, 10, 10, 10, 20, 20, 20, 20, 20})
	ocltest.WantEqual(t, summarize([]time.Duration{3, 1}).Batches, []time.Duration{3, 1})
}

func TestStoppingRule(t *testing.T) {
	calm, wild := series(200, 1000, 1004, 998), series(200, 1000, 2000)
	for _, test := range []struct {
		name         string
		kernel, call []time.Duration
		each, rival  time.Duration // how long a sample takes; the time to beat
		want         Stop
		samples      int
	}{
		{"calm", calm, calm, 1, 0, Steady, 10},
		{"calm, with no calls", calm, nil, 1, 0, Steady, 10},
		{"calm but for rare spikes", series(200, 1000, 1001, 1002, 1000, 999, 1001, 1000, 998, 1000, 90000), nil, 1, 0, Steady, 10},
		{"a wild kernel", wild, calm, 1, 0, MaxSamples, 100},
		{"a wild call", calm, wild, 1, 0, MaxSamples, 100},
		{"wild and slow", wild, wild, 50 * time.Millisecond, 0, OutOfTime, 20},
		{"slower than the budget", calm, calm, time.Minute, 0, OutOfTime, 3},
		{"steady just as the time ends", calm, calm, 100 * time.Millisecond, 0, Steady, 10},
		{"far behind", wild, nil, 1, 600, Outrun, 3},
		{"behind only at times", wild, nil, 1, 900, MaxSamples, 100},
		{"a clock too coarse to see it", series(200, 0), nil, 1, 0, Steady, 10},
	} {
		r, n, got := ruleFor(Sampling{MaxSamples: 100}), 0, Stop("")
		for r.rival = test.rival; got == ""; {
			n++
			got = r.stop(test.kernel[:n], test.call[:min(n, len(test.call))], time.Duration(n)*test.each)
		}
		if got != test.want || n != test.samples {
			t.Errorf("%s: %s after %d samples; want %s after %d", test.name, got, n, test.want, test.samples)
		}
	}
}

func TestNear(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, test := range []struct {
		got, want []float64
		tolerance float64
		phrase    string // "" if they are near
	}{
		{nil, nil, 0, ""},
		{[]float64{1.0001, nan, -inf}, []float64{1, nan, -inf}, 1e-3, ""},
		{[]float64{1e-5, 100}, []float64{0, 100}, 1e-6, ""},
		{[]float64{0, 0}, []float64{1e-20, 2e-20}, 1e-3, "element 0 is 0, want 1e-20 (2 of 2 differ)"},
		{[]float64{1, 2.1}, []float64{1, 2}, 1e-3, "element 1 is 2.1"},
		{[]float64{nan}, []float64{1}, 1e9, "is NaN"},
		{[]float64{1}, []float64{nan}, 1e9, "want NaN"},
		{[]float64{1}, []float64{inf}, 1, "want +Inf"},
		{[]float64{inf, 5}, []float64{inf, 1}, 1e-3, "element 1"},
		{[]float64{1}, []float64{1, 2}, 0, "got 1 elements, want 2"},
		{nil, nil, nan, "the tolerance is NaN"},
	} {
		if err := Near(test.got, test.want, test.tolerance); test.phrase == "" {
			ocltest.Check(t, err)
		} else {
			ocltest.WantError(t, err, test.phrase)
		}
	}
	ocltest.WantError(t, Near([]int64{1<<60 + 1}, []int64{1 << 60}, 0), "element 0") // which a float64 cannot tell apart
}
