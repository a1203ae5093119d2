package expr

// This file refuses code that is valid C, but that was almost certainly written with its meaning in NumPy in mind.

import (
	"cmp"
	"slices"
	"strings"
)

const useDiv = "to divide and round down, use div, as in div(k, 3)"

// A divisor is a // comment that follows a value, and whose text parses as an expression.
type divisor struct {
	at   int // the offset of the //
	tree *Tree
}

// addDivisors keeps those of the comments that parse, and adds their names to t's. They have a limit of tokens of their own.
func (t *Tree) addDivisors(comments []token) error {
	tokens := 0
	for _, c := range comments {
		text, _, _ := strings.Cut(c.text[len("//"):], "#") // Python's comment and power may follow its division
		tree, _, err := parse(source{strings.ReplaceAll(text, "**", "*"), t.script})
		if err != nil {
			continue
		}
		if tokens += tree.tokens; tokens > maxTokens {
			return t.tooLong()
		}
		t.divisors, t.Names = append(t.divisors, divisor{c.at, tree}), append(t.Names, tree.Names...)
	}
	return nil
}

// checkComments refuses a comment that is a valid expression. A comment in words is not one: it has a syntax error, or
// an unknown name.
func (t *Tree) checkComments(s Setting) error {
	for _, d := range t.divisors {
		if _, _, err := d.tree.Emit(s, 1, s.Real); err == nil {
			return t.misreadComment(d)
		}
	}
	return nil
}

func (t *Tree) misreadComment(d divisor) error {
	return t.errorAt(d.at, "// begins a comment, but a value follows it; %s; for a comment, write /* */", useDiv)
}

// isBareComparison reports whether n is a comparison with no parentheses around it.
func (n *Node) isBareComparison() bool {
	return n.form == Binary && !n.parenthesized && (precedence[n.text] == precedence["=="] || precedence[n.text] == precedence["<"])
}

// checkChain refuses the comparison n if it continues another, as in 0 < x < 1 or a == b == c. right is the value of its
// right operand. Comparing a condition with another or with a flag, as in x > 0 == flag, keeps C's meaning.
func (e *emitter) checkChain(n *Node, right value) {
	left := n.args[0]
	if left.isBareComparison() && !right.boolean && (precedence[left.text] == precedence[n.text] || left.args[0].form == Number) {
		e.fail(n.token, "comparisons do not chain; join them with &&, as in 0 < x && x < 1, "+
			"or put the first in parentheses to compare its 0 or 1")
	}
}

// checkMaskTest refuses the bitwise operation n if it has the form k & 1 == 0, which C reads as k & (1 == 0). left is the
// value of its left operand.
func (e *emitter) checkMaskTest(n *Node, left value) {
	right := n.args[1]
	if left.boolean || !right.isBareComparison() || right.args[0].form != Number {
		return
	}
	if precedence[right.text] == precedence["=="] || right.args[1].form == Number {
		e.fail(n.token, "%s is applied before %s, as in C; add parentheses, as in (k %[2]s 1) %[1]s 0", right.text, n.text)
	}
}

// invertedBy returns the ~ that is still in effect after a bitwise operation, or nil. An inverted condition has the right
// lowest bit and all the others set, so an operation that clears those gives the right result, as in a & ~(x > 0).
func invertedBy(a value, operator string, b value) *token {
	if both := a.inverted != nil && b.inverted != nil; operator == "&" && !both || operator == "^" && both {
		return nil
	}
	return cmp.Or(a.inverted, b.inverted)
}

// checkNotInverted returns v, and records an error if it is an inverted condition.
func (e *emitter) checkNotInverted(v value) value {
	if v.inverted != nil {
		return e.fail(*v.inverted, "~ flips every bit, so of a condition it gives -1 or -2, which are both true; "+
			"to negate a condition, write !, as in !(x > 0)")
	}
	return v
}

// checkQuotient refuses the division n of a script if it would round down only because indices and literals adopt no type.
func (e *emitter) checkQuotient(n *Node, wantInteger bool) {
	if e.script && !wantInteger && n.text == "/" && e.isOfIndices(n) {
		e.fail(n.token, "this divides integers, and would drop the fraction; to keep it, write one as a float, as in 1.0/2; "+
			"to round down, use div, as in div(r, 2)")
	}
}

// isOfIndices reports whether n is arithmetic on indices and integer literals alone.
func (e *emitter) isOfIndices(n *Node) bool {
	if v, isOperand := e.operands[n]; isOperand {
		return v.Index
	}
	if n.form == Number {
		return integerPattern.MatchString(strings.ToLower(n.text))
	}
	return n.keepsIntegers() && !slices.ContainsFunc(n.args, func(a *Node) bool { return !e.isOfIndices(a) })
}

// keepsIntegers reports whether n is an operation that gives an integer if its operands are integers.
func (n *Node) keepsIntegers() bool {
	f, isFunction := functions[n.text]
	return n.form == Unary || n.form == Binary || n.form == Conditional || n.form == Call && isFunction && f.class == ofNumbers
}
