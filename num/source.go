package num

import (
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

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
	if _, err := deviceOf(rt); err != nil {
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

// plain returns the array that s is, if it computes and converts nothing.
func (s source) plain() (array, bool) {
	if s.tree != identity || s.kind != s.vars[0].kind {
		return array{}, false
	}
	return s.vars[0].array, true
}

// grain is the largest grain of s's arrays; all that have one above 1 have the same.
func (s source) grain() int {
	grain := 1
	for _, v := range s.vars {
		grain = max(grain, v.grain())
	}
	return grain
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
//	SRC_T       the type of an element
//	SRC_PARAMS  the parameters through which a kernel or a function reads the source; all their names begin with src_
//	SRC_ARGS    the same as arguments, to hand them on to a function
//	SRC(k)      element k, where SRC_PARAMS are in scope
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

// compiled is the text of a source, and the kind of its elements.
type compiled struct {
	text string
	kind spec.Kind
}

// A recipe is all that a source's text depends on.
type recipe struct {
	code, vars string
	real, kind spec.Kind
	lanes      int
	double     bool
}

var recipes, _ = lru.New[recipe, compiled](cacheSize)

func (s source) compile(lanes int) (compiled, error) {
	var vars []byte
	for _, v := range s.vars {
		if vars = append(append(vars, v.name...), 0, byte(v.kind)); v.isArray() {
			vars = append(vars, '*')
		}
	}
	return remember(recipes, recipe{s.code, string(vars), s.real, s.kind, lanes, s.double}, func() (compiled, error) {
		return s.generate(lanes)
	})
}

func (s source) generate(lanes int) (c compiled, err error) {
	setting := expr.Setting{Vars: map[string]spec.Kind{}, Real: s.real, Double: s.double}
	for name := range s.all {
		setting.Vars[name] = spec.Opaque // unused, but a message may suggest it
	}
	for _, v := range s.vars {
		setting.Vars[v.name] = v.kind
	}
	scalar, kind, err := s.tree.Emit(setting, 1, s.kind)
	if err != nil {
		return c, err
	}
	vector, _, err := s.tree.Emit(setting, lanes, kind)
	w := loaderWriter{source: s.as(kind)}
	w.writeScalar(scalar)
	w.writeVector(vector, lanes)
	return compiled{w.String(), kind}, err
}

// A loaderWriter writes the text of a source.
type loaderWriter struct {
	source  source
	builder strings.Builder
}

func (w *loaderWriter) String() string { return w.builder.String() }

func (w *loaderWriter) printf(format string, args ...any) {
	fmt.Fprintf(&w.builder, format+"\n", args...)
}

// list returns an item for each variable, and then last. In the formats, $T is the variable's type, $V its vector type,
// $N its name in the expression's code and $P its parameter.
func (w *loaderWriter) list(lanes int, ofArray, ofNumber, last string) string {
	var items []string
	for _, v := range w.source.vars {
		name, format := expr.Variable(slices.Index(w.source.tree.Names, v.name)), ofNumber
		if v.isArray() {
			format = ofArray
		}
		items = append(items,
			strings.NewReplacer("$T", v.kind.String(), "$V", expr.TypeName(v.kind, lanes), "$N", name, "$P", "src_"+name).Replace(format))
	}
	return strings.Join(append(items, last), ", ")
}

// function writes a loader, and the macro that calls it.
func (w *loaderWriter) function(result, macro, indices, body string) {
	name := strings.ToLower(macro) + "_at"
	w.printf("static inline %s %s(SRC_PARAMS, long %s) { return %s; }", result, name, strings.ReplaceAll(indices, ", ", ", long "), body)
	w.printf("#define %s(%s) %s(SRC_ARGS, %[2]s)", macro, indices, name)
}

func (w *loaderWriter) writeScalar(body string) {
	w.printf("#define SRC_T %v", w.source.kind)
	w.printf("#define SRC_PARAMS %s", w.list(1, "global const $T *$P", "$T $P", "long src_base"))
	w.printf("#define SRC_ARGS %s", w.list(1, "$P", "$P", "src_base"))
	w.printf("static inline SRC_T src_value(%s) {\n%s}", w.list(1, "$T $N", "$T $N", "long i"), body)
	w.function("SRC_T", "SRC", "k", "src_value("+w.list(1, "$P[k]", "$P", "src_base + k")+")")
}

func (w *loaderWriter) writeVector(body string, lanes int) {
	w.printf("#define SRC_LANES %d\n#define SRC_V %s", lanes, expr.TypeName(w.source.kind, lanes))
	if lanes == 1 {
		w.printf("#define SRC_VECTOR(k) SRC(k)\n#define SRC_ALIGNED(k) SRC(k)\n#define SRC_PARTIAL(k, n) SRC(k)")
		return
	}
	var steps, clamped []string
	for lane := range lanes {
		steps, clamped = append(steps, fmt.Sprint(lane)), append(clamped, fmt.Sprintf("$P[k + (%d < n ? %[1]d : 0)]", lane))
	}
	index := fmt.Sprintf("src_base + k + (long%d)(%s)", lanes, strings.Join(steps, ", "))
	values := func(load string) string { return "src_values(" + w.list(lanes, load, "($V)($P)", index) + ")" }
	w.printf("static inline SRC_V src_values(%s) {\n%s}", w.list(lanes, "$V $N", "$V $N", fmt.Sprintf("long%d i", lanes)), body)
	w.function("SRC_V", "SRC_VECTOR", "k", values(fmt.Sprintf("vload%d(0, $P + k)", lanes)))
	w.function("SRC_V", "SRC_ALIGNED", "k", values("*(global const $V *)($P + k)"))
	w.function("SRC_V", "SRC_PARTIAL", "k, n", values("($V)("+strings.Join(clamped, ", ")+")"))
}
