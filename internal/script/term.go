package script

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// An op is a sort of term.
type op uint8

const (
	opIndex   op = iota // the value of index
	opSize              // value, which the kernel gets as an argument
	opNumber            // a variable, or a part of one
	opApply             // formula, of the args
	opLoad              // the element of array at the args, which are within its axes
	opBound             // args[0] brought into an axis of args[1] elements, in the way that name says; see borders
	opRequire           // args[0]; it is a mistake if the condition args[1] holds
	opReduce            // args[0] over index, whose bounds are args[1] and args[2]; name is one of the reducers
	opScan              // the sum of args[0] over index, up to its present value
	opRandom            // element args[1] of the numbers for the seed args[0]; name is uniform or normal
	opGroup             // the number of the work-group
)

// The reducers, of which all reductions are made. Sums and products take floats or ulongs, and the others signed integers.
const (
	sum    = "sum"
	prod   = "prod"
	least  = "min"
	argMin = "argmin"
	custom = "custom" // the builder's operator, for any type
)

// A head is all that tells a term from another, but for its arguments.
type head struct {
	op      op
	kind    spec.Kind // int, uint, long, ulong, float or double; or bool, which is an int of 0 or 1
	name    string
	index   *index
	array   *array
	formula *formula
	number  NumberArgument
	late    Size // of a size that is not known
	value   int64
	known   bool
	site    int // one more than its place among the sites, if it may meet a mistake
}

// A term is a real value that depends on indices. Terms do not change, and equal ones are the same pointer.
type term struct {
	head
	id     int
	args   []*term
	free   []*index // those that it depends on, in the order of their ids
	height int      // how deeply reductions nest in it
	cost   float64  // roughly, in instructions
	faults bool     // it may meet a mistake
}

// A formula is arithmetic on a term's arguments. Equal ones are the same pointer.
type formula struct {
	expr.Formula
	setting expr.Setting
	use     expr.Use
	kind    spec.Kind
}

// A builder makes terms, and what they refer to.
type builder struct {
	Device
	terms      map[termKey]*term
	formulas   map[string]*formula
	templates  map[string]*formula
	indices    map[indexKey]*index
	arrays     map[string]*array
	indexCount int
	sites      []site

	setting expr.Setting // the script's
	script  *expr.Script // nil for a Flat
	place   *expr.Node   // that errors are about, unless they say otherwise

	operator, identity *term // of the custom reducer, which takes the place of operator's two arguments
}

type termKey struct {
	head
	args string
}

func newBuilder(s *expr.Script, computed spec.Kind, d Device) *builder {
	return &builder{
		terms: map[termKey]*term{}, formulas: map[string]*formula{}, templates: map[string]*formula{}, indices: map[indexKey]*index{},
		arrays: map[string]*array{}, setting: expr.Setting{Real: computed, Double: d.Double}, script: s, Device: d,
	}
}

func (b *builder) failAt(n *expr.Node, format string, args ...any) {
	if b.script == nil {
		panic(failure{fmt.Errorf(format, args...)})
	}
	panic(failure{b.script.Errorf(n, format, args...)})
}

func (b *builder) failf(format string, args ...any) { b.failAt(b.place, format, args...) }

// term returns the one term with a head and arguments.
func (b *builder) term(h head, args ...*term) *term {
	var ids []byte
	for _, a := range args {
		ids = binary.AppendUvarint(ids, uint64(a.id))
	}
	key := termKey{h, string(ids)}
	if t := b.terms[key]; t != nil {
		return t
	}
	if len(b.terms) == maxTerms {
		b.failf("the script is too large to compile; split it up")
	}
	t := &term{head: h, id: len(b.terms), args: args, faults: h.site != 0}
	for _, a := range args {
		t.free, t.height, t.cost, t.faults = append(t.free, a.free...), max(t.height, a.height), t.cost+a.cost, t.faults || a.faults
	}
	switch h.op {
	case opIndex, opScan:
		t.free = slices.Concat(t.free, []*index{h.index}, h.index.lo.free, h.index.hi.free)
	case opReduce:
		t.free = slices.DeleteFunc(t.free, func(k *index) bool { return k == h.index })
		t.height, t.cost = t.height+1, (t.cost+1)*float64(max(h.index.count, 1))
	case opApply:
		t.cost += float64(max(h.formula.Cost(), 1))
	case opRandom:
		t.cost += 100
	case opLoad, opBound:
		t.cost += 2
	}
	slices.SortFunc(t.free, func(a, b *index) int { return cmp.Compare(a.id, b.id) })
	t.free, b.terms[key] = slices.Compact(t.free), t
	return t
}

