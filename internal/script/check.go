package script

// This file checks the variables and the statements. The files scope.go, value.go, subscript.go, reduction.go and complex.go
// check their parts.

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A variable is a name of Vars, or a temporary.
type variable struct {
	Variable
	name      string
	memory    *memory
	parts     []*array // one, or the real and the imaginary parts. An Unsized one has none until it is written.
	written   []int    // the dimensions that a Flat one has been written with
	terms     []*term  // of a Number, or of a temporary that is made of numbers alone
	temporary bool
}

// dims returns the dimensions of an array that has no subscripts.
func (v *variable) dims() []int {
	if v.written != nil || v.parts == nil {
		return v.written
	}
	return v.parts[0].dims
}

// dimsFor returns the dimensions of an array that has so many subscripts, or nil.
func (v *variable) dimsFor(subscripts int) []int {
	if v.parts != nil && len(v.parts[0].dims) == subscripts {
		return v.parts[0].dims
	} else if len(v.written) == subscripts {
		return v.written
	}
	return nil
}

type checker struct {
	program
	scope
	vars    map[string]*variable
	others  []string    // names in Vars that the script does not use
	checks  []statement // that go before all others
	complex map[*expr.Node]bool
}

// check returns the statements of a script as terms.
func check(s *expr.Script, vars []Variable, others []string, double bool) *program {
	c := &checker{vars: map[string]*variable{}, others: others, complex: map[*expr.Node]bool{}}
	c.builder = newBuilder(s, expr.Setting{Real: realOf(vars), Double: double})
	c.declare(vars)
	for _, st := range s.Statements {
		c.place, c.scope = st.Target, scope{}
		c.statement(st)
	}
	c.checkComments()
	c.statements = append(c.checks, c.statements...)
	return &c.program
}

// realOf returns the widest floating type among the arrays or, failing that, among the pointers; or Opaque.
func realOf(vars []Variable) spec.Kind {
	widest := map[Class]spec.Kind{}
	for _, v := range vars {
		if v.Kind.IsFloat() {
			widest[v.Class] = max(widest[v.Class], v.Kind)
		}
	}
	return cmp.Or(max(widest[Array], widest[Unsized]), widest[Pointer])
}

// floatKind returns the type of a floating result.
func (b *builder) floatKind() spec.Kind {
	if b.setting.Real != spec.Opaque {
		return b.setting.Real
	}
	return b.widestKind()
}

func (b *builder) widestKind() spec.Kind {
	if b.setting.Double {
		return spec.Float64
	}
	return spec.Float32
}

func (c *checker) declare(vars []Variable) {
	memories := map[int]*memory{}
	for place, described := range vars {
		v := &variable{Variable: described, name: c.script.Names[place]}
		if c.variables = append(c.variables, v); v.Class == Absent {
			continue
		}
		if c.vars[v.name] = v; v.Class == Number {
			v.terms = c.numberOf(v, place)
			continue
		}
		if memories[v.Memory] == nil {
			memories[v.Memory], c.memories = &memory{v.name, v.Kind, v.Memory, -1}, max(c.memories, v.Memory+1)
		}
		if v.memory = memories[v.Memory]; v.Class != Unsized {
			c.layOut(v)
		}
	}
}

func (v *variable) partCount() int { return map[bool]int{false: 1, true: 2}[v.Complex] }

func (c *checker) numberOf(v *variable, place int) (parts []*term) {
	kind := computedAs(v.Kind)
	if kind.IsFloat() && (c.setting.Real != spec.Opaque || !c.setting.Double) {
		kind = c.floatKind()
	}
	for part := range v.partCount() {
		number := NumberArgument{place, part, kind}
		parts = append(parts, c.term(head{op: opNumber, kind: kind, name: v.name, number: number, value: v.Value, known: v.Known}))
	}
	return parts
}

// layOut gives a variable its arrays.
func (c *checker) layOut(v *variable) {
	n, strides := v.partCount(), slices.Clone(v.Strides[:v.Rank])
	for axis := range strides {
		strides[axis] *= n
	}
	for part := range n {
		v.parts = append(v.parts, c.view(array{v.memory, v.name, n * v.Offset, part, v.Dims[:v.Rank], strides}))
	}
	if v.Whole {
		v.memory.length = n * product(v.Dims[:v.Rank])
	}
}

