// Package expr compiles the expressions of package num, alone or in scripts. They are OpenCL C expressions that mean what
// they would for scalars. It parses them and works out their types itself, for two reasons: a mistake is reported in the
// user's own terms, and vector code, for which OpenCL C has other rules, gets the same meaning. It never calls a driver.
package expr

import (
	"fmt"
	"slices"
	"strings"
)

// Limits on an expression, far above real use.
const (
	maxTokens  = 10_000
	maxNesting = 500
)

// Index is the name of the element's index.
const Index = "i"

// Reserved returns the meaning of a name that no variable may have, and "" for any other name. The names of types are
// reserved because (long) - 1 would be a cast even if long were a variable.
func Reserved(name string) string {
	if _, isType := castKinds[name]; isType {
		return "a type in OpenCL C"
	} else if name == Index {
		return "the element's index"
	}
	return ""
}

// A Tree is a parsed expression.
type Tree struct {
	// Names has every name that may stand for a value, in the order of first use. It includes the names in a comment
	// that may be a divisor, as in k // n, since Emit needs to know whether they are variables.
	Names []string
	// CallsComplex says that it calls a function of complex numbers, which only ParseWithin can take.
	CallsComplex bool

	source
	root     *Node
	tokens   int // how many the code has
	divisors []divisor
}

// A Form is the syntactic kind of a Node.
type Form uint8

// The forms. Those from Element on are only in scripts.
const (
	Number Form = iota
	Name
	Call
	Cast
	Unary
	Binary
	Conditional
	Element   // x[a, b], whose arguments are the subscripts
	Range     // k in lo:hi, whose arguments are the bounds
	Reduction // sum[a, b](x), whose arguments are the indices and then x
)

// A Node is a part of an expression. Its token is the number, the name, the type or the operator.
type Node struct {
	token
	form          Form
	args          []*Node
	parenthesized bool
}

func newNode(t token, f Form, args ...*Node) *Node { return &Node{token: t, form: f, args: args} }

// Text returns the number, the name, the type or the operator.
func (n *Node) Text() string { return n.text }

// Form returns the syntactic kind.
func (n *Node) Form() Form { return n.form }

// Args returns the operands, which must not be changed.
func (n *Node) Args() []*Node { return n.args }

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

// hints has the remedy for each unexpected token that is valid in other languages.
var hints = map[string]string{
	"[":   "an array's name stands for its element i; for subscripts, write a script for num.Do",
	"=":   "an expression assigns nothing; to compare, write ==",
	";":   "write one expression, with no semicolon",
	"*":   "for a power, write pow(x, y)",
	".":   "write a function by its OpenCL name, as in exp(x)",
	"and": "write && for and",
	"or":  "write || for or",
	"if":  "write a choice as condition ? a : b",
	"++":  "an expression changes none of its values; for two signs, put a space between them",
	"--":  "an expression changes none of its values; for two signs, put a space between them",
}

type parser struct {
	tree   *Tree
	tokens []token // those not yet read
	depth  int
	err    error // the first error, after which the parser skips to the end
}

// Parse returns the tree of code, or its first syntax error.
func Parse(code string) (*Tree, error) {
	tree, trailing, err := parse(source{code: code})
	if err != nil && len(trailing) > 0 {
		return nil, fmt.Errorf("%w; note that // begins a comment: %s", err, useDiv)
	} else if err != nil {
		return nil, err
	}
	return tree, tree.finish(trailing)
}

// finish takes in the comments that follow a value, and leaves each of the names once.
func (t *Tree) finish(trailing []token) error {
	err := t.addDivisors(trailing)
	seen := map[string]bool{}
	t.Names = slices.DeleteFunc(t.Names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
	return err
}

// parse returns a tree whose Names may repeat, and the comments that follow a value.
func parse(s source) (_ *Tree, trailing []token, err error) {
	p := parser{tree: &Tree{source: s}}
	if p.tokens, trailing, err = s.tokenize(); err != nil {
		return nil, nil, err
	}
	p.tree.tokens = len(p.tokens)
	p.tree.root = p.conditional()
	if p.peek().text != "" {
		p.unexpected("an operator")
	}
	return p.tree, trailing, p.err
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.peek().text == text
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(fmt.Sprintf("%q", text))
	}
}

func (p *parser) unexpected(want string) {
	message := fmt.Sprintf("syntax error: expected %s, and found %v", want, p.peek())
	hint, ok := scriptHints[p.peek().text]
	if !ok || !p.tree.script {
		hint = hints[p.peek().text]
	}
	if hint != "" {
		message += "; " + hint
	}
	p.fail(message)
}

func (p *parser) fail(message string) { p.failAt(p.peek(), message) }

func (p *parser) failAt(t token, message string) {
	if p.err == nil {
		p.err = p.tree.errorAt(t.at, "%s", message)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) conditional() *Node {
	condition := p.binary(1)
	t := p.peek()
	if !p.accept("?") {
		return condition
	}
	yes := p.conditional()
	p.expect(":")
	return newNode(t, Conditional, condition, yes, p.conditional())
}

// binary reads operands joined by operators whose precedence is at least least.
func (p *parser) binary(least int) *Node {
	left := p.unary()
	for precedence[p.peek().text] >= least {
		operator := p.next()
		left = newNode(operator, Binary, left, p.binary(precedence[operator.text]+1))
	}
	return left
}

func (p *parser) unary() *Node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxNesting {
		p.fail("it is nested too deeply; split it up")
	}
	switch t := p.peek(); {
	case slices.Contains([]string{"+", "-", "!", "~"}, t.text):
		return newNode(p.next(), Unary, p.unary())
	case t.isNumber():
		return newNode(p.next(), Number)
	case t.isName():
		return p.nameOrCall()
	case p.accept("("):
		return p.parenthesized()
	}
	p.unexpected("a value")
	return nil
}

// parenthesized reads what follows an opening parenthesis: a cast, or an expression.
func (p *parser) parenthesized() *Node {
	first := p.peek()
	var words []string
	for _, isType := castKinds[first.text]; isType; _, isType = castKinds[p.peek().text] {
		words = append(words, p.next().text)
	}
	if words == nil {
		inner := p.conditional()
		if p.expect(")"); inner != nil {
			inner.parenthesized = true
		}
		return inner
	}
	p.expect(")")
	return newNode(token{strings.Join(words, " "), first.at}, Cast, p.unary())
}

// nameOrCall reads a name, with its arguments or its subscripts if it has any.
func (p *parser) nameOrCall() *Node {
	n := &Node{token: p.next(), form: Name}
	if p.tree.script && p.accept("[") {
		return p.elementOrReduction(n)
	}
	if !p.accept("(") {
		p.tree.Names = append(p.tree.Names, n.text)
		return n
	}
	n.form = Call
	p.tree.CallsComplex = p.tree.CallsComplex || isComplexFunction(n)
	for more := p.peek().text != ")"; more; more = p.accept(",") {
		n.args = append(n.args, p.conditional())
	}
	p.expect(")")
	return n
}
