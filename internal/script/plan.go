package script

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

//go:embed prelude.cl
var prelude string

// A planner turns kernels into steps.
type planner struct {
	unit
	program *program
	plan    Plan
	scratch []*memory
	kernels strings.Builder
}

func (p *program) plan(kernels []*kernel) *Plan {
	d := p.Device
	w := &planner{program: p, unit: unit{builder: p.builder, functions: map[functionKey]string{}, random: map[int]bool{}}}
	schedules := make([]schedule, len(kernels))
	for i, k := range kernels {
		if p.place = k.statements[0].place; k.product != nil {
			w.plan.Steps = append(w.plan.Steps, w.productStep(k.product))
			continue
		}
		schedules[i] = d.schedule(k)
		w.plan.Steps = append(w.plan.Steps, w.step(fmt.Sprint("script", i+1), k, schedules[i]))
	}
	w.plan.Sized = p.sized()
	head := fmt.Sprintf("%s#define %s\n#define SIMULATED %d\n#define PTX %d\n", csrc.NoWarnings, build.NoPointerCasts, either(d.Simulated, 1, 0), either(d.PTX, 1, 0))
	w.plan.Source, w.plan.sites = unique.Make(head+prelude+w.head.String()+w.kernels.String()), p.sites
	if p.script != nil {
		w.plan.explanation = w.explain(kernels, schedules)
	}
	plan := w.plan // so that the terms can be collected
	return &plan
}

// numberOf returns a memory's number in the plan.
func (w *planner) numberOf(m *memory) int {
	if m.number >= 0 {
		return m.number
	}
	place := placeIn(&w.scratch, m)
	if place == len(w.plan.Scratch) {
		w.plan.Scratch = append(w.plan.Scratch, Scratch{storedAs(m.kind), m.length})
	}
	return w.program.memories + place
}

func (w *planner) matrix(m matrix) Matrix {
	return Matrix{w.numberOf(m.memory), m.offset, m.rows, m.cols, m.transposed}
}

func (w *planner) productStep(m *matrixProduct) Step {
	p := &Product{w.matrix(m.a), w.matrix(m.b), w.matrix(m.c), m.c.kind}
	result := Argument{Memory: p.C.Memory, Written: true, Overwritten: m.c.rows*m.c.cols == m.c.length}
	return Step{Arrays: []Argument{{Memory: p.A.Memory}, {Memory: p.B.Memory}, result}, Product: p}
}

// step writes a kernel, and returns its launch.
func (w *planner) step(name string, k *kernel, s schedule) Step {
	e := &emitter{unit: &w.unit, kernel: k, schedule: s, values: map[*term]string{}, kept: map[*term]string{}, sizeName: map[any]string{}}
	e.outerLoops()
	outer, inner := k.indices()
	step := Step{Kernel: name, Sizes: e.sizes, Faults: anyFaults(k.terms()), Group: s.group, Groups: s.groups(outer)}
	step.Bounded = inner == nil && len(find(opReduce, k.terms()...)) == 0
	var parameters, locals []string
	for i, m := range e.memories {
		a := w.argument(m, k, s)
		step.Arrays = append(step.Arrays, a)
		qualified := either(a.Written, "global ", "global const ")
		restrict := either(m.start == nil, "restrict ", "") // a Flat's may overlap
		// A Buffer of bools takes no other parameter than a bool*, from which no vector can be loaded.
		if m.kind == spec.Bool && m.number >= 0 {
			parameters = append(parameters, fmt.Sprintf("%sbool *%sbools%d", qualified, restrict, i))
			locals = append(locals, fmt.Sprintf("%suchar *m%d = (%[1]suchar *)bools%[2]d;", qualified, i))
		} else {
			parameters = append(parameters, fmt.Sprintf("%s%v *%sm%d", qualified, storedAs(m.kind), restrict, i))
		}
	}
	for i, t := range e.numbers {
		step.Numbers, parameters = append(step.Numbers, t.number), append(parameters, fmt.Sprintf("%s x%d", typeName(t.kind, 1), i))
	}
	for i := range e.sizes {
		parameters = append(parameters, fmt.Sprint("long n", i))
	}
	if step.Faults {
		parameters, locals = append(parameters, "global int *status", "long each"), append(locals, "long fault[2] = {0, 0};")
		e.printf("report(fault, status + %d * each * get_group_id(%d));", len(Fault{}), either(len(outer) > 1, 1, 0))
	}
	if e.shared > 0 { // unless it is volatile, PoCL 7.1 gives a work-item what a later merge has put there
		locals = append(locals, fmt.Sprintf("volatile local ulong shared[%d][%d];", e.shared, s.group/either(e.PTX, warp, 1)))
	}
	if len(parameters) > maxArguments && w.script != nil { // an expression may have as many as the device takes
		w.failf("the statement needs %d arrays, numbers and sizes, and a kernel takes %d; split it up", len(parameters), maxArguments)
	}
	// The hint keeps Intel's compiler from making vectors of these vectors, at which it may end the process. With both the hint
	// and barriers, that compiler loses values.
	fmt.Fprintf(&w.kernels, "kernel __attribute__((reqd_work_group_size(%d, 1, 1)%s)) void %s(%s) {\n",
		s.group, either(e.shared == 0, ", vec_type_hint(float4)", ""), name, strings.Join(parameters, ", "))
	for _, line := range locals {
		fmt.Fprintf(&w.kernels, "\t%s\n", line)
	}
	fmt.Fprintf(&w.kernels, "%s}\n", &e.body)
	return step
}

// argument says how a kernel uses a memory.
func (w *planner) argument(m *memory, k *kernel, s schedule) Argument {
	a, covered, read := Argument{Memory: w.numberOf(m)}, false, false
	inMemory := func(load *term) bool { return load.array.memory == m }
	for _, st := range k.statements {
		read = read || slices.ContainsFunc(st.reads(), inMemory)
		if slices.ContainsFunc(st.targets, inMemory) {
			a.Written = true
			covered = covered || st.write == set && allStatic(st.indices) && grid.Product(counts(st.indices))*len(st.targets) == m.length
		}
	}
	a.Overwritten, a.PerGroup = covered && !read, s.perGroup(k, m)
	return a
}