func (c *checker) statement(st expr.Statement) {
	name := st.Target.Text()
	v := c.vars[name]
	switch defines := st.Operator == ":="; {
	case defines && v != nil && v.temporary:
		c.failf("%s is defined already, and a temporary cannot change; give this one another name", name)
	case defines && v != nil:
		c.failf("%s is in Vars, and := defines a temporary; write = to set %[1]s, or choose another name", name)
	case defines:
		c.define(st)
	case v == nil:
		c.failf("%s is not in Vars; add it, or write := for a temporary", name)
	case v.temporary:
		c.failf("%s is a temporary, which cannot change; define another with :=, or put %[1]s in Vars", name)
	case v.Class == Number:
		c.failf("%s is a number, which cannot be written; pass a pointer to it", name)
	default:
		c.assign(st, v)
	}
}

// define checks the statement that defines a temporary.
func (c *checker) define(st expr.Statement) {
	indices := c.enterStatement(st, nil)
	for i, subscript := range st.Target.Args() {
		if i >= len(indices) || !isIndexName(subscript) || subscript.Text() != indices[i].name || indices[i].first != 0 {
			c.failAt(subscript, "each subscript of a new temporary must be another index, that runs from 0, as in t[r,c] or t[k in 0:n]")
		}
	}
	values := c.parts(st.Value)
	v := &variable{Variable: Variable{Class: Array, Complex: len(values) == 2}, name: st.Target.Text(), temporary: true}
	if c.vars[v.name] = v; len(indices) == 0 && len(find(opLoad, values...)) == 0 && values[0].height == 0 {
		v.Class, v.terms = Number, values
		return
	}
	if v.Single = c.singles; v.Single {
		v.written = []int{1}
	}
	for _, value := range values {
		a := c.scratch(v.name, value.kind, counts(indices))
		v.parts = append(v.parts, a)
		c.add(statement{indices: indices, targets: []*term{c.load(a, c.atAll(indices)...)}, values: []*term{value}, temporary: true})
	}
	c.variables = append(c.variables, v)
}

// assign checks a statement that writes a variable of Vars.
func (c *checker) assign(st expr.Statement, v *variable) {
	s := statement{indices: c.enterStatement(st, v)}
	if st.Operator == "=" && !v.Complex && v.Kind != spec.Opaque && !c.isComplex(st.Value) {
		s.values = []*term{c.real(st.Value, expr.Use{To: v.Kind})} // at once, so that nothing is rounded on the way
	} else {
		s.values = c.parts(st.Value)
	}
	switch {
	case v.Kind == spec.Opaque:
		v.Kind, v.Complex = s.values[0].kind, len(s.values) == 2
		v.memory.kind = v.Kind
	case v.Complex && len(s.values) == 1:
		s.values = append(s.values, c.integer(0))
	case !v.Complex && len(s.values) == 2:
		c.failf("%s holds real numbers, and the value is complex; take its real, imag or abs", v.name)
	}
	c.shapeTarget(st.Target, v, s.indices)
	if s.targets = c.elements(st.Target, v); s.targets[0].op != opLoad { // it is empty, so its subscripts are all mistakes
		c.add(statement{indices: s.indices, values: s.targets})
		return
	} else if n := counts(s.indices); c.elementwise && len(s.targets[0].free) == 0 && product(n) != 1 {
		c.failf("%v is one number, and the value has %s elements; reduce them, as with sum(…)", st.Target, FormatShape(n))
	} else if !isOneToOne(s.targets[0], s.indices) {
		s.write = map[string]write{"=": scatterSet, "+=": scatterAdd}[st.Operator]
	}
	for part, target := range s.targets {
		switch value := &s.values[part]; {
		case st.Operator == "=":
			*value = c.convert(*value, v.Kind)
		case s.write == set:
			*value = c.applyAs(c.setting, v.Kind, "a + b", target, *value)
		}
	}
	c.add(s)
}

