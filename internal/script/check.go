package script

// This file checks the statements. The files variable.go, scope.go, value.go, subscript.go, reduction.go and complex.go check
// their parts.

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

type checker struct {
	program
	scope
	vars    map[string]*variable
	others  []string    // names in Vars that the script does not use
	checks  []statement // that go before all others
	complex map[*expr.Node]bool
}

// check returns the statements of a script as terms.
func check(s *expr.Script, vars []Variable, others []string, d Device) *program {
	c := &checker{vars: map[string]*variable{}, others: others, complex: map[*expr.Node]bool{}}
	c.builder = newBuilder(s, realOf(vars), d)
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
	} else if n := counts(s.indices); c.elementwise && len(s.targets[0].free) == 0 && grid.Product(n) != 1 {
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

func (c *checker) checkComments() {
	names := map[string]bool{}
	for _, st := range c.script.Statements {
		st.Walk(func(n *expr.Node) { names[n.Text()] = true })
	}
	if err := c.script.CheckComments(func(name string) bool { return names[name] || c.vars[name] != nil || ownFunctions[name] > 0 }); err != nil {
		panic(failure{err})
	}
}

// Structural returns the names whose values a script's subscripts and ranges depend on.
func Structural(s *expr.Script) map[string]bool {
	names := map[string]bool{}
	note := func(n *expr.Node) { names[n.Text()] = true }
	inSubscripts := func(n *expr.Node) {
		if n.Form() == expr.Element || n.Form() == expr.Range || n.Text() == "dim" {
			for _, a := range n.Args() {
				a.Walk(note)
			}
		}
	}
	for _, st := range slices.Backward(s.Statements) {
		if st.Walk(inSubscripts); st.Operator == ":=" && names[st.Target.Text()] {
			st.Value.Walk(note)
		}
	}
	return names
}
