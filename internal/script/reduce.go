package script

// This file writes reductions.

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// leaf is the number of floats that are added in a row. What the sum of those loses in joining the total is kept, so a sum
// of any length is at least as accurate as a pairwise one.
const leaf = 16

// maxPlainSum is the most float32s that are added in a row, in a double.
const maxPlainSum = 1024

// An accumulator is the state of a reduction or a scan.
type accumulator struct {
	*term
	e           *emitter
	reducer     string
	kind        spec.Kind
	lanes       int
	state       string
	place       string // of the least key, for an argmin
	total, lost string // of the leaves so far, if there are several
}

func (e *emitter) newAccumulator(t *term, lanes int, leaves bool) *accumulator {
	a := &accumulator{term: t, e: e, reducer: t.name, kind: t.args[0].kind, lanes: lanes}
	if t.op == opScan {
		a.reducer = sum
	}
	if a.state = a.let("%s", a.identity(lanes)); a.reducer == argMin {
		a.place = a.let("0")
	} else if leaves && a.reducer == sum && a.kind.IsFloat() {
		a.total, a.lost = a.let("0"), a.let("0")
	}
	return a
}

func (a *accumulator) let(format string, args ...any) string {
	return a.e.let(a.kind, a.lanes, format, args...)
}

func (a *accumulator) identity(lanes int) string {
	return a.e.vector(a.e.identityOf(a.reducer, a.kind), lanes)
}

// combined returns the state that two make together.
func (a *accumulator) combined(x, y string, lanes int) string {
	switch a.reducer {
	case sum:
		return x + " + " + y
	case prod:
		return x + " * " + y
	case custom:
		return fmt.Sprintf("%s(%s, %s)", a.e.function(a.e.operator, lanes), x, y)
	}
	return fmt.Sprintf("min(%s, %s)", x, y)
}

// folded returns what the reducer makes of x's lanes, in pairs, until they are as few as the state's.
func (a *accumulator) folded(x string, lanes int) string {
	for ; lanes > a.lanes; lanes /= 2 {
		x = a.e.let(a.kind, lanes, "%s", x)
		x = byLanes(a.kind, lanes/2, func(lane int) string { return a.combined(laneOf(x, lanes, lane), laneOf(x, lanes, lane+lanes/2), 1) })
	}
	return x
}

// add takes in a value. For an argmin it comes with its place, which must not be before an earlier one's.
func (a *accumulator) add(x string, place ...string) {
	if a.reducer == argMin {
		a.e.printf("%s = %s < %s ? %s : %[1]s;", a.place, x, a.state, place[0])
	}
	a.e.printf("%s = %s;", a.state, a.combined(a.state, x, a.lanes))
}

// merge takes in the state of other lanes or members.
func (a *accumulator) merge(state, place string) {
	if a.reducer == argMin {
		a.e.printf("%s = %s == %s ? min(%[4]s, %[1]s) : %[1]s;", a.place, state, a.state, place)
	}
	a.add(state, place)
}

// carry ends a leaf, by Knuth's exact addition.
func (a *accumulator) carry() {
	if a.total == "" {
		return
	}
	next := a.let("%s + %s", a.total, a.state)
	added := a.let("%s - %s", next, a.total)
	a.e.printf("%s += (%s - (%s - %s)) + (%s - %[4]s), %[2]s = %[3]s, %[5]s = 0;", a.lost, a.total, next, added, a.state)
}

// result returns the state with all the leaves.
func (a *accumulator) result() string {
	if a.total == "" {
		return a.let("%s", a.state)
	}
	// If the total is infinite, what it has lost is NaN. A test of that alone becomes a masked load, which stalls AMD's CPUs.
	return a.let("%s == %[1]s ? %[1]s : %s", a.let("%s + %s", a.total, a.lost), a.total)
}

// mergeLanes leaves one lane with the state of all.
func (a *accumulator) mergeLanes() {
	for a.lanes > 1 {
		state, place := a.state, a.place
		a.lanes /= 2
		if a.state = a.let("%s.lo", state); a.reducer == argMin {
			a.place = a.let("%s.lo", place)
		}
		a.merge(state+".hi", place+".hi")
	}
}

// isWide reports whether the team and the lanes share the loop of reductions over one index.
func (e *emitter) isWide(group []*term) bool {
	k := group[0].index
	if !e.along || !e.isShared(k) || e.wide != nil && (!e.resident || slices.ContainsFunc(group, func(t *term) bool { return t.uses(e.wide.index) })) {
		return false
	}
	if e.GPU { // all work-items must come to its barriers
		return e.depth == e.rowDepth
	}
	return !slices.ContainsFunc(find(opReduce, group...), func(t *term) bool { return t.uses(k) && e.runsAlong(t, k) })
}

