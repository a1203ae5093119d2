package num

import (
	"iter"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A source is a checked operand that a kernel reads element by element: an array, or an Expression that is fused into
// the kernel. The kernel is built after the source's text, and has SRC_PARAMS among its parameters:
//
//	kernel void twice(global SRC_T *out, SRC_PARAMS) { out[get_global_id(0)] = 2 * SRC(get_global_id(0)); }
//
//	k, err := op.build("twice", nil, op.text(src, "SRC"), twiceCL)
//	err = op.call(k).output(dst).source(src).Launch(ocl.Dim(src.n))
type source struct {
	shape
	formula
	vars []variable // those that the code uses
	base int        // the index i of element 0

	// times, if not nil, is a source of the same kind and length, by which each element is multiplied.
	times *source
}

// A target is what is known of where a source's elements go. The zero value says nothing.
type target struct {
	// kind, if it is floating, takes part in the choice of the type that an Expression is computed in.
	kind spec.Kind
	// shape is that of an Expression which names no array, if shaped is set.
	shape  shape
	shaped bool
}

// target describes a as the destination of a source of its own length.
func (a array) target() target { return target{a.kind, a.shape, true} }

// source checks an array or an Expression, and adds its arrays to the operation. Errors call an array name. The source has
// the kind of the array, at least int, or of the expression's value: int for x > 0. Its length is not compared with the target's.
func (op operation) source(name string, v any, to target) (source, error) {
	if e, isExpression := v.(Expression); isExpression {
		return op.expression(e, to)
	}
	a, err := op.array(name, v, false)
	return a.source(), err
}

// source returns a as a source.
func (a array) source() source {
	v := variable{name: "x", array: a}
	return source{shape: a.shape, formula: formula{code: v.name, types: string([]byte{v.typeCode()}), kind: expr.Common(spec.Int32, a.kind)}, vars: []variable{v}}
}

// as returns s with its elements converted to kind: as C converts, but a float that is beyond an integer's range
// becomes the nearest integer, and NaN becomes 0.
func (s source) as(kind spec.Kind) source {
	s.kind = kind
	return s
}

// arrays returns the arrays that s reads.
func (s *source) arrays() iter.Seq[array] {
	return func(yield func(array) bool) {
		for factor := s; factor != nil; factor = factor.times {
			for i := range factor.vars {
				if v := &factor.vars[i]; v.isArray() && !yield(v.array) {
					return
				}
			}
		}
	}
}

// reads reports whether s reads an array that passes a test.
func (s *source) reads(test func(array) bool) bool {
	for a := range s.arrays() {
		if test(a) {
			return true
		}
	}
	return false
}

// grain is the largest grain of s's arrays; all that have one above 1 have the same.
func (s *source) grain() int {
	grain := 1
	for a := range s.arrays() {
		grain = max(grain, a.grain())
	}
	return grain
}

// widest returns the bytes in the widest of s's elements and those of its arrays.
func (s *source) widest() int {
	widest := sizeOf(s.kind)
	for a := range s.arrays() {
		widest = max(widest, sizeOf(a.kind))
	}
	return widest
}

// slice is array.slice for a source. The index i goes on counting from the start of the whole.
func (s source) slice(lo, hi int) source {
	if lo == 0 && hi == s.n {
		return s
	}
	s = s.mapArrays(func(a array) array { return a.slice(lo, hi) })
	for factor := &s; factor != nil; factor = factor.times {
		factor.shape, factor.base = shape{n: hi - lo}, factor.base+lo
	}
	return s
}

// mapArrays returns a copy of s with each array replaced.
func (s source) mapArrays(replace func(array) array) source {
	s.vars = slices.Clone(s.vars)
	for i := range s.vars {
		if v := &s.vars[i]; v.isArray() {
			v.array = replace(v.array)
		}
	}
	if s.times != nil {
		times := s.times.mapArrays(replace)
		s.times = &times
	}
	return s
}

// source passes the arguments for SRC_PARAMS.
func (c call) source(s *source) call {
	for ; s != nil; s = s.times {
		for i := range s.vars {
			if v := &s.vars[i]; v.isArray() {
				c.array(v.array)
			} else {
				c.values(v.number)
			}
		}
		c.ints(s.base)
	}
	return c
}
