package script

// This file makes a script's reductions of the four reducers.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A reduction is one in a script, with its indices in scope.
type reduction struct {
	*checker
	node    *expr.Node // nil in a Flat, whose caller has seen that there are enough elements
	indices []*index
}

// reductions has what each makes of a real value.
var reductions = map[string]func(reduction, *term) *term{
	"sum":    reduction.sum,
	"prod":   func(r reduction, x *term) *term { return r.wrapping(prod, x) },
	"mean":   func(r reduction, x *term) *term { return r.convert(r.needing(1, r.mean(x)), r.floatKind()) },
	"var":    func(r reduction, x *term) *term { return r.variance(x, r.floatKind()) },
	"min":    func(r reduction, x *term) *term { return r.extreme("", x) },
	"max":    func(r reduction, x *term) *term { return r.extreme("~", x) },
	"argmin": func(r reduction, x *term) *term { return r.search("", x) },
	"argmax": func(r reduction, x *term) *term { return r.search("~", x) },
	"any": func(r reduction, x *term) *term {
		return r.apply("a == 0", r.over(least, r.convert(r.apply("!a", x), spec.Int32)))
	},
	"all": func(r reduction, x *term) *term {
		return r.apply("a != 0", r.over(least, r.convert(r.apply("!!a", x), spec.Int32)))
	},
	"cumsum": reduction.cumulativeSum,
}

// isWholeReduction reports whether n is a reduction without indices. With two arguments, min and max are functions.
func isWholeReduction(n *expr.Node) bool {
	return n.Form() == expr.Call && len(n.Args()) == 1 && slices.Contains(reductionNames, n.Text())
}

var reductionNames = strings.Fields("sum prod min max mean var any all argmin argmax cumsum")

// reduction returns the parts of a reduction's result.
func (c *checker) reduction(n *expr.Node) []*term {
	name, args := n.Text(), n.Args()
	declared, body := args[:len(args)-1], args[len(args)-1]
	if reductions[name] == nil {
		c.failAt(n, "%s is not a reduction; those are %s", name, strings.Join(reductionNames, ", "))
	}
	if c.isComplex(body) && name != "sum" && name != "mean" && name != "cumsum" {
		c.failAt(n, "%s does not take complex numbers; take their real, imag or abs", name)
	}
	saved := c.scope
	defer func() { c.scope = saved }()
	r := reduction{checker: c, node: n}
	switch {
	case name == "cumsum" && len(declared) == 0 && c.singles:
		return c.parts(body)
	case name == "cumsum":
		if r.indices = c.scannedIndex(n, declared, body); c.guard != nil && c.guard.uses(r.indices[0]) {
			c.guard = nil // a term counts for all the later values of the index
		}
	case len(declared) > 0:
		r.indices = c.enter(declared, body)
	default:
		r.indices = c.wholeIndices(n, body)
	}
	parts := c.parts(body)
	c.dead = saved.dead
	return each(parts, func(x *term) *term { return reductions[name](r, x) })
}

// wholeIndices returns the indices of a reduction that names none.
func (c *checker) wholeIndices(n, body *expr.Node) []*index {
	if indices := c.enterFrame(body); len(indices) > 0 {
		return indices
	}
	if !c.singles {
		c.parts(body) // an unknown name is the likelier mistake
		c.failAt(n, "%s has no index, and no array without subscripts; name the indices that it runs over, as in %[1]s[k](…)", n.Text())
	}
	c.deepen(n, 1)
	return []*index{c.staticIndex("i", 0, 1)} // its arrays count as scalars
}

// scannedIndex returns the index of the statement that a cumsum runs along.
func (c *checker) scannedIndex(n *expr.Node, declared []*expr.Node, body *expr.Node) []*index {
	if len(declared) == 1 && declared[0].Form() == expr.Name && slices.Contains(c.own, c.lookUp(declared[0].Text())) {
		return []*index{c.lookUp(declared[0].Text())}
	}
	if len(declared) > 0 || !c.elementwise || len(c.own) != 1 || !slices.Equal(c.frame, c.own) {
		c.failAt(n, "cumsum runs along one index of its statement, as in y[r,t] = cumsum[t](%v)", body)
	}
	return c.own
}

// over applies a reducer along all the indices.
func (r reduction) over(reducer string, x *term) *term {
	for _, k := range slices.Backward(r.indices) {
		x = r.reduce(reducer, k, x)
	}
	return x
}

// countOf returns the number of values that the indices have together.
func (b *builder) countOf(indices []*index) *term {
	if len(indices) == 1 && indices[0].per > 0 {
		return indices[0].hi
	} else if allStatic(indices) {
		return b.size(fmt.Sprint("count of ", len(indices)), grid.Product(counts(indices)))
	}
	last := indices[len(indices)-1]
	n := b.apply("max(b - a, 0)", last.lo, last.hi)
	for _, k := range slices.Backward(indices[:len(indices)-1]) {
		n = b.convert(b.reduce(sum, k, b.convert(n, spec.Uint64)), spec.Int64)
	}
	return n
}

// needing returns result, and makes it a mistake to reduce fewer than so many elements.
func (r reduction) needing(fewest int, result *term) *term {
	n := r.countOf(r.indices)
	known, isKnown := n.constant()
	script, node := r.script, r.node
	tooFew := func(int64) error {
		return script.Errorf(node, "%w: %s needs at least %d; test the range with ?: first", ErrEmpty, node.Text(), fewest)
	}
	switch {
	case r.dead || node == nil || isKnown && known >= fewest:
		return result
	case isKnown && r.guard == nil && allStatic(r.named):
		panic(failure{tooFew(0)})
	}
	return r.require(result, r.apply(fmt.Sprint("a < ", fewest), n), tooFew)
}

// require returns result, and makes it a mistake if a condition holds where that counts.
func (c *checker) require(result, condition *term, mistake site) *term {
	if c.guard != nil {
		condition = c.apply("a && b", c.guard, condition)
	}
	c.sites = append(c.sites, mistake)
	return c.term(head{op: opRequire, kind: result.kind, site: len(c.sites)}, result, condition)
}

// wideKind returns the type of a sum or a product of values of a kind.
func (b *builder) wideKind(kind spec.Kind) spec.Kind {
	if kind.IsFloat() {
		return max(kind, b.setting.Real)
	}
	return expr.Common(spec.Int64, kind)
}

// accumulating applies a sum or a product to x in its wide type. Integers go as ulongs, which wrap.
func (b *builder) accumulating(x *term, combine func(*term) *term) *term {
	kind := b.wideKind(x.kind)
	if kind.IsFloat() {
		return combine(b.convert(x, kind))
	}
	return b.convert(combine(b.convert(x, spec.Uint64)), kind)
}

func (r reduction) wrapping(reducer string, x *term) *term {
	return r.accumulating(x, func(x *term) *term { return r.over(reducer, x) })
}

func (r reduction) cumulativeSum(x *term) *term {
	return r.accumulating(x, func(x *term) *term { return r.term(head{op: opScan, kind: x.kind, index: r.indices[0]}, x) })
}

func (r reduction) sum(x *term) *term {
	total := r.wrapping(sum, x)
	if x.kind != spec.Int64 && x.kind != spec.Uint64 {
		return total
	}
	script, node := r.script, r.node
	return r.require(total, r.apply("b != a >> 32", total, r.upperSum(x)), func(int64) error {
		return script.Errorf(node, "the sum does not fit in 64 bits; sum floats, as in sum((double)x)")
	})
}

// upperSum returns the exact sum of integers, shifted right by 32. The sum of their upper halves tells how often their own has
// wrapped.
func (r reduction) upperSum(x *term) *term {
	total := r.wrapping(sum, x)
	if bytesOf(x.kind) < 8 && size(counts(r.indices)) <= math.MaxInt32 {
		return r.apply("a >> 32", total)
	}
	upper := r.wrapping(sum, r.apply("a >> 32", r.convert(x, r.wideKind(x.kind))))
	return r.apply("b + as_long(as_ulong(a - (b << 32)) >> 32)", total, upper)
}

func (r reduction) mean(x *term) *term {
	return r.apply("a / b", r.over(sum, r.convert(x, r.widestKind())), r.countOf(r.indices))
}

// variance sums the deviations from a value near the mean, and their squares. The first makes good that value's error. The
// result will be used as a kind.
func (r reduction) variance(x *term, used spec.Kind) *term {
	deviation, n := r.apply("a - b", r.convert(x, r.widestKind()), r.nearMean(x, used)), r.countOf(r.indices)
	squares := r.apply("isinf(b) && isfinite(a) ? b : b - a * (a / c)", r.over(sum, deviation), r.over(sum, r.apply("a * a", deviation)), n)
	return r.convert(r.needing(2, r.apply("a < 0 ? 0 : a / (b - 1)", squares, n)), r.floatKind())
}

// nearMean returns a value that is near enough to the mean for a variance, and if it can, saves a pass. The mean of the first
// 1/2^b of the elements costs at most b bits. Where the sums have twice the precision of the elements and the result, the first
// element will do.
func (r reduction) nearMean(x *term, used spec.Kind) *term {
	switch k := r.indices[0]; {
	case r.mayStream(x): // a piece has no other's elements
	case x.kind == spec.Float32 && used == x.kind && r.Double && allStatic(r.indices) && grid.Product(counts(r.indices)) > 0:
		first := substitution{}
		for _, k := range r.indices {
			first[k] = r.size("first", k.first)
		}
		return r.substitute(r.convert(x, spec.Float64), first)
	case k.per > 0 && largestArray(x) > smallArray:
		r.indices = []*index{r.indexOver(k.name, k.length().over(either(r.Double, 256, 8)))}
		x = r.substitute(x, substitution{k: r.at(r.indices[0])})
	}
	return r.mean(x)
}

// An ordering turns numbers into signed integers that are ordered as they are, so that even a device which treats subnormal
// floats as zero compares them rightly.
type ordering struct {
	key     string // of the number a
	tied    string // the same, but equal for both zeros
	fromKey string
}

func orderingOf(kind spec.Kind) ordering {
	forSize := strings.NewReplacer("$I", "int", "$MIN", "INT_MIN", "$MAX", "INT_MAX", "$TOP", "31", "$T", kind.String())
	if expr.Mask(kind) == spec.Int64 {
		forSize = strings.NewReplacer("$I", "long", "$MIN", "LONG_MIN", "$MAX", "LONG_MAX", "$TOP", "63", "$T", kind.String())
	}
	o := ordering{"(int)a", "(int)a", "(bool)a"}
	switch kind {
	case spec.Float32, spec.Float64:
		o.key, o.fromKey = "as_$I(a) ^ (as_$I(a) >> $TOP & $MAX)", "as_$T(a ^ (a >> $TOP & $MAX))"
		o.tied = "as_$I(a) < 0 ? $MIN - as_$I(a) : as_$I(a)"
	case spec.Uint32, spec.Uint64:
		o = ordering{"as_$I(a) ^ $MIN", "as_$I(a) ^ $MIN", "as_$T(a ^ $MIN)"}
	case spec.Int32, spec.Int64:
		o = ordering{"a", "a", "a"}
	}
	return ordering{forSize.Replace(o.key), forSize.Replace(o.tied), forSize.Replace(o.fromKey)}
}

// keyOf returns a key that is least for the element that is sought, which is any NaN. flip is ~ for the greatest.
func (r reduction) keyOf(x *term, key, flip string) *term {
	if key = flip + "(" + key + ")"; x.kind.IsFloat() {
		key = fmt.Sprintf("isnan(a) ? %s : %s", map[spec.Kind]string{spec.Float32: "INT_MIN", spec.Float64: "LONG_MIN"}[x.kind], key)
	}
	return r.apply(key, x)
}

// extreme returns the least or the greatest element. The key that a NaN gets turns back into a NaN.
func (r reduction) extreme(flip string, x *term) *term {
	o := orderingOf(x.kind)
	return r.needing(1, r.apply(o.fromKey, r.apply(flip+"a", r.over(least, r.keyOf(x, o.key, flip)))))
}

// search returns the index of the first least or greatest element or, for several indices, its place in row-major order.
func (r reduction) search(flip string, x *term) *term {
	key, k := r.keyOf(x, orderingOf(x.kind).tied, flip), r.indices[len(r.indices)-1]
	if len(r.indices) > 1 && !allStatic(r.indices) {
		r.failAt(r.node, "with several indices, %s takes only ranges that follow from sizes and numbers", r.node.Text())
	}
	for _, outer := range slices.Backward(r.indices[:len(r.indices)-1]) {
		if flat, joined, ok := r.coalesce(outer, k, key); ok {
			k, key = flat, joined[0]
			continue
		}
		flat, n := r.staticIndex(outer.name+k.name, 0, outer.count*k.count), r.countOf([]*index{k})
		k, key = flat, r.substitute(key, substitution{
			outer: r.apply("a / b + c", r.at(flat), n, outer.lo), k: r.apply("a % b + c", r.at(flat), n, k.lo),
		})
	}
	if !k.static || k.count > math.MaxInt32 { // a kernel counts places in the key's type
		key = r.convert(key, spec.Int64)
	}
	return r.needing(1, r.reduce(argMin, k, key))
}
