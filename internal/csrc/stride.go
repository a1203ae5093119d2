package csrc

import (
	"maps"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
)

// A dimension is what has been seen of the ids in one dimension of the range.
type dimension struct {
	strides  []grid.Factor // the numbers n in get_group_id(d)*n + get_local_id(d)
	apart    bool          // one of the two ids is used without the other
	doubtful bool          // something suggests that a group does not have as many work-items as its stride
	adapts   bool          // an index advances by get_local_size(d), so that groups of any size may do
}

func (o *observer) doubtAll() {
	for d := range o.dims {
		o.dims[d].doubtful = true
	}
}

// doubt is told of a value that changes in a way that is not followed.
func (o *observer) doubt(p polynomial) {
	for d := range symbol(3) {
		o.dims[d].doubtful = o.dims[d].doubtful || p.has(localID+d) || p.has(groupID+d)
	}
}

// addends is told of the two sides of each addition.
func (o *observer) addends(a, b polynomial) {
	for d := range symbol(3) {
		isStep := func(t term) bool { return t.has(localSize+d) && !t.has(groupID+d) && !t.has(groupCount+d) }
		o.dims[d].adapts = o.dims[d].adapts || slices.ContainsFunc(a, isStep) || slices.ContainsFunc(b, isStep)
	}
}

// operand is told of a value that enters an operation which is not followed, such as a comparison. If the kernel
// compares or divides a local id, its work-items have different jobs, and a stride need not be their number.
func (o *observer) operand(p polynomial, g guard) {
	for d := range symbol(3) {
		if o.use(p, d, g) {
			o.dims[d].doubtful = true
		}
	}
}

// use looks for a stride in a value that the kernel uses. It reports whether p has just one of the ids of dimension d.
func (o *observer) use(p polynomial, d symbol, g guard) (apart bool) {
	dim, hasLocal, hasGroup := &o.dims[d], p.has(localID+d), p.has(groupID+d)
	if !hasLocal || !hasGroup {
		o.usage.PerGroup = o.usage.PerGroup || hasGroup
		dim.apart = dim.apart || hasLocal || hasGroup
		dim.doubtful = dim.doubtful || hasGroup && p.mentions(symbol.varies)
		return hasLocal || hasGroup
	}
	stride, unit, ok := strideIn(p, d)
	if !ok || g == localGuarded { // as in if (item < 16) out[group*16 + item], for groups of any size from 16
		dim.doubtful = true
		return false
	}
	dim.strides = addFact(dim.strides, stride)
	// An offset that falls within the stride may be that of a second element for the same work-item.
	for _, t := range p {
		isConstant, isUnknown := t.product == product{}, t.product[0].isUnknown() && !t.has(localID+d) && !t.has(groupID+d)
		step := int64(magnitude(t.coefficient) / magnitude(unit))
		if isUnknown || isConstant && 1 < step && step < int64(stride.N) && int64(stride.N)%step == 0 {
			dim.doubtful, o.steps[step] = true, true
		}
	}
	return false
}

// strideIn finds get_group_id(d)*stride + get_local_id(d) in p, where both may be scaled by unit and by other symbols.
func strideIn(p polynomial, d symbol) (stride grid.Factor, unit int64, ok bool) {
	for _, local := range p {
		scale, isLocal := local.without(localID + d)
		for _, group := range p {
			rest, isGroup := group.without(groupID + d)
			if !isLocal || !isGroup || group.coefficient%local.coefficient != 0 {
				continue
			}
			for _, s := range scale {
				if s != 0 && isGroup {
					rest, isGroup = rest.without(s)
				}
			}
			stride, ok = factorOf(term{group.coefficient / local.coefficient, rest})
			if ok && isGroup && (stride.N > 1 || stride.N == 1 && stride.Scaled) {
				return stride, local.coefficient, true
			}
		}
	}
	return grid.Factor{}, 0, false
}

// factorOf accepts a term that is a constant, or a constant times an integer parameter.
func factorOf(t term) (f grid.Factor, ok bool) {
	f.N = int(t.coefficient)
	if f.Scaled = t.product[0].isParam(); f.Scaled {
		f.Param = int(t.product[0] - firstParam)
	}
	return f, magnitude(t.coefficient) <= math.MaxInt32 && (f.Scaled || t.product[0] == 0) && t.product[1] == 0
}

// hint sums up what has been seen of the strides.
func (o *observer) hint() grid.Hint {
	var h grid.Hint
	certain, found := true, false
	for d, dim := range o.dims {
		if !dim.adapts {
			// An argument is as often the length of a row, of which each work-item takes several elements.
			h.Strides[d] = slices.DeleteFunc(slices.Clone(dim.strides), func(f grid.Factor) bool { return f.Scaled && dim.doubtful })
		}
		switch strides := h.Strides[d]; {
		case len(strides) == 0:
			certain = certain && !dim.apart && len(dim.strides) == 0
		case len(strides) > 1 || strides[0].Scaled || dim.doubtful:
			certain, found = false, true
		default:
			found = true
		}
	}
	if h.Certain = certain && found; found && !certain {
		for _, step := range slices.Sorted(maps.Keys(o.steps)) {
			if step > 1 && step <= math.MaxInt32 {
				h.Steps = addFact(h.Steps, int(step))
			}
		}
	}
	return h
}
