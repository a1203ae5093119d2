package script

// This file checks the elements that a script names, so that no kernel touches anything outside an array.

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// An axis is one of an array's, at the place of its subscript.
type axis struct {
	array  string
	dims   []int
	number int
	place  *expr.Node
}

func (a axis) length() int { return a.dims[a.number] }

func (a axis) String() string {
	if len(a.dims) == 1 {
		return fmt.Sprintf("axis 0 of %s, which has %s", a.array, count(a.length(), "element", "elements"))
	}
	return fmt.Sprintf("axis %d of %s, which has %s (%[2]s is %[4]s)", a.number, a.array, count(a.length(), "element", "elements"), FormatShape(a.dims))
}

// borders are the functions that bring a subscript into its axis. They are the names of opBound terms, and of functions in
// prelude.cl. So is checked, which reports a subscript that is outside, if args[2] holds, and gives 0 for it.
var borders = map[string]bool{"wrap": true, "edge": true, "mirror": true}

const checked = "checked"

// subscripted returns the dimensions of the array that an Element is of.
func (c *checker) subscripted(n *expr.Node) []int {
	v, given := c.variableAt(n), len(n.Args())
	dims := v.dimsFor(given)
	switch has := len(v.dims()); {
	case dims != nil:
	case has == 0:
		c.failAt(n, "%s is one number, and takes no subscripts", v.name)
	case v.Flat && has == 1:
		c.failAt(n, "%s is flat, with %d elements, and is given %d subscripts; give it a shape, as in num.Shape(%[1]s, rows, cols)",
			v.name, v.dims()[0], given)
	default:
		c.failAt(n, "%s is %s, and is given %s; give it one for each axis", v.name, FormatShape(v.dims()), count(given, "subscript", "subscripts"))
	}
	return dims
}

// elements returns the loads for an array's name, with or without subscripts: one for each part.
func (c *checker) elements(n *expr.Node, v *variable) []*term {
	dims, subscripts := v.dims(), []*term(nil)
	switch {
	case n.Form() == expr.Element:
		dims = c.subscripted(n)
		for number, subscript := range n.Args() {
			subscripts = append(subscripts, c.subscript(axis{v.name, dims, number, subscript}, n == c.place))
		}
	case len(dims) == 0 || v.Single:
		dims = nil
	case !c.elementwise:
		c.failAt(n, "%s has %s elements, and no subscripts, in a statement that has indices; give it one for each axis, or reduce it, "+
			"as in sum(%[1]s)", v.name, FormatShape(dims))
	case len(dims) > len(c.frame): // a column that has been sized for a flat value
		subscripts = []*term{c.position(c.frame), c.integer(0)}
	default:
		dims, subscripts = counts(c.frame), c.atAll(c.frame)
	}
	loads := make([]*term, len(v.parts))
	for part, a := range v.parts {
		if !slices.Equal(a.dims, dims) {
			a = c.reshaped(a, dims)
		}
		if loads[part] = c.load(a, subscripts...); grid.Product(dims) == 0 {
			loads[part] = c.convert(c.nothing(subscripts), expr.Promoted(a.kind))
		}
	}
	return loads
}

// nothing stands for an element of an empty array: it is 0, and checks the subscripts.
func (c *checker) nothing(subscripts []*term) *term {
	t := c.integer(0)
	for _, s := range subscripts {
		t = c.apply("a & b", t, s)
	}
	return t
}

// subscript returns a term that is within an axis wherever it is computed, unless the array is empty.
func (c *checker) subscript(a axis, onLeft bool) *term {
	n := a.place
	if n.Form() == expr.Range && !onLeft {
		c.failAt(n, "a range belongs on the left, or in a reduction's brackets")
	}
	saved := c.axis
	defer func() { c.axis = saved }()
	c.axis = &a
	var t *term
	if n.Form() == expr.Range {
		t = c.at(c.lookUp(n.Text()))
	} else {
		t = c.integerOf(n, "a subscript")
	}
	if c.dead || t.op == opBound && a.length() > 0 {
		return t
	}
	if f, ok := t.affine(); ok && allStatic(t.free) {
		switch least, greatest := f.extremes(); {
		case least >= 0 && greatest < int64(a.length()):
			return t
		case c.guard == nil && allStatic(c.named):
			panic(failure{outsideSite(c.script, a, false)(either(least < 0, least, greatest))})
		}
	}
	return c.checkedSubscript(t, a)
}

// checkedSubscript returns a subscript that a kernel checks. If it does not depend on data, that is a kernel which runs
// before anything is written.
func (c *checker) checkedSubscript(t *term, a axis) *term {
	guard := c.guard
	if guard == nil {
		guard = c.apply("true")
	}
	inputs := []*term{t, guard}
	for _, k := range c.named {
		inputs = append(inputs, k.lo, k.hi)
	}
	fromData := len(find(opLoad, inputs...)) > 0 || len(find(opScan, inputs...)) > 0
	c.sites = append(c.sites, outsideSite(c.script, a, fromData))
	test := c.term(head{op: opBound, kind: spec.Int64, name: checked, site: len(c.sites)}, t, c.lengthOf(a), guard)
	if fromData {
		return test
	}
	for _, k := range slices.Backward(c.named) {
		if !k.static {
			test = c.reduce(least, k, test)
		}
	}
	c.checks = append(c.checks, c.over(statement{place: c.place, indices: test.free, values: []*term{test}}))
	return c.bound("edge", t, a)
}

func outsideSite(s *expr.Script, a axis, fromData bool) site {
	return func(value int64) error {
		if fromData {
			return s.Errorf(a.place, "the subscript %v is %d, which is outside %v; correct the data, or test it with ?: first", a.place, value, a)
		}
		return s.Errorf(a.place, "the subscript %v reaches %d, which is outside %v; subscripts count from 0: keep it within the axis, "+
			"with a range such as k in lo:hi, or with wrap, edge or mirror", a.place, value, a)
	}
}

func (c *checker) lengthOf(a axis) *term {
	return c.size(fmt.Sprint(a.array, " ", a.number), a.length())
}

func (c *checker) bound(border string, t *term, a axis) *term {
	return c.term(head{op: opBound, kind: spec.Int64, name: border}, t, c.lengthOf(a))
}

// border checks a call of wrap, edge or mirror.
func (c *checker) border(n *expr.Node) *term {
	if c.axis == nil {
		c.failAt(n, "%s brings a subscript into its axis, and so must stand in one, as in x[%[1]s(k-1)]", n.Text())
	}
	return c.bound(n.Text(), c.integerOf(n.Args()[0], "a subscript"), *c.axis)
}

// integerOf checks a value that must be an integer, and returns it as a long.
func (c *checker) integerOf(n *expr.Node, role string) *term {
	switch t := c.real(n, expr.Use{Integer: true}); {
	case t.kind.IsFloat():
		c.failAt(n, "%s must be an integer, and %v is a float; cast it, as in (long)floor(x)", role, n)
	case t.kind == spec.Bool && role == "a subscript":
		c.failAt(n, "%v is a condition, which selects no elements; write a choice, as in sum(x > 0 ? x : 0) / sum(x > 0) "+
			"for the mean of those above 0, or use num.Filter", n)
	default:
		return c.convert(t, spec.Int64)
	}
	return nil
}
