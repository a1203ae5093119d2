package expr

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A Setting is what the types in an expression depend on.
type Setting struct {
	// Vars has the types of the variables, each one of int, uint, long, ulong, float and double.
	Vars map[string]spec.Kind
	// Real is the floating type to compute in, which literals and integer variables adopt. Opaque leaves all to C's rules.
	Real spec.Kind
	// Double says whether the device has the type.
	Double bool
}

// Variable returns what the code calls the variable Names[index].
func Variable(index int) string { return "v" + strconv.Itoa(index) }

// Emit returns the body of an OpenCL C function that computes so many lanes of the expression at once, and the type of
// a lane of its result: to, unless that is Opaque. The body finds the index in i, and each variable under the name that
// Variable gives it, all of them with that many lanes. Each lane gets what the scalar code would give it.
func (t *Tree) Emit(s Setting, lanes int, to spec.Kind) (body string, result spec.Kind, err error) {
	e := emitter{Tree: t, Setting: s, lanes: lanes}
	v := e.value(t.root, false)
	if to == spec.Opaque {
		v = e.adopt(v)
		to = v.kind
	}
	v = e.convert(v, to)
	return e.body.String() + "\treturn " + v.text + ";\n", to, e.err
}

// An emitter gives each operation a statement, with every conversion spelled out: vectors have no implicit ones.
type emitter struct {
	*Tree
	Setting
	lanes int
	body  strings.Builder
	temps int
	err   error // the first
}

// A value is the outcome of a node.
type value struct {
	text     string // a name or a constant, so that it may be repeated
	kind     spec.Kind
	adopts   bool     // it is an integer variable that becomes Real in arithmetic
	natural  bool     // it is an integer literal, and so not negative
	positive bool     // and not zero either
	real     *literal // it is a floating literal that has yet to be rounded
}

type literal struct {
	token
	x float64
}

func (e *emitter) fail(t token, format string, args ...any) value {
	if e.err == nil {
		e.err = errorAt(e.code, t, format, args...)
	}
	return value{text: "0", kind: spec.Int32}
}

func (e *emitter) typeName(k spec.Kind) string { return TypeName(k, e.lanes) }

// let names the result of an operation.
func (e *emitter) let(k spec.Kind, format string, args ...any) value {
	e.temps++
	v := value{text: "t" + strconv.Itoa(e.temps), kind: k}
	fmt.Fprintf(&e.body, "\tconst %s %s = %s;\n", e.typeName(k), v.text, fmt.Sprintf(format, args...))
	return v
}

func (e *emitter) constant(k spec.Kind, text string) value {
	return value{text: fmt.Sprintf("((%s)((%v)%s))", e.typeName(k), k, text), kind: k}
}

// floating returns the type of a floating literal, and of a floating function of integers.
func (e *emitter) floating() spec.Kind {
	switch {
	case e.Real != spec.Opaque:
		return e.Real
	case e.Double:
		return spec.Float64
	}
	return spec.Float32
}

func (e *emitter) convert(v value, to spec.Kind) value {
	switch {
	case v.real != nil && to.IsFloat():
		if to == spec.Float32 && math.IsInf(float64(float32(v.real.x)), 0) {
			return e.fail(v.real.token, "%s is too large for float32, in which the expression is computed", v.real.text)
		}
		return e.constant(to, spellReal(v.real.x, to))
	case v.real != nil:
		return e.convert(e.convert(v, v.kind), to)
	case v.kind == to:
		return value{text: v.text, kind: to}
	case v.kind.IsFloat() && to.IsInteger():
		// C leaves a value out of range undefined, and devices differ. NVIDIA's conversion to long gives NaN no zero.
		v = e.let(v.kind, "select(%s, %s, %s)", v.text, e.constant(v.kind, "0").text, e.asMask(v.kind, v.text+" != "+v.text))
		return e.let(to, "convert_%s_sat(%s)", e.typeName(to), v.text)
	}
	return e.let(to, "convert_%s(%s)", e.typeName(to), v.text)
}