// reductions writes one loop for reductions over the same index.
func (e *emitter) reductions(group []*term) {
	k, wide := group[0].index, e.isWide(group)
	lo, hi := e.value(k.lo), e.value(k.hi)
	bodies := each(group, func(t *term) *term { return t.args[0] })
	e.hoist(bodies, !k.static)
	resident, stride := wide && e.resident && sameRange(k, e.wide.index), "1"
	if resident {
		bodies = each(bodies, func(t *term) *term { return e.substitute(t, substitution{k: e.at(e.wide.index)}) })
		k = e.wide.index
	} else if wide {
		stride = fmt.Sprint(e.lanes, " * team")
	}
	states := make([]*accumulator, len(group))
	for i, t := range group {
		lanes := e.lanesOf(t)
		if wide { // one state saves a GPU many registers
			lanes = either(e.GPU && t.name != argMin, 1, e.lanes)
		}
		// A short sum of floats in a double has precision to spare, and leaves would cost a GPU many registers.
		spare := e.GPU && !wide && t.kind == spec.Float64 && k.count <= maxPlainSum &&
			!slices.ContainsFunc(loadsAlong(bodies[i], k), func(load *term) bool { return load.kind != spec.Float32 })
		states[i] = e.newAccumulator(t, lanes, !spare && !resident && (!k.static || k.count > leaf))
	}
	keep := e.keepRows(bodies, k, wide)
	step := func() {
		e.reduceAll(bodies)
		keep()
		for i, a := range states {
			e.accumulate(a, bodies[i], k, lo, wide)
		}
	}
	loop := either(wide, e.wideLoop, e.serialLoop)
	switch {
	case resident:
		step()
	case slices.ContainsFunc(states, func(a *accumulator) bool { return a.total != "" }):
		e.names++
		at, length := fmt.Sprint("i", e.names), fmt.Sprint(leaf, " * ", stride)
		e.block(fmt.Sprintf("for (long %s = %s; %s; %[1]s += %[4]s) ", at, lo, goesOn(k, at, hi, bodies), length), func() {
			loop(k, at, e.let(spec.Int64, 1, "min(%s + %s, %s)", at, length, hi), bodies, step)
			for _, a := range states {
				a.carry()
			}
		})
	default:
		loop(k, lo, hi, bodies, step)
	}
	e.finish(states, lo, wide)
}

// accumulate adds the value of a reduction's body for the present value of k, which begins at lo.
func (e *emitter) accumulate(a *accumulator, body *term, k *index, lo string, wide bool) {
	lanes := either(wide, e.lanes, a.lanes)
	x := e.vector(body, lanes)
	if a.reducer == argMin {
		a.add(x, fmt.Sprintf("convert_%s(%s - %s)", typeName(a.kind, lanes), e.vector(e.at(k), lanes), lo))
		return
	}
	if wide && e.wide.careful && a.reducer != least { // an idle lane repeats an element, which makes no difference to the least
		x = fmt.Sprintf("(convert_%s(%s) ? %s : %s)", typeName(expr.Mask(a.kind), lanes), e.wide.active, x, a.identity(lanes))
	}
	a.add(a.folded(x, lanes))
}

// finish gives reductions that began at lo their values.
func (e *emitter) finish(states []*accumulator, lo string, wide bool) {
	for _, a := range states {
		if a.state = a.result(); wide {
			a.mergeLanes()
		}
	}
	for some := range slices.Chunk(states, maxShared) {
		if wide && e.GPU {
			e.mergeTeam(some)
		}
	}
	for _, a := range states {
		if e.values[a.term] = a.state; a.reducer == argMin {
			e.values[a.term] = e.let(spec.Int64, a.lanes, "%s + convert_%s(%s)", lo, typeName(spec.Int64, a.lanes), a.place)
		}
	}
}

// keptBytes is the room for each term of which a CPU keeps a row.
const keptBytes = 128 << 10

// keepRows finds the costly parts of a wide reduction's bodies that the statements' own loop would compute again, as softmax
// does its exponentials. It returns a function that keeps them, for each step of the reduction.
func (e *emitter) keepRows(bodies []*term, k *index, wide bool) (keep func()) {
	var terms []*term
	var arrays []string
	if _, inner := e.indices(); wide && !e.GPU && e.lanes > 1 && e.depth == e.rowDepth && inner != nil && sameRange(k, inner) {
		again := find(opApply, e.statements[0].values...)
		walk(bodies, func(t *term) bool {
			if !t.uses(k) || t.op != opApply || t.cost < minStoredCost || inner.count*max(bytesOf(t.kind), 4) > keptBytes {
				return t.uses(k) && t.op != opReduce
			}
			same := e.substitute(t, substitution{k: e.at(inner)})
			if !slices.Contains(again, same) || e.kept[same] != "" || len(e.kept) > 1 {
				return true
			}
			e.kept[same] = fmt.Sprint("kept", len(e.kept))
			e.printf("%s %s[%d];", typeName(t.kind, e.lanes), e.kept[same], keptBytes/e.lanes/max(bytesOf(t.kind), 4))
			terms, arrays = append(terms, t), append(arrays, e.kept[same])
			return false
		})
	}
	return func() {
		for i, t := range terms {
			e.printf("%s = %s;", e.keptAt(arrays[i]), e.value(t))
		}
		if outer, _ := e.indices(); len(terms) > 0 && len(outer) > 0 && !e.wide.careful {
			e.prefetch(k)
		}
	}
}

// prefetch asks for this row of the targets and the next row of the other arrays, at the present step of a loop over k. That
// loop only computes, and the others only wait for memory.
func (e *emitter) prefetch(k *index) {
	outer, inner := e.indices()
	for _, load := range find(opLoad, e.terms()...) {
		axis := slices.Index(load.args, e.at(lastOf(outer)))
		if axis < 0 || len(load.free) != len(outer)+1 || !load.uses(inner) || load.faults {
			continue
		}
		if _, first := e.locate(e.substitute(load, substitution{inner: e.at(k)}), e.lanes, false); first != "" {
			e.printf("PREFETCH(%s + %s);", first, either(e.statements[0].writesTo(load), "0", e.stride(load.array, axis)))
		}
	}
}

// keptAt returns the element of a kept row for the present step.
func (e *emitter) keptAt(array string) string {
	return fmt.Sprintf("%s[(ulong)(%s - %s) / %d]", array, e.value(e.wide.first), e.value(e.wide.index.lo), e.lanes)
}
