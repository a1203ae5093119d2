package script

// This file finds the indices of statements and reductions, and their ranges.

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A scope is what a part of a statement means depends on. It is saved and restored by value.
type scope struct {
	named []*index // the indices that names may stand for, the innermost last
	own   []*index // the statement's
	// elementwise says that arrays need no subscripts here, since they take those of frame.
	elementwise bool
	frame       []*index
	singles     bool  // the frame has no index, since its arrays all have one element
	depth       int   // indices that are in use
	guard       *term // the condition under which a value counts, or nil for always
	dead        bool  // an index has no values, so nothing is computed
	axis        *axis // that a subscript is for
}

func (s *scope) lookUp(name string) *index {
	for _, k := range slices.Backward(s.named) {
		if k.name == name {
			return k
		}
	}
	return nil
}

func isIndexName(n *expr.Node) bool { return n.Form() == expr.Name || n.Form() == expr.Range }

// enterStatement puts a statement's indices in scope, and returns them. target is nil for a temporary.
func (c *checker) enterStatement(st expr.Statement, target *variable) []*index {
	var declared []*expr.Node
	var find func(n *expr.Node, outermost bool)
	find = func(n *expr.Node, outermost bool) {
		isNew := n.Form() == expr.Name && c.vars[n.Text()] == nil && !expr.IsConstant(n.Text()) || n.Form() == expr.Range && outermost
		if at := slices.IndexFunc(declared, func(d *expr.Node) bool { return d.Text() == n.Text() }); isNew && at < 0 {
			declared = append(declared, n)
		} else if isNew && n.Form() == expr.Range {
			declared[at] = n
		}
		for _, a := range n.Args() {
			if n.Form() != expr.Range && n.Form() != expr.Reduction {
				find(a, false)
			}
		}
	}
	for _, subscript := range st.Target.Args() {
		find(subscript, true)
	}
	switch {
	case len(declared) > 0:
		c.own = c.enter(declared, st.Target, st.Value)
	case target != nil && target.parts != nil && st.Target.Form() == expr.Name:
		c.own = c.enterFrame(st.Target, st.Value)
	default:
		c.own = c.enterFrame(append(slices.Clone(st.Target.Args()), st.Value)...)
	}
	for _, n := range declared {
		if !c.lookUp(n.Text()).static {
			c.failAt(n, "a range on the left may use only sizes, numbers and arithmetic; to leave some elements as they are, "+
				"write a choice, as in y[r,c] = c < r ? 0 : y[r,c]")
		}
	}
	return c.own
}

// enter puts new indices in scope, and returns them. Those without a range take it from the subscripts in the uses.
func (c *checker) enter(declared []*expr.Node, uses ...*expr.Node) (indices []*index) {
	c.deepen(declared[0], len(declared))
	for _, n := range declared {
		switch name := n.Text(); {
		case !isIndexName(n):
			c.failAt(n, "a reduction's brackets take the names of indices, as in sum[k](…) or sum[k in 1:n](…)")
		case c.vars[name] != nil:
			c.failAt(n, "%s is a variable, and so cannot be an index; give the index another name", name)
		case slices.ContainsFunc(indices, func(k *index) bool { return k.name == name }):
			c.failAt(n, "the index %s is named twice", name)
		}
		k := c.rangeOf(n, uses)
		indices, c.named, c.dead = append(indices, k), append(slices.Clip(c.named), k), c.dead || k.static && k.count == 0
	}
	if size(counts(indices)) > 1<<60 {
		c.failAt(declared[0], "the indices have %s values, which is too many", FormatShape(counts(indices)))
	}
	return indices
}

// deepen counts new indices.
func (c *checker) deepen(n *expr.Node, indices int) {
	if c.depth += indices; indices > MaxAxes || c.depth > maxDepth {
		c.failAt(n, "there may be at most %d indices in one pair of brackets, and %d in use at once", MaxAxes, maxDepth)
	}
}

func (c *checker) rangeOf(n *expr.Node, uses []*expr.Node) *index {
	var alone, bordered []axis
	for _, use := range uses {
		c.findAxes(use, n.Text(), &alone, &bordered)
	}
	if n.Form() == expr.Range {
		return c.explicitRange(n, alone)
	}
	if len(alone) == 0 {
		alone = bordered
	}
	if len(alone) == 0 {
		c.failAt(n, "%s is not in Vars, so it is an index, but it subscripts no axis of known length by itself; give it a range, "+
			"as in %[1]s in 0:n", n.Text())
	}
	for _, a := range alone {
		if first := alone[0]; a.length() != first.length() {
			c.failAt(a.place, "%s runs over %v, and over %v; make them agree, or give it a range, as in %[1]s in 0:n", n.Text(), first, a)
		}
	}
	return c.staticIndex(n.Text(), 0, alone[0].length())
}

// explicitRange returns the index for k in lo:hi, which subscripts the given axes.
func (c *checker) explicitRange(n *expr.Node, axes []axis) *index {
	lo, hi := c.integerOf(n.Args()[0], "a range"), c.integerOf(n.Args()[1], "a range")
	first, firstKnown := lo.constant()
	end, endKnown := hi.constant()
	if firstKnown && endKnown {
		return c.staticIndex(n.Text(), min(first, end), max(end-first, 0))
	}
	if len(find(opScan, lo, hi)) > 0 {
		c.failAt(n, "a range cannot have a cumsum in it; define a temporary for that")
	}
	// Ranges that come from data usually share an axis out among them, as a sparse matrix's rows do. Others take much of it.
	estimate := float64(longLoop)
	if len(axes) > 0 {
		if estimate = float64(axes[0].length()); len(find(opLoad, lo, hi)) > 0 {
			estimate /= max(size(counts(hi.free)), 1)
		}
	}
	lo, hi = c.safeRange(n, lo, hi)
	return c.newIndex(index{name: n.Text(), lo: lo, hi: hi, count: max(int(estimate), 1)})
}