// isOneToOne reports whether a target is certain to be another element for each value of the indices.
func isOneToOne(target *term, indices []*index) bool {
	left := slices.DeleteFunc(slices.Clone(indices), func(k *index) bool { return k.count == 1 })
	for _, subscript := range target.args {
		if f, ok := subscript.affine(); ok && len(f.slopes) == 1 {
			left = slices.DeleteFunc(left, func(k *index) bool { return f.slopes[k] != 0 })
		}
	}
	return len(left) == 0 && !target.faults
}

// add appends a statement, unless it does nothing.
func (c *checker) add(s statement) {
	if s.place = c.place; !c.dead {
		c.statements = append(c.statements, c.over(s))
	}
}

// shapeTarget gives a target that has no shape of its own the one that its statement calls for.
func (c *checker) shapeTarget(n *expr.Node, v *variable, indices []*index) {
	subscripts := n.Args()
	if v.parts != nil && (!v.Flat || len(subscripts) == 0 || v.dimsFor(len(subscripts)) != nil) {
		return
	}
	dims, unknown := counts(indices), -1
	if len(subscripts) > 0 {
		dims = make([]int, len(subscripts))
	}
	for axis, subscript := range subscripts {
		if k := c.lookUp(subscript.Text()); k != nil && isIndexName(subscript) {
			dims[axis] = max(k.first+k.count, 0)
		} else if dims[axis] = 1; unknown < 0 && v.parts != nil {
			unknown = axis
		} else {
			c.failAt(subscript, "%s has no shape, and this subscript does not give one; pass it with its size, as num.Shape(%[1]s, …)", v.name)
		}
	}
	if v.parts == nil {
		c.sizeTarget(v, dims)
		return
	}
	length := v.parts[0].dims[0]
	if unknown >= 0 {
		dims[unknown] = length / max(product(dims), 1)
	}
	if size(dims) != float64(length) {
		c.failf("%s has %d elements, and is written as %s; give it %.0f, or a shape with num.Shape", v.name, length, FormatShape(dims), size(dims))
	}
	v.written = dims
}

// sizeTarget gives an Unsized variable its dimensions.
func (c *checker) sizeTarget(v *variable, dims []int) {
	switch {
	case size(dims) > maxElements:
		c.failf("%s would have %s elements, which is more than any device holds", v.name, FormatShape(dims))
	case v.Rank == 2 && len(dims) < 2 && len(c.place.Args()) == 0: // as Eval does
		dims = []int{product(dims), 1}
	case v.Rank == 1 && len(c.place.Args()) == 0:
		dims = []int{product(dims)}
	case v.Rank != 0 && v.Rank != len(dims):
		c.failf("%s has %s, and is written with %s", v.name, count(v.Rank, "axis", "axes"), count(len(dims), "subscript", "subscripts"))
	}
	v.Rank, v.Whole = len(dims), true
	copy(v.Dims[:], dims)
	copy(v.Strides[:], rowMajor(dims, 1))
	if c.layOut(v); v.Flat && len(dims) > 1 {
		v.written = dims
		for part, a := range v.parts {
			v.parts[part] = c.view(array{a.memory, a.name, 0, part, []int{product(dims)}, []int{len(v.parts)}})
		}
	}
}

func (c *checker) checkComments() {
	names := map[string]bool{}
	for _, st := range c.script.Statements {
		note := func(n *expr.Node) bool { names[n.Text()] = true; return false }
		_ = st.Target.Contains(note) || st.Value.Contains(note)
	}
	if err := c.script.CheckComments(func(name string) bool { return names[name] || c.vars[name] != nil || ownFunctions[name] > 0 }); err != nil {
		panic(failure{err})
	}
}

// Structural returns the names whose values a script's subscripts and ranges depend on.
func Structural(s *expr.Script) map[string]bool {
	names := map[string]bool{}
	note := func(n *expr.Node) bool { names[n.Text()] = true; return false }
	inSubscripts := func(n *expr.Node) bool {
		if n.Form() == expr.Element || n.Form() == expr.Range || n.Text() == "dim" {
			for _, a := range n.Args() {
				a.Contains(note)
			}
		}
		return false
	}
	for _, st := range slices.Backward(s.Statements) {
		if _ = st.Target.Contains(inSubscripts) || st.Value.Contains(inSubscripts); st.Operator == ":=" && names[st.Target.Text()] {
			st.Value.Contains(note)
		}
	}
	return names
}
