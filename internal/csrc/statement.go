package csrc

import "github.com/oclrun/oclrun/spec"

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
