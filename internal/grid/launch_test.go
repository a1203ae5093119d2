package grid

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

var (
	gpu = Limits{MaxGroup: 1024, MaxGroups: [3]int{1024, 1024, 64}, SafeGroup: 256, MaxIndex: math.MaxInt, MaxOffset: 1 << 30, ComputeUnits: 132}
	cpu = Limits{MaxGroup: 4096, MaxGroups: [3]int{4096, 4096, 4096}, SafeGroup: 4096, MaxIndex: math.MaxInt, MaxOffset: 1 << 30, ComputeUnits: 2, FewShapes: true}
)

func TestChosenGroups(t *testing.T) {
	splitting := gpu
	splitting.Splittable = true
	for _, c := range []struct {
		limits Limits
		size   []int
		group  [3]int
		tail   int
	}{
		{gpu, []int{1 << 20}, [3]int{256, 1, 1}, 0},
		{gpu, []int{999_999}, [3]int{231, 1, 1}, 0},
		{splitting, []int{1_000_003}, [3]int{256, 1, 1}, 67},
		{splitting, []int{1<<31 + 11}, [3]int{256, 1, 1}, 11},
		{gpu, []int{1920, 1080}, [3]int{32, 8, 1}, 0},
		{cpu, []int{4000}, [3]int{32, 1, 1}, 0}, // where PoCL would take all 4000
		{cpu, []int{8}, [3]int{4, 1, 1}, 0},
		{cpu, []int{1001}, [3]int{1, 1, 1}, 0},
	} {
		l, err := Request{Size: ExtentOf(c.size...)}.Resolve(&c.limits)
		if err != nil || l.Group != c.group || l.Rest != c.tail {
			t.Errorf("%v: got %+v, %v; want %v and a tail of %d", c.size, l, err, c.group, c.tail)
		}
	}
}

func TestAnyRangeIsCoveredWithinTheLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limits := rapid.SampledFrom([]Limits{gpu, cpu}).Draw(t, "limits")
		limits.SafeGroup, limits.Splittable = rapid.IntRange(1, limits.SafeGroup).Draw(t, "safe"), rapid.Bool().Draw(t, "splittable")
		r := Request{Size: ExtentOf(rapid.SliceOfN(rapid.IntRange(1, 60_000), 1, 3).Draw(t, "size")...), Pad: rapid.Bool().Draw(t, "pad")}
		l, err := r.Resolve(&limits)
		if err != nil || l.GroupItems() > limits.SafeGroup || !r.Pad && l.Items() != r.Size.Count() {
			t.Fatalf("got %+v, %v", l, err)
		}
		for d, size := range r.Size.values() {
			if l.Size[d]%l.Group[d] != 0 || l.Group[d] > limits.MaxGroups[d] || r.Pad && l.Size[d] != RoundUp(size, l.Group[d]) {
				t.Fatalf("got %+v", l)
			}
		}
	})
}