func (b *builder) at(k *index) *term { return b.term(head{op: opIndex, kind: spec.Int64, index: k}) }

func (b *builder) atAll(indices []*index) []*term {
	terms := make([]*term, len(indices))
	for i, k := range indices {
		terms[i] = b.at(k)
	}
	return terms
}

// size returns a number that is known when compiling. Sizes with different roles stay apart even if they happen to be equal,
// or a kernel's source would depend on such chances.
func (b *builder) size(role string, n int) *term {
	return b.term(head{op: opSize, kind: spec.Int64, name: role, value: int64(n), known: true})
}

// lateSize returns a number that is known only when the plan runs.
func (b *builder) lateSize(s Size) *term { return b.term(head{op: opSize, kind: spec.Int64, late: s}) }

// integer returns a number that is written into the kernel.
func (b *builder) integer(n int) *term { return b.apply(fmt.Sprint(n, "L")) }

func (b *builder) load(a *array, subscripts ...*term) *term {
	return b.term(head{op: opLoad, kind: expr.Promoted(a.kind), array: a}, subscripts...)
}

// formula checks f's types, and returns the one formula that is equal to it.
func (b *builder) formula(f expr.Formula, s expr.Setting, use expr.Use) *formula {
	key := f.Format(func(o expr.Operand) string { return fmt.Sprint(o) }) + fmt.Sprint(s.Real, use)
	if b.formulas[key] == nil {
		_, kind, err := f.Emit(s, 1, use)
		if err != nil {
			panic(failure{err})
		}
		b.formulas[key] = &formula{f, s, use, kind}
	}
	return b.formulas[key]
}

func (b *builder) applyFormula(f *formula, args ...*term) *term {
	return b.term(head{op: opApply, kind: f.kind, formula: f}, args...)
}

// apply returns an expression of the compiler's own, with C's rules. In it a, b, c and so on are the args.
func (b *builder) apply(code string, args ...*term) *term {
	return b.applyAs(expr.Setting{Double: b.setting.Double}, spec.Opaque, code, args...)
}

// applyAs is apply with other rules, for a result of a given type.
func (b *builder) applyAs(s expr.Setting, to spec.Kind, code string, args ...*term) *term {
	kinds := make([]spec.Kind, len(args))
	for i, a := range args {
		kinds[i] = a.kind
	}
	key := fmt.Sprintf("%s %d %d %d", code, kinds, s.Real, to)
	if b.templates[key] == nil {
		operands := map[string]expr.Operand{}
		for i, kind := range kinds {
			operands[string(rune('a'+i))] = expr.Operand{Number: i, Kind: kind}
		}
		b.templates[key] = b.formula(parsed(code).Over(operands), s, expr.Use{To: to})
	}
	return b.applyFormula(b.templates[key], args...)
}

func parsed(code string) *expr.Tree {
	tree, err := expr.Parse(code)
	if err != nil {
		panic(failure{err})
	}
	return tree
}

// convert returns t as a kind, as an assignment would.
func (b *builder) convert(t *term, to spec.Kind) *term {
	if t.kind == to {
		return t
	}
	return b.applyAs(expr.Setting{Double: b.setting.Double}, to, "a", t)
}

// reduce returns what a reducer makes of body, over k.
func (b *builder) reduce(reducer string, k *index, body *term) *term {
	h := head{op: opReduce, kind: body.kind, name: reducer}
	if reducer == argMin {
		h.kind = spec.Int64
	}
	if k.static && k.count == 0 { // nothing in body has been checked
		return b.identityOf(reducer, h.kind)
	}
	if h.index = b.indexAt(1+max(body.height, k.lo.height, k.hi.height), k); h.index != k {
		body = b.substitute(body, substitution{k: b.at(h.index)})
	}
	return b.term(h, body, h.index.lo, h.index.hi)
}

// identityOf returns the value with which a reducer begins. For an argmin it is that of the least key.
func (b *builder) identityOf(reducer string, kind spec.Kind) *term {
	code := either(kind == spec.Int32, "INT_MAX", "LONG_MAX")
	switch reducer {
	case custom:
		return b.identity
	case sum:
		code = "0"
	case prod:
		code = "1"
	}
	return b.convert(b.apply(code), kind)
}

func (t *term) uses(k *index) bool { return slices.Contains(t.free, k) }

// with returns t with other arguments. For a reduction they must have its index and its bounds.
func (b *builder) with(t *term, args []*term) *term {
	if t.op == opReduce {
		return b.reduce(t.name, t.index, args[0])
	}
	return b.term(t.head, args...)
}
