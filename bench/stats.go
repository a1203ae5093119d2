package bench

import (
	"cmp"
	"math"
	"slices"
	"time"

	"golang.org/x/perf/benchmath"
)

const (
	confidence = 0.95
	batches    = 10

	leastSamples  = 3  // are taken whatever the budget
	steadySamples = 10 // at least; fewer can agree by chance
)

// estimate returns the median of samples with its interval, assuming nothing of their distribution: times have long tails.
func estimate(samples []time.Duration) Timing {
	if len(samples) == 0 {
		return Timing{}
	}
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = float64(s)
	}
	s := benchmath.AssumeNothing.Summary(benchmath.NewSample(values, &benchmath.DefaultThresholds), confidence)
	// With too few samples for that confidence, the interval is infinite.
	low, high := max(s.Lo, slices.Min(values)), min(s.Hi, slices.Max(values))
	return Timing{Median: time.Duration(math.Round(s.Center)), Low: time.Duration(low), High: time.Duration(high)}
}

// summarize is estimate with the Batches too.
func summarize(samples []time.Duration) Timing {
	t, n := estimate(samples), min(len(samples), batches)
	for i := range n {
		t.Batches = append(t.Batches, estimate(samples[i*len(samples)/n:(i+1)*len(samples)/n]).Median)
	}
	return t
}

// A rule decides when to stop sampling.
type rule struct {
	noise  float64
	budget time.Duration
	least  int // samples, whatever the budget
	most   int
	rival  time.Duration // the time to beat, or 0
}

func ruleFor(s Sampling) rule {
	return rule{
		noise: cmp.Or(s.Noise, 0.01), budget: cmp.Or(s.Budget, time.Second), least: leastSamples, most: cmp.Or(s.MaxSamples, 10_000),
	}
}

// stop returns why no more samples are needed, or "". call may be empty.
func (r rule) stop(kernel, call []time.Duration, elapsed time.Duration) Stop {
	n := len(kernel)
	var limit Stop
	if n >= r.most {
		limit = MaxSamples
	} else if n >= r.least && elapsed >= r.budget {
		limit = OutOfTime
	}
	if limit == "" && !worthALook(n) {
		return ""
	}
	switch k := estimate(kernel); {
	case n >= steadySamples && k.Noise() <= r.noise && estimate(call).Noise() <= r.noise:
		return Steady
	case r.rival > 0 && outruns(r.rival, k):
		return Outrun
	}
	return limit
}

// outruns reports whether a time is plainly slower than its rival.
func outruns(rival time.Duration, t Timing) bool { return t.Low > rival*3/2 }

// worthALook spaces the checks out, since each sorts the samples and is another chance of stopping on a fluke.
func worthALook(n int) bool {
	next := leastSamples
	for next < n {
		next += max(1, next/4)
	}
	return next == n
}