// safeRange returns bounds that are empty where the range does not count, and far from where a loop's arithmetic would wrap.
func (c *checker) safeRange(n *expr.Node, lo, hi *term) (_, _ *term) {
	isSmall := func(t *term) bool {
		_, isAffine := t.affine()
		return isAffine || t.op == opApply && len(t.args) == 1 && t == c.convert(t.args[0], spec.Int64) && bytesOf(t.args[0].kind) < 8
	}
	runs := c.guard
	if !isSmall(lo) || !isSmall(hi) {
		script, huge := c.script, c.apply("a < b && (a < -(1L << 62) || b > 1L << 62)", lo, hi)
		fits := c.require(c.apply("a < b && !c", lo, hi, huge), huge, func(int64) error {
			return script.Errorf(n, "the range of %s goes beyond ±2⁶²; correct the data", n.Text())
		})
		if runs = fits; c.guard != nil {
			runs = c.apply("a && b", c.guard, fits)
		}
	}
	if runs == nil {
		return lo, hi
	}
	return c.apply("a ? b : 0", runs, lo), c.apply("a ? b : 0", runs, hi)
}

// findAxes adds the axes in n that the named index subscripts alone, and those where it stands in wrap, edge or mirror.
func (c *checker) findAxes(n *expr.Node, name string, alone, bordered *[]axis) {
	isIndex := func(n *expr.Node) bool { return isIndexName(n) && n.Text() == name }
	args := n.Args()
	if n.Form() == expr.Range || n.Form() == expr.Reduction && n.Text() != "cumsum" && slices.ContainsFunc(args[:len(args)-1], isIndex) {
		return
	}
	for number, a := range args {
		c.findAxes(a, name, alone, bordered)
		if n.Form() != expr.Element || n.Text() == c.place.Text() && c.takesShape(n) {
			continue
		}
		dims := c.subscripted(n)
		if found := (axis{n.Text(), dims, number, a}); isIndex(a) {
			*alone = append(*alone, found)
		} else if a.Form() == expr.Call && borders[a.Text()] && outsideElements(a, isIndex) {
			*bordered = append(*bordered, found)
		}
	}
}

// takesShape reports whether an element of a statement's target is still to get its shape from the statement.
func (c *checker) takesShape(target *expr.Node) bool {
	v := c.vars[target.Text()]
	return v == nil || v.Class == Unsized && v.parts == nil || v.Flat && target.Form() == expr.Element && v.dimsFor(len(target.Args())) == nil
}

// outsideElements reports whether a part of n that is not in a subscript passes a test.
func outsideElements(n *expr.Node, test func(*expr.Node) bool) bool {
	return test(n) || n.Form() != expr.Element && slices.ContainsFunc(n.Args(), func(a *expr.Node) bool { return outsideElements(a, test) })
}

// enterFrame lets the arrays in the nodes stand for their elements, and returns the indices that run over their one shape.
func (c *checker) enterFrame(nodes ...*expr.Node) []*index {
	var arrays []*expr.Node
	var collect func(n *expr.Node)
	collect = func(n *expr.Node) {
		switch v := c.vars[n.Text()]; {
		case n.Form() == expr.Name && v != nil && v.Single:
			c.singles = true
		case n.Form() == expr.Name && v != nil && len(v.dims()) > 0:
			arrays = append(arrays, n)
		case n.Form() != expr.Call || n.Text() != "dim" && n.Text() != "len" && (!isWholeReduction(n) || n.Text() == "cumsum"):
			for _, a := range n.Args() {
				collect(a)
			}
		}
	}
	c.elementwise, c.singles = true, false
	for _, n := range nodes {
		collect(n)
	}
	dims := c.commonShape(arrays)
	c.frame, c.dead = c.indicesOver(dims), c.dead || grid.Product(dims) == 0
	c.singles = c.singles && len(c.frame) == 0
	c.deepen(nodes[0], len(c.frame))
	return c.frame
}

// commonShape returns the shape of arrays that are used element by element. One with a single axis fits any of its length.
func (c *checker) commonShape(arrays []*expr.Node) (dims []int) {
	var first string
	for _, n := range arrays {
		own := c.vars[n.Text()].dims()
		if dims != nil && (grid.Product(own) != grid.Product(dims) || min(len(own), len(dims)) > 1 && !slices.Equal(own, dims)) {
			remedy := "to repeat one along an axis, write subscripts, as in y[r,c] = x[r,c] - m[c]"
			if grid.Product(dims) == 0 {
				remedy = "an empty slice takes the size of a result only through a pointer, as in &" + first
			}
			c.failAt(n, "%s has %s elements and %s has %s; without subscripts, arrays must have one shape; %s",
				first, FormatShape(dims), n.Text(), FormatShape(own), remedy)
		}
		if len(own) > len(dims) {
			dims, first = own, n.Text()
		}
	}
	return dims
}

func count(n int, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", several)
}
