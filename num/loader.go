package num

import (
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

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
	w := loaderWriter{source: s.as(kind)}
	vector := w.laneByLane(lanes)
	if lanes > scalarLanes {
		vector, _, err = s.tree.Emit(setting, lanes, kind)
	}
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

// list returns the items, and then last, with commas between.
func (w *loaderWriter) list(lanes int, ofArray, ofNumber, last string) string {
	return strings.Join(append(w.items(lanes, ofArray, ofNumber), last), ", ")
}

// items returns an item for each variable. In the formats, $T is the variable's type, $V its vector type,
// $N its name in the expression's code and $P its parameter.
func (w *loaderWriter) items(lanes int, ofArray, ofNumber string) (items []string) {
	for _, v := range w.source.vars {
		name, format := expr.Variable(slices.Index(w.source.tree.Names, v.name)), ofNumber
		if v.isArray() {
			format = ofArray
		}
		items = append(items,
			strings.NewReplacer("$T", v.kind.String(), "$V", expr.TypeName(v.kind, lanes), "$N", name, "$P", "src_"+name).Replace(format))
	}
	return items
}

// function writes a loader, and the macro that calls it.
func (w *loaderWriter) function(result, macro, indices, body string) {
	name := strings.ToLower(macro) + "_at"
	w.printf("static inline %s %s(SRC_PARAMS, long %s) { return %s; }", result, name, strings.ReplaceAll(indices, ", ", ", long "), body)
	w.printf("#define %s(%s) %s(SRC_ARGS, %[2]s)", macro, indices, name)
}

func (w *loaderWriter) writeScalar(body string) {
	w.builder.WriteString(csrc.NoWarnings)
	w.printf("#define SRC_T %v", w.source.kind)
	w.printf("#define SRC_PARAMS %s", w.list(1, "global const $T *$P", "$T $P", "long src_base"))
	w.printf("#define SRC_ARGS %s", w.list(1, "$P", "$P", "src_base"))
	w.printf("#define SRC_EACH(f, k) do { %s } while (0)", strings.Join(w.items(1, "f($P + (k));", ""), " "))
	w.printf("static inline SRC_T src_value(%s) {\n%s}", w.list(1, "$T $N", "$T $N", "long i"), body)
	w.function("SRC_T", "SRC", "k", "src_value("+w.list(1, "$P[k]", "$P", "src_base + k")+")")
}

// scalarLanes is the most lanes that are computed one by one. A GPU gains from loading vectors, but has no arithmetic on them.
const scalarLanes = 4

func (w *loaderWriter) laneByLane(lanes int) string {
	values := make([]string, lanes)
	for lane := range values {
		suffix := fmt.Sprintf(".s%x", lane)
		values[lane] = "src_value(" + w.list(1, "$N"+suffix, "$N"+suffix, "i"+suffix) + ")"
	}
	return "\treturn (SRC_V)(" + strings.Join(values, ", ") + ");\n"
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
