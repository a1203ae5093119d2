package grid

import (
	"fmt"
	"math"
	"math/bits"
)

// Limits are what the device and the kernel allow.
type Limits struct {
	MaxGroup     int    // work-items in a group that a caller asks for
	MaxGroups    [3]int // the same, by dimension
	SafeGroup    int    // work-items in a group that the runtime chooses
	MaxIndex     int    // the largest offset plus size
	MaxOffset    int
	ComputeUnits int
	// FewShapes is set for CPU drivers: PoCL compiles a kernel anew for each shape of group (16 to 43 ms).
	FewShapes bool
	// Splittable is set if the kernel asks only for its global id, and so cannot tell one launch from two.
	Splittable bool
}

// A Launch is a range that the device accepts. Its unused dimensions have size 1.
type Launch struct {
	Dims                int
	Offset, Size, Group [3]int
	// Rest is the number of work-items, from RestOffset on, that are left for a second launch in groups of one.
	Rest, RestOffset int
}

// Items returns the number of work-items.
func (l Launch) Items() int { return Mul(Mul(l.Size[0]+l.Rest, l.Size[1]), l.Size[2]) }

// Reach returns the number of work-items that the range would have if it began at zero and ended where it does.
func (l Launch) Reach() int {
	for d, offset := range l.Offset {
		l.Size[d] += offset
	}
	return l.Items()
}

// GroupItems returns the number of work-items in a group.
func (l Launch) GroupItems() int { return l.Group[0] * l.Group[1] * l.Group[2] }

// Resolve fits a checked request to the limits, and chooses the group if the request has none.
func (r Request) Resolve(lim *Limits) (Launch, error) {
	l := Launch{Dims: r.Size.Dims, Offset: r.Offset.N, Size: [3]int{1, 1, 1}, Group: [3]int{1, 1, 1}}
	copy(l.Size[:], r.Size.values())
	if r.Group.Dims == 0 {
		l.choose(lim, r.Pad)
	} else if err := lim.checkGroup(r.Group); err != nil {
		return l, err
	}
	copy(l.Group[:], r.Group.values())
	if l.Items() == 0 {
		return l, nil
	}
	for d, group := range l.Group {
		if l.Size[d]%group != 0 && !r.Pad {
			return l, fmt.Errorf("the range %v is not a multiple of the group %v; choose a Group that divides it, or, "+
				"if the kernel tests its index, add Pad() to round the range up", r.Size, r.Group)
		}
		l.Size[d] = RoundUp(l.Size[d], group)
		if l.Offset[d] > lim.MaxOffset || l.Offset[d]+l.Size[d]+l.Rest > lim.MaxIndex || l.Size[d]/group > math.MaxUint32 {
			return l, fmt.Errorf("%v is beyond the indices of this device", r)
		}
	}
	return l, nil
}

func (lim *Limits) checkGroup(group Extent) error {
	if group.Count() > lim.MaxGroup {
		return fmt.Errorf("the group %v is too large; Group may have at most %d work-items here", group, lim.MaxGroup)
	}
	for d, n := range group.values() {
		if n > lim.MaxGroups[d] {
			return fmt.Errorf("the group %v is too large in dimension %d, where Group may be at most %d", group, d, lim.MaxGroups[d])
		}
	}
	return nil
}

const (
	// bestGroup is large enough for any device's full speed. Left to itself PoCL picks thousands.
	bestGroup = 256
	// fullWidth fills a GPU's warp, or a CPU's vectors.
	fullWidth = 32
	// splitFrom is the range from which a second launch costs less than narrow groups.
	splitFrom = 1 << 13
)

// choose sets the group of a kernel that uses no local memory.
func (l *Launch) choose(lim *Limits, pad bool) {
	items := l.Items()
	if items == 0 {
		return
	}
	// A short range is spread over the compute units, since its work-items may each be long.
	spread := items / max(lim.ComputeUnits, 1)
	if !lim.FewShapes {
		spread = max(spread, 4*fullWidth) // a GPU's unit runs so many at once
	}
	budget := FloorPow2(min(bestGroup, lim.SafeGroup, spread))
	for d := range l.Dims {
		most := min(budget, lim.MaxGroups[d])
		if d < l.Dims-1 && l.Size[d+1] >= bestGroup/fullWidth {
			most = min(most, fullWidth) // a tile, not a strip: neighbours in both dimensions share the cache
		}
		size := l.Size[d]
		group := min(size&-size, FloorPow2(most))
		switch {
		case pad:
			group = FloorPow2(min(most, 2*size-1))
		case group >= min(most, fullWidth):
		case lim.Splittable && l.Dims == 1 && size >= splitFrom:
			group = FloorPow2(most)
			l.Rest = size % group
			l.Size[0] -= l.Rest
			if l.RestOffset = l.Offset[0] + l.Size[0]; l.RestOffset > lim.MaxOffset { // then the rest comes first
				l.RestOffset, l.Offset[0] = l.Offset[0], l.Offset[0]+l.Rest
			}
		case !lim.FewShapes:
			for group = min(most, size); size%group != 0; {
				group--
			}
		}
		l.Group[d] = group
		budget /= group
	}
}

// FloorPow2 returns the greatest power of two that is n or less, or else 1.
func FloorPow2(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

// CeilPow2 returns the least power of two that is n or more.
func CeilPow2(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }
