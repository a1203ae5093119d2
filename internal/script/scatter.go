package script

// This file lowers the statements in which several values may go to one element. They go to scratch memory first, by atomic
// operations on integers, whose result does not depend on their order. A last kernel changes the target.

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A scatter is one part of such a statement.
type scatter struct {
	*lowerer
	indices       []*index
	target, value *term
	elements      []*index // of all the target's array
}

func (l *lowerer) scatter(s statement) {
	if size(counts(s.indices)) >= math.MaxUint32 {
		l.failf("a statement with a computed subscript on the left may have fewer than 2³² terms, and this has %s; split it up", FormatShape(counts(s.indices)))
	}
	last := statement{indices: l.indicesOver(s.targets[0].array.dims)}
	for part, target := range s.targets {
		subscripts := each(target.args, func(t *term) *term { return l.put(t, nest{&s, s.indices, nil, 0, map[*term]*term{}}) })
		c := scatter{l, s.indices, l.load(target.array, subscripts...), s.values[part], last.indices}
		old := c.element(target.array)
		last.targets = append(last.targets, old)
		switch {
		case s.write == scatterSet:
			last.values = append(last.values, c.set(old))
		case old.kind.IsFloat():
			last.values = append(last.values, c.addFloats(old))
		default:
			total := l.convert(c.addIntegers(c.value)[0], l.wideKind(old.kind))
			last.values = append(last.values, l.applyAs(l.setting, target.array.kind, "a + b", old, total))
		}
	}
	l.assign(l.coalesced(last))
}

// element returns the element of an array of the target's shape that the last kernel is at.
func (c scatter) element(a *array) *term { return c.load(a, c.atAll(c.elements)...) }

// zeros returns scratch memory of zeros.
func (c scatter) zeros(kind spec.Kind, dims []int) *array {
	a := c.scratch("", kind, dims)
	k := c.staticIndex("e", 0, grid.Product(dims))
	flat := c.view(array{memory: a.memory, dims: []int{k.count}, strides: []int{1}})
	c.assign(c.over(statement{indices: []*index{k}, targets: []*term{c.load(flat, c.at(k))}, values: []*term{c.convert(c.integer(0), kind)}}))
	return a
}

func (c scatter) write(how write, target *term, values ...*term) {
	c.assign(statement{indices: c.indices, targets: []*term{target}, values: values, write: how})
}

// greatest returns an array that has, for each element of the target, the greatest of the uints that go to it, or 0.
func (c scatter) greatest(value *term) *array {
	a := c.zeros(spec.Uint32, c.target.array.dims)
	c.write(atomicMax, c.load(a, c.target.args...), value)
	return a
}

// set returns the new value of an element: that of the last term which goes to it.
func (c scatter) set(old *term) *term {
	number := c.apply("(uint)(a + 1)", c.position(c.indices))
	winners, values := c.greatest(number), c.zeros(old.kind, c.target.array.dims)
	c.write(setIf, c.load(values, c.target.args...), c.value, c.apply("a == b", c.load(winners, c.target.args...), number))
	return c.apply("a ? b : c", c.element(winners), c.element(values), old)
}

// maxCopies is the most copies of the sums that work-groups spread their terms over, so as not to queue up at a few elements.
const maxCopies = 64

// addIntegers returns, for each of the values, the sum of the terms that go to an element, modulo 2^64.
func (c scatter) addIntegers(values ...*term) (totals []*term) {
	dims := c.target.array.dims
	copies := max(min(int(size(counts(c.indices))/size(dims))/longLoop, groupsPerUnit*c.Units, maxCopies), 1)
	own := c.apply("(long)((uint)a % (uint)b)", c.term(head{op: opGroup, kind: spec.Int64}), c.size("copies", copies))
	s, k := statement{indices: c.indices, write: atomicAdd}, c.staticIndex("copy", 0, copies)
	for _, value := range values {
		sums := c.zeros(spec.Uint64, append([]int{copies}, dims...))
		s.targets = append(s.targets, c.load(sums, slices.Insert(slices.Clone(c.target.args), 0, own)...))
		s.values = append(s.values, c.convert(c.convert(value, spec.Int64), spec.Uint64))
		totals = append(totals, c.reduce(sum, k, c.load(sums, c.atAll(append([]*index{k}, c.elements...))...)))
	}
	c.assign(s)
	return totals
}

// addFloats returns the new value of an element. The terms are added in fixed point, in two longs, whose scale suits the largest
// of them. So the sum is at least as accurate as a pairwise one. If a term is not finite, the longs count such terms instead.
func (c scatter) addFloats(old *term) *term {
	kind := c.wideKind(old.kind)
	value := c.convert(c.value, kind)
	exponentOf, bias := "a == 0 ? 0u : 1u + (as_uint(a) >> 23 & 0xffu)", 127
	if kind == spec.Float64 {
		exponentOf, bias = "a == 0 ? 0u : 1u + (uint)(as_ulong(a) >> 52 & 0x7ffu)", 1023
	}
	exponents, notFinite := c.greatest(c.apply(exponentOf, value)), fmt.Sprint("a == ", 2*bias+2)
	precision := c.size("precision", 62-bits.Len64(uint64(size(counts(c.indices))))) // which leaves room for the carries
	scaleOf := func(exponent *term) *term { return c.apply(fmt.Sprint("b - a + ", bias), exponent, precision) }

	exponent := c.load(exponents, c.target.args...)
	scaled := c.apply("ldexp(a, b)", value, scaleOf(exponent))
	totals := c.addIntegers(
		c.apply(notFinite+" ? (long)!(b < INFINITY) : (long)rint(c)", exponent, value, scaled),
		c.apply(notFinite+" ? (long)!(b > -INFINITY) : (long)rint((c - rint(c)) * (1 << d))", exponent, value, scaled, precision))

	exponent, rules := c.element(exponents), c.setting
	rules.Real = c.widestKind()
	total := c.applyAs(rules, kind, notFinite+" ? (b ? INFINITY : 0) - (c ? INFINITY : 0) : ldexp((long)b + ldexp((long)c, -d), -e)",
		exponent, totals[0], totals[1], precision, scaleOf(exponent))
	return c.applyAs(c.setting, old.kind, "a ? b + c : b", exponent, old, total)
}
