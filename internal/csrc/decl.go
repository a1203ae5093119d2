package csrc

import (
	"slices"
	"strings"
)

// MaxNesting limits how deep structs and arrays may lie within one another.
const MaxNesting = 64

// A Form is what the source says of a type, short of asking the compiler.
type Form uint8

// The forms.
const (
	Plain    Form = iota // a scalar or a vector, perhaps
	Enum                 // an integer
	Struct               // with known Members
	Array                // of Elem
	Opaque               // a union, a pointer, or a struct that could not be read
	Sizeless             // void, an image, a sampler, or a struct that is never defined: sizeof would break the build
)

// A Shape is a type as the source declares it.
type Shape struct {
	Form      Form
	Name      string // the words or the tag that its typedefs lead to
	Elem      *Shape
	Members   []Member
	Constants []string // of an Enum
}

// A Member is a named part of a struct.
type Member struct {
	Name  string
	Shape *Shape
}

// Declarations are the types and functions at the top level of a source.
type Declarations struct {
	named     map[string]*Shape // typedefs by name, and tags as "struct Tag"
	functions map[string]function
	dormant   map[string]bool // macros that the source defines only under conditions that do not hold
}

type function struct {
	params []string
	body   []token
}

func parseDeclarations(tokens []token) *Declarations {
	d := &Declarations{named: map[string]*Shape{}, functions: map[string]function{}}
	for p := (parser{decls: d, tokens: tokens}); len(p.tokens) > 0; {
		p.topLevel()
	}
	return d
}

// Lookup returns the shape of a type that a driver spells so, such as "struct Tag" or "float [4]".
func (d *Declarations) Lookup(spelling string) *Shape {
	p := parser{decls: d, tokens: tokenize(spelling)}
	base, _ := p.specifiers()
	return p.declarator(base).shape
}

// A parser reads declarations that a compiler has accepted. It skips what it does not understand.
type parser struct {
	decls  *Declarations
	tokens []token
	depth  int
}

func (p *parser) inner(tokens []token) *parser {
	return &parser{decls: p.decls, tokens: tokens, depth: p.depth + 1}
}

func (p *parser) peek() string { return firstText(p.tokens) }

func (p *parser) take() string {
	text := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return text
}

func (p *parser) accept(text string) bool {
	return p.peek() == text && p.take() == text
}

// group takes a bracketed group and returns what it holds. If no bracket is next, it takes one token.
func (p *parser) group() []token {
	depth := 0
	for i, t := range p.tokens {
		if depth += bracket(t.text); depth <= 0 {
			inside := p.tokens[min(1, i):i]
			p.tokens = p.tokens[i+1:]
			return inside
		}
	}
	p.tokens = nil
	return nil
}

func bracket(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// until takes the tokens before the next of the stops that is outside all brackets.
func (p *parser) until(stops ...string) []token {
	all := p.tokens
	for len(p.tokens) > 0 && !slices.Contains(stops, p.peek()) {
		p.group()
	}
	return all[:len(all)-len(p.tokens)]
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(words) {
		set[w], set["__"+w], set["__"+w+"__"] = true, true, true
	}
	return set
}

var (
	qualifiers = wordSet("const volatile restrict static extern inline __extension__ kernel " +
		"global local constant private generic read_only write_only read_write")
	annotations = map[string]bool{"__attribute__": true, "__attribute": true, "_Alignas": true, "_Pragma": true, "__kernel_exec": true}
	basicWords  = wordSet("unsigned signed char short int long float double")
)

// skipQualifiers skips the words that say nothing of a type's shape. The compiler applies them all the same.
func (p *parser) skipQualifiers() {
	for qualifiers[p.peek()] || annotations[p.peek()] {
		if annotations[p.take()] {
			p.group()
		}
	}
}

func (p *parser) topLevel() {
	base, typedef := p.specifiers()
	for {
		d := p.declarator(base)
		if typedef && d.name != "" {
			p.decls.named[d.name] = d.shape
		}
		if p.peek() == "{" {
			p.decls.functions[d.name] = function{p.paramNames(d.params), p.group()}
			return
		}
		if p.until(",", ";", "{"); p.peek() == "{" {
			p.group() // an initializer, or the body of something that was not understood
			return
		}
		if p.take() != "," {
			return
		}
	}
}

func (p *parser) paramNames(tokens []token) (names []string) {
	for _, param := range splitCommas(tokens) {
		inner := p.inner(param)
		base, _ := inner.specifiers()
		names = append(names, inner.declarator(base).name)
	}
	return names
}

func splitCommas(tokens []token) (parts [][]token) {
	for p := (parser{tokens: tokens}); len(p.tokens) > 0; p.take() {
		parts = append(parts, p.until(","))
	}
	return parts
}

// specifiers reads the part of a declaration that its declarators share.
func (p *parser) specifiers() (base *Shape, typedef bool) {
	for {
		p.skipQualifiers()
		switch word := p.peek(); {
		case word == "typedef":
			typedef = true
			p.take()
		case basicWords[word]:
			base = &Shape{Name: p.take()}
		case base != nil:
			return base, typedef
		case word == "struct" || word == "union" || word == "enum":
			base = p.tagged()
		case word == "__typeof__" || word == "__typeof" || word == "typeof":
			base = &Shape{Name: p.take()}
			p.group()
		case isIdentifier(word):
			base = p.decls.typeCalled(p.take())
		default:
			return &Shape{Form: Opaque}, typedef
		}
	}
}

func (d *Declarations) typeCalled(name string) *Shape {
	if shape := d.named[name]; shape != nil {
		return shape
	}
	if name == "void" || name == "sampler_t" || strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t") {
		return &Shape{Form: Sizeless, Name: name}
	}
	return &Shape{Name: name}
}

