package csrc

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// Usage is what a kernel's source shows of how the kernel must be called.
type Usage struct {
	Groups grid.Hint
	Params []ParamUsage
	// PerGroup says that the kernel uses a group's id by itself, as in sums[get_group_id(0)].
	PerGroup bool

	// The local variables that the kernel declares and uses:
	LocalBytes  int  // they take at least so many bytes
	LocalArray  bool // one of them is more than a number or a vector
	LocalsKnown bool // there are no others
}

// ParamUsage is what the source shows of a pointer parameter.
type ParamUsage struct {
	// Accessed lists the kinds of number that the kernel reads or writes through the pointer, after any casts. Opaque
	// stands for a struct, or for a type that is not known.
	Accessed []spec.Kind
	// Indices are those at which the last work-item of a one-dimensional group uses the pointer.
	Indices []grid.Index
}

// Usage reads a kernel. If it cannot, the result says nothing.
func (d *Declarations) Usage(kernel string) Usage {
	f := d.functions[kernel]
	if f == nil || f.body == nil {
		return Usage{}
	}
	w := newWalker(d.scope)
	// The kernels share a budget for the functions that they call, which keeps the time linear in the source's size.
	w.functions, w.budget = d.functions, (8*d.tokens+1<<17)/max(len(d.kernels), 1)
	uses, args := make([]paramUse, len(f.params)), make([]value, len(f.params))
	for i, param := range f.params {
		switch {
		case param.shape.isPointer():
			uses[i].declared = param.shape.Elem
			args[i].pointer = pointer{&uses[i], param.shape.Elem}
		case param.shape.isInteger():
			args[i].sum = variableFor(firstParam + symbol(i))
		default:
			args[i] = w.unknown(false)
		}
	}
	w.enter(f, args)

	u := w.usage
	u.Groups, u.LocalsKnown = w.hint(), !w.missedKernel
	for _, use := range uses {
		if !use.adjacent {
			use.Indices = append(use.Indices, use.perhaps...)
		}
		u.Params = append(u.Params, use.ParamUsage)
	}
	return u
}

// An observer gathers a kernel's Usage from the values that the walker meets.
type observer struct {
	usage        Usage
	dims         [3]dimension
	steps        map[int64]bool       // the constants by which indices advance
	ranges       map[product][2]int64 // the first and last values of loop counters
	locals       map[*node]bool       // the declarations that are counted in usage
	sizes        map[*Shape]int
	missedKernel bool // a kernel that this one calls, and whose local memory it shares, was not walked
}

// A dimension is what has been seen of the ids in one dimension of the range.
type dimension struct {
	strides  []grid.Factor // the numbers n in get_group_id(d)*n + get_local_id(d)
	apart    bool          // one of the two ids is used without the other
	doubtful bool          // something suggests that a group does not have as many work-items as its stride
	adapts   bool          // an index advances by get_local_size(d), so that groups of any size may do
}

type paramUse struct {
	ParamUsage
	declared *Shape
	adjacent bool         // neighbouring work-items use neighbouring elements somewhere
	perhaps  []grid.Index // the indices under conditions that may not hold
}

// maxFacts limits each list of facts, which a call has to go through.
const maxFacts = 16

