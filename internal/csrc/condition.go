package csrc

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Guess reads the source under the conditions that would hold if the compiler's own macros were just those of
// predefined. No list of them is complete, so a build of Checked must confirm the result.
func (u *Unit) Guess(predefined map[string]int) *Declarations {
	return u.declarations(func(_ int, l *line, e *expander) bool { return holds(l, e, predefined) })
}

// holds evaluates the directive that opens a conditional branch.
func holds(l *line, e *expander, predefined map[string]int) bool {
	defined := func(name string) bool {
		_, ok := predefined[name]
		return ok || e.macros[name] != nil
	}
	directive, rest := l.directive()
	switch directive {
	case "ifdef", "elifdef":
		return defined(firstText(rest))
	case "ifndef", "elifndef":
		return !defined(firstText(rest))
	case "else":
		return true
	}
	var condition []token
	for p := (parser{tokens: rest}); len(p.tokens) > 0; {
		next := p.tokens[0]
		if p.take() == "defined" {
			name := p.peek()
			if inside := p.group(); name == "(" {
				name = firstText(inside)
			}
			next.text = strconv.FormatInt(truth(defined(name)), 10)
		}
		condition = append(condition, next)
	}
	condition, _ = e.expand(condition) // a failure only makes the guess a poor one
	for i, t := range condition {
		if isIdentifier(t.text) {
			condition[i].text = strconv.Itoa(predefined[t.text])
		}
	}
	n, _ := newScope(nil).constant(condition)
	return n != 0
}

func opensBranch(directive string) bool { return nesting(directive) > 0 || alternates(directive) }

const (
	// ProbeFile is what a compiler's log calls the lines that Checked puts after the source.
	ProbeFile = "<probe>"

	reachedPrefix  = "__oclrun_reached_"
	surprisePrefix = "oclrun_surprise_"
)

// Checked returns the source with a check of d's conditions after it. For each branch that the compiler treats
// otherwise than d does, the program gains a kernel, whose name Corrected reads. If there is no such branch, the code
// in confirmed is compiled too, free of the source's macros.
func (u *Unit) Checked(d *Declarations, confirmed string) *Unit {
	if len(d.taken) == 0 && confirmed == "" {
		return u
	}
	checked := &Unit{files: append(slices.Clip(u.files), ProbeFile)}
	var check strings.Builder
	check.WriteString(NoWarnings + u.Epilogue(d))
	for i, l := range u.lines {
		checked.lines = append(checked.lines, l)
		if taken, isBranch := d.taken[i]; isBranch {
			checked.lines = append(checked.lines, l.replaced("#define "+reachedPrefix+strconv.Itoa(i)))
			// NVIDIA's compiler needs the kernel to have a parameter.
			fmt.Fprintf(&check, "#if defined(%s%d) != %d\n#define __oclrun_surprised\n"+
				"__kernel void %s%[2]d(__global char *__oclrun_p) {}\n#endif\n", reachedPrefix, i, truth(taken), surprisePrefix)
		}
	}
	lines, _ := splitLines(check.String()+"#ifndef __oclrun_surprised\n"+confirmed+"#endif\n", len(u.files))
	checked.lines = append(checked.lines, lines...)
	return checked
}

// Conditions returns the source without its code: just the directives on which its conditions depend.
func (u *Unit) Conditions() *Unit {
	bare := &Unit{files: u.files, lines: slices.Clone(u.lines)}
	for i, l := range bare.lines {
		name, rest := l.directive()
		if !opensBranch(name) && name != "endif" && name != "define" && name != "undef" && (name != "pragma" || firstText(rest) != "OPENCL") {
			bare.lines[i] = l.replaced("")
		}
	}
	return bare
}

// IsSurprise reports whether a kernel is one that Checked added.
func IsSurprise(kernel string) bool { return strings.HasPrefix(kernel, surprisePrefix) }

// Corrected returns what the source declares as the compiler saw it, given the kernels in a build of Checked.
func (u *Unit) Corrected(d *Declarations, kernels []string) *Declarations {
	if !slices.ContainsFunc(kernels, IsSurprise) {
		return d
	}
	built := setOf(strings.Join(kernels, " "))
	return u.declarations(func(i int, _ *line, _ *expander) bool { return d.taken[i] != built[surprisePrefix+strconv.Itoa(i)] })
}

// NoDeclarations returns what is known of a source that cannot be read.
func NoDeclarations() *Declarations { return parseDeclarations(nil) }

// declarations preprocesses and parses the source. It asks decide about each branch that can still be taken.
func (u *Unit) declarations(decide func(i int, l *line, e *expander) bool) *Declarations {
	e := expander{macros: map[string]*macro{}}
	var code, expanded []token
	flush := func() bool {
		tokens, err := e.expand(code)
		code, expanded = code[:0], append(expanded, tokens...)
		return err == nil
	}
	type conditional struct {
		active  bool // its present branch is compiled
		settled bool // no later branch can be
	}
	open := []conditional{{active: true}}
	taken, dormant := map[int]bool{}, map[string]bool{}
	for i, l := range u.lines {
		name, rest := l.directive()
		if nesting(name) > 0 {
			open = append(open, conditional{settled: !open[len(open)-1].active})
		}
		switch c := &open[len(open)-1]; {
		case opensBranch(name) && len(open) > 1:
			c.active = !c.settled && decide(i, &u.lines[i], &e)
			taken[i], c.settled = c.active, c.settled || c.active
		case nesting(name) < 0 && len(open) > 1:
			open = open[:len(open)-1]
		case !c.active:
			if name == "define" {
				dormant[firstText(rest)] = true
			}
		case name == "":
			code = append(code, l.tokens...)
		case name == "define" || name == "undef":
			if !flush() {
				return NoDeclarations()
			}
			macroName, m := parseMacro(rest)
			if e.macros[macroName] = m; name == "undef" {
				delete(e.macros, macroName)
			}
		}
	}
	if !flush() {
		return NoDeclarations()
	}
	maps.DeleteFunc(dormant, func(name string, _ bool) bool { return e.macros[name] != nil })
	d := parseDeclarations(expanded)
	d.taken, d.dormant = taken, dormant
	return d
}
