package csrc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A node is an expression or a statement. Its kind says what its parts are.
type node struct {
	kind       kind
	text       string // a name or an operator
	parts      []*node
	number     int64
	shape      *Shape
	local      bool // of a declaration: the variable is in local memory
	start, end int  // of a loop: the part of the body that it repeats, as positions among the tokens
}

type kind uint8

const (
	unknownNode kind = iota // a literal that is no integer
	numberNode
	nameNode
	callNode    // text(parts...)
	indexNode   // parts[0][parts[1]], and also *p and p->member, whose index is 0
	memberNode  // parts[0].member
	castNode    // (shape) parts[0]
	sizeofNode  // sizeof(shape)
	listNode    // {parts...}, or (parts...)
	unaryNode   // text parts[0]
	binaryNode  // parts[0] text parts[1]
	assignNode  // parts[0] = parts[1], or with the operator text before the =; also ++ and --
	postfixNode // parts[0]++ or parts[0]--, which is the assignment in parts[1]
	choiceNode  // parts[0] ? parts[1] : parts[2], and also an if statement

	blockNode       // {parts...}
	declarationNode // shape text = parts[0]
	loopNode        // for (; parts[0]; parts[2]) parts[1]
	switchNode      // switch (parts[0]) parts[1]
	labelNode       // text is "case" for the labels of a switch
	jumpNode        // text is return, break, continue or goto; parts[0] is what is returned
)

// A body is the parsed body of a function.
type body struct {
	root     *node
	size     int // in tokens
	scope    *scope
	calls    []*node
	jumps    []int            // the positions of return, break, continue and goto
	assigned map[string][]int // for each name, the positions at which it is assigned or its address is taken, in order
}

// holds counts how many of some positions, which are in order, lie within a loop.
func (n *node) holds(positions []int) int {
	first, _ := slices.BinarySearch(positions, n.start)
	last, _ := slices.BinarySearch(positions, n.end+1)
	return last - first
}

// maxSyntaxDepth limits how deep expressions and statements lie within one another, a chain such as a+b+c included.
const maxSyntaxDepth = 2000

// A bodyParser reads statements and expressions. At the first thing that it does not understand it gives up, by
// dropping the remaining tokens.
type bodyParser struct {
	parser
	body
	nesting int
	failed  bool
}

func newBodyParser(tokens []token, s *scope) *bodyParser {
	return &bodyParser{parser: parser{scope: s, tokens: tokens}, body: body{size: len(tokens), scope: s, assigned: map[string][]int{}}}
}

// parseBody returns nil unless it understands every token.
func parseBody(tokens []token, outer *scope) *body {
	p := newBodyParser(tokens, newScope(outer))
	if p.root = p.block(); p.failed || len(p.tokens) > 0 {
		return nil
	}
	return &p.body
}

// parseExpression returns an unknownNode unless the tokens are one expression.
func parseExpression(tokens []token, s *scope) *node {
	// Only a type can hold a brace, and the expressions within that type would be parsed again at every level.
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.text == "{" }) {
		p := newBodyParser(tokens, s)
		if n := p.expression(); !p.failed && len(p.tokens) == 0 {
			return n
		}
	}
	return &node{}
}

func (p *bodyParser) fail() *node {
	p.failed, p.tokens = true, nil
	return &node{}
}

func (p *bodyParser) expect(text string) {
	if !p.accept(text) {
		p.fail()
	}
}

func (p *bodyParser) position() int { return p.size - len(p.tokens) }

func (p *bodyParser) second() string { return firstText(p.tokens[min(1, len(p.tokens)):]) }

// descend counts one more level of nesting.
func (p *bodyParser) descend() {
	if p.nesting++; p.nesting > maxSyntaxDepth {
		p.fail()
	}
}

func (p *bodyParser) restore(nesting int) { p.nesting = nesting }

func (p *bodyParser) block() *node {
	n := &node{kind: blockNode}
	for len(p.tokens) > 0 && p.peek() != "}" {
		n.parts = p.statements(n.parts)
	}
	return n
}

// statement reads the one statement that an if or a loop governs.
func (p *bodyParser) statement() *node {
	n := &node{kind: blockNode, parts: p.statements(nil)}
	for len(n.parts) > 0 && n.parts[len(n.parts)-1].kind == labelNode {
		n.parts = p.statements(n.parts)
	}
	return n
}

