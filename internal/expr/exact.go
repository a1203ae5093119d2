package expr

// This file keeps floats exact that are computed from integers alone, such as t - t0 in a float32 expression, or
// pow(k, 2). Each is computed twice: as a float, which may be rounded but does not wrap, and as a long, which may wrap but
// is not rounded. Where the two agree to within 2^63, the long has not wrapped, and it is the result. Whichever of the
// two is not used is dead code, which the device's compiler removes.

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun/spec"
)

// An exact is the integer form of a value whose text is a float.
type exact struct {
	wrapped value // a long that has the value modulo 2^64
	invalid value // the condition under which wrapped means nothing, as for pow(2, -1); it has no text if that is never so
	bits    int   // the value's magnitude is below 2^bits; the count stops at unbounded
	rough   bool  // the float may be far from the value, as after a subtraction, so wrapped must correct it
}

// unbounded is the number of bits of a value that may not fit in a long.
const unbounded = 64

// needsExact reports whether arithmetic on the values gives a float although all of them are integral.
func needsExact(values ...value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { return !v.isIntegral() }) &&
		slices.ContainsFunc(values, func(v value) bool { return v.adopts || v.exact != nil })
}

// withExact returns the float v together with its integer form.
func withExact(v value, x exact) value {
	x.bits = min(x.bits, unbounded)
	return value{text: v.text, kind: v.kind, exact: &x}
}

// estimate returns the float form of an exact value, uncorrected.
func (v value) estimate() value { return value{text: v.text, kind: v.kind} }

// toExact returns an integral value as an exact one.
func (e *emitter) toExact(v value) value {
	if v.exact != nil {
		return v
	}
	x := exact{wrapped: e.convert(v, spec.Int64), bits: unbounded}
	if v.integer != nil {
		x.bits = bits.Len64(uint64(max(*v.integer, -*v.integer)))
	} else if Mask(v.kind) == spec.Int32 {
		x.bits = 32
	}
	return withExact(e.convert(v, e.floatKind()), x)
}

// anyOf returns the condition that one of the conditions holds. Those without text never hold.
func (e *emitter) anyOf(conditions ...value) (result value) {
	for _, c := range conditions {
		if result.text == "" {
			result = c
		} else if c.text != "" {
			result = e.logical(result, "|", c)
		}
	}
	return result
}

// lost returns the condition that the wrapped form of v, read as a long or a ulong, is not v's value.
func (e *emitter) lost(v value, as spec.Kind) value {
	if v.exact.bits < unbounded && as == spec.Int64 {
		return v.exact.invalid
	}
	rounded := e.convertWrapped(v, as, v.kind)
	return e.anyOf(v.exact.invalid, e.boolean("!(fabs("+v.text+" - "+rounded.text+") < "+e.constant(v.kind, "0x1p63f").text+")"))
}

// convertWrapped converts the wrapped form of v, read as a long or a ulong. A long becomes a float by way of two ints of
// 24 bits, with one rounding: on Intel's runtime convert_float16 of longs takes longer than all the rest of an expression.
func (e *emitter) convertWrapped(v value, as, to spec.Kind) value {
	x := e.convert(v.exact.wrapped, as)
	if as != spec.Int64 || to != spec.Float32 {
		return e.convert(x, to)
	}
	scale := e.constant(to, "1")
	if v.exact.bits > 48 { // of a large value's 16 lowest bits, only whether one is set can change the rounding
		large := e.boolean(fmt.Sprintf("(%s >> 48) != (%[1]s >> 63)", x.text))
		x = e.choose(as, large, e.let(as, "(%s | ((%[1]s & 0xffffL) + 0xffffL)) >> 16", x.text), x)
		scale = e.choose(to, large, e.constant(to, "0x1p16f"), scale)
	}
	half := func(format string) string {
		return e.convert(e.convert(e.let(as, format, x.text), spec.Int32), to).text
	}
	return e.let(to, "(%s * 0x1p24f + %s) * %s", half("%s >> 24"), half("%s & 0xffffffL"), scale.text)
}

// convertExact converts the integer form of v where that is right, and the float form elsewhere.
func (e *emitter) convertExact(v value, to spec.Kind) value {
	if to.IsFloat() && !v.exact.rough {
		return e.convert(v.estimate(), to)
	}
	as, through := spec.Int64, to
	if to == spec.Uint64 {
		as = to
	} else if to.IsInteger() {
		through = as
	}
	result := e.convertWrapped(v, as, through)
	if lost := e.lost(v, as); lost.text != "" {
		estimate := v.estimate()
		if through.IsInteger() {
			estimate = e.beyondRange(v)
		}
		result = e.choose(through, lost, e.convert(estimate, through), result)
	}
	if through != to {
		return e.saturate(result, to, "")
	}
	return result
}

