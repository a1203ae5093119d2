package script

// This file writes loads, stores and the subscripts that keep them within their arrays.

import (
	"fmt"
	"maps"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// An arrayRole is one of the numbers that say where an array lies: a stride, or for the axis -1 the offset.
type arrayRole struct {
	array *array
	axis  int
}

func (e *emitter) stride(a *array, axis int) string {
	if a.strides[axis] == 1 {
		return "1"
	}
	return e.argument(arrayRole{a, axis}, Size{N: a.strides[axis]})
}

// place returns where a load is in its memory, for the subscripts that value gives.
func (e *emitter) place(load *term, value func(*term) string) string {
	a, parts := load.array, []string{"0"}
	if a.start != nil {
		parts[0] = e.value(a.start)
	} else if a.number >= 0 {
		parts[0] = e.argument(arrayRole{a, -1}, Size{N: a.offset + a.part})
	}
	for axis, subscript := range load.args {
		parts = append(parts, value(subscript)+" * "+e.stride(a, axis))
	}
	return strings.Join(parts, " + ")
}

// storedAs returns the type of a memory's elements in a kernel.
func storedAs(kind spec.Kind) spec.Kind {
	if kind == spec.Bool {
		return spec.Uint8
	}
	return kind
}

// locate returns the element of a load for each lane. If they lie side by side, it also returns a pointer to the first. An
// idle lane's element can be read, but not written.
func (e *emitter) locate(load *term, lanes int, written bool) (element func(lane int) string, first string) {
	m := fmt.Sprint("m", placeIn(&e.memories, load.array.memory))
	if e.lanesOf(load) == 1 {
		at := e.place(load, e.value)
		return func(int) string { return m + "[" + at + "]" }, ""
	}
	step, isEven := e.stepOf(load)
	if !isEven {
		at := e.let(spec.Int64, lanes, "%s", e.place(load, e.value))
		return func(lane int) string { return m + "[" + laneOf(at, lanes, lane) + "]" }, ""
	}
	at := e.let(spec.Int64, 1, "%s", e.place(load, func(t *term) string { return e.value(e.inFirstLane(t)) }))
	if e.wide.careful && !written {
		return func(lane int) string {
			return fmt.Sprintf("(%s + %s)[%s * (%s)]", m, at, laneOf(e.wide.offsets, lanes, lane), step)
		}, ""
	}
	if step == "1" && !e.GPU && !e.wide.careful {
		first = m + " + " + at
	}
	return func(lane int) string { return fmt.Sprintf("(%s + %s)[%d * team * (%s)]", m, at, lane, step) }, first
}

// stepOf returns how far apart a load's elements are for neighbouring values of the wide index, if that is the same for all
// the lanes.
func (e *emitter) stepOf(load *term) (step string, isEven bool) {
	var strides []string
	for axis, subscript := range load.args {
		if !subscript.uses(e.wide.index) {
			continue
		}
		if f, ok := e.unbounded(subscript).affine(); !ok || f.slopes[e.wide.index] != 1 {
			return "", false
		}
		strides = append(strides, e.stride(load.array, axis))
	}
	return strings.Join(strides, " + "), true
}

// unbounded returns a subscript without the bound that it is known not to need here.
func (e *emitter) unbounded(subscript *term) *term {
	if e.wide != nil && e.wide.inside[subscript] {
		return subscript.args[0]
	}
	return subscript
}

func (e *emitter) inFirstLane(subscript *term) *term {
	return e.substitute(e.unbounded(subscript), substitution{e.wide.index: e.wide.first})
}

func (e *emitter) loadOf(t *term, lanes int) string {
	element, first := e.locate(t, lanes, false)
	text := fmt.Sprintf("vload%d(0, %s)", lanes, first)
	if first == "" {
		text = byLanes(storedAs(t.array.kind), lanes, element)
	}
	return e.let(t.kind, lanes, "convert_%s(%s)", typeName(t.kind, lanes), text)
}

func (e *emitter) boundOf(t *term, lanes int) string {
	if inside := e.unbounded(t); inside != t {
		return e.value(inside)
	}
	name := t.name + either(isNear(t), "_near", "")
	call := func(lane int) string {
		if t.name == checked {
			return fmt.Sprintf("checked(%s, %s, %s, %d, fault)", e.lane(t.args[0], lane), e.value(t.args[1]), e.lane(t.args[2], lane), t.site)
		}
		return fmt.Sprintf("%s(%s, %s)", name, e.lane(t.args[0], lane), e.value(t.args[1]))
	}
	if t.name == checked && lanes > 1 && !e.GPU { // one test serves all the lanes
		at := e.let(spec.Int64, lanes, "%s", e.vector(t.args[0], lanes))
		e.value(t.args[2])
		e.printf("if (any(as_ulong%d(%s) >= (ulong)%s)) %[2]s = %[4]s;", lanes, at, e.value(t.args[1]), byLanes(spec.Int64, lanes, call))
		return at
	}
	return e.let(spec.Int64, lanes, "%s", byLanes(spec.Int64, lanes, call))
}

// isNear reports whether a wrap or a mirror has a subscript that is less than the axis's length outside it, and so needs no division.
func isNear(bound *term) bool {
	f, isAffine := bound.args[0].affine()
	n, isKnown := bound.args[1].constant()
	if bound.name != "wrap" && bound.name != "mirror" || !isAffine || !isKnown || !allStatic(bound.free) {
		return false
	}
	least, greatest := f.extremes()
	return least > -int64(n) && greatest < 2*int64(n)-1
}

// writeAll writes the kernel's statements, for the values of the indices that are in scope.
func (e *emitter) writeAll() {
	e.reduceAll(e.terms())
	for _, s := range e.statements {
		for _, value := range s.values {
			e.value(value)
		}
		lanes, values := 1, make([]string, len(s.targets))
		if e.wide != nil {
			lanes = e.lanes
		}
		for i, target := range s.targets {
			kind := storedAs(target.array.kind)
			values[i] = e.let(kind, lanes, "convert_%s(%s)", typeName(kind, lanes), e.vector(s.values[i], lanes))
		}
		for i, target := range s.targets {
			e.write(s, target, values[i], lanes)
		}
		maps.DeleteFunc(e.values, func(t *term, _ string) bool { return t.cost > 0 && s.writesTo(find(opLoad, t)...) })
	}
}

var writes = map[write]string{set: "%s = %s;", setIf: "%s = %s;", atomicMax: "raise_to(&%s, %s);", atomicAdd: "add_to(&%s, %s);"}

func (e *emitter) write(s statement, target *term, value string, lanes int) {
	element, first := e.locate(target, lanes, true)
	if first != "" && s.write == set {
		e.printf("vstore%d(%s, 0, %s);", lanes, value, first)
		return
	}
	for lane := range lanes {
		text := fmt.Sprintf(writes[s.write], element(lane), laneOf(value, lanes, lane))
		if s.write == setIf {
			text = "if (" + e.lane(s.values[1], lane) + ") " + text
		}
		if lane > 0 && e.wide.careful {
			text = "if (" + laneOf(e.wide.active, lanes, lane) + ") " + text
		}
		e.printf("%s", text)
	}
}
