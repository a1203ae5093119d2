package bench

import (
	"math/rand/v2"
	"slices"
	"time"
)

// A strategy chooses the next point to try. It keeps no state, so a resumed search goes on as it would have.
type strategy struct {
	axes    axes
	order   []int // the allowed points
	explore int   // so many are taken in order before the search closes in
}

// exhaustive takes the points as they come.
func exhaustive(a axes, points []int) strategy { return strategy{a, points, len(points)} }

// budgeted spends a third of its trials at random; if their number is 0, and so unknown, a few for each parameter.
func budgeted(a axes, points []int, trials int, seed uint64) strategy {
	s := strategy{a, slices.Clone(points), max(trials/3, 1)}
	if trials == 0 {
		s.explore = 3 * len(a)
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(points), func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
	return s
}

// failed is the time of a point that has none.
const failed time.Duration = -1

// next returns a point that has no time yet, or false if there is none. Once it has explored, that is the nearest to
// the fastest so far; but every fourth is still taken in order, since the fastest may be only a local best.
func (s strategy) next(times map[int]time.Duration) (point int, ok bool) {
	best, found := fastestPoint(times)
	closeIn := found && len(times) >= s.explore && (len(times)-s.explore)%4 != 3
	least := 0
	for _, p := range s.order {
		if _, tried := times[p]; tried {
			continue
		}
		if !closeIn {
			return p, true
		}
		if d := s.axes.distance(p, best); !ok || d < least {
			point, least, ok = p, d, true
		}
	}
	return point, ok
}

func fastestPoint(times map[int]time.Duration) (best int, found bool) {
	for p, t := range times {
		if t != failed && (!found || t < times[best] || t == times[best] && p < best) {
			best, found = p, true
		}
	}
	return best, found
}
