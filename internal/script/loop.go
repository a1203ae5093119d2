package script

// This file writes a kernel's loops.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A wideStep is one step of a wide loop. Lane j has the value first + j*team.
type wideStep struct {
	index *index
	first *term
	// careful says that lanes may be past the loop's end. They then have the first lane's value, and active is 0 for them.
	careful bool
	active  string
	offsets string         // of a careful step's lanes from the first
	inside  map[*term]bool // the bounds that no lane needs
}

// outerLoops writes the whole of a kernel's body.
func (e *emitter) outerLoops() {
	outer, _ := e.indices()
	if e.printf("const int id = get_local_id(0), team = %d, member = id & (team - 1);", e.team); len(outer) == 0 {
		e.row("1")
		return
	}
	rows, last := splitOff(outer, true)
	span := e.share("span", e.span)
	lo := e.let(spec.Int64, 1, "%s + (long)get_group_id(0) * %s", e.value(last.lo), span)
	hi := e.let(spec.Int64, 1, "min(%s + %s, %s)", lo, span, e.value(last.hi))
	e.eachRow(rows, func() {
		switch {
		case !e.along:
			e.wideLoop(last, lo, hi, e.terms(), func() { e.row("1") })
		case !e.GPU:
			e.serialLoop(last, lo, hi, e.terms(), func() { e.row("1") })
		default: // a team without a value of its own must come to the barriers too
			live := e.let(spec.Int32, 1, "%s + id / team < %s", lo, hi)
			e.values[e.at(last)] = e.let(spec.Int64, 1, "%s + (%s ? id / team : 0)", lo, live)
			e.row(live)
		}
	})
}

// share returns what a group takes of the range. On a GPU that follows from the team, of which there are few sizes, and a
// constant saves many registers.
func (e *emitter) share(role string, n int) string {
	if e.GPU {
		return fmt.Sprint(n)
	}
	return e.argument(role, Size{N: n})
}

// eachRow puts the values of the indices in scope, for each row that the work-item takes.
func (e *emitter) eachRow(indices []*index, body func()) {
	if len(indices) == 0 {
		body()
		return
	}
	rows, all := e.share("rows", e.rows), e.argument("all rows", lengthOfAll(indices))
	head := fmt.Sprintf("for (long row = get_group_id(1) * %s, end = min(row + %[1]s, %s); row < end; row++) ", rows, all)
	if e.GPU && e.along {
		head = "const long row = get_group_id(1);\n\t"
	} else if e.GPU {
		head = fmt.Sprintf("const long row = get_group_id(1) * %s + id / team;\n\tif (row < %s) ", rows, all)
	}
	e.block(head, func() {
		rest := "row"
		for place, k := range slices.Backward(indices) {
			lo := e.value(k.lo)
			if place == 0 {
				e.values[e.at(k)] = e.let(spec.Int64, 1, "%s + %s", lo, rest)
				break
			}
			n := "(" + e.value(k.hi) + " - " + lo + ")"
			e.values[e.at(k)], rest = e.let(spec.Int64, 1, "%s + %s %% %s", lo, rest, n), e.let(spec.Int64, 1, "%s / %s", rest, n)
		}
		body()
	})
}

// row writes the statements for one value of the outer indices. It writes nothing where live does not hold.
func (e *emitter) row(live string) {
	_, inner := e.indices()
	switch e.rowDepth = e.depth; {
	case inner == nil:
		e.reduceAll(e.terms())
		if e.along {
			live += " && member == 0"
		}
		e.block("if ("+live+") ", e.writeAll)
	case e.resident:
		lo, hi := e.value(inner.lo), e.value(inner.hi)
		first := e.let(spec.Int64, 1, "%s + member", lo)
		e.enter(inner, first, hi, nil, true)
		e.reduceAll(e.terms())
		e.block(fmt.Sprintf("if (%s && %s < %s) ", live, first, hi), e.writeAll)
	default:
		e.reduceAll(e.terms())
		e.block("if ("+live+") ", func() { e.innerLoop(inner) })
	}
}

// innerLoop writes the loop over the statements' serial index.
func (e *emitter) innerLoop(k *index) {
	lo, hi := e.value(k.lo), e.value(k.hi)
	if e.along {
		e.wideLoop(k, lo, hi, e.terms(), e.writeAll)
		return
	}
	var sums []*accumulator
	for _, t := range find(opScan, e.terms()...) {
		sums = append(sums, e.newAccumulator(t, e.lanesOf(t), t.kind.IsFloat()))
	}
	e.serialLoop(k, lo, hi, e.terms(), func() {
		for _, a := range sums {
			a.add(e.vector(a.args[0], a.lanes))
			a.carry()
			e.values[a.term] = a.result()
		}
		e.writeAll()
	})
}

