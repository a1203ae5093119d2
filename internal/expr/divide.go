package expr

import "github.com/oclrun/oclrun/spec"

// divide emits an integer / or %. Two divisions trap on a CPU: by zero, which gives 0 here, and of the least integer by
// -1. Their operands are replaced before dividing, since vector code also computes the lanes that a condition leaves out.
func (e *emitter) divide(k spec.Kind, a value, operator string, b value) value {
	zero, one := e.constant(k, "0"), e.constant(k, "1")
	byZero := e.compare(b, "==", zero)
	a, b = e.choose(k, byZero, zero, a), e.choose(k, byZero, one, b)
	if isSigned(k) {
		negates := e.compare(b, "==", e.constant(k, "-1"))
		a, b = e.choose(k, negates, e.wrapping(k, zero, "-", a), a), e.choose(k, negates, one, b)
	}
	return e.let(k, "%s %s %s", a.text, operator, b.text)
}

// floorDivide emits div(a, b): the quotient rounded down, as NumPy's a // b.
func (e *emitter) floorDivide(a, b value) value {
	switch {
	case !a.isIntegral() || !b.isIntegral():
		return e.floorDivideFloats(a, b)
	case a.exact != nil || b.exact != nil:
		return e.floorDivideExact(e.toExact(a), e.toExact(b))
	}
	k, _ := holdingKind(a, b)
	unsigned := spec.Uint64
	if Mask(k) == spec.Int32 {
		unsigned = spec.Uint32
	}
	// Dividing the magnitudes works for any mix of signed and unsigned types.
	magnitude := func(v value) value {
		if isSigned(v.kind) {
			v = e.abs(e.convert(v, Mask(k)))
		}
		return e.convert(v, unsigned)
	}
	x, y := magnitude(a), magnitude(b)
	quotient := e.divide(unsigned, x, "/", y)
	roundedUp := e.arithmetic(quotient, "+", e.truth(e.divide(unsigned, x, "%", y)))
	negative := e.logical(e.isNegative(a), "^", e.isNegative(b))
	result := e.convert(e.choose(unsigned, negative, e.negate(roundedUp), quotient), k)
	result.adopts = a.adopts || b.adopts
	return result
}

// floorDivideFloats subtracts the remainder before it divides. floor(a / b) would be too large by 1 where the quotient is
// rounded up to a whole number, as that of 1 and 0.1 is.
func (e *emitter) floorDivideFloats(a, b value) value {
	k, v := e.unify(spec.Int32, a, b)
	a, b = v[0], v[1]
	remainder := e.builtin(k, "fmod", v)
	negative := e.logical(e.truth(remainder), "&", e.logical(e.isNegative(remainder), "^", e.isNegative(b)))
	quotient := e.let(k, "rint((%s - %s) / %s) - %s", a.text, remainder.text, b.text, e.convert(negative, k).text)
	return e.choose(k, e.truth(b), quotient, e.arithmetic(a, "/", b))
}
