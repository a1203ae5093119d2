package script

// This file decides where each part of a statement is computed: in its place, or before it into scratch memory.

import (
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
)

type lowerer struct {
	*builder
	kernels []*kernel
	stored  map[*term]*array // for terms over a statement's indices
	modest  float64          // the program's modestSize
}

// lower returns the kernels for the statements.
func (p *program) lower(statements []statement) []*kernel {
	l := &lowerer{builder: p.builder, stored: map[*term]*array{}, modest: p.modestSize()}
	for _, s := range statements {
		if l.place = s.place; s.write == set {
			l.assign(s)
		} else {
			l.scatter(s)
		}
		for t := range l.stored {
			if s.writesTo(find(opLoad, t)...) {
				delete(l.stored, t)
			}
		}
	}
	return l.kernels
}

// assign adds the kernels for a statement that a kernel can write.
func (l *lowerer) assign(s statement) {
	if s.place = l.place; l.multiply(s) {
		return
	}
	s, serial := l.chooseLoops(s)
	outer, inner := splitOff(s.indices, serial)
	n := nest{statement: &s, outer: outer, placed: map[*term]*term{}}
	if serial {
		n.loops = []*index{inner}
	}
	n.ownLoops = len(n.loops)
	s.values = each(s.values, func(t *term) *term { return l.put(t, n) })
	for i, value := range s.values {
		if s.write == set && s.disturbs(value) { // a right side reads arrays as they were
			s.values[i] = l.store(value, s.indices)
		}
	}
	if serial {
		s = l.cutScans(s)
	}
	l.fuse(s, serial)
}

// chooseLoops returns s with its indices in the order of their loops, and whether the last is serial.
func (l *lowerer) chooseLoops(s statement) (_ statement, serial bool) {
	if scans := find(opScan, s.values...); len(scans) > 0 && s.write == set {
		along := scans[0].index
		s.indices = append(slices.DeleteFunc(slices.Clone(s.indices), func(k *index) bool { return k == along }), along)
		return l.over(s), true
	}
	if len(s.indices) == 0 {
		return s, false
	}
	outer, last := splitOff(s.indices, true)
	rows := size(counts(outer))
	sharesLoop := l.GPU && slices.ContainsFunc(find(opReduce, s.values...), func(t *term) bool { return t.uses(last) && t.index.count >= longLoop })
	if last.count < l.shortLoop() && rows >= longLoop && !sharesLoop {
		return s, true
	}
	walk(s.values, func(t *term) bool {
		serial = serial || t.height > 0 && len(t.free) == len(outer) && !t.uses(last) && t.cost >= minStoredCost && l.fillsDevice(rows, t.cost)
		return t.op != opReduce
	})
	return s, serial && l.fillsDevice(rows, float64(last.count))
}

// A nest is the loops around a term.
type nest struct {
	statement *statement
	outer     []*index
	loops     []*index // the serial index, if there is one, and then those of reductions
	ownLoops  int      // 1 if there is a serial index
	placed    map[*term]*term
}

const (
	// minStoredCost is about what a load from scratch memory costs, and minStoredWaste a launch.
	minStoredCost  = 20
	minStoredWaste = 1 << 22
)

// put returns t with loads in place of the parts that are better computed before.
func (l *lowerer) put(t *term, n nest) *term {
	if n.placed[t] == nil {
		n.placed[t] = l.putAnew(t, n)
	}
	return n.placed[t]
}

func (l *lowerer) putAnew(t *term, n nest) *term {
	// A kernel computes it before the loops that it does not depend on, unless it may meet a mistake and they may be empty.
	for last := lastOf(n.loops); last != nil && !t.uses(last) && (last.static || !t.faults); last = lastOf(n.loops) {
		n.loops = n.loops[:len(n.loops)-1]
	}
	order := slices.Concat(n.outer, n.loops)
	if l.isWorthStoring(t, n, order) {
		return l.store(t, order)
	}
	if t.op != opReduce {
		return l.with(t, each(t.args, func(a *term) *term { return l.put(a, n) }))
	}
	if cut := l.cutReduction(t, order); cut != nil {
		return l.put(cut, n)
	}
	if k := t.index; len(n.loops) > n.ownLoops && t.name == sum && k.static && k.first == 0 && k.count <= maxUnrolled && t.cost <= maxUnrolledCost {
		return l.put(l.unrolled(t), n)
	}
	n.ownLoops, n.placed = min(n.ownLoops, len(n.loops)), map[*term]*term{}
	n.loops = append(slices.Clip(n.loops), t.index)
	return l.with(t, []*term{l.put(t.args[0], n)})
}

