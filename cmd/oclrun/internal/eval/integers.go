package eval

// This file finds the places where a script needs integers, and those where it divides.

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/internal/expr"
)

var (
	// takeIntegers are the operators, and the functions of scripts alone, that refuse floats.
	takeIntegers = strings.Fields("% & | ~ << >> uniform normal")
	// keepType are the operations that give an integer only if their operands are integers. ^ is among them so that
	// x^2 is refused as a mistaken power.
	keepType = strings.Fields("+ - * / ^ abs div min max clamp sum prod cumsum wrap edge mirror")
)

// needsInteger reports whether argument i of n must be an integer. whole says whether n itself must be one.
func needsInteger(n *expr.Node, i int, whole bool) bool {
	switch {
	case n.Form() == expr.Element, n.Form() == expr.Range, slices.Contains(takeIntegers, n.Text()), expr.TakesInteger(n.Text(), i):
		return true
	case n.Form() == expr.Conditional:
		return whole && i > 0
	case n.Text() == "dim":
		return i == 1
	}
	return whole && slices.Contains(keepType, n.Text())
}

// walk calls f for n and for each part of it, and says whether that must be an integer.
func walk(n *expr.Node, whole bool, f func(n *expr.Node, whole bool)) {
	f(n, whole)
	for i, a := range n.Args() {
		walk(a, needsInteger(n, i, whole), f)
	}
}

// integerNames returns the names that must be integers, and those that they are computed from.
func integerNames(s *expr.Script) map[string]bool {
	names := map[string]bool{}
	note := func(n *expr.Node, whole bool) {
		if whole && (n.Form() == expr.Name || n.Form() == expr.Element) {
			names[n.Text()] = true
		}
	}
	for _, st := range slices.Backward(s.Statements) {
		walk(st.Target, false, note)
		walk(st.Value, names[st.Target.Text()], note)
	}
	return names
}

// quotient returns the first division that may have a fraction to lose, or nil.
func (s *Script) quotient() (first *expr.Node) {
	for _, st := range s.syntax.Statements {
		walk(st.Value, st.Operator == ":=" && s.integers[st.Target.Text()], func(n *expr.Node, whole bool) {
			if first == nil && !whole && n.Form() == expr.Binary && n.Text() == "/" && !isWrittenAsFloat(n) {
				first = n
			}
		})
	}
	return first
}

// isWrittenAsFloat reports whether n is arithmetic on a number with a point, or on a cast to a float.
func isWrittenAsFloat(n *expr.Node) bool {
	switch n.Form() {
	case expr.Number:
		return strings.Contains(n.Text(), ".")
	case expr.Cast:
		return n.Text() == "float" || n.Text() == "double"
	}
	return n.Form() != expr.Element && slices.Contains(keepType, n.Text()) && slices.ContainsFunc(n.Args(), isWrittenAsFloat)
}

// integerQuotient returns a division that follows C's rules, or nil. Integers adopt a floating type only from an array, or
// from a number that is written.
func (s *Script) integerQuotient(variables []argument.Argument) *expr.Node {
	integers := false
	for _, v := range variables {
		kind := v.Layout().Elem.Scalar().Kind
		if !slices.Contains(s.used, v.Param.Name) {
			continue
		} else if kind.IsFloat() && (v.Param.Writable || len(v.Layout().Shape) > 0) {
			return nil
		}
		integers = integers || kind.IsInteger() || !kind.IsFloat() && !v.Param.Writable
	}
	if !integers {
		return nil
	}
	return s.quotient()
}
