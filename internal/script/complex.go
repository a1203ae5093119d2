package script

// This file computes with complex numbers as pairs of real terms, so no later stage knows of them.

import (
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// isComplex reports whether n's value is complex. It is also true of an operation that is refused for being given one.
func (c *checker) isComplex(n *expr.Node) bool {
	is, known := c.complex[n]
	if known {
		return is
	}
	switch args := n.Args(); {
	case n.Form() == expr.Name, n.Form() == expr.Element:
		is = c.vars[n.Text()] != nil && c.vars[n.Text()].Complex
	case n.Form() == expr.Conditional:
		is = slices.ContainsFunc(args[1:], c.isComplex)
	case n.Text() == "complex":
		is = true
	case !slices.Contains([]string{"real", "imag", "abs", "==", "!=", "len", "dim"}, n.Text()):
		is = slices.ContainsFunc(args, c.isComplex)
	}
	c.complex[n] = is
	return is
}

// float returns a real value as a floating one.
func (c *checker) float(n *expr.Node) *term { return c.real(n, expr.Use{To: c.floatKind()}) }

// compute returns an expression of the compiler's own, in the script's floating type.
func (c *checker) compute(code string, args ...*term) *term {
	return c.applyAs(expr.Setting{Real: c.floatKind(), Double: c.setting.Double}, c.floatKind(), code, args...)
}

// complexOf returns the real and the imaginary part of any value.
func (c *checker) complexOf(n *expr.Node) []*term {
	args := n.Args()
	switch {
	case !c.isComplex(n):
		return []*term{c.float(n), c.compute("0")}
	case n.Form() == expr.Name, n.Form() == expr.Element:
		return c.name(n)
	case n.Form() == expr.Reduction, isWholeReduction(n):
		return c.reduction(n)
	case n.Form() == expr.Conditional:
		var yes, no []*term
		condition := c.real(args[0], expr.Use{To: spec.Bool})
		c.guarded(condition, true, func() { yes = c.complexOf(args[1]) })
		c.guarded(condition, false, func() { no = c.complexOf(args[2]) })
		return []*term{c.compute("a ? b : c", condition, yes[0], no[0]), c.compute("a ? b : c", condition, yes[1], no[1])}
	case n.Text() == "complex" && len(args) == 2:
		return []*term{c.float(args[0]), c.float(args[1])}
	}
	var operands []*term
	for _, a := range args {
		operands = append(operands, c.complexOf(a)...)
	}
	codes, known := complexOperations[complexOperation{n.Text(), len(args)}]
	switch {
	case !known:
		c.failAt(n, "%s does not take complex numbers; they have + - * / == != ?:, real, imag, conj, abs, exp and complex(re, im)", n.Text())
	// A real factor or divisor has no imaginary zero to turn an infinity into NaN.
	case (n.Text() == "*" || n.Text() == "/") && !c.isComplex(args[1]):
		codes = [2]string{"a " + n.Text() + " c", "b " + n.Text() + " c"}
	case n.Text() == "*" && !c.isComplex(args[0]):
		codes = [2]string{"a * c", "a * d"}
	case n.Text() == "/":
		larger := c.compute("fabs(a) >= fabs(b) ? a : b", operands[2:]...)
		operands = append(operands, c.compute("a / b", operands[2], larger), c.compute("a / b", operands[3], larger))
	}
	return []*term{c.compute(codes[0], operands...), c.compute(codes[1], operands...)}
}

type complexOperation struct {
	name     string
	operands int
}

// complexOperations has the parts of each result, for the operands a + bi and c + di. In a quotient, e + fi is the divisor
// over the larger of its parts, so that no square overflows.
var complexOperations = map[complexOperation][2]string{
	{"+", 1}:    {"a", "b"},
	{"-", 1}:    {"-a", "-b"},
	{"conj", 1}: {"a", "-b"},
	{"exp", 1}:  {"exp(a) * cos(b)", "b == 0 ? b : exp(a) * sin(b)"},
	{"+", 2}:    {"a + c", "b + d"},
	{"-", 2}:    {"a - c", "b - d"},
	{"*", 2}:    {"a*c - b*d", "a*d + b*c"},
	{"/", 2}:    {"(a*e + b*f) / (c*e + d*f)", "(b*e - a*f) / (c*e + d*f)"},
}

// realOfComplex checks abs, == or != of complex numbers.
func (c *checker) realOfComplex(n *expr.Node) *term {
	z := c.complexOf(n.Args()[0])
	switch {
	case n.Text() == "==":
		return c.apply("a == c && b == d", append(z, c.complexOf(n.Args()[1])...)...)
	case n.Text() == "!=":
		return c.apply("a != c || b != d", append(z, c.complexOf(n.Args()[1])...)...)
	case len(n.Args()) != 1:
		c.failAt(n, "abs takes 1 argument, and is given %d", len(n.Args()))
	}
	return c.compute("hypot(a, b)", z...)
}
