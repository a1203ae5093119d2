package script

// This file writes a kernel's terms. loop.go writes its loops, and access.go its loads and stores.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A unit is the source of all a plan's kernels.
type unit struct {
	*builder
	functions map[functionKey]string
	random    map[int]bool // the numbers of lanes for which there are random numbers
	head      strings.Builder
}

type functionKey struct {
	formula    *formula
	lanes      int
	parameters string
}

// An emitter writes one kernel.
type emitter struct {
	*unit
	*kernel
	schedule
	body   strings.Builder
	depth  int
	names  int
	shared int // ulongs of local memory for each work-item

	values map[*term]string // the names of the terms that are in scope
	kept   map[*term]string // the private arrays that hold terms for a whole row
	wide   *wideStep        // that is in scope, or nil
	// rowDepth is the depth of the code that all work-items of a group reach.
	rowDepth int

	memories []*memory
	numbers  []*term
	sizes    []Size
	sizeName map[any]string
}

func typeName(k spec.Kind, lanes int) string {
	if k == spec.Bool {
		k = spec.Int32
	}
	return expr.TypeName(k, lanes)
}

func (e *emitter) printf(format string, args ...any) {
	fmt.Fprintf(&e.body, strings.Repeat("\t", e.depth+1)+format+"\n", args...)
}

// block writes a block, whose terms go out of scope at its end.
func (e *emitter) block(head string, body func()) {
	saved := e.values
	e.printf("%s{", head)
	e.depth, e.values = e.depth+1, maps.Clone(saved)
	body()
	e.depth, e.values = e.depth-1, saved
	e.printf("}")
}

// let declares a variable, and returns its name.
func (e *emitter) let(kind spec.Kind, lanes int, format string, args ...any) string {
	e.names++
	name := fmt.Sprint("t", e.names)
	e.printf("%s %s = %s;", typeName(kind, lanes), name, fmt.Sprintf(format, args...))
	return name
}

// argument returns the name of a parameter that gets n. Calls with the same role share it.
func (e *emitter) argument(role any, n Size) string {
	if e.sizeName[role] == "" {
		e.sizeName[role], e.sizes = fmt.Sprint("n", len(e.sizes)), append(e.sizes, n)
	}
	return e.sizeName[role]
}

// placeIn returns the place of x in a list, to which it adds x if need be.
func placeIn[T comparable](list *[]T, x T) int {
	if !slices.Contains(*list, x) {
		*list = append(*list, x)
	}
	return slices.Index(*list, x)
}

// lanesOf returns the lanes that a term has here.
func (e *emitter) lanesOf(t *term) int {
	if e.wide != nil && t.uses(e.wide.index) {
		return e.lanes
	}
	return 1
}

// vector returns a term's value with so many lanes, even if it is the same in all.
func (e *emitter) vector(t *term, lanes int) string {
	if e.lanesOf(t) == lanes {
		return e.value(t)
	}
	return fmt.Sprintf("(%s)(%s)", typeName(t.kind, lanes), e.value(t))
}

// lane returns one lane of a term's value.
func (e *emitter) lane(t *term, lane int) string { return laneOf(e.value(t), e.lanesOf(t), lane) }

func laneOf(value string, lanes, lane int) string {
	if lanes == 1 {
		return value
	}
	return fmt.Sprintf("%s.s%x", value, lane)
}

// byLanes returns a vector that is written lane by lane.
func byLanes(kind spec.Kind, lanes int, text func(lane int) string) string {
	texts := make([]string, lanes)
	for lane := range texts {
		texts[lane] = text(lane)
	}
	return fmt.Sprintf("(%s)(%s)", typeName(kind, lanes), strings.Join(texts, ", "))
}

// value returns the name of a term's value, and writes the code for it unless that is in scope.
func (e *emitter) value(t *term) string {
	if e.values[t] == "" && t.op == opReduce {
		e.reductions([]*term{t})
	} else if e.values[t] == "" {
		name := e.compute(t, e.lanesOf(t))
		e.values[t] = name
	}
	return e.values[t]
}

