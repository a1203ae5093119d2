package csrc

import (
	"errors"
	"slices"
	"strconv"
)

// A macro is what one #define says.
type macro struct {
	function bool
	variadic bool // the last parameter takes the remaining arguments
	params   []string
	body     []token

	// For the inliner, which does not know the conditions:
	scope    int  // the branch within which the definition surely holds: 0 for the whole source, -1 for none
	rivalled bool // outside that branch, another may
}

// parseMacro reads the tokens that follow #define.
func parseMacro(tokens []token) (name string, m *macro) {
	if len(tokens) < 2 || tokens[1].text != "(" || tokens[1].spaced {
		return firstText(tokens), &macro{body: tokens[min(1, len(tokens)):]}
	}
	m = &macro{function: true}
	for i := 2; i < len(tokens); i++ {
		switch text := tokens[i].text; {
		case text == ")":
			m.body = tokens[i+1:]
			return tokens[0].text, m
		case isIdentifier(text):
			m.params = append(m.params, text)
		case text == "." && !m.variadic:
			m.variadic = true
			if !isIdentifier(tokens[i-1].text) {
				m.params = append(m.params, "__VA_ARGS__")
			}
		}
	}
	return tokens[0].text, m
}

// Limits on the expansion of one source. Past them, the members of its structs stay unknown.
const (
	maxExpansion  = 1 << 23 // tokens read and produced
	maxMacroDepth = 256
)

var errExpansion = errors.New("macros expand too far")

// An expander replaces macros as the preprocessor does.
type expander struct {
	macros map[string]*macro
	used   func(name string, m *macro) // if set, it is told of each expansion
	spent  int
	depth  int
}

// A pending token carries the names of the macros that produced it, which must not expand within it again.
type pending struct {
	token
	from *origin
}

type origin struct {
	name  string
	outer *origin
	depth int
}

func (o *origin) has(name string) bool {
	for ; o != nil; o = o.outer {
		if o.name == name {
			return true
		}
	}
	return false
}

func (o *origin) within(name string) *origin {
	inner := &origin{name: name, outer: o}
	if o != nil {
		inner.depth = o.depth + 1
	}
	return inner
}

func (e *expander) expand(tokens []token) ([]token, error) {
	in := make([]pending, len(tokens))
	for i, t := range tokens {
		in[i].token = t
	}
	out, err := e.rescan(in)
	result := make([]token, len(out))
	for i, p := range out {
		result[i] = p.token
	}
	return result, err
}

func (e *expander) rescan(in []pending) (out []pending, err error) {
	e.depth++
	defer func() { e.depth-- }()
	stack := slices.Clone(in) // the next token is the last
	slices.Reverse(stack)
	for len(stack) > 0 {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		m := e.macros[next.text]
		if m == nil || next.from.has(next.text) || m.function && (len(stack) == 0 || stack[len(stack)-1].text != "(") {
			out = append(out, next)
			continue
		}
		if e.used != nil {
			e.used(next.text, m)
		}
		var args [][]pending
		if m.function {
			before := len(stack)
			args, stack = m.takeArguments(stack)
			e.spent += before - len(stack)
		}
		from := next.from.within(next.text)
		if e.spent > maxExpansion || e.depth > maxMacroDepth || from.depth > maxMacroDepth {
			return nil, errExpansion
		}
		body, err := e.substitute(m, args, from)
		if err != nil {
			return nil, err
		}
		slices.Reverse(body)
		stack = append(stack, body...)
	}
	return out, nil
}

// takeArguments pops a parenthesized argument list.
func (m *macro) takeArguments(stack []pending) (args [][]pending, rest []pending) {
	args = make([][]pending, 1)
	depth := 0
	for i := len(stack) - 2; i >= 0; i-- {
		switch text := stack[i].text; {
		case text == ")" && depth == 0:
			return args, stack[:i]
		case text == "," && depth == 0 && (!m.variadic || len(args) < len(m.params)):
			args = append(args, nil)
			continue
		case text == "(":
			depth++
		case text == ")":
			depth--
		}
		args[len(args)-1] = append(args[len(args)-1], stack[i])
	}
	return args, nil
}

// substitute returns m's body with its parameters replaced and its # and ## applied.
func (e *expander) substitute(m *macro, args [][]pending, from *origin) (out []pending, err error) {
	bodyIs := func(i int, text string) bool { return 0 <= i && i < len(m.body) && m.body[i].text == text }
	operand := 0 // where in out the left side of a ## would begin
	for i, t := range m.body {
		if t.text == "##" || t.text == "#" && m.function {
			continue
		}
		piece := []pending{{token: t}}
		if p := slices.Index(m.params, t.text); p >= len(args) {
			piece = nil
		} else if p >= 0 {
			piece = args[p]
			if bodyIs(i-1, "#") {
				piece = stringize(piece)
			} else if !bodyIs(i-1, "##") && !bodyIs(i+1, "##") {
				if piece, err = e.rescan(piece); err != nil {
					return nil, err
				}
			}
		}
		if !bodyIs(i-1, "##") {
			operand = len(out)
		} else if len(out) > operand && len(piece) > 0 && out[len(out)-1].text != "," {
			last := &out[len(out)-1]
			last.text += piece[0].text
			e.spent += len(last.text)
			last.from, piece = from, piece[1:]
		}
		for _, p := range piece {
			if !p.from.has(p.text) { // a name that was once barred from expanding stays so
				p.from = from
			}
			out = append(out, p)
			e.spent += 1 + len(p.text)/16
		}
		if e.spent++; e.spent > maxExpansion {
			return nil, errExpansion
		}
	}
	return out, nil
}

func stringize(arg []pending) []pending {
	tokens := make([]token, len(arg))
	for i, p := range arg {
		tokens[i] = p.token
	}
	return []pending{{token: token{text: strconv.Quote(join(tokens))}}}
}
