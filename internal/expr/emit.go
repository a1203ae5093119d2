package expr

import (
	"cmp"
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
	// Vars has the types of the variables, each one of int, uint, long, ulong, float and double. It may also be bool,
	// for a variable that the code receives as an int of 0 or 1.
	Vars map[string]spec.Kind
	// Real is the floating type to compute in. Floating literals and integer variables adopt it, which means that they
	// are converted to it in arithmetic. If it is Opaque, C's rules apply.
	Real spec.Kind
	// Double says whether the device has double precision.
	Double bool
}

// Variable returns the name that the emitted code gives to the variable Names[index].
func Variable(index int) string { return "v" + strconv.Itoa(index) }

// Emit returns the body of an OpenCL C function that computes the expression for vectors of the given number of lanes,
// and the element type of its result. That type is to, unless to is Opaque. The function's parameters must be the index
// i and the variables, named by Variable, all with that number of lanes. Each lane gets what scalar code would give it.
func (t *Tree) Emit(s Setting, lanes int, to spec.Kind) (body string, result spec.Kind, err error) {
	if err := t.checkComments(s); err != nil {
		return "", to, err
	}
	e := emitter{source: t.source, Setting: s, names: t.Names, lanes: lanes}
	v := e.value(t.root, false)
	if to == spec.Opaque {
		to = e.arithmeticKind(v)
	}
	return e.returning(e.convert(v, to)), to, e.err
}

// returning returns the body, with a statement that returns v.
func (e *emitter) returning(v value) string { return e.body.String() + "\treturn " + v.text + ";\n" }

// An emitter writes one statement for each operation. It writes out every conversion, since vectors have no implicit ones.
type emitter struct {
	source
	Setting
	names    []string          // of a Tree
	operands map[*Node]Operand // of a Formula
	lanes    int
	body     strings.Builder
	temps    int
	err      error // the first error
}

// A value is the result of a node. Its text may be used only after convert, which completes a literal or an exact value.
type value struct {
	text string // a name or a constant, so that it may be repeated
	kind spec.Kind

	adopts   bool      // it is an integer that becomes Real in arithmetic
	boolean  bool      // it is the 0 or 1 of a condition
	inverted *token    // the ~ that has made a condition -1 or -2, both of which count as true
	cKind    spec.Kind // the 32-bit type that C gives it, if it has been widened to keep its value
	integer  *int64    // its value, if it is made of integer literals alone
	real     *literal  // its value, if it is a floating literal that has not been rounded yet
	exact    *exact    // its exact value, if it is a float that was computed from integers alone
}

// A literal is a floating number in the code.
type literal struct {
	token
	x float64
}

// isIntegral reports whether v is an integer, or a float that was computed from integers alone.
func (v value) isIntegral() bool { return v.kind.IsInteger() || v.exact != nil }

func (v value) mayBeNegative() bool {
	return isSigned(v.kind) && !v.boolean && (v.integer == nil || *v.integer < 0)
}

// fail records an error at t, unless there is one already, and returns a value with which emitting can go on.
func (e *emitter) fail(t token, format string, args ...any) value {
	if e.err == nil {
		e.err = e.errorAt(t.at, format, args...)
	}
	return value{text: "0", kind: spec.Int32}
}

func (e *emitter) typeName(k spec.Kind) string { return TypeName(k, e.lanes) }

// let writes a statement that stores an operation's result in a new constant of type k.
func (e *emitter) let(k spec.Kind, format string, args ...any) value {
	e.temps++
	v := value{text: "t" + strconv.Itoa(e.temps), kind: k}
	fmt.Fprintf(&e.body, "\tconst %s %s = %s;\n", e.typeName(k), v.text, fmt.Sprintf(format, args...))
	return v
}

func (e *emitter) constant(k spec.Kind, text string) value {
	return value{text: fmt.Sprintf("((%s)((%v)%s))", e.typeName(k), k, text), kind: k}
}

// integerConstant returns n as a value of type k.
func (e *emitter) integerConstant(k spec.Kind, n int64) value {
	v := e.constant(k, strconv.FormatUint(uint64(n), 10)+"UL")
	v.integer = &n
	return v
}

// floatKind returns the type of a floating literal, and of a floating function of integers.
func (e *emitter) floatKind() spec.Kind {
	switch {
	case e.Real != spec.Opaque:
		return e.Real
	case e.Double:
		return spec.Float64
	}
	return spec.Float32
}

// convert returns v as a plain value of type to.
func (e *emitter) convert(v value, to spec.Kind) value {
	switch {
	case v.exact != nil:
		return e.convertExact(v, to)
	case v.real != nil && to.IsFloat():
		if to == spec.Float32 && math.IsInf(float64(float32(v.real.x)), 0) {
			return e.fail(v.real.token, "%s is too large for float32, in which the expression is computed", v.real.text)
		}
		return e.constant(to, floatLiteral(v.real.x, to))
	case v.real != nil:
		return e.convert(e.convert(v, v.kind), to)
	case v.kind == to:
		return value{text: v.text, kind: to}
	case v.kind.IsFloat() && to.IsInteger():
		return e.saturate(v, to, "")
	}
	return e.let(to, "convert_%s(%s)", e.typeName(to), v.text)
}

// saturate converts v to the nearest value of an integer type, and NaN to 0. C leaves both cases undefined, and devices
// differ. rounding is a suffix such as _rte, or "" to truncate.
func (e *emitter) saturate(v value, to spec.Kind, rounding string) value {
	if v.kind.IsFloat() { // NVIDIA's saturating conversion to long does not turn NaN into 0
		// Comparing scalars gives an int whatever their size, so select needs the cast.
		v = e.let(v.kind, "select(%s, %s, (%s)(%[1]s != %[1]s))", v.text, e.constant(v.kind, "0").text, e.typeName(Mask(v.kind)))
	}
	return e.let(to, "convert_%s_sat%s(%s)", e.typeName(to), rounding, v.text)
}

