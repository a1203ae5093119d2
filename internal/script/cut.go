package script

// This file cuts long loops into parts, where too few run side by side to keep the device busy. The parts depend only on the
// sizes and the device, so results repeat.

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
)

const (
	// longLoop is the count from which lanes and work-items may share a loop.
	longLoop = 32
	// groupsPerUnit keeps a GPU's memory busy, and leaves few parts to merge.
	groupsPerUnit = 4
	// cpuPart is a part that takes a CPU much longer than starting it does.
	cpuPart = 1 << 15
	// smallArray is the elements that a GPU reads, in any order, in less time than another launch takes.
	smallArray = 1 << 19
	// manyLines lie side by side for all the lanes of a GPU's group.
	manyLines = 1024
	// manyParts take a GPU's work-item longer to merge than a team that reads them out of order.
	manyParts = 128
	// cpuRows is how many rows a CPU can follow at once, on their way into its cache.
	cpuRows = 16
)

// shortLoop returns the count below which a loop would leave most lanes idle.
func (d Device) shortLoop() int {
	if d.GPU {
		return 8
	}
	return 16
}

// isShared reports whether a loop is long enough for lanes and work-items to share it.
func (d Device) isShared(k *index) bool {
	return k.count >= longLoop || d.GPU && k.static && k.count >= 2
}

// fillsDevice reports whether it is enough to share out rows, each of which takes so many steps.
func (d Device) fillsDevice(rows, steps float64) bool {
	if d.GPU {
		return rows >= 2*float64(d.Units) || steps <= 1<<15
	}
	return rows >= 4*float64(d.Units) || rows*steps <= 1<<17
}

// runsAlong reports whether lanes should share a reduction's own index, and not take a value each of the index across, which
// may be nil. They should read neighbouring elements.
func (d Device) runsAlong(t *term, across *index) bool {
	if !d.isShared(t.index) || t.index.strided {
		return false
	}
	lines := size(counts(t.free))
	isSmall := d.GPU && t.index.count >= longLoop &&
		either(t.index.ofParts, lines < manyLines || t.index.count >= manyParts, lines*float64(t.index.count) <= smallArray)
	return across == nil || across.count < d.shortLoop() || isSmall || slices.ContainsFunc(find(opLoad, t.args[0]), func(load *term) bool {
		axis := load.array.unitAxis()
		return axis >= 0 && load.uses(across) && load.args[axis].uses(t.index) && !isAlong(load.args[axis], across)
	})
}

// isAlong reports whether a subscript changes with k itself, and not only through a range.
func isAlong(subscript *term, k *index) bool {
	return slices.ContainsFunc(find(opIndex, subscript), func(t *term) bool { return t.index == k })
}

// spanFor returns the length of the parts of a loop that runs for each value of the indices side, or 0 if it is best left whole.
func (d Device) spanFor(t *term, side []*index, along bool) (span int) {
	n, lines := float64(t.index.count), size(counts(side))
	switch {
	case d.GPU && along:
		span = grid.RoundUp(max(int(n*lines/float64(groupsPerUnit*d.Units)), 16*d.Group), 8*d.Group)
	case d.GPU: // no more groups than run at once
		groups, lanes := 3*d.Units, size(counts(side[:max(len(side)-1, 0)]))
		if last := lastOf(side); last != nil { // a team's idle lanes count too
			lanes *= float64(grid.RoundUp(last.count, gpuLanes*d.teamAcross(last.count, gpuLanes)))
		}
		parts := max(int(float64(groups*d.Group*gpuLanes)/max(lanes, 1)), 1)
		span = max(grid.CeilDiv(t.index.count, parts), longLoop)
	case along && lines < cpuPart/longLoop && readsColumns(t, false): // the lines then find a part's rows in the cache
		span = cpuPart / 8
	case along && lines < 8*float64(d.Units):
		span = cpuPart
	case !along && n*lines > 4*cpuPart && (lines < cpuPart/longLoop || readsColumns(t, true)):
		span = max(int(cpuPart/lines), cpuRows)
	}
	if grid.CeilDiv(t.index.count, 3) < span {
		span = 0
	}
	if fitting := d.fittingSpan(lines, t); fitting < cmp.Or(span, t.index.count) && (len(side) == 0 || readsColumns(t, false)) {
		return fitting
	}
	return span
}

// readsColumns reports whether a reduction steps from row to row of an array. With once set, no element may be read twice.
func readsColumns(t *term, once bool) bool {
	return slices.ContainsFunc(find(opLoad, t.args[0]), func(load *term) bool {
		axis := load.array.unitAxis()
		return (!once || len(usedBy(load, t.free)) == len(t.free)) && load.uses(t.index) && axis >= 0 && !load.args[axis].uses(t.index)
	})
}

// loadsAlong returns the loads in t that depend on k.
func loadsAlong(t *term, k *index) []*term {
	return slices.DeleteFunc(find(opLoad, t), func(load *term) bool { return !load.uses(k) })
}

