package csrc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Listing is the text that the compiler is given.
type Listing struct {
	Text    string
	files   []string
	origins []position // of each physical line
}

type position struct{ file, line int }

// NoWarnings is a line that keeps a compiler from warning, and so from printing the number of its warnings.
const NoWarnings = "#pragma clang diagnostic ignored \"-Weverything\"\n"

// filePrefix and a number stand for a file's name in the text, so that no name needs escaping.
const filePrefix = "oclrun-file-"

// Listing writes the unit out. Its #line directives keep __LINE__ right, and serve the drivers that report by them.
func (u *Unit) Listing() *Listing {
	listing := &Listing{files: u.files}
	var text strings.Builder
	next := position{file: -1}
	for _, l := range u.lines {
		if at := (position{l.file, l.number}); at != next {
			fmt.Fprintf(&text, "#line %d \"%s%d\"\n", at.line, filePrefix, at.file)
			listing.origins = append(listing.origins, at)
			next = at
		}
		text.WriteString(l.text)
		for range strings.Count(l.text, "\n") {
			listing.origins = append(listing.origins, next)
			next.line++
		}
		if name, _ := l.directive(); nesting(name) < 0 || alternates(name) {
			next.file = -1 // a branch that is skipped may have held a #line
		}
	}
	listing.Text = text.String()
	return listing
}

// location matches where a diagnostic says it is: at the start of a line, or, on PoCL, after its severity and inside
// a note on a macro's spelling.
var location = regexp.MustCompile(`(?m)(^(?:(?:error|warning|note): )?|<Spelling=)((?:[A-Za-z]:)?[^:=\n]*):(\d+):(\d+)`)

// Translate rewrites the positions in a compiler's log as the user's files and lines. PoCL and Intel report what the
// #line directives say; NVIDIA and Oclgrind ignore those, and count the lines of the whole text.
func (l *Listing) Translate(log string) string {
	return location.ReplaceAllStringFunc(log, func(found string) string {
		parts := location.FindStringSubmatch(found)
		lead, name, column := parts[1], parts[2], parts[4]
		number, _ := strconv.Atoi(parts[3])
		file, err := strconv.Atoi(strings.TrimPrefix(name, filePrefix))
		var at position
		switch {
		case strings.HasPrefix(name, filePrefix) && err == nil && 0 <= file && file < len(l.files):
			at = position{file, number}
		case isDriversOwn(name) || number < 1 || number > len(l.origins):
			return found
		default:
			at = l.origins[number-1]
		}
		return fmt.Sprintf("%s%s:%d:%s", lead, l.files[at.file], at.line, column)
	})
}

func isDriversOwn(file string) bool {
	return strings.HasSuffix(file, ".h") || file == "<built-in>" || file == "<scratch space>" || file == "<command line>"
}
