package csrc

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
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

const branchPrefix = "oclrun_branch_"

// BranchProbe returns a program whose kernels' names say which conditional branches of u the compiler takes.
// It returns "" if u has none.
func (u *Unit) BranchProbe() string {
	var b strings.Builder
	branches := false
	mark := func(i int) {
		fmt.Fprintf(&b, "__kernel void %s%d(__global char *__oclrun_p) {}\n", branchPrefix, i) // NVIDIA needs a parameter
	}
	mark(len(u.lines))
	for i, l := range u.lines {
		switch name, rest := l.directive(); {
		case nesting(name) > 0 || alternates(name):
			b.WriteString(l.text)
			mark(i)
			branches = true
		case name == "endif", name == "define", name == "undef", name == "pragma" && firstText(rest) == "OPENCL":
			b.WriteString(l.text)
		}
	}
	if !branches {
		return ""
	}
	return b.String()
}

// Declarations reads the source as the compiler saw it, given the names of the kernels in the BranchProbe.
func (u *Unit) Declarations(branches []string) (*Declarations, error) {
	taken := map[string]bool{}
	for _, name := range branches {
		taken[strings.TrimPrefix(name, branchPrefix)] = true
	}
	e := expander{macros: map[string]*macro{}}
	var code, expanded []token
	flush := func() error {
		tokens, err := e.expand(code)
		code, expanded = code[:0], append(expanded, tokens...)
		return err
	}
	dormant := map[string]bool{}
	active := []bool{true} // for each open conditional
	for i, l := range u.lines {
		name, rest := l.directive()
		if (nesting(name) < 0 || alternates(name)) && len(active) > 1 {
			active = active[:len(active)-1]
		}
		switch {
		case nesting(name) > 0 || alternates(name):
			active = append(active, taken[strconv.Itoa(i)])
		case !active[len(active)-1]:
			if name == "define" {
				dormant[firstText(rest)] = true
			}
		case name == "":
			code = append(code, l.tokens...)
		case name == "define" || name == "undef":
			if err := flush(); err != nil {
				return nil, err
			}
			macroName, m := parseMacro(rest)
			if e.macros[macroName] = m; name == "undef" {
				delete(e.macros, macroName)
			}
		}
	}
	if err := flush(); err != nil {
		return nil, err
	}
	maps.DeleteFunc(dormant, func(name string, _ bool) bool { return e.macros[name] != nil })
	d := parseDeclarations(expanded)
	d.dormant = dormant
	return d, nil
}
