package script

import (
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
)

// A program is a script that has been checked.
type program struct {
	*builder
	statements []statement
	variables  []*variable
	memories   int // of the variables
}

// modestSize returns a number of elements that is not large beside the script's own arrays.
func (p *program) modestSize() float64 {
	largest := 1 << 14
	for _, v := range p.variables {
		if !v.temporary {
			largest = max(largest, grid.Product(v.dims()))
		}
	}
	return 4 * float64(largest)
}

// A statement writes its targets, which are loads, for all values of its indices. A complex array has two. It
// computes all its values before it writes. One without targets only looks for mistakes.
type statement struct {
	place     *expr.Node
	indices   []*index
	targets   []*term
	values    []*term
	write     write
	temporary bool
}

// A write is a way to change an element.
type write uint8

const (
	// set is for targets that are another element for each value of the indices.
	set write = iota

	// These are for any other targets. Lowering replaces them by those that follow.
	scatterSet // the last value for an element wins
	scatterAdd

	atomicMax // of uints
	atomicAdd // of ulongs
	setIf     // where the last of the values, a condition, holds
)

func (s *statement) terms() []*term { return slices.Concat(s.targets, s.values) }

// mapTerms replaces each of the targets and values.
func (s *statement) mapTerms(f func(*term) *term) {
	s.targets, s.values = each(s.targets, f), each(s.values, f)
}

// over returns s with the indices that all statements share, in place of its own.
func (b *builder) over(s statement) statement {
	indices, renaming := b.asStatement(s.indices)
	s.mapTerms(func(t *term) *term { return b.substitute(t, renaming) })
	s.indices = indices
	return s
}

// reads returns the loads that s performs.
func (s *statement) reads() []*term {
	terms := slices.Clone(s.values)
	for _, target := range s.targets {
		terms = append(terms, target.args...)
	}
	return find(opLoad, terms...)
}

// writesTo reports whether s may write an element of any of the loads.
func (s *statement) writesTo(loads ...*term) bool {
	for _, target := range s.targets {
		if slices.ContainsFunc(loads, func(l *term) bool { return l.array.mayOverlap(target.array) }) {
			return true
		}
	}
	return false
}

// dependsOn reports whether the order of two statements matters.
func (s *statement) dependsOn(t *statement) bool {
	return s.writesTo(t.targets...) || s.writesTo(t.reads()...) || t.writesTo(s.reads()...)
}

// disturbs reports whether s may change what the terms read for other values of its indices, or in a reduction, which a
// kernel computes before any of its statements write.
func (s *statement) disturbs(terms ...*term) (disturbs bool) {
	walk(terms, func(t *term) bool {
		switch t.op {
		case opReduce:
			disturbs = disturbs || s.writesTo(find(opLoad, t)...)
			return false
		case opLoad:
			disturbs = disturbs || slices.ContainsFunc(s.targets, func(target *term) bool { return target != t && target.array.mayOverlap(t.array) })
		}
		return !disturbs
	})
	return disturbs
}