// statements appends the nodes of one statement, of which a declaration may have several.
func (p *bodyParser) statements(to []*node) []*node {
	defer p.restore(p.nesting)
	p.descend()
	for annotations[p.peek()] {
		p.take()
		p.group()
	}
	switch word := p.peek(); {
	case p.accept(";"):
		return append(to, &node{kind: blockNode})
	case p.accept("{"):
		to = append(to, p.block())
		p.expect("}")
		return to
	case p.accept("if"):
		n := &node{kind: choiceNode, parts: []*node{p.parenthesized(), p.statement(), {kind: blockNode}}}
		if p.accept("else") {
			n.parts[2] = p.statement()
		}
		return append(to, n)
	case word == "for" || word == "while" || word == "do":
		return append(to, p.loop())
	case p.accept("switch"):
		return append(to, &node{kind: switchNode, parts: []*node{p.parenthesized(), p.statement()}})
	case word == "case" || word == "default":
		p.until(":")
		p.expect(":")
		return append(to, &node{kind: labelNode, text: "case"})
	case isIdentifier(word) && p.second() == ":":
		p.tokens = p.tokens[2:]
		return append(to, &node{kind: labelNode})
	case jumpWords[word]:
		p.jumps = append(p.jumps, p.position())
		return append(to, &node{kind: jumpNode, text: p.take(), parts: []*node{p.optional(";")}})
	case p.startsType(word) || isIdentifier(word) && isIdentifier(p.second()) && word != "sizeof" && !asmWords[word]:
		return p.declaration(to)
	}
	return append(to, p.optional(";"))
}

var (
	jumpWords = setOf("return break continue goto")
	asmWords  = wordSet("asm")
)

func (p *bodyParser) parenthesized() *node {
	p.expect("(")
	return p.optional(")")
}

// optional reads an expression, if there is one, and the token that ends it.
func (p *bodyParser) optional(end string) *node {
	n := &node{kind: blockNode}
	if p.peek() != end {
		n = p.expression()
	}
	p.expect(end)
	return n
}

// loop returns a block that holds a loop and what initializes it.
func (p *bodyParser) loop() *node {
	outer, n := &node{kind: blockNode}, &node{kind: loopNode}
	keyword := p.take()
	if keyword == "for" {
		p.expect("(")
		outer.parts = p.statements(nil)
	}
	n.start = p.position()
	switch keyword {
	case "for":
		condition, step := p.optional(";"), p.optional(")")
		n.parts = []*node{condition, p.statement(), step}
	case "while":
		n.parts = []*node{p.parenthesized(), p.statement(), {}}
	default:
		repeated := p.statement()
		p.expect("while")
		n.parts = []*node{{}, repeated, p.parenthesized()}
		p.expect(";")
	}
	n.end = p.position()
	outer.parts = append(outer.parts, n)
	return outer
}

func (p *bodyParser) startsType(word string) bool {
	shape, _ := p.parser.scope.find(word)
	return shape != nil || word == "typedef" || qualifiers[word] || basicWords[word] || tagWords[word] || typeofWords[word] ||
		addressSized[word] || spec.Builtin(word) != nil
}

func (p *bodyParser) declaration(to []*node) []*node {
	base := p.specifiers()
	for more := true; more; more = p.accept(",") {
		d := p.declarator(base)
		n := &node{kind: declarationNode, text: d.name, shape: d.shape, local: d.local, parts: []*node{{}}}
		if p.accept("=") {
			n.parts[0] = p.assignment()
		}
		if !d.typedef {
			to = append(to, n)
		}
	}
	p.expect(";")
	return to
}

func (p *bodyParser) expression() *node {
	n := p.assignment()
	if p.peek() == "," {
		n = &node{kind: listNode, parts: []*node{n}}
		for p.accept(",") {
			n.parts = append(n.parts, p.assignment())
		}
	}
	return n
}

// precedence is that of the binary operators; a greater one binds more tightly.
var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (p *bodyParser) assignment() *node {
	defer p.restore(p.nesting)
	p.descend()
	left := p.binary(1)
	if p.accept("?") {
		return &node{kind: choiceNode, parts: []*node{left, p.optional(":"), p.assignment()}}
	}
	if op, ok := strings.CutSuffix(p.peek(), "="); ok && precedence[p.peek()] == 0 {
		p.take()
		p.changes(left)
		return &node{kind: assignNode, text: op, parts: []*node{left, p.assignment()}}
	}
	return left
}

