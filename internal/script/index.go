package script

import (
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// An index is the variable of a loop, which runs from lo up to hi.
//
// Loops that are alike have the same index, so that equal terms are the same pointer however their indices were named. A
// statement's indices are told apart by their places, and a reduction's by how deeply reductions nest within it.
type index struct {
	id     int
	name   string
	lo, hi *term
	// static says that the range is known when compiling: count values from first on. Otherwise count is an estimate.
	static       bool
	first, count int
	// per, if not 0, says that count is only a bound: the range has a value for each so many rows of a Flat, which are given late.
	per int
	// strided says that it counts the steps through a part whose elements lie apart, between those of the other parts.
	strided bool
	// ofParts says that it numbers the parts of a reduction.
	ofParts bool
	// isPart says that the range is one of equal parts of one that begins at 0. lo then has one index: the part's number.
	isPart bool
}

// An indexKey is all that tells an index from another. A statement's indices have negative levels.
type indexKey struct {
	level, first, count, per int
	lo, hi                   *term
}

// newIndex returns an index that is unlike any other, with k's range.
func (b *builder) newIndex(k index) *index {
	b.indexCount++
	if k.id = b.indexCount; k.static {
		if k.lo = b.integer(0); k.first != 0 {
			k.lo = b.size(fmt.Sprint("lo", k.id), k.first)
		}
		k.hi = b.endOf(&k, fmt.Sprint("hi", k.id))
	}
	return &k
}

// length returns the number of values of a static index.
func (k *index) length() Size { return Size{k.count, LateRows, k.per} }

// endOf returns where a static index ends.
func (b *builder) endOf(k *index, role string) *term {
	if k.per > 0 {
		return b.lateSize(k.length())
	}
	return b.size(role, k.first+k.count)
}

// lengthOfAll returns the number of values that static indices have together.
func lengthOfAll(indices []*index) Size {
	if len(indices) == 1 {
		return indices[0].length()
	}
	return Size{N: grid.Product(counts(indices))}
}

// indexOver returns a new index from 0 on.
func (b *builder) indexOver(name string, length Size) *index {
	return b.newIndex(index{name: name, static: true, count: length.N, per: length.Per})
}

func (b *builder) staticIndex(name string, first, count int) *index {
	return b.newIndex(index{name: name, static: true, first: first, count: count})
}

// indicesOver returns new indices for all the elements of an array.
func (b *builder) indicesOver(dims []int) (indices []*index) {
	for axis, n := range dims {
		indices = append(indices, b.staticIndex(fmt.Sprint("i", axis), 0, n))
	}
	return indices
}

// indexAt returns the one index of a level that has k's range.
func (b *builder) indexAt(level int, k *index) *index {
	key := indexKey{level: level, lo: k.lo, hi: k.hi}
	if k.static {
		key = indexKey{level: level, first: k.first, count: k.count, per: k.per}
	}
	if b.indices[key] == nil {
		b.indices[key] = b.newIndex(*k)
	}
	return b.indices[key]
}

// asStatement returns the indices of a statement that runs over the given ones, and the substitution that leads to them.
func (b *builder) asStatement(indices []*index) ([]*index, substitution) {
	renamed, s := make([]*index, len(indices)), substitution{}
	for place, k := range indices {
		renamed[place] = b.indexAt(-1-place, k)
		s[k] = b.at(renamed[place])
	}
	return renamed, s
}

func counts(indices []*index) []int {
	dims := make([]int, len(indices))
	for i, k := range indices {
		dims[i] = k.count
	}
	return dims
}

func allStatic(indices []*index) bool {
	return !slices.ContainsFunc(indices, func(k *index) bool { return !k.static })
}

// position returns the place of the indices' values in row-major order.
func (b *builder) position(indices []*index) *term {
	at := b.integer(0)
	for i, k := range indices {
		if i == 0 && k.static && k.first == 0 {
			at = b.at(k)
		} else {
			at = b.apply("a * (d - c) + (b - c)", at, b.at(k), k.lo, k.hi)
		}
	}
	return at
}

// coalesce returns the terms with one index, flat, in place of two, if those only ever subscript neighbouring axes that have
// no gap between them.
func (b *builder) coalesce(outer, inner *index, terms ...*term) (flat *index, joined []*term, ok bool) {
	if !outer.static || !inner.static || outer.first != 0 || inner.first != 0 || size(counts([]*index{outer, inner})) > maxElements {
		return nil, nil, false
	}
	flat = b.staticIndex(outer.name+inner.name, 0, outer.count*inner.count)
	join := b.rewriter(func(t *term) *term {
		axis := slices.Index(t.args, b.at(inner))
		if t.op != opLoad || axis < 1 || t.args[axis-1] != b.at(outer) || t.array.strides[axis-1] != inner.count*t.array.strides[axis] {
			return t
		}
		a := *t.array
		a.dims = slices.Replace(slices.Clone(a.dims), axis-1, axis+1, flat.count)
		a.strides = slices.Delete(slices.Clone(a.strides), axis-1, axis)
		return b.load(b.view(a), slices.Replace(slices.Clone(t.args), axis-1, axis+1, b.at(flat))...)
	})
	for _, t := range terms {
		if t = join(t); t.uses(outer) || t.uses(inner) {
			return nil, nil, false
		}
		joined = append(joined, t)
	}
	return flat, joined, true
}

// evaluate returns the value of an integer term, if that follows from sizes and known numbers. The index one is 1, and
// all others are 0.
func (t *term) evaluate(one *index) (int64, bool) {
	switch t.op {
	case opIndex:
		return either[int64](t.index == one, 1, 0), true
	case opSize, opNumber:
		return t.value, t.known
	case opApply:
		operands := make([]int64, len(t.args))
		for i, a := range t.args {
			var ok bool
			if operands[i], ok = a.evaluate(one); !ok {
				return 0, false
			}
		}
		f := t.formula
		if t.kind.IsInteger() && (f.use.To == spec.Opaque || f.use.To == spec.Int64) {
			return f.Integer(operands, !f.use.Integer && f.setting.Real != spec.Opaque)
		}
	}
	return 0, false
}

// constant returns the value of an integer term that has no index, if it is known.
func (t *term) constant() (int, bool) {
	if len(t.free) > 0 || t.cost > maxTerms { // evaluate takes time for each use of a shared term
		return 0, false
	}
	n, ok := t.evaluate(nil)
	return int(n), ok && int64(int(n)) == n
}

func (t *term) isLinear() bool {
	if t.op != opApply || len(t.free) == 0 {
		return t.op == opIndex || len(t.free) == 0
	}
	varies := make([]bool, len(t.args))
	for i, a := range t.args {
		if varies[i] = len(a.free) > 0; !a.isLinear() {
			return false
		}
	}
	return t.kind == spec.Int64 && t.formula.IsLinear(varies)
}

// An affine is a subscript that is a constant and a multiple of each of its indices.
type affine struct {
	constant int64
	slopes   map[*index]int64
}

// maxReach keeps the values of an affine exact in a float64, and far from wrapping in a kernel.
const maxReach = 1 << 50

// affine returns the form of t, if it has that form and its numbers are known.
func (t *term) affine() (affine, bool) {
	if t.cost > maxTerms || !t.isLinear() {
		return affine{}, false
	}
	constant, ok := t.evaluate(nil)
	f, reach := affine{constant, map[*index]int64{}}, math.Abs(float64(constant))
	for _, k := range t.free {
		next, known := t.evaluate(k)
		if ok = ok && known; next != constant {
			f.slopes[k] = next - constant
			reach += math.Abs(float64(next-constant)) * (math.Abs(float64(k.first)) + float64(k.count))
		}
	}
	return f, ok && reach < maxReach
}

// extremes returns the least and the greatest value of an affine whose indices are all static.
func (f affine) extremes() (least, greatest int64) {
	least, greatest = f.constant, f.constant
	for k, slope := range f.slopes {
		a, b := slope*int64(k.first), slope*int64(k.first+k.count-1)
		least, greatest = least+min(a, b), greatest+max(a, b)
	}
	return least, greatest
}
