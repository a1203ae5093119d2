package csrc

import (
	"slices"
	"strings"
)

// Placeholder is the name of the parameter that AddPlaceholders adds.
const Placeholder = "__oclrun_placeholder"

// AddPlaceholders gives an int to each kernel that is declared without parameters. NVIDIA's compiler cannot
// describe such a kernel, and fails the whole build. A kernel that the source also calls is left as it is. The parameter
// is no pointer, since clvk would not take NULL for it.
func (u *Unit) AddPlaceholders() {
	type place struct{ line, token int }
	var code []token
	var places []place
	uses := map[string]int{}
	for i, l := range u.lines {
		directive, _ := l.directive()
		for j, t := range l.tokens {
			if uses[t.text]++; directive == "" {
				code, places = append(code, t), append(places, place{i, j})
			}
		}
	}
	empty := map[string][]int{} // for each name, where in code its empty parameter lists begin
	for i, t := range code {
		if t.text != "kernel" && t.text != "__kernel" {
			continue
		}
		p := parser{tokens: code[i:]}
		p.skipQualifiers()
		p.accept("void")
		p.skipQualifiers()
		name, open := p.take(), len(code)-len(p.tokens)
		if p.accept("(") && (p.peek() == ")" || p.accept("void") && p.peek() == ")") {
			empty[name] = append(empty[name], open)
		}
	}
	var edits []int
	for name, opens := range empty {
		if uses[name] == len(opens) {
			edits = append(edits, opens...)
		}
	}
	for _, open := range edits {
		at := places[open+1] // of the void, or of the closing parenthesis
		l := &u.lines[at.line]
		l.tokens = slices.Clone(l.tokens)
		l.tokens[at.token].text = "int " + Placeholder + strings.TrimPrefix(code[open+1].text, "void")
		l.text = join(l.tokens) + strings.Repeat("\n", strings.Count(l.text, "\n"))
	}
}
