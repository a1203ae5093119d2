package csrc

import (
	"maps"
	"slices"
	"strings"
)

// A Unit is a whole program, its includes inlined, that knows where each of its lines came from.
type Unit struct {
	files []string
	lines []line
	words map[string]bool // every token, under whatever condition
}

// Read returns the files, one after another, as a unit.
func Read(find Finder, files ...File) (*Unit, error) {
	u := &Unit{words: map[string]bool{}}
	in := &inliner{unit: u, find: find, headers: map[string]*header{}, macros: expander{macros: map[string]*macro{}}}
	for _, f := range files {
		if err := in.inline(f); err != nil {
			return nil, err
		}
	}
	for _, l := range u.lines {
		for _, t := range l.tokens {
			u.words[t.text] = true
		}
	}
	return u, nil
}

// Prepend puts lines of the runtime's own before the source. Mentions does not see them.
func (u *Unit) Prepend(f File) {
	lines, _ := splitLines(f.Text, len(u.files))
	u.files = append(u.files, f.Name)
	u.lines = append(lines, u.lines...)
}

// Has reports whether the source has a token, under whatever condition.
func (u *Unit) Has(token string) bool { return u.words[token] }

// Mentions reports whether match accepts any token of the source, even one that a condition leaves out.
func (u *Unit) Mentions(match func(token string) bool) bool {
	for word := range u.words {
		if match(word) {
			return true
		}
	}
	return false
}

// Defines reports whether the source has a #define or a typedef of name, under whatever condition.
func (u *Unit) Defines(name string) bool {
	if !u.words[name] {
		return false
	}
	var inTypedef bool
	var braces int // since the typedef began
	var last, beforeLast string
	for _, l := range u.lines {
		if directive, rest := l.directive(); directive == "define" && firstText(rest) == name {
			return true
		} else if directive != "" {
			continue
		}
		for _, t := range l.tokens {
			endsDeclarator := t.text == ";" || t.text == "," || t.text == "[" || t.text == "__attribute__"
			if inTypedef && braces == 0 && endsDeclarator && last == name && beforeLast != "typedef" {
				return true
			}
			switch t.text {
			case "typedef":
				inTypedef, braces = true, 0
			case "{":
				braces++
			case "}":
				braces--
			case ";":
				inTypedef = inTypedef && braces > 0
			}
			beforeLast, last = last, t.text
		}
	}
	return false
}

// Epilogue returns the directives that remove the source's macros, so that what follows means what it says. It leaves
// those that d shows never to have been defined: the name may be a macro of the driver's, as min is on PoCL.
func (u *Unit) Epilogue(d *Declarations) string {
	names := map[string]bool{}
	for _, l := range u.lines {
		if directive, rest := l.directive(); directive == "define" && isIdentifier(firstText(rest)) && !d.dormant[rest[0].text] {
			names["#undef "+rest[0].text+"\n"] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(names)), "")
}