// changes records that target, if it is a variable, may change here.
func (p *bodyParser) changes(target *node) {
	if target.kind == nameNode {
		p.assigned[target.text] = append(p.assigned[target.text], p.position())
	}
}

func (p *bodyParser) binary(least int) *node {
	defer p.restore(p.nesting)
	left := p.unary()
	for precedence[p.peek()] >= least {
		p.descend()
		op := p.take()
		left = &node{kind: binaryNode, text: op, parts: []*node{left, p.binary(precedence[op] + 1)}}
	}
	return left
}

func (p *bodyParser) unary() *node {
	defer p.restore(p.nesting)
	p.descend()
	switch op := p.peek(); op {
	case "++", "--":
		p.take()
		return p.increment(op, p.unary())
	case "*":
		p.take()
		return dereference(p.unary())
	case "&", "+", "-", "~", "!":
		n := &node{kind: unaryNode, text: p.take(), parts: []*node{p.unary()}}
		if op == "&" {
			p.changes(n.parts[0])
		}
		return n
	case "sizeof":
		if p.take(); p.peek() == "(" && p.startsType(p.second()) {
			return &node{kind: sizeofNode, shape: p.typeName()}
		}
		calls := p.calls
		p.unary()
		p.calls = calls // the operand is not evaluated
		return &node{}
	case "(":
		if p.startsType(p.second()) {
			return &node{kind: castNode, shape: p.typeName(), parts: []*node{p.unary()}}
		}
	}
	return p.postfix(p.primary())
}

func dereference(pointer *node) *node {
	return &node{kind: indexNode, parts: []*node{pointer, {kind: numberNode}}}
}

func (p *bodyParser) increment(op string, target *node) *node {
	p.changes(target)
	return &node{kind: assignNode, text: op[:1], parts: []*node{target, {kind: numberNode, number: 1}}}
}

// typeName reads a type in parentheses.
func (p *bodyParser) typeName() *Shape {
	p.take()
	shape := p.declarator(p.specifiers()).shape
	p.expect(")")
	return shape
}

func (p *bodyParser) postfix(n *node) *node {
	for {
		switch op := p.peek(); op {
		case "[":
			p.take()
			n = &node{kind: indexNode, parts: []*node{n, p.optional("]")}}
		case "(":
			if p.take(); n.kind != nameNode {
				return p.fail()
			}
			n = &node{kind: callNode, text: n.text, parts: p.list(")")}
			p.calls = append(p.calls, n)
		case ".", "->":
			if p.take() == "->" {
				n = dereference(n)
			}
			p.take()
			n = &node{kind: memberNode, parts: []*node{n}}
		case "++", "--":
			n = &node{kind: postfixNode, parts: []*node{n, p.increment(p.take(), n)}}
		default:
			return n
		}
		p.descend()
	}
}

func (p *bodyParser) primary() *node {
	switch text := p.take(); {
	case text == "(" && p.accept("{"): // a statement as an expression, which macros use
		n := p.block()
		p.expect("}")
		p.expect(")")
		return n
	case text == "(":
		return p.optional(")")
	case text == "{":
		return &node{kind: listNode, parts: p.list("}")}
	case asmWords[text]:
		p.until(";")
		return &node{}
	case isIdentifier(text):
		return &node{kind: nameNode, text: text}
	case isDigit(text, 0) || len(text) > 1 && text[0] == '.':
		if n, err := strconv.ParseUint(strings.TrimRight(text, "uUlL"), 0, 63); err == nil {
			return &node{kind: numberNode, number: int64(n)}
		}
		return &node{}
	case strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'"):
		for strings.HasPrefix(p.peek(), `"`) {
			p.take()
		}
		return &node{}
	}
	return p.fail()
}

// list reads the arguments of a call or the elements of an initializer, and the token that ends them.
func (p *bodyParser) list(end string) (parts []*node) {
	for more := true; more && p.peek() != end; more = p.accept(",") {
		switch {
		case p.peek() == "." || p.peek() == "[": // a designator
			p.until("=")
			p.take()
		case end == ")" && p.startsType(p.peek()): // as in vec_step(float4)
			p.until(",", ")")
			continue
		}
		parts = append(parts, p.assignment())
	}
	p.expect(end)
	return parts
}