// arithmeticKind returns the type that v has in arithmetic.
func (e *emitter) arithmeticKind(v value) spec.Kind {
	if v.adopts {
		return e.Real
	}
	return v.kind
}

// unify converts values to their common type, which is at least least.
func (e *emitter) unify(least spec.Kind, values ...value) (spec.Kind, []value) {
	for _, v := range values {
		least = Common(least, e.arithmeticKind(v))
	}
	converted := make([]value, len(values))
	for i, v := range values {
		converted[i] = e.convert(v, least)
	}
	return least, converted
}

// value emits n. wantInteger says that the result must be an integer, so that integer variables do not adopt Real.
func (e *emitter) value(n *Node, wantInteger bool) value {
	return e.checkNotInverted(e.bitwiseOperand(n, wantInteger))
}

// bitwiseOperand is value for an operand of &, |, ^ or ~, where an inverted condition is allowed.
func (e *emitter) bitwiseOperand(n *Node, wantInteger bool) value {
	if o, ok := e.operands[n]; ok {
		return e.variable(o, wantInteger)
	}
	switch n.form {
	case Number:
		return e.number(n.token)
	case Name:
		return e.name(n.token, wantInteger)
	case Call:
		return e.call(n, wantInteger)
	case Cast:
		return e.cast(n)
	case Unary:
		return e.unary(n, wantInteger)
	case Binary:
		return e.binary(n, wantInteger)
	}
	condition := e.truth(e.value(n.args[0], false))
	return e.conditional(condition, e.value(n.args[1], wantInteger), e.value(n.args[2], wantInteger))
}

func (e *emitter) number(t token) value {
	text := strings.ToLower(t.text)
	if m := integerPattern.FindStringSubmatch(text); m != nil {
		if x, k, err := integerLiteral(m[1], m[2]); err == nil && x <= math.MaxInt64 {
			return e.integerConstant(k, int64(x))
		} else if err == nil {
			return e.constant(k, strconv.FormatUint(x, 10)+"UL")
		}
	} else if m := realPattern.FindStringSubmatch(text); m != nil {
		if x, err := strconv.ParseFloat(m[1], 64); err == nil {
			return e.literal(t, x, m[2] == "f")
		}
	}
	if strings.HasSuffix(text, "i") || strings.HasSuffix(text, "j") {
		return e.fail(t, "syntax error: %v is not a number here; write an imaginary one as complex(0, %s)", t, text[:len(text)-1])
	}
	return e.fail(t, "syntax error: %v is not a number that OpenCL C can hold", t)
}

func (e *emitter) literal(t token, x float64, single bool) value {
	v := value{kind: e.floatKind(), real: &literal{t, x}}
	if single {
		return e.convert(v, spec.Float32)
	}
	return v
}

func (e *emitter) variable(o Operand, wantInteger bool) value {
	v := value{text: Variable(o.Number), kind: o.Kind}
	if o.Kind == spec.Bool {
		v.kind, v.boolean = spec.Int32, true
	}
	if v.kind.IsFloat() && !wantInteger { // as_int and its like see the bits that it was stored with
		return e.convert(v, Common(v.kind, e.Real))
	}
	v.adopts = v.kind.IsInteger() && e.Real != spec.Opaque && !wantInteger && !o.Index
	return v
}

func (e *emitter) name(t token, wantInteger bool) value {
	if k, ok := e.Vars[t.text]; ok {
		return e.variable(Operand{Number: slices.Index(e.names, t.text), Kind: k}, wantInteger)
	}
	if t.text == Index {
		return value{text: Index, kind: spec.Int64}
	}
	if k, ok := constants[t.text]; ok {
		v := e.constant(e.available(t, k), t.text)
		v.boolean = t.text == "true" || t.text == "false"
		return v
	}
	stem, single := strings.CutSuffix(t.text, "_F")
	if x, ok := mathConstants[stem]; ok {
		return e.literal(t, x, single)
	}
	if _, ok := functions[t.text]; ok {
		return e.fail(t, "%v is a function, and not in Vars; call it, as in %s(x), or add it", t, t.text)
	}
	known := append(slices.Sorted(maps.Keys(e.Vars)), Index)
	return e.fail(t, "unknown name %v; %s (the known names are %s)", t, RemedyForName(t.text), strings.Join(known, ", "))
}

// RemedyForName says what to do about an unknown name.
func RemedyForName(name string) string {
	if constant := map[string]string{"pi": "M_PI", "inf": "INFINITY", "nan": "NAN"}[strings.ToLower(name)]; constant != "" {
		return "for the constant write " + constant + ", or else add it to Vars"
	}
	return "add it to Vars"
}

// available returns k, and records an error if the device lacks that type.
func (e *emitter) available(t token, k spec.Kind) spec.Kind {
	if k == spec.Float64 && !e.Double {
		e.fail(t, "%v needs double precision, which the device lacks", t)
	}
	return k
}

func (e *emitter) cast(n *Node) value {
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

// withCKind records in result the type that C would give to an operation on the operands, if that has 32 bits and the
// result has been widened.
func withCKind(result value, operands ...value) value {
	k := spec.Int32
	for _, v := range operands {
		k = Common(k, cmp.Or(v.cKind, v.kind))
	}
	if result.kind == spec.Int64 && Mask(k) == spec.Int32 {
		result.cKind = k
	}
	return result
}

// narrow returns v in the type that C gives it, for a function such as as_float or clz that depends on a type's size.
func (e *emitter) narrow(v value) value { return e.convert(v, cmp.Or(v.cKind, v.kind)) }
