package expr

// This file reads what scripts add to expressions: statements, subscripts and reductions.

import (
	"slices"
	"strings"
)

// A Script is a parsed script. Its Names include those of the arrays that it subscripts or writes, and of its indices.
type Script struct {
	Tree
	Statements []Statement
}

// A Statement gives a value to a Name or an Element.
type Statement struct {
	Target   *Node
	Operator string // =, += or :=
	Value    *Node
}

// scriptHints are the hints that differ in a script.
var scriptHints = map[string]string{
	"[":       "write all the subscripts in one pair of brackets, as in x[r,c]",
	"=":       "a statement has one =; put ; or a new line between two, compare with ==, and name an axis as in mean[r](x[r,c])",
	";":       "",
	":":       "for a part of an axis, give its index a range, as in y[k in 1:n] or sum[k in 1:n](…)",
	"@":       "write a matrix product as sum[k](a[r,k] * b[k,c])",
	".":       "there are no methods; write exp(x), mean(x), y[c] = mean[r](x[r,c]), or for a transpose y[r,c] = x[c,r]",
	"#":       "a comment begins with //",
	endOfLine: "a statement goes on only while a bracket is open, or a line ends with an operator",
}

// ParseScript returns the statements of code, or its first syntax error.
func ParseScript(code string) (_ *Script, err error) {
	s := &Script{Tree: Tree{source: source{code, true}}}
	p := parser{tree: &s.Tree}
	var trailing []token
	if p.tokens, trailing, err = s.tokenize(); err != nil {
		return nil, err
	}
	for p.peek().text != "" {
		if p.accept(";") || p.accept(endOfLine) {
			continue
		}
		if s.Statements = append(s.Statements, p.statement()); !slices.Contains([]string{";", endOfLine, ""}, p.peek().text) {
			p.unexpected("an operator, or the end of the statement")
		}
	}
	if len(s.Statements) == 0 {
		p.fail("the script has no statement; write one such as y[r,c] = 2 * x[r,c]")
	}
	if p.err != nil {
		return nil, p.err
	}
	return s, s.finish(trailing)
}

func isComplexFunction(n *Node) bool {
	return n.form == Call && (n.text == "real" || n.text == "imag" || n.text == "conj" || n.text == "complex")
}

// Own is put before the names of a template. No user's name can begin with it.
const Own = "the "

// ParseWithin returns the script template, with the expression code in place of each name src. Its other names begin with Own.
// The expression keeps its own rules and messages.
func ParseWithin(template, code string) (*Script, error) {
	tree, err := Parse(code)
	if err != nil {
		return nil, err
	}
	if tree.root.Contains(func(n *Node) bool { // a script would take its own functions, and min(x) for a reduction
		if n.form == Call && !isComplexFunction(n) {
			e := emitter{source: tree.source}
			e.checkCall(n)
			err = e.err
		}
		return err != nil
	}) {
		return nil, err
	}
	s, err := ParseScript(template)
	if err != nil {
		return nil, err
	}
	var adapt func(n *Node) *Node
	adapt = func(n *Node) *Node {
		if n.at = 0; n.form == Name && n.text == "src" {
			return tree.root
		} else if n.form == Name {
			n.text, tree.Names = Own+n.text, append(tree.Names, Own+n.text)
		}
		for i, a := range n.args {
			n.args[i] = adapt(a)
		}
		return n
	}
	for i, st := range s.Statements {
		s.Statements[i].Target, s.Statements[i].Value = adapt(st.Target), adapt(st.Value)
	}
	s.Tree = *tree
	return s, s.finish(nil)
}

func (p *parser) statement() (s Statement) {
	switch t := p.peek(); {
	case precedence[t.text] > 0 || t.text == "?" || t.text == ":":
		p.fail("syntax error: a statement cannot begin with " + t.String() + "; to go on from the line before, end that with the operator")
	case !t.isName():
		p.unexpected("the name of what the statement writes")
	}
	s.Target = p.nameOrCall()
	switch s.Operator = p.peek().text; {
	case s.Target.form != Name && s.Target.form != Element:
		p.failAt(s.Target.token, "syntax error: a statement begins with what it writes, as in y = … or y[r,c] = …")
	case s.Operator == "=" || s.Operator == "+=" || s.Operator == ":=":
		p.next()
	case precedence[s.Operator] > 0 && p.tokens[1].text == "=":
		p.fail("syntax error: there is no " + s.Operator + "=; write it out, as in y = y " + s.Operator + " x")
	default:
		p.unexpected("=, += or :=")
	}
	s.Value = p.conditional()
	return s
}

