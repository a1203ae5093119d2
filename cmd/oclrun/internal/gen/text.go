package gen

import (
	"go/build/constraint"
	"go/token"
	"go/types"
	"maps"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// camel joins the words of a C name or a file's name: brake_all becomes BrakeAll.
func camel(name string) (joined string) {
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		r, size := utf8.DecodeRuneInString(word)
		joined += string(unicode.ToUpper(r)) + word[size:]
	}
	return joined
}

func exported(name string) string {
	if name = camel(name); !token.IsExported(name) {
		return "X" + name
	}
	return name
}

func unexported(name string) string {
	if name = exported(name); name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	r, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToLower(r)) + name[size:]
}

// A scope is the Go names that are taken.
type scope map[string]bool

// claim takes a name, with as many suffixes as make it free. Go's own words are never free.
func (s scope) claim(name, suffix string) string {
	for s[name] || token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		name += suffix
	}
	s[name] = true
	return name
}

// with returns an inner scope in which more names are taken.
func (s scope) with(names ...string) scope {
	inner := maps.Clone(s)
	for _, name := range names {
		inner[name] = true
	}
	return inner
}

// docComment returns a C comment's text as the Go comment of a declaration, which begins with that declaration's name.
func docComment(name, cName, is, text string) string {
	if rest, named := strings.CutPrefix(text, cName+" "); named {
		text = name + " " + rest
	} else if !strings.HasPrefix(text, "A "+name+" ") && !strings.HasPrefix(text, "An "+name+" ") {
		text = name + " " + is + " " + cName + ".\n\n" + text
	}
	var comment strings.Builder
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		line = strings.Map(func(r rune) rune {
			if isPlain(r) {
				return r
			}
			return ' '
		}, line)
		if constraint.IsPlusBuild("// " + line) { // which gofmt would make the file's own
			line = `\` + strings.TrimSpace(line)
		}
		comment.WriteString("// " + line + "\n") // the space keeps it from being a directive
	}
	return comment.String()
}

// isPlain reports whether a character may stand for itself in Go source. A byte that is not UTF-8 reads as RuneError.
func isPlain(r rune) bool {
	return r == '\t' || r == '\n' || r != utf8.RuneError && unicode.IsGraphic(r)
}

// literal returns a Go constant with exactly this text, which reads as the text does.
func literal(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		// go generate would obey such a line even within a string.
		if strings.HasPrefix(line, "//go:") || strings.ContainsFunc(line, func(r rune) bool { return r == '`' || !isPlain(r) }) {
			line = "` + " + strconv.Quote(line) + " +\n`"
		}
		b.WriteString(line)
	}
	return "`" + b.String() + "`"
}
