package bench

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// play lets a strategy go on, on made-up times, until there are so many. It returns the points that it has tried.
func play(s strategy, times map[int]time.Duration, trials int, cost func(int) time.Duration) (tried []int) {
	for len(times) < trials {
		point, ok := s.next(times)
		if !ok {
			break
		}
		times[point], tried = cost(point), append(tried, point)
	}
	return tried
}

var cube = axes{8, 8, 8}

// allowedInCube has holes, as constraints make.
func allowedInCube() (points []int) {
	for p := range cube.count() {
		if p%5 != 0 {
			points = append(points, p)
		}
	}
	return points
}

const bottom = 5<<6 | 2<<3 | 6

// bowl is least at bottom, and fails along one side.
func bowl(p int) time.Duration {
	x, y, z := p>>6-5, p>>3&7-2, p&7-6
	if y > 3 {
		return failed
	}
	return time.Duration(100 + 3*x*x + 2*y*y + z*z + x*y)
}

func TestEachAllowedPointIsTriedOnce(t *testing.T) {
	points := allowedInCube()
	ocltest.WantEqual(t, play(exhaustive(cube, points), map[int]time.Duration{}, 1000, bowl), points)
	for _, cost := range []func(int) time.Duration{bowl, func(int) time.Duration { return failed }} {
		tried := play(budgeted(cube, points, 0, 1), map[int]time.Duration{}, 1000, cost)
		ocltest.WantEqual(t, slices.Sorted(slices.Values(tried)), points)
	}
}

func TestABudgetedSearchBeatsChance(t *testing.T) {
	const trials, seeds = 45, 100 // of 409 points, so chance finds the bottom 11 times
	found := 0
	for seed := range uint64(seeds) {
		if slices.Contains(play(budgeted(cube, allowedInCube(), trials, seed), map[int]time.Duration{}, trials, bowl), bottom) {
			found++
		}
	}
	if found < 80 {
		t.Errorf("%d of %d searches found the best point", found, seeds)
	}
}

func TestAResumedStrategyGoesOnAsItWouldHave(t *testing.T) {
	fresh := func(seed uint64) strategy { return budgeted(cube, allowedInCube(), 30, seed) }
	whole, times := play(fresh(7), map[int]time.Duration{}, 30, bowl), map[int]time.Duration{}
	first := play(fresh(7), times, 17, bowl)
	ocltest.WantEqual(t, append(first, play(fresh(7), maps.Clone(times), 30, bowl)...), whole)
	if slices.Equal(play(fresh(8), map[int]time.Duration{}, 30, bowl), whole) {
		t.Error("another seed gives the same search")
	}
}

func TestSpaceKeepsTheGroupsOfABuildTogether(t *testing.T) {
	s := ocltest.Must(newSpace(map[string][]any{"B": {"0x10", nil}, "A": {1, 2.5}}, [][]int{{4, 2}, {8, 1}}))(t)
	var names []string
	for _, point := range ocltest.Must(s.allowed(t.Context(), func(c Config) bool { return c.Int("A") == 1 || c.Int("B") == 16 }))(t) {
		names = append(names, s.config(point).String())
	}
	ocltest.WantEqual(t, names, []string{
		"A=1 B=0x10 group=4x2", "A=1 B=0x10 group=8x1", "A=1 B group=4x2", "A=1 B group=8x1",
		"A=2.5 B=0x10 group=4x2", "A=2.5 B=0x10 group=8x1",
	})
}
