package expr

import (
	"math"

	"github.com/oclrun/oclrun/spec"
)

// integerOperand returns v, and records an error if it is a float, since the operator or function n takes only integers.
func (e *emitter) integerOperand(n *Node, v value) value {
	if !v.kind.IsFloat() {
		return v
	}
	switch n.text {
	case "%":
		return e.fail(n.token, "%% takes integers; for floats, write fmod(x, y)")
	case "^":
		return e.fail(n.token, "^ is the exclusive or of integers; for a power, write pow(x, y)")
	}
	return e.fail(n.token, "%s takes an integer where it is given a float; cast that, as in (int)x", n.text)
}

func (e *emitter) unary(n *Node, wantInteger bool) value {
	switch n.text {
	case "!":
		return e.compare(e.truth(e.value(n.args[0], false)), "==", e.integerConstant(spec.Int32, 0))
	case "~":
		return e.complement(n)
	case "-":
		return e.negate(e.value(n.args[0], wantInteger))
	}
	return e.value(n.args[0], wantInteger)
}

func (e *emitter) complement(n *Node) value {
	v := e.integerOperand(n, e.bitwiseOperand(n.args[0], true))
	if v.isSignedConstant() {
		return withCKind(e.integerConstant(v.kind, ^*v.integer), v)
	}
	result := withCKind(e.let(v.kind, "~%s", v.text), v)
	if v.boolean {
		result.inverted = &n.token
	}
	return result
}

func (e *emitter) negate(v value) value {
	switch {
	case v.real != nil:
		return value{kind: v.kind, real: &literal{v.real.token, -v.real.x}}
	case needsExact(v):
		return e.negateExact(e.toExact(v))
	case v.kind.IsInteger():
		return e.arithmetic(e.integerConstant(spec.Int32, 0), "-", v)
	}
	return e.let(v.kind, "-%s", v.text)
}

// abs gives an integer's result the type of its argument, as C does. OpenCL C's is unsigned, so that abs(k) - 5 would
// be huge, and Intel's compiler assumes that its argument is never the least integer.
func (e *emitter) abs(v value) value {
	switch {
	case needsExact(v):
		return e.absExact(e.toExact(v))
	case v.kind.IsFloat():
		return e.let(v.kind, "fabs(%s)", e.convert(v, v.kind).text)
	case !isSigned(v.kind):
		return v
	}
	// A ?: here would become an intrinsic that Oclgrind lacks.
	return withCKind(e.let(v.kind, "max(%s, %s)", v.text, e.wrapping(v.kind, e.constant(v.kind, "0"), "-", v).text), v)
}

func (e *emitter) binary(n *Node, wantInteger bool) value {
	left, right := n.args[0], n.args[1]
	switch n.text {
	case "&&", "||": // no operation has an effect or can trap, so both sides are always computed
		return e.logical(e.truth(e.value(left, false)), n.text[:1], e.truth(e.value(right, false)))
	case "==", "!=", "<", ">", "<=", ">=":
		a, b := e.value(left, false), e.value(right, false)
		e.checkChain(n, b)
		return e.compare(a, n.text, b)
	case "&", "|", "^":
		return e.bitwise(n)
	case "<<", ">>":
		return e.shift(e.integerOperand(n, e.value(left, true)), n.text, e.integerOperand(n, e.value(right, true)))
	case "%":
		return e.arithmetic(e.integerOperand(n, e.value(left, true)), n.text, e.integerOperand(n, e.value(right, true)))
	}
	e.checkQuotient(n, wantInteger)
	return e.arithmetic(e.value(left, wantInteger), n.text, e.value(right, wantInteger))
}

func (e *emitter) bitwise(n *Node) value {
	a, b := e.integerOperand(n, e.bitwiseOperand(n.args[0], true)), e.integerOperand(n, e.bitwiseOperand(n.args[1], true))
	e.checkMaskTest(n, a)
	result := e.arithmetic(a, n.text, b)
	result.inverted = invertedBy(a, n.text, b)
	result.boolean = a.boolean && b.boolean || n.text == "&" && (a.boolean || b.boolean)
	return result
}

func (e *emitter) arithmetic(a value, operator string, b value) value {
	if operator == "+" || operator == "-" || operator == "*" {
		if needsExact(a, b) {
			return e.exactArithmetic(e.toExact(a), operator, e.toExact(b))
		} else if a.isSignedConstant() && b.isSignedConstant() {
			return e.fold(a, operator, b)
		}
	}
	k, v := e.unify(spec.Int32, a, b)
	switch divides := operator == "/" || operator == "%"; {
	case k.IsInteger() && !divides:
		return withCKind(e.wrapping(k, v[0], operator, v[1]), a, b)
	case k.IsInteger() && (b.integer == nil || *b.integer <= 0):
		return withCKind(e.divide(k, v[0], operator, v[1]), a, b)
	}
	return withCKind(e.let(k, "%s %s %s", v[0].text, operator, v[1].text), a, b)
}

func (v value) isSignedConstant() bool { return v.integer != nil && isSigned(v.kind) }

// fold computes a + b, a - b or a * b of two constants. The result is a long if an int cannot hold it.
func (e *emitter) fold(a value, operator string, b value) value {
	x, y := *a.integer, *b.integer
	n, k := map[string]int64{"+": x + y, "-": x - y, "*": x * y}[operator], Common(a.kind, b.kind)
	if n < math.MinInt32 || n > math.MaxInt32 {
		k = spec.Int64
	}
	return withCKind(e.integerConstant(k, n), a, b)
}

// shift emits << or >>. A literal or a condition is an int in C, but the user did not choose that size, so it is shifted
// left as a long unless the result is known to fit.
func (e *emitter) shift(a value, operator string, count value) value {
	k := a.kind
	smallCount := func(most int64) bool { return count.integer != nil && *count.integer >= 0 && *count.integer <= most }
	switch {
	case operator == ">>":
	case a.isSignedConstant() && smallCount(62):
		return e.fold(a, "*", e.integerConstant(spec.Int32, 1<<*count.integer))
	case a.isSignedConstant() || a.boolean && !smallCount(30):
		k = Common(k, spec.Int64)
	}
	x, width := e.convert(a, k), int64(32)
	if Mask(k) == spec.Int64 {
		width = 64
	}
	result := e.let(k, "%s %s %s", x.text, operator, e.convert(count, k).text)
	// OpenCL C takes the count modulo the width. Hashes of 32-bit values rely on that, so for them it is kept.
	if smallCount(width-1) || width == 32 && Mask(count.kind) == spec.Int32 && count.integer == nil {
		return withCKind(result, a)
	}
	shiftedOut := e.constant(k, "0")
	if operator == ">>" && isSigned(k) {
		shiftedOut = e.let(k, "%s >> %d", x.text, width-1)
	}
	return withCKind(e.choose(k, e.compare(count, ">=", e.integerConstant(spec.Int32, width)), shiftedOut, result), a)
}

// wrapping emits an integer operation on unsigned types, so that it wraps. Signed overflow is undefined in C, and scalar
// and vector code would give different results.
func (e *emitter) wrapping(k spec.Kind, a value, operator string, b value) value {
	return e.let(k, "as_%s(as_u%[2]s(%[3]s) %[4]s as_u%[2]s(%[5]s))", e.typeName(k), e.typeName(Mask(k)), a.text, operator, b.text)
}