// tagged reads a struct, a union or an enum. All mentions of a tag share a Shape, which its definition fills in.
func (p *parser) tagged() *Shape {
	keyword := p.take()
	shape := &Shape{Form: Sizeless, Name: keyword}
	if p.skipQualifiers(); isIdentifier(p.peek()) {
		shape.Name += " " + p.take()
		if known := p.decls.named[shape.Name]; known != nil {
			shape = known
		}
		p.decls.named[shape.Name] = shape
	}
	if p.peek() != "{" {
		return shape
	}
	body := p.group()
	if keyword == "enum" {
		shape.Form = Enum
		for _, constant := range splitCommas(body) {
			shape.Constants = append(shape.Constants, firstText(constant))
		}
		return shape
	}
	shape.Form = Opaque
	if members, ok := p.inner(body).members(); ok && keyword == "struct" {
		shape.Form, shape.Members = Struct, members
	}
	return shape
}

// members reads the body of a struct. It fails unless it understands every token, so that no member is ever missed.
func (p *parser) members() (members []Member, ok bool) {
	if p.depth > MaxNesting {
		return nil, false
	}
	for p.skipQualifiers(); len(p.tokens) > 0; p.skipQualifiers() {
		if p.accept(";") {
			continue
		}
		if p.accept("_Static_assert") {
			p.group()
			continue
		}
		keyword := p.peek()
		base, _ := p.specifiers()
		if p.accept(";") { // no declarator: an anonymous struct lends its members; a tag or an enum adds none
			if base.Name == keyword && base.Form == Opaque {
				return nil, false
			} else if base.Name == keyword {
				members = append(members, base.Members...)
			}
			continue
		}
		for more := true; more; more = p.accept(",") {
			d := p.declarator(base)
			if d.name == "" || d.shape.Form == Sizeless {
				return nil, false
			}
			members = append(members, Member{d.name, d.shape})
		}
		if len(p.tokens) > 0 && !p.accept(";") {
			return nil, false
		}
	}
	return members, true
}

type declarator struct {
	name   string
	shape  *Shape
	params []token // of a function
}

func (p *parser) declarator(base *Shape) declarator {
	d := declarator{shape: base}
	for p.skipQualifiers(); p.accept("*"); p.skipQualifiers() {
		d.shape = &Shape{Form: Opaque, Name: "pointer"}
	}
	var nested []token
	if p.peek() == "(" {
		nested = p.group()
	} else if isIdentifier(p.peek()) {
		d.name = p.take()
	}
	for p.skipQualifiers(); p.peek() == "[" || p.peek() == "("; p.skipQualifiers() {
		if p.peek() == "(" {
			d.params = p.group()
		} else if len(p.group()) == 0 || d.shape.Form == Sizeless {
			d.shape = &Shape{Form: Sizeless, Name: "array"}
		} else {
			d.shape = &Shape{Form: Array, Elem: d.shape}
		}
	}
	if nested != nil && p.depth < MaxNesting {
		inner := p.inner(nested).declarator(d.shape)
		d.name, d.shape = inner.name, inner.shape
	}
	return d
}
