package csrc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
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
	Name      string // the type or the tag that its typedefs lead to
	Elem      *Shape // of an Array, or what a pointer points to
	Members   []Member
	Constants []string // of an Enum
	length    []token  // of an Array
}

func (s *Shape) isPointer() bool { return s.Elem != nil && s.Form != Array }

// A Member is a named part of a struct.
type Member struct {
	Name  string
	Shape *Shape
}

// A scope holds the names that the top level of a source declares, or those within one function.
type scope struct {
	outer     *scope
	named     map[string]*Shape // typedefs by name, and tags as "struct Tag"
	local     map[string]bool   // the typedefs that put a variable in local memory
	constants map[string]int64  // enumerators, and integer constants of the top level
}

func newScope(outer *scope) *scope {
	return &scope{outer: outer, named: map[string]*Shape{}, local: map[string]bool{}, constants: map[string]int64{}}
}

func (s *scope) find(name string) (shape *Shape, local bool) {
	for ; s != nil; s = s.outer {
		if shape := s.named[name]; shape != nil {
			return shape, s.local[name]
		}
	}
	return nil, false
}

// Declarations are the types and functions at the top level of a source, under one set of conditions.
type Declarations struct {
	*scope
	functions map[string]*function
	kernels   []*function
	sizes     map[*Shape]int  // as leastSize has worked them out
	tokens    int             // how many the source has, with its macros expanded
	taken     map[int]bool    // for each conditional branch, by its line, whether it is compiled
	dormant   map[string]bool // macros that the source defines only under conditions that do not hold
}

type function struct {
	name       string
	result     *Shape
	params     []declarator
	tokens     []token // of the body
	isKernel   bool
	overloaded bool  // a call of the name may mean another function
	body       *body // nil if it could not be parsed
}

func parseDeclarations(tokens []token) *Declarations {
	d := &Declarations{scope: newScope(nil), functions: map[string]*function{}, sizes: map[*Shape]int{}, tokens: len(tokens)}
	for p := (parser{scope: d.scope, tokens: tokens}); len(p.tokens) > 0; {
		p.topLevel(d)
	}
	return d
}

// Lookup returns the shape of a type that a driver spells so, such as "struct Tag" or "float [4]".
func (d *Declarations) Lookup(spelling string) *Shape {
	p := parser{scope: d.scope, tokens: tokenize(spelling)}
	return p.declarator(p.specifiers()).shape
}