// elementOrReduction reads what follows the name n and an opening bracket.
func (p *parser) elementOrReduction(n *Node) *Node {
	for more := true; more; more = p.accept(",") {
		n.args = append(n.args, p.subscript())
	}
	if p.expect("]"); !p.accept("(") {
		n.form, p.tree.Names = Element, append(p.tree.Names, n.text)
		return n
	}
	n.form, n.args = Reduction, append(n.args, p.conditional())
	p.expect(")")
	return n
}

func (p *parser) subscript() *Node {
	n := p.conditional()
	if n == nil || n.form != Name || !p.accept("in") {
		return n
	}
	lo := p.conditional()
	p.expect(":")
	return newNode(n.token, Range, lo, p.conditional())
}

// Errorf returns an error that gives the line and the column of n.
func (s *Script) Errorf(n *Node, format string, args ...any) error {
	return s.errorAt(n.at, format, args...)
}

// Line returns the number of the line that n is on.
func (s *Script) Line(n *Node) int { return strings.Count(s.code[:n.at], "\n") + 1 }

// CheckComments refuses a // comment that follows a value and may be a divisor: an expression whose names are all known.
func (s *Script) CheckComments(known func(name string) bool) error {
	for _, d := range s.divisors {
		if !d.tree.root.Contains(func(n *Node) bool {
			_, isFunction := functions[n.text]
			return slices.Contains([]Form{Name, Call, Element, Reduction}, n.form) && !isFunction && !IsConstant(n.text) && !known(n.text)
		}) {
			return s.misreadComment(d)
		}
	}
	return nil
}

// Contains reports whether n, or any part of it, passes a test.
func (n *Node) Contains(test func(*Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.args, func(a *Node) bool { return a.Contains(test) })
}

// Walk calls visit for n and for each part of it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, a := range n.args {
		a.Walk(visit)
	}
}

// Walk calls visit for each part of the target, and then of the value.
func (s Statement) Walk(visit func(*Node)) {
	s.Target.Walk(visit)
	s.Value.Walk(visit)
}

// String returns the statement with each operation in parentheses.
func (s Statement) String() string {
	return s.Target.String() + " " + s.Operator + " " + s.Value.String()
}

// String returns n with each operation in parentheses.
func (n *Node) String() string {
	var b strings.Builder
	n.print(&b, func(*Node) string { return "" })
	return b.String()
}

// print writes n. Where replace returns text for a part, that stands in its place.
func (n *Node) print(b *strings.Builder, replace func(*Node) string) {
	list := func(open string, args []*Node, between, end string) {
		for _, a := range args {
			b.WriteString(open)
			a.print(b, replace)
			open = between
		}
		b.WriteString(end)
	}
	if text := replace(n); text != "" {
		b.WriteString(text)
		return
	}
	switch last := len(n.args) - 1; n.form {
	case Number, Name:
		b.WriteString(n.text)
	case Call:
		b.WriteString(n.text + "(")
		list("", n.args, ", ", ")")
	case Cast:
		list("(("+n.text+")", n.args, "", ")")
	case Unary:
		list("("+n.text, n.args, "", ")")
	case Binary:
		list("(", n.args, " "+n.text+" ", ")")
	case Conditional:
		list("(", n.args[:2], " ? ", "")
		list(" : ", n.args[2:], "", ")")
	case Element:
		list(n.text+"[", n.args, ",", "]")
	case Range:
		list(n.text+" in ", n.args, ":", "")
	case Reduction:
		list(n.text+"[", n.args[:last], ",", "]")
		list("(", n.args[last:], "", ")")
	}
}
