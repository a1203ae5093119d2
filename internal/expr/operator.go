package expr

import "github.com/oclrun/oclrun/spec"

// boolean turns a test into C's int 0 or 1. A true lane of a vector is -1, of the operands' size.
func (e *emitter) boolean(test string) value {
	if e.lanes == 1 {
		return e.let(spec.Int32, "%s", test)
	}
	return e.let(spec.Int32, "-convert_%s(%s)", e.typeName(spec.Int32), test)
}

func (e *emitter) truth(v value) value {
	return e.boolean(e.convert(v, v.kind).text + " != " + e.constant(v.kind, "0").text)
}

// choose is ?: for a condition of 0 or 1. Of a vector, OpenCL C looks only at each lane's top bit.
func (e *emitter) choose(k spec.Kind, condition, yes, no value) value {
	if e.lanes == 1 {
		return e.let(k, "%s ? %s : %s", condition.text, yes.text, no.text)
	}
	return e.let(k, "select(%s, %s, -%s)", no.text, yes.text, e.convert(condition, Mask(k)).text)
}

// integer emits an operand of n, which takes only integers.
func (e *emitter) integer(n *node, index int) value {
	v := e.value(n.args[index], true)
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

func (e *emitter) unary(n *node, whole bool) value {
	switch n.text {
	case "!":
		return e.let(spec.Int32, "%s ^ 1", e.truth(e.value(n.args[0], false)).text)
	case "~":
		v := e.integer(n, 0)
		return e.let(v.kind, "~%s", v.text)
	}
	switch v := e.adopt(e.value(n.args[0], whole)); {
	case n.text == "+":
		return v
	case v.real != nil:
		return value{kind: v.kind, real: &literal{v.real.token, -v.real.x}}
	case v.kind.IsInteger():
		return e.wrapping(v.kind, e.constant(v.kind, "0"), "-", v)
	default:
		return e.let(v.kind, "-%s", v.text)
	}
}

func (e *emitter) binary(n *node, whole bool) value {
	switch n.text {
	case "&&", "||": // nothing has an effect or can trap, so both sides may be computed
		a, b := e.truth(e.value(n.args[0], false)), e.truth(e.value(n.args[1], false))
		return e.let(spec.Int32, "%s %s %s", a.text, n.text[:1], b.text)
	case "==", "!=", "<", ">", "<=", ">=":
		return e.compare(e.value(n.args[0], false), n.text, e.value(n.args[1], false))
	case "<<", ">>":
		a, b := e.integer(n, 0), e.integer(n, 1)
		return e.let(a.kind, "%s %s %s", a.text, n.text, e.convert(b, a.kind).text)
	case "%", "&", "|", "^":
		return e.arithmetic(e.integer(n, 0), n.text, e.integer(n, 1))
	}
	return e.arithmetic(e.value(n.args[0], whole), n.text, e.value(n.args[1], whole))
}

// exact keeps two integers from becoming floats, by converting them to a type that holds both. Only a ulong and a signed
// integer have none.
func (e *emitter) exact(a, b value) (value, value) {
	unsigned := func(v value) bool { return v.kind == spec.Uint32 || v.kind == spec.Uint64 || v.natural }
	k := Common(spec.Int64, Common(a.kind, b.kind))
	switch {
	case !a.adopts && !b.adopts || k.IsFloat() || k == spec.Uint64 && (!unsigned(a) || !unsigned(b)):
		return a, b
	case a.kind == b.kind:
		k = a.kind
	}
	return e.convert(a, k), e.convert(b, k)
}

// compare takes two integers as they are: as floats, i < n would be wrong from 2^24 on.
func (e *emitter) compare(a value, operator string, b value) value {
	a, b = e.exact(a, b)
	_, v := e.unify(spec.Int32, a, b)
	return e.boolean(v[0].text + " " + operator + " " + v[1].text)
}

// either is ?: for any operands. Of two integers it makes an integer, so that x > 0 ? id : -1 rounds no id.
func (e *emitter) either(condition, yes, no value) value {
	adopts := yes.adopts || no.adopts
	yes, no = e.exact(yes, no)
	k, v := e.unify(spec.Int32, yes, no)
	chosen := e.choose(k, condition, v[0], v[1])
	chosen.adopts = adopts && k.IsInteger()
	return chosen
}

func (e *emitter) arithmetic(a value, operator string, b value) value {
	k, v := e.unify(spec.Int32, a, b)
	switch divides := operator == "/" || operator == "%"; {
	case k.IsInteger() && !divides:
		return e.wrapping(k, v[0], operator, v[1])
	case k.IsInteger() && !b.positive:
		return e.divide(k, v[0], operator, v[1])
	}
	return e.let(k, "%s %s %s", v[0].text, operator, v[1].text)
}

// wrapping computes without a sign. A signed overflow is undefined, and scalar and vector code would each make of it
// what they liked.
func (e *emitter) wrapping(k spec.Kind, a value, operator string, b value) value {
	return e.let(k, "as_%s(as_u%[2]s(%[3]s) %[4]s as_u%[2]s(%[5]s))", e.typeName(k), e.typeName(Mask(k)), a.text, operator, b.text)
}

// divide keeps from the device the two divisions that trap on a CPU: by zero, which gives 0 here, and of the least
// integer by -1. A vector computes even the lanes that a condition leaves out.
func (e *emitter) divide(k spec.Kind, a value, operator string, b value) value {
	zero, one := e.constant(k, "0"), e.constant(k, "1")
	byZero := e.compare(b, "==", zero)
	a, b = e.choose(k, byZero, zero, a), e.choose(k, byZero, one, b)
	if k == Mask(k) {
		negates := e.compare(b, "==", e.constant(k, "-1"))
		a, b = e.choose(k, negates, e.wrapping(k, zero, "-", a), a), e.choose(k, negates, one, b)
	}
	return e.let(k, "%s %s %s", a.text, operator, b.text)
}
