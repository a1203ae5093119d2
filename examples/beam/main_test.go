package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) {
	beam.Init()
	ocltest.Main(m)
}

// runSweep runs the pipeline on the runner that -runner names, and returns its output in order.
func runSweep(t *testing.T, shards []Shard) ([]string, error) {
	file := filepath.Join(t.TempDir(), "prices")
	pipeline, scope := beam.NewPipelineWithRoot()
	textio.Write(scope, file, sweep(scope, shards))
	if _, err := beam.Run(t.Context(), *runner, pipeline); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(file)
	return slices.Sorted(strings.Lines(string(text))), err
}

// inOneProcess returns the same lines without Beam.
func inOneProcess(t *testing.T, shards []Shard) (lines []string) {
	tallies := map[float64][]Tally{}
	for _, shard := range shards {
		tallies[shard.Volatility] = append(tallies[shard.Volatility], ocltest.Must(simulate(shard))(t))
	}
	for _, volatility := range volatilities {
		price, standardError := estimate(tallies[volatility])
		lines = append(lines, fmt.Sprintln(volatility, price, standardError))
	}
	return lines
}

// blackScholes returns the exact mean and standard deviation of the discounted payoff.
func blackScholes(volatility float64) (mean, deviation float64) {
	cdf := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	d, k := (math.Log(spot/strike)+rate)/volatility+volatility/2, strike*math.Exp(-rate)
	mean = spot*cdf(d) - k*cdf(d-volatility)
	square := spot*spot*math.Exp(volatility*volatility)*cdf(d+volatility) - 2*spot*k*cdf(d) + k*k*cdf(d-volatility)
	return mean, math.Sqrt(square - mean*mean)
}

func checkSweep(t *testing.T) {
	const count = 8
	shards := plan(1, count)
	lines := ocltest.Must(runSweep(t, shards))(t)
	// A float is printed with all the digits that tell it from any other, so equal lines mean equal bits.
	ocltest.WantEqual(t, lines, inOneProcess(t, shards))
	for _, line := range lines {
		var volatility, price, standardError float64
		ocltest.Must(fmt.Sscan(line, &volatility, &price, &standardError))(t)
		exact, deviation := blackScholes(volatility)
		exactError := deviation / math.Sqrt(count*items*pathsPerItem)
		if near := math.Abs(price-exact) < 4*exactError && math.Abs(standardError/exactError-1) < 0.02; !near {
			t.Errorf("volatility %v: got %v ± %v, and the formula gives %v ± %v", volatility, price, standardError, exact, exactError)
		}
	}
}

func TestSweep(t *testing.T) { checkSweep(t) }

func TestSweepWithoutDoubles(t *testing.T) {
	ocltest.PoseAs(t, ocltest.NoDoubles)
	checkSweep(t)
}

func TestRetriedShardGivesTheSameBits(t *testing.T) {
	shard := Shard{Seed: 1, Number: 5, Volatility: 0.2}
	first := ocltest.Must(simulate(shard))(t)
	for _, other := range []Shard{{2, 5, 0.2}, {1, 6, 0.2}} {
		if ocltest.Must(simulate(other))(t).Sum == first.Sum {
			t.Errorf("the shards %v and %v have the same sum", shard, other)
		}
	}
	// A retry may go to a new worker, which opens the device and builds the kernel again.
	defer oclrun.SetDefault(ocltest.Default(t))
	oclrun.SetDefault(ocltest.Open(t, oclrun.Config{}))
	if again := ocltest.Must(simulate(shard))(t); again != first {
		t.Errorf("the shard gave %v, and then %v", first, again)
	}
}

func TestOrderOfArrivalChangesNothing(t *testing.T) {
	// Added from the left, these come to 1e16; from the right, to 1e16 + 2.
	a, b, c := Tally{Shard: 0, Sum: 1e16}, Tally{Shard: 1, Sum: 1}, Tally{Shard: 2, Sum: 1}
	forward, _ := estimate([]Tally{a, b, c})
	if backward, _ := estimate([]Tally{c, b, a}); backward != forward {
		t.Errorf("the price is %v in one order, and %v in another", forward, backward)
	}
}

func TestFailedShardFailsThePipeline(t *testing.T) {
	_, err := runSweep(t, []Shard{{Number: 7, Volatility: 1e300}}) // too large for a float
	ocltest.WantError(t, err, "shard 7: oclrun:", "float volatility")
}