// beyondRange returns a float that converts to the nearest integer, where the integer form of v is lost. If that form has
// wrapped, v is out of range, although an estimate may fall just short, as Rusticl's pow(2, 63) does. Twice it does not.
func (e *emitter) beyondRange(v value) value {
	twice := e.let(v.kind, "%s + %[1]s", v.text)
	if v.exact.invalid.text == "" {
		return twice
	}
	return e.choose(v.kind, v.exact.invalid, v.estimate(), twice)
}

// exactArithmetic emits +, - or * for exact values.
func (e *emitter) exactArithmetic(a value, operator string, b value) value {
	x := exact{
		wrapped: e.wrapping(spec.Int64, a.exact.wrapped, operator, b.exact.wrapped),
		invalid: e.anyOf(a.exact.invalid, b.exact.invalid),
	}
	if operator == "*" { // a product would magnify the error of a rough factor, and adds little of its own
		x.bits = a.exact.bits + b.exact.bits
		a, b = e.convert(a, a.kind), e.convert(b, b.kind)
	} else {
		x.bits = max(a.exact.bits, b.exact.bits) + 1
		x.rough = x.bits > map[spec.Kind]int{spec.Float32: 24, spec.Float64: 53}[a.kind]
	}
	return withExact(e.let(a.kind, "%s %s %s", a.text, operator, b.text), x)
}

func (e *emitter) negateExact(v value) value {
	x := *v.exact
	x.wrapped = e.negate(x.wrapped)
	return withExact(e.negate(v.estimate()), x)
}

func (e *emitter) absExact(v value) value {
	x, corrected := *v.exact, e.convert(v, v.kind)
	x.wrapped, x.rough = e.choose(spec.Int64, e.isNegative(corrected), e.negate(x.wrapped), x.wrapped), false
	return withExact(e.abs(corrected), x)
}

func (e *emitter) chooseExact(condition, yes, no value) value {
	x := exact{wrapped: e.choose(spec.Int64, condition, yes.exact.wrapped, no.exact.wrapped), bits: max(yes.exact.bits, no.exact.bits)}
	if a, b := yes.exact.invalid, no.exact.invalid; a.text != "" || b.text != "" {
		never := e.constant(spec.Int32, "0")
		x.invalid = e.choose(spec.Int32, condition, e.anyOf(a, never), e.anyOf(b, never))
	}
	return withExact(e.choose(yes.kind, condition, e.convert(yes, yes.kind), e.convert(no, no.kind)), x)
}

// floorDivideExact divides the integer forms where both fit in a long, and the float forms elsewhere.
func (e *emitter) floorDivideExact(a, b value) value {
	k := a.kind
	quotient := e.let(k, "floor(%s / %s)", e.convert(a, k).text, e.convert(b, k).text)
	return withExact(e.choose(k, e.truth(b), quotient, e.constant(k, "0")), exact{
		wrapped: e.floorDivide(a.exact.wrapped, b.exact.wrapped),
		invalid: e.anyOf(e.lost(a, spec.Int64), e.lost(b, spec.Int64)),
		bits:    unbounded,
		rough:   true,
	})
}

// withExactPower adds the integer form to result, the value of the named function, if that is a power of integers.
func (e *emitter) withExactPower(result value, name string, args []value) value {
	if base, ok := map[string]int64{"exp2": 2, "exp10": 10}[name]; ok {
		args = []value{e.integerConstant(spec.Int32, base), args[0]}
	} else if name != "pow" && name != "pown" && name != "powr" {
		return result
	}
	if !args[0].isIntegral() || !args[1].isIntegral() {
		return result
	}
	const k = spec.Int64
	base, exponent, one := e.toExact(args[0]), e.toExact(args[1]), e.integerConstant(k, 1)
	// Square and multiply, for the exponents up to 63. With any other, only a power of 1 or -1 is a long other than 0.
	power, square := one, base.exact.wrapped
	for bit := range 6 {
		set := e.truth(e.wrapping(k, exponent.exact.wrapped, "&", e.integerConstant(k, 1<<bit)))
		power, square = e.choose(k, set, e.wrapping(k, power, "*", square), power), e.wrapping(k, square, "*", square)
	}
	outside := e.anyOf(e.lost(exponent, k), e.compareAs(spec.Uint64, exponent.exact.wrapped, ">", e.integerConstant(k, 63)))
	invalid := e.logical(outside, "&", e.compare(e.abs(base.exact.wrapped), "!=", one))
	return withExact(result, exact{
		wrapped: power,
		invalid: e.anyOf(invalid, base.exact.invalid, exponent.exact.invalid),
		bits:    unbounded,
		rough:   e.Real == spec.Opaque, // among floats, a power has the accuracy and the speed of the device's own
	})
}