// A short sum within another reduction, as over a point's coordinates, is written out. Its loads can then leave the outer loop.
const maxUnrolled, maxUnrolledCost = 4, 200

func (b *builder) unrolled(t *term) (total *term) {
	for value := range t.index.count {
		x := b.substitute(t.args[0], substitution{t.index: b.integer(value)})
		if value > 0 {
			x = b.apply("a + b", total, x)
		}
		total = x
	}
	return total
}

func (l *lowerer) isWorthStoring(t *term, n nest, order []*index) bool {
	inReduction := len(n.loops) > n.ownLoops
	if t.op == opScan {
		atHome := n.statement.write == set && !inReduction && lastOf(n.loops) == t.index
		return !atHome || isInScan(t, n.statement.values)
	}
	if !canMove(t, order) || t.cost < minStoredCost && t.op != opReduce || len(find(opGroup, t)) > 0 {
		return false
	}
	own := size(counts(t.free))
	repeats := size(counts(order)) / own
	switch {
	case own > l.roomFor(repeats):
		return false
	case t.height == 0:
		return repeats >= 4 && (repeats-1)*own*t.cost > minStoredWaste
	case repeats > 1 && t.cost >= minStoredCost, l.stored[l.asStored(t, order).values[0]] != nil:
		return true
	case t.op != opReduce:
		return false
	case !inReduction:
		return n.statement.write == set && n.statement.disturbs(t) || l.asProduct(t, order) != nil
	}
	// A reduction within another is serial on a GPU, and shares the other's few work-items anywhere.
	small := len(t.free) == 1 || own*longLoop/2 <= float64(largestArray(t))
	return small && t.index.count >= longLoop && (l.GPU || size(counts(n.outer)) < longLoop)
}

// canMove reports whether a term can be computed outside the loops around it.
func canMove(t *term, around []*index) bool {
	return allStatic(t.free) && (!t.faults || allStatic(around))
}

// roomFor returns the most elements that are stored to save computing each so many times. More than the script's own arrays
// have, as for all pairs of points, are worth it only if they would be computed very often, and fit easily.
func (l *lowerer) roomFor(repeats float64) float64 {
	if repeats < longLoop {
		return l.modest
	}
	return max(l.modest, float64(l.Memory/64))
}

// isInScan reports whether a scan lies within another.
func isInScan(t *term, values []*term) bool {
	return slices.ContainsFunc(find(opScan, values...), func(s *term) bool { return slices.Contains(find(opScan, s.args[0]), t) })
}

// largestArray returns the elements of the largest array that the terms read.
func largestArray(terms ...*term) (largest int) {
	for _, load := range find(opLoad, terms...) {
		largest = max(largest, grid.Product(load.array.dims))
	}
	return largest
}

// usedBy returns those of the indices that t depends on.
func usedBy(t *term, indices []*index) []*index {
	return slices.DeleteFunc(slices.Clone(indices), func(k *index) bool { return !t.uses(k) })
}

// asStored returns a statement that computes t, over its indices in the given order. It has no target yet.
func (l *lowerer) asStored(t *term, order []*index) statement {
	return l.over(statement{indices: usedBy(t, order), values: []*term{t}})
}

// store returns a load of t from scratch memory, and adds the kernels that fill that unless they are there.
func (l *lowerer) store(t *term, order []*index) *term {
	if !allStatic(t.free) {
		l.failf("cumsum cannot depend on an index whose range comes from data or from another index; store its result in a temporary")
	}
	s := l.asStored(t, order)
	value := s.values[0]
	if l.stored[value] == nil {
		a := l.scratch("", t.kind, counts(s.indices))
		s.targets = []*term{l.load(a, l.fromZero(s.indices)...)}
		l.assign(s)
		l.stored[value] = a
	}
	return l.load(l.stored[value], l.fromZero(usedBy(t, order))...)
}

// fromZero returns subscripts that count the values of static indices from 0.
func (b *builder) fromZero(indices []*index) []*term {
	subscripts := b.atAll(indices)
	for axis, k := range indices {
		if k.first != 0 {
			subscripts[axis] = b.apply("a - b", subscripts[axis], b.size("first", k.first))
		}
	}
	return subscripts
}
