// Package expr compiles the expressions of package num: OpenCL C expressions with scalar meaning. It parses and types
// them itself, so that a mistake is reported in the user's own terms, and so that the code for vectors, where OpenCL C
// has other rules, can be made to mean the same. It never calls a driver.
package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on an expression, far above real use.
const (
	maxTokens  = 10_000
	maxNesting = 500
)

// Index is the name of the element's index.
const Index = "i"

// Reserved returns what a name means that no variable may have, and "" for any other. A variable called long would turn
// (long) - 1 into a cast.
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
	// Names are those that stand for values, in the order of their first use.
	Names []string

	code string
	root *node
}

type form uint8

const (
	number form = iota
	name
	call
	cast
	unary
	binary
	conditional
)

// A node is a part of the expression. Its token is the number, the name, the type or the operator.
type node struct {
	token
	form form
	args []*node
}

type token struct {
	text string // "" at the end
	at   int    // in bytes
}

func (t token) String() string {
	if t.text == "" {
		return "the end"
	}
	return fmt.Sprintf("%q", t.text)
}

// errorAt returns an error that quotes the code and points into it.
func errorAt(code string, t token, format string, args ...any) error {
	return fmt.Errorf("in %q, at character %d: %s", code, utf8.RuneCountInString(code[:t.at])+1, fmt.Sprintf(format, args...))
}

var (
	// A number is taken as C's preprocessor takes it, with whatever clings to it, and judged later.
	tokenPattern = regexp.MustCompile(`(?s)(?P<blank>[\s\p{Z}\x{FEFF}]+|/\*.*?\*/|//[^\n]*)|` +
		`0[xX](?:[pP][-+]|[\w.])*|\.?\d(?:[eE][-+]|[\w.])*|[\pL_][\pL\d_]*|<<|>>|[<>=!]=|&&|\|\||\+\+|--|.`)
	numberPattern = regexp.MustCompile(`^\.?\d`)
	namePattern   = regexp.MustCompile(`^[\pL_]`)
)

func tokenize(code string) (tokens []token) {
	for _, m := range tokenPattern.FindAllStringSubmatchIndex(code, -1) {
		if blank := m[2] >= 0; !blank {
			tokens = append(tokens, token{code[m[0]:m[1]], m[0]})
		}
	}
	return append(tokens, token{"", len(code)})
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

// hints are for what people write out of other habits.
var hints = map[string]string{
	"[":  "an array's name stands for its element i; for a neighbour, pass a shifted slice under another name",
	"=":  "an expression assigns nothing; to compare, write ==",
	";":  "write one expression, with no semicolon",
	"*":  "for a power, write pow(x, y)",
	".":  "write a function by its OpenCL name, as in exp(x)",
	"++": "an expression changes none of its values; for two signs, put a space between them",
	"--": "an expression changes none of its values; for two signs, put a space between them",
}

type parser struct {
	tree   *Tree
	tokens []token
	depth  int
	err    error // the first; after it the parser sees only the end
}

// Parse reads code.
func Parse(code string) (*Tree, error) {
	p := parser{tree: &Tree{code: code}, tokens: tokenize(code)}
	if len(p.tokens) > maxTokens {
		return nil, fmt.Errorf("the expression has more than %d names, numbers and operators; split it up", maxTokens)
	}
	p.tree.root = p.conditional()
	if p.peek().text != "" {
		p.unexpected("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.tree, nil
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
	if hint, ok := hints[p.peek().text]; ok {
		message += "; " + hint
	}
	p.fail(message)
}

func (p *parser) fail(message string) {
	if p.err == nil {
		p.err = errorAt(p.tree.code, p.peek(), "%s", message)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) conditional() *node {
	condition := p.binary(1)
	t := p.peek()
	if !p.accept("?") {
		return condition
	}
	yes := p.conditional()
	p.expect(":")
	return &node{t, conditional, []*node{condition, yes, p.conditional()}}
}

func (p *parser) binary(least int) *node {
	left := p.unary()
	for precedence[p.peek().text] >= least {
		operator := p.next()
		left = &node{operator, binary, []*node{left, p.binary(precedence[operator.text] + 1)}}
	}
	return left
}

func (p *parser) unary() *node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxNesting {
		p.fail("it is nested too deeply; split it up")
	}
	switch t := p.peek(); {
	case slices.Contains([]string{"+", "-", "!", "~"}, t.text):
		return &node{p.next(), unary, []*node{p.unary()}}
	case numberPattern.MatchString(t.text):
		return &node{p.next(), number, nil}
	case namePattern.MatchString(t.text):
		return p.named()
	case p.accept("("):
		return p.parenthesized()
	}
	p.unexpected("a value")
	return nil
}

// parenthesized reads what follows an opening parenthesis: a cast, or an expression.
func (p *parser) parenthesized() *node {
	first := p.peek()
	var words []string
	for _, isType := castKinds[first.text]; isType; _, isType = castKinds[p.peek().text] {
		words = append(words, p.next().text)
	}
	if words == nil {
		inner := p.conditional()
		p.expect(")")
		return inner
	}
	p.expect(")")
	return &node{token{strings.Join(words, " "), first.at}, cast, []*node{p.unary()}}
}

func (p *parser) named() *node {
	n := &node{token: p.next(), form: name}
	if !p.accept("(") {
		if !slices.Contains(p.tree.Names, n.text) {
			p.tree.Names = append(p.tree.Names, n.text)
		}
		return n
	}
	n.form = call
	for more := p.peek().text != ")"; more; more = p.accept(",") {
		n.args = append(n.args, p.conditional())
	}
	p.expect(")")
	return n
}
