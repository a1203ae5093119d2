package csrc

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits on a source, far above real use.
const (
	MaxSize         = 16 << 20 // bytes, with its includes
	MaxIncludeDepth = 64
)

// A File is a named piece of source.
type File struct{ Name, Text string }

// A Finder returns the file that the file called from means by an include of name. The same file must always get the
// same Name. If there is none, the error is fs.ErrNotExist.
type Finder func(from, name string) (File, error)

// An inliner replaces each #include by the file's text. Drivers cannot be left to do it: they know nothing of an
// fs.FS, and PoCL 3.1 cannot take a folder with a space in its name.
//
// It does not know which conditions hold, so it inlines under all of them, and what it cannot inline becomes an
// #error, which fails the build only if the compiler reaches it.
type inliner struct {
	unit    *Unit
	find    Finder
	size    int
	headers map[string]*header
	stack   []string // the files being inlined
	open    []branch // the conditional branches that enclose the present line
	serial  int      // of the latest branch

	macros expander // the definitions seen so far, for an #include of a macro
}

type branch struct {
	serial  int
	unless  string // X, if the branch is an #ifndef X
	certain bool   // it is an include guard, so what it holds is included now or has been before
}

type header struct {
	lines []line
	guard string // the macro that keeps it from being included twice, if any
	// seenIn is the branch within which it has surely been included: 0 for the whole source, -1 for none. Skipping
	// it there keeps headers that include one another from multiplying.
	seenIn int
}

func (in *inliner) read(f File) (*header, error) {
	if h := in.headers[f.Name]; h != nil {
		return h, nil
	}
	if len(f.Text) > MaxSize {
		return nil, errTooLarge
	}
	text, err := decode(f.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	file := len(in.unit.files)
	in.unit.files = append(in.unit.files, f.Name)
	lines, unclosed := splitLines(text, file)
	if unclosed > 0 {
		return nil, fmt.Errorf("%s:%d: error: unterminated /* comment", f.Name, unclosed)
	}
	h := &header{lines: lines, seenIn: -1}
	if once := slices.IndexFunc(lines, isPragmaOnce); once >= 0 {
		guard := "__oclrun_once_" + strconv.Itoa(file)
		h.lines = slices.Concat(
			[]line{lines[once].replaced("#ifndef " + guard), lines[once].replaced("#define " + guard)},
			slices.DeleteFunc(slices.Clone(lines), isPragmaOnce),
			[]line{lines[len(lines)-1].replaced("#endif")})
	}
	if guard := guardOf(h.lines); in.macros.macros[guard] == nil { // two files may share a guard by mistake
		h.guard = guard
	}
	in.headers[f.Name] = h
	return h, nil
}

var errTooLarge = fmt.Errorf("the source, with its includes, is larger than %d MiB", MaxSize>>20)

func isPragmaOnce(l line) bool {
	name, rest := l.directive()
	return name == "pragma" && firstText(rest) == "once"
}

// replaced returns a line that stands where l does.
func (l line) replaced(text string) line {
	l.text, l.tokens = text+"\n", tokenize(text)
	return l
}

// guardOf returns X if lines are #ifndef X, #define X, anything, and the matching #endif.
func guardOf(lines []line) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return len(l.tokens) == 0 })
	if len(lines) < 3 {
		return ""
	}
	guard := undefinedTest(&lines[0])
	if name, rest := lines[1].directive(); name != "define" || firstText(rest) != guard {
		return ""
	}
	depth := 0
	for i := range lines {
		name, _ := lines[i].directive()
		depth += nesting(name)
		if depth == 1 && alternates(name) || (depth == 0) != (i == len(lines)-1) {
			return ""
		}
	}
	return guard
}

// undefinedTest returns X if l is #ifndef X or #if !defined(X).
func undefinedTest(l *line) string {
	name, rest := l.directive()
	if name == "ifndef" {
		return firstText(rest)
	}
	rest = slices.DeleteFunc(slices.Clone(rest), func(t token) bool { return t.text == "(" || t.text == ")" })
	if name == "if" && len(rest) == 3 && rest[0].text == "!" && rest[1].text == "defined" {
		return rest[2].text
	}
	return ""
}

// nesting returns by how much a directive changes the depth of conditionals.
func nesting(directive string) int {
	switch directive {
	case "if", "ifdef", "ifndef":
		return 1
	case "endif":
		return -1
	}
	return 0
}

func alternates(directive string) bool {
	return directive == "else" || strings.HasPrefix(directive, "elif")
}

// scope returns the innermost branch that may or may not be taken, or 0.
func (in *inliner) scope() branch {
	for _, b := range slices.Backward(in.open) {
		if !b.certain {
			return b
		}
	}
	return branch{}
}

func (in *inliner) isOpen(serial int) bool {
	_, found := slices.BinarySearchFunc(in.open, serial, func(b branch, serial int) int { return b.serial - serial })
	return found || serial == 0
}

