package expr

// This file emits conditions, and the choices that depend on them.

import (
	"fmt"
	"math"

	"github.com/oclrun/oclrun/spec"
)

// boolean turns a test into an int that is 0 or 1. A test of vectors gives -1 for true, in a type of the operands' size.
func (e *emitter) boolean(test string) value {
	if e.lanes > 1 {
		test = fmt.Sprintf("-convert_%s(%s)", e.typeName(spec.Int32), test)
	}
	v := e.let(spec.Int32, "%s", test)
	v.boolean = true
	return v
}

// logical joins two conditions with &, | or ^.
func (e *emitter) logical(a value, operator string, b value) value {
	v := e.let(spec.Int32, "%s %s %s", a.text, operator, b.text)
	v.boolean = true
	return v
}

// truth returns the condition that v is not zero.
func (e *emitter) truth(v value) value {
	if v.boolean && v.kind == spec.Int32 {
		return value{text: v.text, kind: v.kind, boolean: true}
	}
	return e.compare(v, "!=", e.integerConstant(spec.Int32, 0))
}

func (e *emitter) isNegative(v value) value {
	return e.compare(v, "<", e.integerConstant(spec.Int32, 0))
}

// holdingKind returns an integer type that holds the values of both a and b. For a ulong and an integer that may be
// negative there is none, and it returns ulong and false.
func holdingKind(a, b value) (spec.Kind, bool) {
	k := Common(a.kind, b.kind)
	if isSigned(k) || !a.mayBeNegative() && !b.mayBeNegative() {
		return k, true
	}
	return Common(k, spec.Int64), k == spec.Uint32
}

// compare emits a comparison. Integers are compared by value: they are not rounded to floats, and a negative one is not
// converted to an unsigned type.
func (e *emitter) compare(a value, operator string, b value) value {
	switch {
	case !a.isIntegral() || !b.isIntegral():
		return e.compareFloats(a, operator, b)
	case a.exact != nil || b.exact != nil:
		d := e.exactArithmetic(e.toExact(a), "-", e.toExact(b))
		return e.compareAs(d.kind, d, operator, e.constant(d.kind, "0"))
	}
	k, holds := holdingKind(a, b)
	result := e.compareAs(k, a, operator, b)
	if holds {
		return result
	}
	// If the signed operand is negative it is the lesser one, whatever the other is.
	signed, ranks := a, [2]int64{0, 1}
	if isSigned(b.kind) {
		signed, ranks = b, [2]int64{1, 0}
	}
	ifNegative := e.compare(e.integerConstant(spec.Int32, ranks[0]), operator, e.integerConstant(spec.Int32, ranks[1]))
	result = e.choose(spec.Int32, e.isNegative(signed), ifNegative, result)
	result.boolean = true
	return result
}

func (e *emitter) compareAs(k spec.Kind, a value, operator string, b value) value {
	return e.boolean(e.convert(a, k).text + " " + operator + " " + e.convert(b, k).text)
}

// compareFloats compares values of type float by their bits, since a device may treat subnormal numbers as zero. That
// makes no difference if one operand is a normal constant. OpenCL requires subnormal doubles to work.
func (e *emitter) compareFloats(a value, operator string, b value) value {
	k, v := e.unify(spec.Int32, a, b)
	if k != spec.Float32 || a.isNormalConstant() || b.isNormalConstant() {
		return e.compareAs(k, v[0], operator, v[1])
	}
	if b.isConstant(0) {
		bits := e.let(spec.Uint32, "as_%s(%s)", e.typeName(spec.Uint32), v[0].text)
		return e.boolean(fmt.Sprintf(signTests[operator], v[0].text, bits.text))
	}
	// Such a device may find unequal floats equal, but never reverses their order. So the floats rule out NaN, and the keys decide.
	loosely, join := operator[:1]+"=", "&"
	if operator == "!=" {
		join = "|"
	}
	return e.boolean(fmt.Sprintf("(%s %s %s) %s (%s %s %s)",
		v[0].text, loosely, v[1].text, join, e.orderKey(v[0]).text, operator, e.orderKey(v[1]).text))
}

