package num

import (
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A source is a checked operand that a kernel reads element by element: an array, or an Expression that is fused into
// the kernel. The kernel is built after the source's text, has SRC_PARAMS among its parameters, and is passed the
// source's args for them:
//
//	kernel void twice(global SRC_T *out, SRC_PARAMS) { out[get_global_id(0)] = 2 * SRC(get_global_id(0)); }
//
//	k, err := build(rt, "twice", nil, src.text(), twiceCL)
//	err = oclrun.Run(k, src.n, append([]any{dst.arg()}, src.args()...)...)
type source struct {
	shape
	kind spec.Kind // of the elements: SRC_T

	code   string
	tree   *expr.Tree
	vars   []variable // those that the code uses
	all    Vars       // for messages
	real   spec.Kind  // the floating type that it is computed in, or Opaque
	double bool       // the device has the type
	base   int        // the index i of element 0
}

// A target is what is known of where a source's elements go. The zero value says nothing.
type target struct {
	// kind, if it is floating, takes part in the choice of the type that an Expression is computed in.
	kind spec.Kind
	// shape is that of an Expression which names no array.
	shape *shape
}

// target describes a as the destination of a source of its own length.
func (a array) target() target { return target{a.kind, &a.shape} }

var identity, _ = expr.Parse("x")

// sourceOf checks rt and an array or an Expression. Errors call an array name. The source has the kind of the array, or
// of the expression's value: int for x > 0. Its length is not compared with the target's.
func sourceOf(rt *oclrun.Runtime, name string, v any, to target) (source, error) {
	e, isExpression := v.(Expression)
	if !isExpression {
		a, err := inputOf(rt, name, v)
		return a.source(), err
	}
	if err := checkOpen(rt); err != nil {
		return source{}, err
	}
	s, err := e.bind(rt, to)
	if err != nil {
		return source{}, err
	}
	s.double = hardware(rt).Double
	c, err := s.compile(1)
	s.kind = c.kind
	return s, err
}

// source returns a as a source.
func (a array) source() source {
	return source{shape: a.shape, kind: a.kind, code: "x", tree: identity, vars: []variable{{name: "x", array: a}}}
}

// as returns s with its elements converted to kind: as C converts, but a float that is beyond an integer's range
// becomes the nearest integer, and NaN becomes 0.
func (s source) as(kind spec.Kind) source {
	s.kind = kind
	return s
}

// arrays returns the arrays that s reads.
func (s source) arrays() (all []array) {
	for _, v := range s.vars {
		if v.isArray() {
			all = append(all, v.array)
		}
	}
	return all
}

// grain is the largest grain of s's arrays; all that have one above 1 have the same.
func (s source) grain() int {
	grain := 1
	for _, v := range s.vars {
		grain = max(grain, v.grain())
	}
	return grain
}

// widest returns the bytes in the widest of s's elements and those of its arrays.
func (s source) widest() int {
	widest := sizeOf(s.kind)
	for _, a := range s.arrays() {
		widest = max(widest, sizeOf(a.kind))
	}
	return widest
}

// slice is array.slice for a source. The index i goes on counting from the start of the whole.
func (s source) slice(lo, hi int) (_ source, err error) {
	return s.mapArrays(shape{n: hi - lo}, s.base+lo, func(a array) (array, error) { return a.slice(lo, hi) })
}

// mapArrays returns s with each array replaced.
func (s source) mapArrays(to shape, base int, replace func(array) (array, error)) (_ source, err error) {
	s.shape, s.base, s.vars = to, base, slices.Clone(s.vars)
	for i := range s.vars {
		if v := &s.vars[i]; v.isArray() && err == nil {
			v.array, err = replace(v.array)
		}
	}
	return s, err
}

// args returns the arguments for SRC_PARAMS.
func (s source) args() []any {
	args := make([]any, 0, len(s.vars)+1)
	for _, v := range s.vars {
		if v.isArray() {
			args = append(args, v.arg())
		} else {
			args = append(args, v.number)
		}
	}
	return append(args, s.base)
}

// text returns OpenCL C that depends on the code and the types, and on no value or length. It defines:
//
//	SRC_T           the type of an element
//	SRC_PARAMS      the parameters through which a kernel or a function reads the source; their names begin with src_
//	SRC_ARGS        the same as arguments, to hand them on to a function
//	SRC(k)          element k, where SRC_PARAMS are in scope
//	SRC_EACH(f, k)  a statement that applies f to the address of each array's element k
func (s source) text() string { return s.vectorText(1) }

// vectorText is text for 2, 4, 8 or 16 lanes (or 1, for scalars), and defines these too:
//
//	SRC_LANES           the lanes
//	SRC_V               a vector of so many SRC_T
//	SRC_VECTOR(k)       the SRC_V of the elements from k on, all of which must exist
//	SRC_ALIGNED(k)      the same for a k that is a multiple of SRC_LANES, which is faster on a GPU
//	SRC_PARTIAL(k, n)   the SRC_V of the n elements from k on, for 1 <= n <= SRC_LANES; the other lanes mean nothing
func (s source) vectorText(lanes int) string {
	c, _ := s.compile(lanes) // sourceOf has met any error
	return c.text
}
