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
	if t.text == "" {
		return "the end"
	}
	return fmt.Sprintf("%q", excerpt(t.text, 0))
}

func (t token) isNumber() bool { return numberPattern.MatchString(t.text) }
func (t token) isName() bool   { return namePattern.MatchString(t.text) }

var (
	// As in C's preprocessor, a number includes any letters and dots that follow it. The emitter checks its form.
	tokenPattern = regexp.MustCompile(
		`(?s)^(?:0[xX](?:[pP][-+]|[\w.])*|\.?\d(?:[eE][-+]|[\w.])*|[\pL_][\pL\d_]*|<<|>>|[<>=!]=|&&|\|\||\+\+|--|.)`)
	numberPattern = regexp.MustCompile(`^\.?\d`)
	namePattern   = regexp.MustCompile(`^[\pL_]`)
)

var errTooLong = fmt.Errorf("the expression has more than %d names, numbers and operators; split it up", maxTokens)

func isBlank(r rune) bool {
	return strings.ContainsRune(" \t\n\f\r\ufeff", r) || unicode.Is(unicode.Z, r)
}

// tokenize splits code into tokens, of which the last marks the end. It also returns the // comments that follow a value
// on the same line. It stops at the first error, so its time is linear and its memory is bounded.
func tokenize(code string) (tokens, trailing []token, err error) {
	afterValue := false
	for at := 0; at < len(code); {
		rest := code[at:]
		text := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isBlank))]
		switch {
		case text != "":
			afterValue = afterValue && !strings.Contains(text, "\n")
		case strings.HasPrefix(rest, "//"):
			if text, _, _ = strings.Cut(rest, "\n"); afterValue {
				trailing = append(trailing, token{text, at})
			}
		case strings.HasPrefix(rest, "/*"):
			inside, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return nil, nil, errorAt(code, at, "syntax error: the comment is not closed; end it with */")
			}
			text = rest[:len(inside)+len("/**/")]
		case len(tokens) == maxTokens:
			return nil, nil, errTooLong
		default:
			t := token{tokenPattern.FindString(rest), at}
			tokens, text, afterValue = append(tokens, t), t.text, t.isName() || t.isNumber() || t.text == ")"
		}
		at += len(text)
	}
	return append(tokens, token{"", len(code)}), trailing, nil
}

// errorAt returns an error that quotes the code and gives the position of the byte at the offset at.
func errorAt(code string, at int, format string, args ...any) error {
	return fmt.Errorf("in %q, at character %d: %s", excerpt(code, at), utf8.RuneCountInString(code[:at])+1, fmt.Sprintf(format, args...))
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
