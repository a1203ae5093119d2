package csrc

import (
	"math"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A paramUse is what has been seen of one pointer parameter.
type paramUse struct {
	ParamUsage
	declared *Shape
	adjacent bool         // neighbouring work-items use neighbouring elements somewhere
	perhaps  []grid.Index // the indices under conditions that may not hold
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
