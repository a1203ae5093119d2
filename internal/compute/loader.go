package compute

import (
	_ "embed"
	"fmt"
	"reflect"
	"strings"

	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A Formula is all that the code of a source depends on. No value or length is part of it.
type Formula struct {
	Code   string
	Types  string    // for each of the code's names, a variable's typeCode, or noVariable
	Real   spec.Kind // the floating type that it is computed in, or Opaque
	Kind   spec.Kind // of the elements: SRC_T
	Double bool      // the device has the type
}

const (
	arrayCode  = 0x80 // added to the kind of a variable that is an array
	NoVariable = 0xff
)

func (v Variable) TypeCode() byte {
	if v.IsArray() {
		return byte(v.Kind) | arrayCode
	}
	if reflect.TypeOf(v.Number).Kind() == reflect.Bool { // it is passed as an int, and counts as a condition
		return byte(spec.Bool)
	}
	return byte(v.Kind)
}

// A Loader is the OpenCL C through which a kernel reads a source. With the prefix SRC, it defines:
//
//	SRC_T               the type of an element
//	SRC_PARAMS          the parameters through which a kernel or a function reads the source; their names begin with src_
//	SRC_ARGS            the same as arguments, to hand them on to a function
//	SRC(k)              element k, where SRC_PARAMS are in scope
//	SRC_EACH(f, k)      a statement that applies f to the address of each array's element k
//	SRC_LANES           the lanes: 1, 2, 4, 8 or 16
//	SRC_V               a vector of so many SRC_T
//	SRC_VECTOR(k)       the SRC_V of the elements from k on, all of which must exist
//	SRC_ALIGNED(k)      the same for a k that is a multiple of SRC_LANES, which is faster on a GPU
//	SRC_PARTIAL(k, n)   the SRC_V of the n elements from k on, for 1 <= n <= SRC_LANES; the other lanes mean nothing
type Loader struct {
	Formula
	prefix string
	lanes  int
}

// Compiled is the text of a loader, and the kind of its elements.
type Compiled struct {
	text string
	Kind spec.Kind
}

// Text returns the scalar loader of a source.
func (op Op) Text(s *Source, prefix string) string {
	c, _ := engine.Memo(op.Operation, s.Loader(prefix), Loader.compile) // checking the source has met any error
	return c.text
}

//go:embed product.cl
var productCL string

// VectorText returns the loader SRC for a formula or, if times has code, the vector loaders for the product of the two.
func VectorText(f, times Formula, lanes int) (string, error) {
	if times.Code == "" {
		c, err := Loader{f, "SRC", lanes}.compile()
		return c.text, err
	}
	x, err := Loader{f, "X", lanes}.compile()
	if err != nil {
		return "", err
	}
	y, err := Loader{times, "Y", lanes}.compile()
	casts := Defines{"AS_SRC_V": "as_" + expr.TypeName(f.Kind, lanes), "AS_WRAPPING_V": "as_" + expr.TypeName(Wrapping(f.Kind), lanes)}
	return Join(casts, x.text, y.text, productCL), err
}

func (l Loader) compile() (Compiled, error) { return l.CompileAmong(nil) }

// CompileAmong is compile with the names of all the variables, which a message may suggest.
func (l Loader) CompileAmong(all map[string]any) (c Compiled, err error) {
	tree, err := expr.Parse(l.Code)
	if err != nil {
		return c, err
	}
	setting := expr.Setting{Vars: map[string]spec.Kind{}, Real: l.Real, Double: l.Double}
	for name := range all {
		setting.Vars[name] = spec.Opaque
	}
	for i, name := range tree.Names {
		if l.Types[i] != NoVariable {
			setting.Vars[name] = expr.Promoted(spec.Kind(l.Types[i] &^ arrayCode))
		}
	}
	scalar, kind, err := tree.Emit(setting, 1, l.Kind)
	if err != nil {
		return c, err
	}
	w := loaderWriter{Loader: l, names: strings.NewReplacer("$S", l.prefix, "$s", strings.ToLower(l.prefix))}
	w.Kind = kind
	vector := w.laneByLane()
	if l.lanes > scalarLanes {
		vector, _, err = tree.Emit(setting, l.lanes, kind)
	}
	w.writeScalar(scalar)
	w.writeVector(vector)
	return Compiled{w.builder.String(), kind}, err
}

// A loaderWriter writes the text of a loader. In its templates, $S is the prefix, and $s is that in lower case.
type loaderWriter struct {
	Loader
	names   *strings.Replacer
	builder strings.Builder
}

func (w *loaderWriter) printf(format string, args ...any) {
	w.builder.WriteString(w.names.Replace(fmt.Sprintf(format+"\n", args...)))
}

// list returns the items, and then last, with commas between.
func (w *loaderWriter) list(lanes int, ofArray, ofNumber, last string) string {
	return strings.Join(append(w.items(lanes, ofArray, ofNumber), last), ", ")
}

// items returns an item for each variable. In the templates, $T is the variable's type, $V its vector type,
// $N its name in the expression's code and $P its parameter. An array's elements are stored as $E, and vectors of them are
// loaded as $L.
func (w *loaderWriter) items(lanes int, ofArray, ofNumber string) (items []string) {
	for i, code := range []byte(w.Types) {
		if code == NoVariable {
			continue
		}
		name, stored, template := expr.Variable(i), spec.Kind(code&^arrayCode), ofNumber
		if code&arrayCode != 0 {
			template = ofArray
		}
		kind, loaded := expr.Common(spec.Int32, stored), strings.Replace(stored.String(), "bool", "uchar", 1)
		items = append(items, strings.NewReplacer(
			"$T", kind.String(), "$V", expr.TypeName(kind, lanes), "$E", stored.String(), "$L", loaded, "$N", name, "$P", "$s_"+name).Replace(template))
	}
	return items
}

// function writes a function that loads, and the macro that calls it.
func (w *loaderWriter) function(result, macro, indices, body string) {
	name := strings.ToLower(macro) + "_at"
	w.printf("static inline %s %s($S_PARAMS, long %s) { return %s; }", result, name, strings.ReplaceAll(indices, ", ", ", long "), body)
	w.printf("#define %s(%s) %s($S_ARGS, %[2]s)", macro, indices, name)
}

func (w *loaderWriter) writeScalar(body string) {
	w.builder.WriteString(csrc.NoWarnings)
	w.printf("#define $S_T %v", w.Kind)
	w.printf("#define $S_PARAMS %s", w.list(1, "global const $E *$P", "$T $P", "long $s_base"))
	w.printf("#define $S_ARGS %s", w.list(1, "$P", "$P", "$s_base"))
	w.printf("#define $S_EACH(f, k) do { %s } while (0)", strings.Join(w.items(1, "f($P + (k));", ""), " "))
	w.printf("static inline $S_T $s_value(%s) {\n%s}", w.list(1, "$T $N", "$T $N", "long i"), body)
	w.function("$S_T", "$S", "k", "$s_value("+w.list(1, "$P[k]", "$P", "$s_base + k")+")")
}

// scalarLanes is the most lanes that are computed one by one. A GPU gains from loading vectors, but has no arithmetic on them.
const scalarLanes = 4

func (w *loaderWriter) laneByLane() string {
	values := make([]string, w.lanes)
	for lane := range values {
		suffix := fmt.Sprintf(".s%x", lane)
		values[lane] = "$s_value(" + w.list(1, "$N"+suffix, "$N"+suffix, "i"+suffix) + ")"
	}
	return "\treturn ($S_V)(" + strings.Join(values, ", ") + ");\n"
}

func (w *loaderWriter) writeVector(body string) {
	lanes := w.lanes
	w.printf("#define $S_LANES %d\n#define $S_V %s", lanes, expr.TypeName(w.Kind, lanes))
	if lanes == 1 {
		w.printf("#define $S_VECTOR(k) $S(k)\n#define $S_ALIGNED(k) $S(k)\n#define $S_PARTIAL(k, n) $S(k)")
		return
	}
	var steps, clamped []string
	for lane := range lanes {
		steps, clamped = append(steps, fmt.Sprint(lane)), append(clamped, fmt.Sprintf("($T)$P[k + (%d < n ? %[1]d : 0)]", lane))
	}
	index := fmt.Sprintf("$s_base + k + (long%d)(%s)", lanes, strings.Join(steps, ", "))
	values := func(load string) string { return "$s_values(" + w.list(lanes, load, "($V)($P)", index) + ")" }
	w.printf("static inline $S_V $s_values(%s) {\n%s}", w.list(lanes, "$V $N", "$V $N", fmt.Sprintf("long%d i", lanes)), body)
	w.function("$S_V", "$S_VECTOR", "k", values(fmt.Sprintf("convert_$V(vload%d(0, (global const $L *)$P + k))", lanes)))
	w.function("$S_V", "$S_ALIGNED", "k", values(fmt.Sprintf("convert_$V(*(global const $L%d *)($P + k))", lanes)))
	w.function("$S_V", "$S_PARTIAL", "k, n", values("($V)("+strings.Join(clamped, ", ")+")"))
}

// Loader returns the scalar loader of a formula.
func (f Formula) Loader(prefix string) Loader { return Loader{f, prefix, 1} }