// ParamTypes returns the typedefs, tags and atomic types that the kernels' parameters name, as a driver spells them.
func (d *Declarations) ParamTypes() []string {
	var spellings []string
	for _, kernel := range d.kernels {
		for _, param := range kernel.params {
			if d.named[param.spelling] != nil || strings.HasPrefix(param.spelling, "atomic_") {
				spellings = append(spellings, param.spelling)
			}
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// leadingWords are the words that can stand before another in the name of a type.
var leadingWords = strings.Fields("const volatile __global __local __constant __private struct union enum unsigned signed long short")

// Respace puts the spaces back in the name of a type, such as "structTag": the specification lets a driver drop them.
// A name that means something as it is, or that no spaces give a meaning, stays.
func (d *Declarations) Respace(spelling string) string {
	name, _, _ := strings.Cut(spelling, "[")
	spaced, word := "", ""
	for rest := name; ; rest = rest[len(word):] {
		if d.named[rest] != nil || d.named[word+" "+rest] != nil || spec.Builtin(rest) != nil {
			return spaced + rest + spelling[len(name):]
		}
		i := slices.IndexFunc(leadingWords, func(word string) bool { return strings.HasPrefix(rest, word) })
		if i < 0 || strings.Count(spaced, " ") > len(leadingWords) {
			return spelling
		}
		word = leadingWords[i]
		spaced += word + " "
	}
}

// A parser reads declarations that a compiler has accepted. It skips what it does not understand.
type parser struct {
	scope  *scope
	tokens []token
	depth  int
	// What skipQualifiers has passed over:
	local, kernel, overloadable bool
}

func (p *parser) inner(tokens []token) *parser {
	return &parser{scope: p.scope, tokens: tokens, depth: p.depth + 1}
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
		if depth += Bracket(t.text); depth <= 0 {
			inside := p.tokens[min(1, i):i]
			p.tokens = p.tokens[i+1:]
			return inside
		}
	}
	p.tokens = nil
	return nil
}

// Bracket returns 1 for a token that opens a bracket of any kind, -1 for one that closes it, and otherwise 0.
func Bracket(text string) int {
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
	annotations = setOf("__attribute__ __attribute _Alignas _Pragma __kernel_exec")
	basicWords  = wordSet("unsigned signed char short int long float double")
	constWords  = wordSet("const constant")
	typeofWords = wordSet("typeof")
	tagWords    = setOf("struct union enum")
)

// skipQualifiers skips the words that say nothing of a type's shape. The compiler applies them all the same.
func (p *parser) skipQualifiers() {
	for qualifiers[p.peek()] || annotations[p.peek()] {
		word := p.take()
		p.local = p.local || word == "local" || word == "__local"
		p.kernel = p.kernel || strings.Contains(word, "kernel")
		if annotations[word] && slices.ContainsFunc(p.group(), func(t token) bool { return strings.Contains(t.text, "overloadable") }) {
			p.overloadable = true
		}
	}
}

func (p *parser) topLevel(decls *Declarations) {
	p.kernel, p.overloadable = false, false
	base := p.specifiers()
	for {
		d := p.declarator(base)
		if p.peek() == "{" {
			f := &function{name: d.name, result: d.shape, params: p.params(d.params), tokens: p.group()}
			f.isKernel = p.kernel
			f.overloaded = p.overloadable || decls.functions[f.name] != nil
			f.body = parseBody(f.tokens, p.scope)
			if decls.functions[f.name] = f; f.isKernel {
				decls.kernels = append(decls.kernels, f)
			}
			return
		}
		initialized := p.accept("=")
		rest := p.until(",", ";", "{")
		if p.peek() == "{" {
			p.group() // an initializer, or the body of something that was not understood
			return
		}
		if initialized && base.constant {
			if n, ok := p.scope.constant(rest); ok && d.shape.isInteger() {
				p.scope.constants[d.name] = n
			}
		}
		if p.take() != "," {
			return
		}
	}
}

func (p *parser) params(tokens []token) (params []declarator) {
	for _, param := range splitCommas(tokens) {
		inner := p.inner(param)
		d := inner.declarator(inner.specifiers())
		if d.shape.Elem != nil { // an array is passed as a pointer
			d.shape = &Shape{Form: Opaque, Name: "pointer", Elem: d.shape.Elem}
		}
		params = append(params, d)
	}
	return params
}

func splitCommas(tokens []token) (parts [][]token) {
	for p := (parser{tokens: tokens}); len(p.tokens) > 0; p.take() {
		parts = append(parts, p.until(","))
	}
	return parts
}

// A specifier is the part of a declaration that its declarators share.
type specifier struct {
	shape                    *Shape
	spelling                 string // of a typedef or a tag
	typedef, local, constant bool
}

func (p *parser) specifiers() (s specifier) {
	p.local = false
	var basic []string
	for {
		before := p.tokens
		p.skipQualifiers()
		s.local = s.local || p.local
		s.constant = s.constant || slices.ContainsFunc(before[:len(before)-len(p.tokens)], func(t token) bool { return constWords[t.text] })
		switch word := p.peek(); {
		case word == "typedef":
			s.typedef = true
			p.take()
		case basicWords[word] && len(basic) < len(basicWords):
			basic = append(basic, strings.Trim(p.take(), "_"))
			s.shape = &Shape{Name: basicName(basic)}
		case s.shape != nil:
			return s
		case tagWords[word]:
			s.shape = p.tagged()
			s.spelling = s.shape.Name
		case typeofWords[word]:
			s.shape = &Shape{Name: p.take()}
			p.group()
		case isIdentifier(word):
			s.spelling = p.take()
			var local bool
			if s.shape, local = p.scope.find(word); s.shape == nil {
				s.shape = builtinShape(word)
			}
			s.local = s.local || local
		default:
			s.shape = &Shape{Form: Opaque}
			return s
		}
	}
}

// basicName returns OpenCL's one word for a type that C spells with several, such as "unsigned short int".
func basicName(words []string) string {
	name := ""
	for _, word := range words {
		if word != "signed" && word != "unsigned" && word != "int" {
			name += word
		}
	}
	if slices.Contains(words, "unsigned") {
		return "u" + cmp.Or(name, "int")
	}
	return cmp.Or(name, "int")
}

func builtinShape(name string) *Shape {
	if name == "void" || name == "sampler_t" || strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t") {
		return &Shape{Form: Sizeless, Name: name}
	}
	return &Shape{Name: name}
}

var addressSized = setOf("size_t ptrdiff_t intptr_t uintptr_t")

func (s *Shape) isInteger() bool {
	t := spec.Builtin(s.Name)
	return s.Form == Enum || addressSized[s.Name] || t != nil && t.Kind.IsInteger()
}

// tagged reads a struct, a union or an enum. All mentions of a tag share a Shape, which its definition fills in.
func (p *parser) tagged() *Shape {
	keyword := p.take()
	shape := &Shape{Form: Sizeless, Name: keyword}
	if p.skipQualifiers(); isIdentifier(p.peek()) {
		shape.Name += " " + p.take()
		known := p.scope.named[shape.Name]
		if p.peek() != "{" {
			known, _ = p.scope.find(shape.Name)
		}
		shape = cmp.Or(known, shape)
		p.scope.named[shape.Name] = shape
	}
	if p.peek() != "{" {
		return shape
	}
	body := p.group()
	if keyword == "enum" {
		shape.Form, shape.Constants = Enum, p.enumerators(body)
		return shape
	}
	shape.Form = Opaque
	if members, ok := p.inner(body).members(); ok && keyword == "struct" {
		shape.Form, shape.Members = Struct, members
	}
	return shape
}

// enumerators returns the names in the body of an enum, and records the values that can be worked out.
func (p *parser) enumerators(body []token) (names []string) {
	next, known := int64(0), true
	for _, enumerator := range splitCommas(body) {
		names = append(names, firstText(enumerator))
		if len(enumerator) > 1 {
			next, known = p.scope.constant(enumerator[2:])
		}
		if known {
			p.scope.constants[firstText(enumerator)] = next
		}
		next++
	}
	return names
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
		base := p.specifiers()
		if p.accept(";") { // no declarator: an anonymous struct lends its members; a tag or an enum adds none
			if base.shape.Name == keyword && base.shape.Form == Opaque {
				return nil, false
			} else if base.shape.Name == keyword {
				members = append(members, base.shape.Members...)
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

// A declarator is one declared name. Its local says whether the variable itself is in local memory, and not merely
// what it points to.
type declarator struct {
	specifier
	name   string
	params []token // of a function
}

// declarator reads one declarator, and records it if it is a typedef.
func (p *parser) declarator(base specifier) declarator {
	d := declarator{specifier: base}
	p.local = base.local
	for p.skipQualifiers(); p.accept("*"); p.skipQualifiers() {
		d.shape, p.local = &Shape{Form: Opaque, Name: "pointer", Elem: d.shape}, false
	}
	d.local = p.local
	var nested []token
	if p.peek() == "(" {
		nested = p.group()
	} else if isIdentifier(p.peek()) {
		d.name = p.take()
	}
	for p.skipQualifiers(); p.peek() == "[" || p.peek() == "("; p.skipQualifiers() {
		if p.peek() == "(" {
			d.params = p.group()
		} else if length := p.group(); len(length) == 0 || d.shape.Form == Sizeless {
			d.shape = &Shape{Form: Sizeless, Name: "array", Elem: d.shape}
		} else {
			d.shape = &Shape{Form: Array, Elem: d.shape, length: length}
		}
	}
	if nested != nil && p.depth < MaxNesting {
		inner := p.inner(nested).declarator(d.specifier)
		d.name, d.specifier = inner.name, inner.specifier
	}
	if d.typedef && d.name != "" {
		p.scope.named[d.name], p.scope.local[d.name] = d.shape, d.local
	}
	return d
}
