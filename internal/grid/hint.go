package grid

import "slices"

// A Factor is a number in a kernel's source: N, or if Scaled, N times the integer parameter at index Param.
type Factor struct {
	N, Param int
	Scaled   bool
}

// Arguments returns the value of a call's integer parameter.
type Arguments func(param int) int

func (f Factor) value(args Arguments) int {
	if f.Scaled {
		return Mul(f.N, max(args(f.Param), 0))
	}
	return f.N
}

// An Index is PerItem×get_local_id(0) + PerSize×get_local_size(0) + Offset.
type Index struct {
	PerItem         Factor
	PerSize, Offset int
}

// Last returns the index for the last work-item of a group.
func (i Index) Last(group int, args Arguments) int {
	return min(Mul(i.PerItem.value(args), group-1), maxItems) + i.PerSize*group + i.Offset
}

// A Hint is what a kernel's source says of the groups that the kernel is made for. The zero value says nothing.
type Hint struct {
	// Strides are, for each dimension d, the numbers n in get_group_id(d)*n + get_local_id(d).
	Strides [3][]Factor
	// Certain says that no dimension has more than one stride, a constant, and that this is the group's size.
	// Otherwise a work-item may have several elements, say, which lie one of Steps apart.
	Certain bool
	Steps   []int
}

// UsesArguments reports whether any stride depends on a call's arguments.
func (h *Hint) UsesArguments() bool {
	return slices.ContainsFunc(h.Strides[:], func(strides []Factor) bool {
		return slices.ContainsFunc(strides, func(f Factor) bool { return f.Scaled })
	})
}

// Group returns the group that the strides suggest for a range, with 1 where there is none. whole says that every
// dimension has a stride.
func (h *Hint) Group(dims int, args Arguments) (group Extent, whole bool) {
	group.Dims, whole = dims, true
	for d, strides := range h.Strides {
		whole = whole && (d < dims) == (len(strides) > 0)
		if d >= dims {
			continue
		}
		group.N[d] = 1
		for i, stride := range strides {
			if n := max(stride.value(args), 1); i == 0 || n < group.N[d] {
				group.N[d] = n
			}
		}
	}
	return group, whole
}

// Allows reports whether the source has nothing against a launch's groups. implied says that they come from the
// caller's local specs, and not from the runtime, so that they need less support. A stride of more than most work-items
// is no group's size, and says nothing.
func (h *Hint) Allows(l Launch, implied bool, most int, args Arguments) bool {
	// A group that the runtime chooses may well equal a shorter step, such as a stencil's, by chance.
	const leastStep = 8
	for d, strides := range h.Strides {
		group, fits, speaks := l.Group[d], l.Size[d] == l.Group[d], false // the stride of a single group does not matter
		for _, stride := range strides {
			n := stride.value(args)
			if n < 1 || n > most {
				continue
			}
			hasSteps := n%group == 0 && slices.Contains(h.Steps, group) && (implied || group >= leastStep)
			hasHalo := n < group && group%n != 0
			isRowLength := stride.Scaled && n > group
			speaks, fits = true, fits || n == group || hasSteps || implied && !h.Certain && (hasHalo || isRowLength)
		}
		if speaks && !fits {
			return false
		}
	}
	return true
}