// signTests compare a float with zero, given it and its bits as a uint. They are quicker than comparing keys. Equality
// looks only at the bits of the fraction, because LLVM turns a test of all but the sign back into a comparison of floats.
var signTests = map[string]string{
	"==": "(%s == 0.0f) & ((%s << 9) == 0u)", "!=": "(%s != 0.0f) | ((%s << 9) != 0u)",
	">": "%[2]s - 1u < 0x7f800000u", "<": "%[2]s - 0x80000001u < 0x7f800000u",
	">=": "(%[2]s <= 0x7f800000u) | (%[2]s == 0x80000000u)", "<=": "(%[2]s - 0x80000000u <= 0x7f800000u) | (%[2]s == 0u)",
}

func (v value) isConstant(n int64) bool {
	return v.integer != nil && *v.integer == n || v.real != nil && v.real.x == float64(n)
}

func (v value) isNormalConstant() bool {
	return v.integer != nil && *v.integer != 0 || v.real != nil && math.Abs(v.real.x) >= 0x1p-126
}

// orderKey returns an int that is ordered as the float x is, and that is 0 for both zeros.
func (e *emitter) orderKey(x value) value {
	return e.let(spec.Int32, "as_%s(%s) < 0 ? as_%[1]s(0x80000000u - as_u%[1]s(%[2]s)) : as_%[1]s(%[2]s)", e.typeName(spec.Int32), x.text)
}

// choose emits ?: for a condition of 0 or 1, and plain values of type k. For vectors, ?: looks only at the top bit
// of each lane of the condition.
func (e *emitter) choose(k spec.Kind, condition, yes, no value) value {
	if e.lanes == 1 {
		return e.let(k, "%s ? %s : %s", condition.text, yes.text, no.text)
	}
	return e.let(k, "-%s ? %s : %s", e.convert(condition, Mask(k)).text, yes.text, no.text)
}

// conditional emits ?: for any operands. Two integers give an integer, so that x > 0 ? id : -1 does not round id.
func (e *emitter) conditional(condition, yes, no value) value {
	if !yes.isIntegral() || !no.isIntegral() {
		k, v := e.unify(spec.Int32, yes, no)
		return e.choose(k, condition, v[0], v[1])
	}
	k, holds := holdingKind(yes, no)
	if yes.exact != nil || no.exact != nil || !holds && needsExact(yes, no) {
		return e.chooseExact(condition, e.toExact(yes), e.toExact(no))
	}
	return oneOf(e.choose(k, condition, e.convert(yes, k), e.convert(no, k)), yes, no)
}

// oneOf gives an integer that was chosen from a and b the properties that follow from theirs.
func oneOf(chosen, a, b value) value {
	chosen.adopts, chosen.boolean = a.adopts || b.adopts, a.boolean && b.boolean
	return withCKind(chosen, a, b)
}

// extreme emits min or max. Floats get fmin or fmax, since OpenCL C leaves min and max undefined for NaN and infinities.
func (e *emitter) extreme(name string, a, b value) value {
	if !a.isIntegral() || !b.isIntegral() {
		k, v := e.unify(spec.Int32, a, b)
		return e.let(k, "%s", callText("f"+name, v))
	}
	operator := map[string]string{"min": "<", "max": ">"}[name]
	if needsExact(a, b) { // rounding keeps the order, so the float form need not wait for the exact comparison
		x := e.chooseExact(e.compare(a, operator, b), e.toExact(a), e.toExact(b)).exact
		return withExact(e.extreme(name, e.convert(a, e.floatKind()), e.convert(b, e.floatKind())), *x)
	}
	k, holds := holdingKind(a, b)
	if !holds && name == "min" { // the lesser of a ulong and a signed integer fits in a long, and the greater in a ulong
		k = spec.Int64
	}
	return oneOf(e.choose(k, e.compare(a, operator, b), e.convert(a, k), e.convert(b, k)), a, b)
}