func (in *inliner) inline(f File) error {
	h, err := in.read(f)
	if err != nil || h.guard != "" && in.isOpen(h.seenIn) {
		return err
	}
	if len(in.stack) > MaxIncludeDepth {
		return fmt.Errorf("%s: includes are nested more than %d deep", f.Name, MaxIncludeDepth)
	}
	h.seenIn = in.scope().serial
	in.stack = append(in.stack, f.Name)
	depth := len(in.open)
	for _, l := range h.lines {
		if in.size += len(l.text); in.size > MaxSize {
			return errTooLarge
		}
		name, rest := l.directive()
		switch name {
		case "include":
			if err := in.include(l, rest); err != nil {
				return err
			}
			continue
		case "line": // only some drivers honour it, and errors must read the same on all
			l = l.replaced("")
		case "define", "undef":
			in.note(name, rest)
		case "if", "elif":
			l = in.answerHasInclude(l)
			fallthrough
		default:
			in.follow(&l, h.guard != "" && len(in.open) == depth)
		}
		in.unit.lines = append(in.unit.lines, l)
	}
	in.stack = in.stack[:len(in.stack)-1]
	return nil
}

// follow keeps track of the open branches.
func (in *inliner) follow(l *line, guard bool) {
	name, _ := l.directive()
	if (nesting(name) < 0 || alternates(name)) && len(in.open) > 0 {
		in.open = in.open[:len(in.open)-1]
	}
	if nesting(name) > 0 || alternates(name) {
		in.serial++
		in.open = append(in.open, branch{serial: in.serial, unless: undefinedTest(l), certain: guard})
	}
}

// note records a #define or an #undef.
func (in *inliner) note(directive string, rest []token) {
	name, m := parseMacro(rest)
	old, scope := in.macros.macros[name], in.scope()
	switch {
	case directive == "undef":
		for _, h := range in.headers {
			if h.guard == name {
				h.seenIn = -1
			}
		}
		if scope.serial == 0 {
			delete(in.macros.macros, name)
		} else if old != nil {
			old.scope = -1
		}
	case old != nil && scope.unless == name && in.isOpen(old.scope): // a default, for a macro that has been given
	default:
		m.scope, m.rivalled = scope.serial, old != nil && (old.rivalled && old.scope != 0 || join(old.body) != join(m.body))
		in.macros.macros[name] = m
	}
}

// lookUp returns the file that the present one means by name.
func (in *inliner) lookUp(name string) (File, error) {
	return in.find(in.stack[len(in.stack)-1], strings.ReplaceAll(name, `\`, "/"))
}

var hasInclude = regexp.MustCompile(`\b__has_include ?\( ?["<]([^">]+)[">] ?\)`)

// answerHasInclude replaces each __has_include in a condition by 1 or 0. The compiler is told of no folder, so it
// would always answer 0.
func (in *inliner) answerHasInclude(l line) line {
	condition := join(l.tokens)
	if !hasInclude.MatchString(condition) {
		return l
	}
	return l.replaced(hasInclude.ReplaceAllStringFunc(condition, func(question string) string {
		if _, err := in.lookUp(hasInclude.FindStringSubmatch(question)[1]); errors.Is(err, fs.ErrNotExist) {
			return "0"
		}
		return "1"
	}))
}

// include inlines the file that l names.
func (in *inliner) include(l line, operand []token) error {
	fail := func(format string, args ...any) error {
		// One line without a comment in it, whatever the names hold.
		message := strings.NewReplacer("\n", " ", "\r", " ", "/*", "/ *").Replace(fmt.Sprintf(format, args...))
		in.unit.lines = append(in.unit.lines, l.replaced("#error "+message+"."))
		in.size += len(message)
		return nil
	}
	if isIdentifier(firstText(operand)) {
		doubtful := ""
		in.macros.used = func(name string, m *macro) {
			if m.rivalled && !in.isOpen(m.scope) {
				doubtful = name
			}
		}
		if operand, _ = in.macros.expand(operand); doubtful != "" {
			return fail("the file that %s names depends on a condition; put an #include under each condition", doubtful)
		}
	}
	spelled := join(operand)
	name := strings.Trim(spelled, `"<>`)
	if len(name) == 0 || len(name) == len(spelled) {
		return fail("#include wants a file name in quotes")
	}
	f, err := in.lookUp(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fail("cannot find %s; add its folder to IncludeDirs", spelled)
	case err != nil:
		return fail("cannot read %s: %v", spelled, err)
	}
	// A file may enter itself once, since a guard of an unusual form may stop it there.
	if first := slices.Index(in.stack, f.Name); first >= 0 && slices.Contains(in.stack[first+1:], f.Name) {
		again := first + 1 + slices.Index(in.stack[first+1:], f.Name)
		return fail("include cycle: %s; add an include guard", strings.Join(in.stack[first:again+1], " includes "))
	}
	return in.inline(f)
}