// readsOnly reports whether none of those has more than so many bytes.
func readsOnly(t *term, k *index, bytes int) bool {
	return !slices.ContainsFunc(loadsAlong(t, k), func(load *term) bool { return bytesOf(load.kind) > bytes })
}

// part returns an index for the part of k's range that has the given number.
func (b *builder) part(k, number *index, span int) *index {
	length, first, end := b.size("span", span), b.size("first", k.first), b.endOf(k, "end")
	lo := b.apply("a * b + c", b.at(number), length, first)
	return b.newIndex(index{name: k.name, lo: lo, hi: b.apply("min(a + b, c)", lo, length, end), count: span, isPart: k.first == 0})
}

// ofPart returns what a reducer makes of body over a part of k's range.
func (b *builder) ofPart(reducer string, k *index, body *term, number *index, span int) *term {
	within := b.part(k, number, span)
	return b.reduce(reducer, within, b.substitute(body, substitution{k: b.at(within)}))
}

// ofStridedPart is ofPart for a part that has every so many of k's values, from that of its number on.
func (b *builder) ofStridedPart(reducer string, k *index, body *term, number *index) *term {
	first, parts := b.apply("a + b", b.at(number), b.size("first", k.first)), b.size("parts", number.count)
	steps := b.apply("(a - b + c - 1) / c", b.endOf(k, "end"), first, parts)
	step := b.newIndex(index{name: k.name, lo: b.integer(0), hi: steps, count: max(k.count/number.count, longLoop), strided: true})
	value := func(step *term) *term { return b.apply("a * b + c", step, parts, first) }
	result := b.reduce(reducer, step, b.substitute(body, substitution{k: value(b.at(step))}))
	if reducer == argMin {
		return value(result)
	}
	return result
}

// cutReduction returns a reduction of the stored results of t's parts, or nil if t is best left whole.
func (l *lowerer) cutReduction(t *term, order []*index) *term {
	k, lines := t.index, usedBy(t, order)
	if !k.static || !canMove(t, order) {
		return nil
	}
	// Neighbouring work-items then read neighbouring rows, however short those are.
	strided := l.GPU && len(lines) == 1 && lines[0].count < manyLines && readsColumns(t, true) && !l.mayStream(t) && k.count*lines[0].count > smallArray
	along := !strided && l.runsAlong(t, lastOf(lines))
	span := l.spanFor(t, lines, along)
	if span == 0 {
		return nil
	}
	parts := k.length().over(span)
	if strided {
		parts.Per = 0
	} else if len(lines) == 0 && parts.Per > 0 { // any number of them is merged by the same source
		parts.N = max(parts.N, longLoop)
	}
	number := l.newIndex(index{name: "part", static: true, count: parts.N, per: parts.Per, ofParts: true})
	if along && len(lines) > 0 && either(l.mayStream(t), !readsColumns(t, false), lastOf(lines).count >= l.shortLoop()) {
		order = slices.Concat(lines, []*index{number})
	} else {
		order = slices.Insert(lines, 0, number)
	}
	stored := func(reducer string) *term {
		if strided {
			return l.store(l.ofStridedPart(reducer, k, t.args[0], number), order)
		}
		return l.store(l.ofPart(reducer, k, t.args[0], number, span), order)
	}
	if t.name != argMin {
		return l.reduce(t.name, number, stored(t.name))
	}
	keys := stored(least)
	return l.reduce(least, number, l.apply("a == b ? c : LONG_MAX", keys, l.reduce(least, number, keys), stored(argMin)))
}

func lastOf(indices []*index) *index {
	if len(indices) == 0 {
		return nil
	}
	return indices[len(indices)-1]
}

// cutScans returns a statement whose serial index is cut into parts, if it has scans and few rows. Each part's scan then begins
// with the sum of those before it.
func (l *lowerer) cutScans(s statement) statement {
	outer, along := splitOff(s.indices, true)
	rows, wanted, span := size(counts(outer)), float64(l.Units), cpuPart
	if l.GPU {
		wanted *= float64(l.Group)
		span = max(int(rows*float64(along.count)/(wanted*groupsPerUnit)), longLoop)
	}
	if span = min(span, max(l.fittingSpan(rows, s.values...), cpuRows)); len(find(opScan, s.values...)) == 0 || rows >= wanted || along.count < 8*span {
		return s
	}
	number := l.staticIndex("part", 0, grid.CeilDiv(along.count, span))
	within, order := l.part(along, number, span), slices.Concat(outer, []*index{number})
	withStart := l.rewriter(func(t *term) *term {
		if t.op != opScan {
			return t
		}
		sums := l.store(l.ofPart(sum, along, t.args[0], number, span), order)
		upTo := l.store(l.term(head{op: opScan, kind: t.kind, index: number}, sums), order)
		return l.apply("c > 0 ? a + b : a", t, l.substitute(upTo, substitution{number: l.apply("max(a - 1, 0)", l.at(number))}), l.at(number))
	})
	s.mapTerms(func(t *term) *term { return l.substitute(withStart(t), substitution{along: l.at(within)}) })
	s.indices = slices.Concat(order, []*index{within})
	return s
}
