package csrc

import (
	"slices"
	"strconv"
	"strings"
)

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
