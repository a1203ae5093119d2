package expr

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a number, a name, an operator or any other single character.
type token struct {
	text string // "" for the end of the code
	at   int    // the offset in the code, in bytes
}

func (t token) String() string {
	switch t.text {
	case "":
		return "the end"
	case endOfLine:
		return "the end of the line"
	}
	return fmt.Sprintf("%q", excerpt(t.text, 0))
}

func (t token) isNumber() bool { return numberPattern.MatchString(t.text) }
func (t token) isName() bool   { return namePattern.MatchString(t.text) }

var (
	// As in C's preprocessor, a number includes any letters and dots that follow it. The emitter checks its form.
	tokenPattern = regexp.MustCompile(
		`(?s)^(?:0[xX](?:[pP][-+]|[\w.])*|\.?\d(?:[eE][-+]|[\w.])*|[\pL_][\pL\d_]*|<<|>>|[<>=!:+]=|&&|\|\||\+\+|--|.)`)
	numberPattern = regexp.MustCompile(`^\.?\d`)
	namePattern   = regexp.MustCompile(`^[\pL_]`)
)

// A source is the text of an expression or of a script.
type source struct {
	code   string
	script bool
}

func (s source) tooLong() error {
	noun := "expression"
	if s.script {
		noun = "script"
	}
	return fmt.Errorf("the %s has more than %d names, numbers and operators; split it up", noun, maxTokens)
}

func isBlank(r rune) bool {
	return strings.ContainsRune(" \t\n\f\r\ufeff", r) || unicode.Is(unicode.Z, r)
}

// endOfLine is the token that ends a script's statement, where a line ends with a value and no bracket is open.
const endOfLine = "\n"

var brackets = map[string]int{"(": 1, "[": 1, ")": -1, "]": -1}

// tokenize splits the code into tokens, of which the last marks the end. It also returns the // comments that follow a value
// on the same line. It stops at the first error, so its time is linear and its memory is bounded.
func (s source) tokenize() (tokens, trailing []token, err error) {
	afterValue, open := false, 0
	for at := 0; at < len(s.code); {
		rest := s.code[at:]
		text := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isBlank))]
		switch {
		case text != "":
			if end := strings.IndexByte(text, '\n'); end >= 0 && afterValue {
				if afterValue = false; s.script && open == 0 {
					tokens = append(tokens, token{endOfLine, at + end})
				}
			}
		case strings.HasPrefix(rest, "//"):
			if text, _, _ = strings.Cut(rest, "\n"); afterValue {
				trailing = append(trailing, token{text, at})
			}
		case strings.HasPrefix(rest, "/*"):
			inside, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return nil, nil, s.errorAt(at, "syntax error: the comment is not closed; end it with */")
			}
			text = rest[:len(inside)+len("/**/")]
		case len(tokens) >= maxTokens:
			return nil, nil, s.tooLong()
		default:
			t := token{tokenPattern.FindString(rest), at}
			tokens, text, open = append(tokens, t), t.text, open+brackets[t.text]
			afterValue = t.isName() || t.isNumber() || brackets[t.text] < 0
		}
		at += len(text)
	}
	return append(tokens, token{"", len(s.code)}), trailing, nil
}

// errorAt returns an error that quotes the code and gives the position of the byte at the offset at.
func (s source) errorAt(at int, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	if !s.script {
		return fmt.Errorf("in %q, at character %d: %w", excerpt(s.code, at), utf8.RuneCountInString(s.code[:at])+1, cause)
	}
	start := strings.LastIndexByte(s.code[:at], '\n') + 1
	line, _, _ := strings.Cut(s.code[start:], "\n")
	column := utf8.RuneCountInString(strings.TrimPrefix(s.code[start:at], "\ufeff")) + 1
	quoted := strings.TrimFunc(excerpt(line, at-start), isBlank)
	return fmt.Errorf("line %d, column %d, in %q: %w", strings.Count(s.code[:at], "\n")+1, column, quoted, cause)
}

// excerpt returns text for a message. If it is long, only the part around the offset at is kept.
func excerpt(text string, at int) string {
	const reach = 200
	if end := at + reach; end < len(text) {
		text = strings.ToValidUTF8(text[:end], "") + "…"
	}
	if start := at - reach; start > 0 {
		text = "…" + strings.ToValidUTF8(text[start:], "")
	}
	return text
}
