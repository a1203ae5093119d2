// Package csrc reads OpenCL C source for the things that a driver does not do or tell: it inlines includes, maps the
// compiler's line numbers back, finds the names of struct members, and follows how a kernel uses its work-group, its
// local memory and its pointers. The device's compiler has the last word on conditions and on the layout of types.
package csrc

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A token is a C preprocessing token, except that an ellipsis comes as three dots.
type token struct {
	text   string
	spaced bool // white space precedes it
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isIdentifier(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return isWordRune(r) && !unicode.IsDigit(r)
}

// A line is a logical line: it runs on past a backslash, and past the line breaks inside a comment.
type line struct {
	text   string // as written, ending in a line break
	tokens []token
	file   int // an index into Unit.files
	number int // of its first physical line
}

// directive returns the name of the line's directive and the tokens that follow it, or "" for a line of code.
func (l *line) directive() (name string, rest []token) {
	switch {
	case len(l.tokens) == 0 || l.tokens[0].text != "#":
		return "", nil
	case len(l.tokens) == 1:
		return "#", nil
	}
	return l.tokens[1].text, l.tokens[2:]
}

func firstText(tokens []token) string {
	if len(tokens) == 0 {
		return ""
	}
	return tokens[0].text
}

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	splice     = regexp.MustCompile(`\\[ \t]*\n`)
)

// decode turns a file as an editor saved it into text whose every line ends in a line feed.
func decode(saved string) (string, error) {
	text, _, err := transform.String(encoding.BOMOverride(transform.Nop), saved)
	if err != nil {
		return "", err
	}
	if strings.Contains(text, "\x00") { // at which a driver would stop reading
		return "", errors.New("it holds a zero byte, so it is binary or UTF-16; save it as UTF-8")
	}
	text = strings.TrimSuffix(lineBreaks.Replace(text), "\n") + "\n"
	if continues(text) {
		text += "\n"
	}
	return text, nil
}

func continues(physical string) bool {
	return strings.HasSuffix(strings.TrimRight(strings.TrimSuffix(physical, "\n"), " \t"), `\`)
}

// splitLines cuts decoded text into logical lines. If a comment is never closed, it returns the number of the line
// that holds its start.
func splitLines(text string, file int) (lines []line, unclosed int) {
	var lex lexer
	start, lexed, end, first, number := 0, 0, 0, 1, 0
	for physical := range strings.Lines(text) {
		end += len(physical)
		number++
		if continues(physical) {
			continue
		}
		joined := text[lexed:end]
		if len(joined) > len(physical) {
			joined = splice.ReplaceAllString(joined, "")
		}
		lex.scan(joined)
		lexed = end
		if !lex.inComment {
			lines = append(lines, line{text: text[start:end], tokens: lex.tokens, file: file, number: first})
			lex, start, first = lexer{}, end, number+1
		}
	}
	if lex.inComment {
		return lines, first
	}
	return lines, 0
}

type lexer struct {
	tokens    []token
	inComment bool
}

func tokenize(text string) []token {
	var lex lexer
	lex.scan(text)
	return lex.tokens
}

// OpensComment reports whether a line of text would comment out the lines after it.
func OpensComment(text string) bool {
	var lex lexer
	lex.scan(text)
	return lex.inComment
}

// scan adds the tokens of one physical line.
func (lex *lexer) scan(s string) {
	spaced := true
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case lex.inComment:
			var closed bool
			_, s, closed = strings.Cut(s, "*/")
			lex.inComment, spaced = !closed, true
		case strings.HasPrefix(s, "//"):
			return
		case strings.HasPrefix(s, "/*"):
			lex.inComment, s = true, s[2:]
		case unicode.IsSpace(r):
			spaced, s = true, s[size:]
		default:
			n := tokenLength(s, r, size)
			lex.tokens = append(lex.tokens, token{s[:n], spaced})
			spaced, s = false, s[n:]
		}
	}
}

// tokenLength measures the token at the start of s, whose first rune is r.
func tokenLength(s string, r rune, size int) int {
	switch {
	case isDigit(s, 0) || r == '.' && isDigit(s, 1):
		return len(number.FindString(s))
	case isWordRune(r):
		if n := strings.IndexFunc(s, func(r rune) bool { return !isWordRune(r) }); n >= 0 {
			return n
		}
		return len(s)
	case r == '"' || r == '\'':
		for i := 1; i < len(s); i++ {
			switch s[i] {
			case '\\':
				i++
			case s[0]:
				return i + 1
			}
		}
		return len(s) // a lone apostrophe, as in the text of an #error, takes the rest of its line
	case strings.HasPrefix(s, "<<=") || strings.HasPrefix(s, ">>="):
		return 3
	case len(s) > 1 && twoCharacters[s[:2]]:
		return 2
	}
	return size
}

var (
	number        = regexp.MustCompile(`^\.?\d([eEpP][+-]|[\w.])*`)
	twoCharacters = setOf("## -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^=")
)

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(words) {
		set[w] = true
	}
	return set
}

func join(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if t.spaced && i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}