// goesOn returns the condition of a loop. One whose range comes from data might be endless, so it stops at a mistake.
func goesOn(k *index, at, hi string, terms []*term) string {
	if !k.static && anyFaults(terms) {
		return at + " < " + hi + " && !fault[0]"
	}
	return at + " < " + hi
}

// serialLoop writes a loop that one work-item takes, whose body needs the terms.
func (e *emitter) serialLoop(k *index, lo, hi string, terms []*term, body func()) {
	e.hoist(terms, !k.static)
	e.names++
	at := fmt.Sprint("i", e.names)
	e.block(fmt.Sprintf("for (long %s = %s; %s; %[1]s++) ", at, lo, goesOn(k, at, hi, terms)), func() {
		e.values[e.at(k)] = at
		body()
	})
}

// wideLoop writes a loop that a team shares. Its body is there twice: for steps whose lanes all have a value and need no bounds,
// and for the others.
func (e *emitter) wideLoop(k *index, lo, hi string, terms []*term, body func()) {
	saved := e.wide
	defer func() { e.wide = saved }()
	e.hoist(terms, !k.static)
	e.names++
	at := fmt.Sprint("i", e.names)
	head := fmt.Sprintf("for (long %s = %s + member; %s; %[1]s += %[4]d * team) ", at, lo, goesOn(k, at, hi, terms), e.lanes)
	if e.GPU && !e.along { // a group has one step
		head = fmt.Sprintf("const long %s = %s + member;\n\tif (%[1]s < %[3]s) ", at, lo, hi)
	}
	e.block(head, func() {
		if e.lanes == 1 {
			e.enter(k, at, hi, nil, false)
			body()
			return
		}
		last := e.let(spec.Int64, 1, "%s + %d * team", at, e.lanes-1)
		tests, inside := e.interior(k, e.named(at), e.named(last), terms)
		if e.GPU && !e.along && len(tests) == 0 && len(find(opReduce, terms...)) > 0 { // a warp that took both ways would loop twice
			e.enter(k, at, hi, nil, true)
			body()
			return
		}
		e.block("if ("+strings.Join(append(tests, last+" < "+hi), " & ")+") ", func() { e.enter(k, at, hi, inside, false); body() })
		e.block("else ", func() { e.enter(k, at, hi, nil, true); body() })
	})
}

// named returns a term that stands for a variable of the kernel.
func (e *emitter) named(variable string) *term {
	t := e.at(e.staticIndex(variable, 0, 1))
	e.values[t] = variable
	return t
}

// enter puts a step of a wide loop in scope.
func (e *emitter) enter(k *index, first, hi string, inside map[*term]bool, careful bool) {
	e.wide = &wideStep{index: k, careful: careful, inside: inside}
	offsets := e.let(spec.Int32, e.lanes, "team * %s", byLanes(spec.Int32, e.lanes, func(lane int) string { return fmt.Sprint(lane) }))
	if careful {
		e.wide.active = e.let(spec.Int32, e.lanes, "%s < (int)min(%s - %s, %dL * team)", offsets, hi, first, e.lanes)
		offsets = e.let(spec.Int32, e.lanes, "%s ? %s : 0", e.wide.active, offsets)
		if e.resident { // a member may have no value at all
			first = e.let(spec.Int64, 1, "%s < %s ? %[1]s : %[3]s", first, hi, e.value(k.lo))
		}
	}
	e.wide.first, e.wide.offsets = e.named(first), offsets
	e.values[e.at(k)] = e.let(spec.Int64, e.lanes, "%s + convert_%s(%s)", first, typeName(spec.Int64, e.lanes), offsets)
}

// interior returns the bounds in the terms that change evenly with k, and the tests that show that none of them is needed
// from first to last.
func (e *emitter) interior(k *index, first, last *term, terms []*term) (tests []string, inside map[*term]bool) {
	inside = map[*term]bool{}
	for _, t := range find(opBound, terms...) {
		f, ok := t.args[0].affine()
		lowest, highest := substitution{k: first}, substitution{k: last}
		for _, other := range t.args[0].free {
			switch ends := []*term{other.lo, e.apply("a - 1", other.hi)}; {
			case other == k || e.values[e.at(other)] != "":
			case f.slopes[other] < 0 && other.static:
				lowest[other], highest[other] = ends[1], ends[0]
			default:
				lowest[other], highest[other], ok = ends[0], ends[1], ok && other.static
			}
		}
		if inside[t] = ok && f.slopes[k] == 1; inside[t] {
			tests = append(tests, fmt.Sprintf("(%s >= 0) & (%s < %s)",
				e.value(e.substitute(t.args[0], lowest)), e.value(e.substitute(t.args[0], highest)), e.value(t.args[1])))
		}
	}
	return tests, inside
}
