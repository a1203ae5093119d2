package script

// This file turns expressions into terms. Package expr checks their arithmetic; all else in them is an operand.

import (
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// ownFunctions has the number of arguments of each function that scripts add to those of expressions, reductions aside.
var ownFunctions = map[string]int{
	"len": 1, "dim": 2, "wrap": 1, "edge": 1, "mirror": 1, "uniform": 2, "normal": 2, "real": 1, "imag": 1, "conj": 1, "complex": 2,
}

// parts returns the value of n in its own type: one term, or two for a complex number.
func (c *checker) parts(n *expr.Node) []*term {
	if c.isComplex(n) {
		return c.complexOf(n)
	}
	return []*term{c.real(n, expr.Use{})}
}

// real returns the value of n, which must not be complex.
func (c *checker) real(n *expr.Node, use expr.Use) *term {
	g := gatherer{checker: c, operands: map[*expr.Node]expr.Operand{}}
	g.gather(n)
	if _, isOperand := g.operands[n]; isOperand && (use.To == spec.Opaque || use.To == g.args[0].kind) {
		return g.args[0]
	}
	return c.applyFormula(c.formula(c.script.Formula(n, g.operands), c.setting, use), g.args...)
}

// A gatherer finds the operands of a formula.
type gatherer struct {
	*checker
	operands map[*expr.Node]expr.Operand
	args     []*term
}

func (g *gatherer) use(n *expr.Node, t *term) {
	number := slices.Index(g.args, t)
	if number < 0 {
		number, g.args = len(g.args), append(g.args, t)
	}
	g.operands[n] = expr.Operand{Number: number, Kind: t.kind, Index: n.Form() == expr.Name && g.vars[n.Text()] == nil}
}

func (g *gatherer) gather(n *expr.Node) {
	if t := g.operand(n); t != nil {
		g.use(n, t)
		return
	}
	args := n.Args()
	chooses := n.Form() == expr.Conditional || n.Text() == "&&" || n.Text() == "||"
	if !chooses || !slices.ContainsFunc(args[1:], func(a *expr.Node) bool { return a.Contains(mayFail) }) {
		for _, a := range args {
			g.gather(a)
		}
		return
	}
	condition := g.real(args[0], expr.Use{To: spec.Bool})
	g.use(args[0], condition)
	for i, a := range args[1:] {
		g.guarded(condition, i == 0 && n.Text() != "||", func() { g.gather(a) })
	}
}

func mayFail(n *expr.Node) bool {
	return n.Form() == expr.Element || n.Form() == expr.Reduction || isWholeReduction(n)
}

// guarded checks a value that counts only where a condition has the given truth.
func (c *checker) guarded(condition *term, truth bool, check func()) {
	saved := c.guard
	if !truth {
		condition = c.apply("!a", condition)
	}
	if c.guard = condition; saved != nil {
		c.guard = c.apply("a && b", saved, condition)
	}
	check()
	c.guard = saved
}

// operand returns the term for a node that is not plain arithmetic, and nil for any other.
func (c *checker) operand(n *expr.Node) *term {
	if arguments := ownFunctions[n.Text()]; n.Form() == expr.Call && arguments > 0 && arguments != len(n.Args()) {
		c.failAt(n, "%s takes %s, and is given %d", n.Text(), count(arguments, "argument", "arguments"), len(n.Args()))
	}
	switch {
	case c.isComplex(n):
		c.failAt(n, "%v is complex, and a real number is needed here; take its real, imag or abs", n)
	case n.Form() == expr.Name, n.Form() == expr.Element:
		if parts := c.name(n); parts != nil {
			return parts[0]
		}
	case n.Form() == expr.Reduction, isWholeReduction(n):
		return c.reduction(n)[0]
	case n.Form() == expr.Call && ownFunctions[n.Text()] > 0:
		return c.call(n)
	case n.Form() == expr.Call && !expr.IsFunction(n.Text()) && (c.vars[n.Text()] != nil || slices.Contains(c.others, n.Text())):
		c.failAt(n, "%s is a variable, and not a function; subscripts go in square brackets, as in %[1]s[k]", n.Text())
	case n.Form() != expr.Conditional && slices.ContainsFunc(n.Args(), c.isComplex):
		return c.realOfComplex(n)
	}
	return nil
}

// name returns the parts of an index, a variable or an element, or nil for a constant.
func (c *checker) name(n *expr.Node) []*term {
	k, isKnown := c.lookUp(n.Text()), c.vars[n.Text()] != nil
	switch {
	case n.Form() == expr.Element || isKnown:
	case k != nil:
		return []*term{c.at(k)}
	case n.Text() == expr.Index && c.elementwise:
		return []*term{c.position(c.frame)}
	case expr.IsConstant(n.Text()):
		return nil
	}
	v := c.variableAt(n)
	if v.Class == Number && n.Form() == expr.Name {
		return v.terms
	}
	if n.Text() == c.place.Text() && c.takesShape(n) {
		c.shapeTarget(c.place, v, c.own)
	}
	return each(c.elements(n, v), func(t *term) *term {
		if t.kind == spec.Float64 { // a pointer's may be wider than the script's type
			return c.convert(t, c.setting.Real)
		}
		return t
	})
}

// variableAt returns the variable that n names.
func (c *checker) variableAt(n *expr.Node) *variable {
	name := n.Text()
	switch v := c.vars[name]; {
	case v != nil && v.Class == Unsized && v.parts == nil:
		c.failAt(n, "%s is empty, and is read before a statement has given it a size; pass it with its size", name)
	case v != nil:
		return v
	case n.Form() == expr.Element && c.lookUp(name) != nil:
		c.failAt(n, "%s is an index, and takes no subscripts", name)
	case expr.IsFunction(name) || ownFunctions[name] > 0 || reductions[name] != nil:
		c.failAt(n, "%s is a function, and not in Vars; call it, as in %[1]s(x), or add it", name)
	}
	known := slices.Concat(slices.Collect(maps.Keys(c.vars)), c.others)
	for _, k := range c.named {
		known = append(known, k.name)
	}
	slices.Sort(known)
	remedy := expr.RemedyForName(name)
	if c.axis != nil && n.Form() == expr.Name {
		remedy = "nothing is summed by implication: write sum[" + name + "](…), put it among the subscripts on the left, or add it to Vars"
	}
	c.failAt(n, "unknown name %q; %s (the known names are %s)", name, remedy, strings.Join(slices.Compact(known), ", "))
	return nil
}

// call checks a call of one of ownFunctions whose result is real.
func (c *checker) call(n *expr.Node) *term {
	args := n.Args()
	switch name := n.Text(); name {
	case "len", "dim":
		return c.length(n)
	case "uniform", "normal":
		h := head{op: opRandom, kind: c.floatKind(), name: name}
		return c.term(h, c.convert(c.integerOf(args[0], "a seed"), spec.Uint64), c.convert(c.integerOf(args[1], "an element's number"), spec.Uint64))
	case "real", "conj":
		return c.parts(args[0])[0]
	case "imag":
		return c.complexOf(args[0])[1]
	}
	return c.border(n)
}

// length checks a call of len or dim.
func (c *checker) length(n *expr.Node) *term {
	of := n.Args()[0]
	if k := c.lookUp(of.Text()); k != nil && of.Form() == expr.Name && n.Text() == "len" {
		return c.countOf([]*index{k})
	}
	if of.Form() != expr.Name || c.lookUp(of.Text()) != nil {
		c.failAt(of, "len takes an index, as in len(k), and dim an array and an axis, as in dim(x, 0)")
	}
	dims := c.variableAt(of).dims()
	if n.Text() == "len" {
		if len(dims) != 1 {
			c.failAt(n, "len takes an index, or an array of one axis; for the length of an axis, write dim(%s, 0)", of.Text())
		}
		return c.lengthOf(axis{array: of.Text(), dims: dims})
	}
	number, known := c.integerOf(n.Args()[1], "an axis").constant()
	if !known || number < 0 || number >= len(dims) {
		c.failAt(n.Args()[1], "%s has %s, which are numbered from 0; give the number of one", of.Text(), count(len(dims), "axis", "axes"))
	}
	return c.lengthOf(axis{array: of.Text(), dims: dims, number: number})
}