func addFact[T comparable](facts []T, fact T) []T {
	if len(facts) == maxFacts || slices.Contains(facts, fact) {
		return facts
	}
	return append(facts, fact)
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

// access is told of each element that is read or written, by its address.
func (o *observer) access(address value, g guard) {
	for d := range symbol(3) {
		o.use(address.sum, d, g)
	}
	use := address.param
	if use == nil {
		return
	}
	use.Accessed = addFact(use.Accessed, scalarKind(address.pointee))
	index, ok := o.indexOf(address.sum)
	use.adjacent = use.adjacent || !ok || index.PerItem == grid.Factor{N: 1}
	switch {
	case !ok || address.pointee.Name != use.declared.Name:
	case g == unguarded:
		use.Indices = addIndex(use.Indices, index)
	case g == perhapsGuarded:
		use.perhaps = addIndex(use.perhaps, index)
	}
}

// addIndex keeps, of the indices that differ only in their offsets, the greatest.
func addIndex(indices []grid.Index, index grid.Index) []grid.Index {
	for i, other := range indices {
		if other.PerItem == index.PerItem && other.PerSize == index.PerSize {
			indices[i].Offset = max(other.Offset, index.Offset)
			return indices
		}
	}
	return addFact(indices, index)
}

// indexOf returns an index that the last work-item of a one-dimensional group is sure to reach, if p shows one.
func (o *observer) indexOf(p polynomial) (index grid.Index, ok bool) {
	shifted := false // by an amount that is not known, but is the same for the whole group
	for _, t := range p {
		rest, perItem := t.without(localID)
		values, isCounter := o.ranges[t.product]
		switch {
		case t.has(localID+1) || t.has(localID+2): // these are 0
		case magnitude(t.coefficient) > math.MaxInt32:
			return index, false
		case perItem && index.PerItem.N == 0:
			if index.PerItem, ok = factorOf(term{t.coefficient, rest}); !ok || t.coefficient < 0 {
				return index, false
			}
		case polynomial{t}.mentions(symbol.varies):
			return index, false
		case t.product == product{localSize}:
			index.PerSize = int(t.coefficient)
		case t.product == product{}:
			index.Offset += int(t.coefficient)
		case isCounter && 0 <= values[0] && values[0] <= values[1] && values[1] <= math.MaxInt16:
			index.Offset += int(max(t.coefficient*values[0], t.coefficient*values[1]))
		default:
			shifted = true
		}
	}
	if shifted { // the first work-item's index is at least 0
		index.PerSize, index.Offset = 0, 0
	}
	return index, index.PerItem.N > 0
}

func scalarKind(s *Shape) spec.Kind {
	for s.Form == Array {
		s = s.Elem
	}
	if t := spec.Builtin(s.Name); t != nil {
		return t.Scalar().Kind
	}
	return spec.Opaque
}

// hint sums up what has been seen of the strides.
func (o *observer) hint() grid.Hint {
	var h grid.Hint
	certain, found := true, false
	for d, dim := range o.dims {
		if !dim.adapts {
			h.Strides[d] = dim.strides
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

// usesLocal counts a variable in local memory, the first time that it is used.
func (w *walker) usesLocal(v *variable) {
	if w.locals[v.local] {
		return
	}
	w.locals[v.local] = true
	isScalar := v.shape.Form == Plain || v.shape.Form == Enum || v.shape.isPointer()
	w.usage.LocalArray = w.usage.LocalArray || !isScalar
	w.usage.LocalBytes = min(w.usage.LocalBytes+w.leastSize(v.shape, 0), maxLocalBytes)
}

// maxLocalBytes is beyond any device, and keeps the sums from overflowing.
const maxLocalBytes = 1 << 40

// leastSize returns the size of a type without any padding. What is not known counts as one byte or one element.
func (w *walker) leastSize(s *Shape, depth int) int {
	if size, known := w.sizes[s]; known || depth > MaxNesting {
		return size
	}
	size := 0
	w.sizes[s] = size // a struct that holds itself is the compiler's to refuse
	if t := spec.Builtin(strings.TrimPrefix(s.Name, "atomic_")); t != nil {
		size = t.Size
	} else if s.Form == Array {
		length, _ := w.eval(parseExpression(s.length, w.scope)).sum.constant()
		size = grid.Mul(int(max(length, 1)), w.leastSize(s.Elem, depth+1))
	}
	for _, m := range s.Members {
		size += w.leastSize(m.Shape, depth+1)
	}
	w.sizes[s] = min(max(size, 1), maxLocalBytes)
	return w.sizes[s]
}
