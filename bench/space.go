package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
)

// maxCombinations is as many as Allow can be asked about in some seconds.
const maxCombinations = 1 << 24

// A space numbers the combinations of a Search. The group changes fastest, so that those which share a build are together.
type space struct {
	names  []string
	values [][]any
	groups [][]int
	axes   axes
}

// axes are the numbers of values that each parameter has. A point is a combination's number.
type axes []int

func newSpace(defines map[string][]any, groups [][]int) (*space, error) {
	s, count := &space{names: slices.Sorted(maps.Keys(defines)), groups: orZero(groups)}, max(len(groups), 1)
	for _, name := range s.names {
		values := defines[name]
		if len(values) == 0 {
			return nil, fmt.Errorf("the macro %s has no values to try", name)
		}
		if twice, ok := repeated(values); ok {
			return nil, fmt.Errorf("the macro %s has the value %v twice", name, twice)
		}
		s.values, s.axes, count = append(s.values, values), append(s.axes, len(values)), grid.Mul(count, len(values))
	}
	for _, group := range groups {
		if len(group) < 1 || len(group) > 3 || slices.Min(group) < 1 {
			return nil, fmt.Errorf("the group %v is no shape; give one to three sizes, each at least 1", group)
		}
	}
	if twice, ok := repeated(groups); ok {
		return nil, fmt.Errorf("the group %v is listed twice", twice)
	}
	if count > maxCombinations {
		return nil, fmt.Errorf("there are more than %d combinations; list fewer values, or tune some macros at a time", maxCombinations)
	}
	s.axes = append(s.axes, len(s.groups))
	return s, nil
}

func repeated[T any](values []T) (twice T, ok bool) {
	seen := map[string]bool{}
	for _, v := range values {
		key := fmt.Sprintf("%T %[1]v", v)
		if seen[key] {
			return v, true
		}
		seen[key] = true
	}
	return twice, false
}

// config returns a point's configuration, which shares nothing with the Search.
func (s *space) config(point int) Config {
	c := Config{Defines: make(map[string]any, len(s.names)), Group: slices.Clone(s.groups[point%len(s.groups)])}
	point = s.build(point)
	for i, values := range slices.Backward(s.values) {
		c.Defines[s.names[i]], point = values[point%len(values)], point/len(values)
	}
	return c
}

// build returns a number that the points which differ only in their group have in common.
func (s *space) build(point int) int { return point / len(s.groups) }

// allowed returns the points that allow, which may be nil, accepts.
func (s *space) allowed(ctx context.Context, allow func(Config) bool) ([]int, error) {
	var points []int
	count := s.axes.count()
	for point := range count {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if allow == nil || allow(s.config(point)) {
			points = append(points, point)
		}
	}
	if len(points) == 0 {
		return nil, errors.New("the constraints allow none of the configurations")
	}
	return points, nil
}

func (a axes) count() int {
	count := 1
	for _, n := range a {
		count *= n
	}
	return count
}

// distance is the number of steps from one point to another, along the lists of values.
func (a axes) distance(p, q int) (steps int) {
	for _, n := range slices.Backward(a) {
		steps += max(p%n-q%n, q%n-p%n)
		p, q = p/n, q/n
	}
	return steps
}
