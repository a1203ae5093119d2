package script

// This file gives a Flat's reduction its result, in the type that the caller asks for.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/spec"
)

// reduced returns the result of the reduction.
func (c *flattener) reduced(x *term) *term {
	switch c.Reduction {
	case Sum:
		if x.kind.IsFloat() {
			return c.delivered(c.over(sum, c.convert(x, expr.Common(x.kind, c.Result))))
		}
		return c.exactSum(x)
	case Mean:
		if x.kind == c.Result { // which holds any mean of its own
			return c.keepingSubnormals(c.mean(x), c.Result)
		}
	case Variance:
		return c.delivered(c.variance(x, c.Result))
	case Norm:
		return c.delivered(c.norm(x))
	case Custom:
		c.setOperator(x.kind)
		return c.convert(c.over(custom, x), c.Result)
	}
	return c.delivered(reductions[string(c.Reduction)](c.reduction, x))
}

// setOperator checks the caller's operator, and makes it the custom reducer.
func (c *flattener) setOperator(kind spec.Kind) {
	tree := parsed(c.Operator)
	if slices.Contains(tree.Names, expr.Index) {
		c.failf("in %q: an operator has no index; it combines a and b", c.Operator)
	}
	setting := expr.Setting{Vars: map[string]spec.Kind{"a": kind, "b": kind}, Real: either(kind.IsFloat(), kind, spec.Opaque), Double: c.Double}
	if _, _, err := tree.Emit(setting, 1, kind); err != nil {
		panic(failure{err})
	}
	c.identity = c.variable(kind, false)
	c.operator = c.applyAs(setting, kind, c.Operator, c.identity, c.identity)
}

// delivered returns a value as the Result, and makes it a mistake if it does not fit.
func (c *flattener) delivered(value *term) *term {
	result, isPlace := c.keepingSubnormals(value, c.Result), c.Reduction == ArgMin || c.Reduction == ArgMax
	switch {
	case c.Result == value.kind || c.Result == spec.Float64, isPlace && c.indices[0].count <= 1<<24 && bytesOf(c.Result) >= 4:
		return result
	case isPlace:
		return c.fitting(result, c.apply("(long)a != b", result, value))
	case c.Result.IsInteger():
		return c.fitting(result, c.apply("a != b", result, value))
	case value.kind.IsInteger():
		return result
	}
	return c.fitting(result, c.apply("isinf(a) && !isinf(b)", result, value))
}

func (c *flattener) fitting(result, unfit *term) *term {
	err := fmt.Errorf("the result does not fit in %v; ask for a type that holds it", match.TypeOf(c.Result))
	return c.require(result, unfit, func(int64) error { return err })
}

// exactSum returns the sum of integers as the Result. As a float, it may need more than 64 bits.
func (c *flattener) exactSum(x *term) *term {
	low, upper := c.wrapping(sum, x), c.upperSum(x)
	if c.Result.IsFloat() {
		return c.apply(fmt.Sprintf("b == (int)b ? (%v)(long)a : (%[1]v)b * 0x1p32f + (%[1]v)(uint)a", c.Result), low, upper)
	}
	result := c.convert(low, c.Result)
	return c.fitting(result, c.apply("c != (a < 0 ? (long)a >> 32 : (long)((ulong)a >> 32)) || (uint)a != (uint)b", result, low, upper))
}

// keepingSubnormals converts x. Between floats it does so on the bits where need be, since a device may take subnormal ones for zero.
func (b *builder) keepingSubnormals(x *term, to spec.Kind) *term {
	switch {
	case x.kind == spec.Float32 && to == spec.Float64:
		subnormal := b.apply("as_double((long)(as_int(a) & INT_MAX) << 29 | 0x3810000000000000) - 0x1p-126", x)
		return b.apply("(as_int(a) & 0x7f800000) == 0 ? copysign(b, (double)a) : (double)a", x, subnormal)
	case x.kind == spec.Float64 && to == spec.Float32:
		return b.apply("fabs(a) < 0x1p-126 ? as_float((uint)rint(fabs(a) * 0x1p149) | (signbit(a) ? 0x80000000u : 0u)) : (float)a", x)
	}
	return b.convert(x, to)
}

// norm follows Blue's algorithm: the squares of the small, the middling and the large elements are summed apart, scaled so that none
// underflows or overflows. NaN counts as middling.
func (r reduction) norm(x *term) *term {
	wide := r.widestKind()
	root := func(x *term) *term { return r.apply("sqrt(a)", r.over(sum, r.apply("a * a", x))) }
	magnitude := r.apply("fabs(a)", r.keepingSubnormals(x, wide))
	if x.kind != wide { // all are middling
		return root(magnitude)
	}
	limits := strings.NewReplacer("SMALL", "0x1p-511", "LARGE", "0x1p486", "UP", "0x1p563", "DOWN", "0x1p-538")
	if wide == spec.Float32 {
		limits = strings.NewReplacer("SMALL", "0x1p-63f", "LARGE", "0x1p44f", "UP", "0x1p86f", "DOWN", "0x1p-84f")
	}
	with := func(code string, x *term) *term { return r.apply(limits.Replace(code), x) }
	small := with("a * (1 / UP)", root(with("(a < SMALL ? a : 0) * UP", magnitude)))
	large := with("a * (1 / DOWN)", root(with("(a > LARGE ? a : 0) * DOWN", magnitude)))
	middling := root(with("a < SMALL || a > LARGE ? 0 : a", magnitude))
	return r.apply("isnan(b) || a == 0 && c == 0 ? b : b == 0 ? fmax(a, c) : hypot(b, c == 0 ? a : c)", small, middling, large)
}