func (e *emitter) compute(t *term, lanes int) string {
	if e.kept[t] != "" && lanes > 1 {
		return e.let(t.kind, lanes, "%s", e.keptAt(e.kept[t]))
	}
	switch t.op {
	case opSize:
		return e.argument(t, cmp.Or(t.late, Size{N: int(t.value)}))
	case opNumber:
		return fmt.Sprint("x", placeIn(&e.numbers, t))
	case opGroup:
		return "(long)(get_group_id(0) + get_group_id(1))"
	case opLoad:
		return e.loadOf(t, lanes)
	case opBound:
		return e.boundOf(t, lanes)
	case opRequire:
		happened := e.value(t.args[1])
		if e.lanesOf(t.args[1]) > 1 {
			happened = "any(-" + happened + ")"
		}
		e.printf("note(fault, %s, %d, 0);", happened, t.site)
		return e.vector(t.args[0], lanes)
	case opRandom:
		return e.let(t.kind, lanes, "%s(%s, %s)", e.randomFunction(t, lanes), e.vector(t.args[0], lanes), e.vector(t.args[1], lanes))
	}
	args := make([]string, len(t.args))
	for i, a := range t.args {
		args[i] = e.vector(a, lanes)
	}
	if !e.GPU || lanes == 1 {
		return e.let(t.kind, lanes, "%s(%s)", e.function(t, lanes), strings.Join(args, ", "))
	}
	// A GPU has no arithmetic on vectors, and vector code has precautions that it does not need.
	return e.let(t.kind, lanes, "%s", byLanes(t.kind, lanes, func(lane int) string {
		for i, a := range t.args {
			args[i] = e.lane(a, lane)
		}
		return e.function(t, 1) + "(" + strings.Join(args, ", ") + ")"
	}))
}

// function returns the name of the function for a term's formula.
func (u *unit) function(t *term, lanes int) string {
	parameters := make([]string, len(t.args))
	for i, a := range t.args {
		parameters[i] = typeName(a.kind, lanes) + " " + expr.Variable(i)
	}
	key := functionKey{t.formula, lanes, strings.Join(parameters, ", ")}
	if u.functions[key] == "" {
		body, _, _ := t.formula.Emit(t.formula.setting, lanes, t.formula.use) // checking it has met any error
		u.functions[key] = fmt.Sprint("f", len(u.functions))
		fmt.Fprintf(&u.head, "static inline %s %s(%s) {\n%s}\n", typeName(t.kind, lanes), u.functions[key], cmp.Or(key.parameters, "void"), body)
	}
	return u.functions[key]
}

func (u *unit) randomFunction(t *term, lanes int) string {
	if len(u.random) == 0 {
		u.head.WriteString("#include <oclrun/random.h>\n")
	}
	suffix := strings.TrimPrefix(typeName(spec.Int32, lanes), "int")
	if !u.random[lanes] && lanes > 1 {
		fmt.Fprintf(&u.head, "OCLRUN_RANDOM(%s)\n", suffix)
	}
	u.random[lanes] = true
	return t.name + "_" + typeName(t.kind, lanes)
}

// isReady reports whether all of a term's indices are in scope.
func (e *emitter) isReady(t *term) bool {
	return !slices.ContainsFunc(t.free, func(k *index) bool { return e.values[e.at(k)] == "" })
}

// hoist writes the parts of the terms that can be computed before their loops. If a loop may be empty, those that may meet a
// mistake stay in it.
func (e *emitter) hoist(terms []*term, mayBeEmpty bool) {
	var ready []*term
	walk(terms, func(t *term) bool {
		if e.isReady(t) && (!t.faults || !mayBeEmpty) {
			ready = append(ready, t)
			return false
		}
		return t.op != opReduce || t.index.static || !t.faults
	})
	e.reduceAll(ready)
	for _, t := range ready {
		e.value(t)
	}
}

// reduceAll writes the reductions that the terms need here. Those over one index share a loop.
func (e *emitter) reduceAll(terms []*term) {
	var needed []*term
	walk(terms, func(t *term) bool {
		if t.op == opReduce && e.values[t] == "" && e.isReady(t) {
			needed = append(needed, t)
		}
		return e.values[t] == "" && (t.op != opReduce || t.index.static || !t.faults)
	})
	slices.SortStableFunc(needed, func(a, b *term) int { return a.height - b.height })
	for _, t := range needed {
		if e.values[t] == "" {
			e.reductions(slices.DeleteFunc(slices.Clone(needed), func(other *term) bool { return other.index != t.index || e.values[other] != "" }))
		}
	}
}
