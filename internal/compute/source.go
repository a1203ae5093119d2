package compute

import (
	"iter"
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A Variable is a name that an expression uses, with its value: a number, or else the array.
type Variable struct {
	Name   string
	Number any
	Array  // of a number, only the kind is set
}

// IsArray reports whether v is no number.
func (v Variable) IsArray() bool { return v.Number == nil }

// A Source is a checked operand that a kernel reads element by element: an array, or an Expression that is fused into
// the kernel. The kernel is built after the source's text, and has SRC_PARAMS among its parameters:
//
//	kernel void twice(global SRC_T *out, SRC_PARAMS) { out[get_global_id(0)] = 2 * SRC(get_global_id(0)); }
//
//	k := KernelOf(p, twice{op.Text(&src, "SRC")}, "twice")
//	err = op.Begin(k).Output(dst).Source(&src).Launch(ocl.Dim(src.N))
type Source struct {
	Shape
	Formula
	Vars []Variable // those that the code uses
	base int        // the index i of element 0

	// Times, if not nil, is a source of the same kind and length, by which each element is multiplied. Only reductions take one.
	Times *Source
}

// AsSource returns a as a source.
func (a Array) AsSource() Source {
	v := Variable{Name: "x", Array: a}
	return Source{Shape: a.Shape, Formula: Formula{Code: v.Name, Types: string([]byte{v.TypeCode()}), Kind: expr.Common(spec.Int32, a.Kind)}, Vars: []Variable{v}}
}

// As returns s with its elements converted to kind: as C converts, but a float that is beyond an integer's range
// becomes the nearest integer, and NaN becomes 0.
func (s Source) As(kind spec.Kind) Source {
	s.Kind = kind
	return s
}

// arrays returns the arrays that s reads.
func (s *Source) arrays() iter.Seq[Array] {
	return func(yield func(Array) bool) {
		for factor := s; factor != nil; factor = factor.Times {
			for i := range factor.Vars {
				if v := &factor.Vars[i]; v.IsArray() && !yield(v.Array) {
					return
				}
			}
		}
	}
}

// Reads reports whether s reads an array that passes a test.
func (s *Source) Reads(test func(Array) bool) bool {
	for a := range s.arrays() {
		if test(a) {
			return true
		}
	}
	return false
}

// Grain is the largest grain of s's arrays; all that have one above 1 have the same.
func (s *Source) Grain() int {
	grain := 1
	for a := range s.arrays() {
		grain = max(grain, a.Grain())
	}
	return grain
}

// Base returns the index i of element 0.
func (s *Source) Base() int { return s.base }

// Slice is [Array.Slice] for a source. The index i goes on counting from the start of the whole.
func (s Source) Slice(lo, hi int) Source {
	if lo == 0 && hi == s.N {
		return s
	}
	s = s.MapArrays(func(a Array) Array { return a.Slice(lo, hi) })
	for factor := &s; factor != nil; factor = factor.Times {
		factor.Shape, factor.base = Shape{N: hi - lo}, factor.base+lo
	}
	return s
}

// MapArrays returns a copy of s with each array replaced.
func (s Source) MapArrays(replace func(Array) Array) Source {
	s.Vars = slices.Clone(s.Vars)
	for i := range s.Vars {
		if v := &s.Vars[i]; v.IsArray() {
			v.Array = replace(v.Array)
		}
	}
	if s.Times != nil {
		times := s.Times.MapArrays(replace)
		s.Times = &times
	}
	return s
}

// Source passes the arguments for SRC_PARAMS, or none if s is nil.
func (c Call) Source(s *Source) Call {
	if s == nil {
		return c
	}
	for i := range s.Vars {
		if v := &s.Vars[i]; v.IsArray() {
			c.Array(v.Array)
		} else {
			c.Values(v.Number)
		}
	}
	return c.Ints(s.base)
}

// HostBytes is [Array.HostBytes] for all the arrays of a source.
func (s *Source) HostBytes() (bytes int) {
	for a := range s.arrays() {
		bytes += a.HostBytes()
	}
	return bytes
}