// asMask returns a comparison of two k as select takes it. Scalars compare to an int whatever their size.
func (e *emitter) asMask(k spec.Kind, comparison string) string {
	return fmt.Sprintf("(%s)(%s)", e.typeName(Mask(k)), comparison)
}

func (e *emitter) adopt(v value) value {
	if v.adopts {
		return e.convert(v, e.Real)
	}
	return v
}

// unify converts values to their common type, which is at least least.
func (e *emitter) unify(least spec.Kind, values ...value) (spec.Kind, []value) {
	for _, v := range values {
		if least = Common(least, v.kind); v.adopts {
			least = Common(least, e.Real)
		}
	}
	converted := make([]value, len(values))
	for i, v := range values {
		converted[i] = e.convert(v, least)
	}
	return least, converted
}

// value emits n. whole says that an integer is needed there, so that integer variables stay what they are.
func (e *emitter) value(n *node, whole bool) value {
	switch n.form {
	case number:
		return e.number(n.token)
	case name:
		return e.name(n.token, whole)
	case call:
		return e.call(n, whole)
	case cast:
		return e.cast(n)
	case unary:
		return e.unary(n, whole)
	case binary:
		return e.binary(n, whole)
	}
	condition := e.truth(e.value(n.args[0], false))
	return e.either(condition, e.value(n.args[1], whole), e.value(n.args[2], whole))
}

func (e *emitter) number(t token) value {
	text := strings.ToLower(t.text)
	if m := integerPattern.FindStringSubmatch(text); m != nil {
		if x, k, err := integerLiteral(m[1], m[2]); err == nil {
			v := e.constant(k, strconv.FormatUint(x, 10)+"UL")
			v.natural, v.positive = true, x > 0
			return v
		}
	} else if m := realPattern.FindStringSubmatch(text); m != nil {
		if x, err := strconv.ParseFloat(m[1], 64); err == nil {
			return e.literal(t, x, m[2] == "f")
		}
	}
	return e.fail(t, "syntax error: %v is not a number that OpenCL C can hold", t)
}

func (e *emitter) literal(t token, x float64, single bool) value {
	v := value{kind: e.floating(), real: &literal{t, x}}
	if single {
		return e.convert(v, spec.Float32)
	}
	return v
}

func (e *emitter) name(t token, whole bool) value {
	if k, ok := e.Vars[t.text]; ok {
		adopts := k.IsInteger() && e.Real != spec.Opaque && !whole
		return value{text: Variable(slices.Index(e.Names, t.text)), kind: k, adopts: adopts}
	}
	if t.text == Index {
		return value{text: Index, kind: spec.Int64}
	}
	if k, ok := constants[t.text]; ok {
		return e.constant(e.available(t, k), t.text)
	}
	stem, single := strings.CutSuffix(t.text, "_F")
	if x, ok := reals[stem]; ok {
		return e.literal(t, x, single)
	}
	if _, ok := functions[t.text]; ok {
		return e.fail(t, "%v is a function, and not in Vars; call it, as in %s(x), or add it", t, t.text)
	}
	known := append(slices.Sorted(maps.Keys(e.Vars)), Index)
	return e.fail(t, "unknown name %v; add it to Vars (the known names are %s)", t, strings.Join(known, ", "))
}

func (e *emitter) available(t token, k spec.Kind) spec.Kind {
	if k == spec.Float64 && !e.Double {
		e.fail(t, "%v needs double precision, which the device lacks", t)
	}
	return k
}

func (e *emitter) cast(n *node) value {
	k, ok := castKinds[n.text]
	if !ok {
		return e.fail(n.token, "%v is not a type that a number can be cast to", n.token)
	}
	v := e.value(n.args[0], false)
	if k == spec.Bool {
		return e.truth(v)
	}
	return e.promote(e.convert(v, e.available(n.token, k)))
}

// promote widens a char or a short, as C does with scalars and not with vectors.
func (e *emitter) promote(v value) value { return e.convert(v, Common(spec.Int32, v.kind)) }
