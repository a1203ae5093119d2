package csvfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

// A row is a line's cells, without the space around them.
type row struct {
	line  int
	cells []string
}

func (r row) cell(c int) string {
	if c < len(r.cells) {
		return r.cells[c]
	}
	return ""
}

// width does not count empty cells at the end.
func (r row) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// none is the separator of a file with one column.
const none = '\x1F'

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	declared = regexp.MustCompile(`^"?sep=([,;|\t])"?\n`) // Excel's way of naming the separator
	// With decimal commas, a comma separates cells only if the numbers are in quotes.
	quotedComma = regexp.MustCompile(`"[-+]?[\d.]*,\d+"`)
)

// split returns the rows that are not blank, and the separator.
func split(file []byte, decimal byte) ([]row, rune, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return nil, 0, err
	}
	text := lineEnds.Replace(string(decoded))
	if strings.Contains(text, "\x00") {
		return nil, 0, errors.New("it is not text; save a table as CSV in UTF-8, an array as .npy, or a picture as .png")
	}
	var separator rune
	if m := declared.FindStringSubmatch(text); m != nil {
		separator, text = rune(m[1][0]), text[len(m[0])-1:]
	} else {
		separator = separatorOf(text, decimal)
	}
	rows, err := readRows(text, separator, false)
	return rows, separator, err
}

// readRows is lenient only for a sample: a quote that is never closed would swallow the rows below it.
func readRows(text string, separator rune, lenient bool) ([]row, error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes = separator, -1, lenient
	r.TrimLeadingSpace = separator != '\t' // which would be trimmed too, and an empty cell with it
	var rows []row
	for {
		start := r.InputOffset()
		cells, err := r.Read()
		if bad := new(*csv.ParseError); errors.As(err, bad) {
			return rows, fmt.Errorf("line %d: %w; close the quote, or remove it", (*bad).StartLine, (*bad).Err)
		} else if err == io.EOF {
			return rows, nil
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		// A line with only "" is how pandas writes a missing value in a single column.
		if len(cells) > 1 || cells[0] != "" || strings.Contains(text[start:r.InputOffset()], `"`) {
			line, _ := r.FieldPos(0)
			rows = append(rows, row{line, cells})
		}
	}
}

// separatorOf returns the separator that leaves most of the text in cells that are numbers. So the commas of
// "1,5;2,5" are decimal, and those in a title or a remark count for nothing.
func separatorOf(text string, decimal byte) rune {
	const sampleSize = 1 << 16
	if len(text) > sampleSize {
		text = text[:sampleSize/2] + "\n" + text[len(text)-sampleSize/2:] // a wide table's header may fill the first half
	}
	best, most := rune(none), 0
	for _, separator := range "\t;|, " {
		if separator == rune(decimal) && !quotedComma.MatchString(text) {
			continue
		}
		rows, _ := readRows(text, separator, true) // a lenient reader does not fail
		if n := digitsIn(rows, separator == ' ' && decimal != ','); n > most {
			best, most = separator, n
		}
	}
	return best
}

// digitsIn counts the characters of the numbers in rows that a separator has divided. Spaces divide a title too, and
// "1, 2" and "1 234,5"; so where they are tried, only rows of plain numbers count.
func digitsIn(rows []row, onlyPlain bool) (n int) {
	for _, r := range rows {
		odd := func(cell string) bool { return !array.IsNumber(cell) && !isMissing(cell) }
		if len(r.cells) < 2 || onlyPlain && slices.ContainsFunc(r.cells[:r.width()], odd) {
			continue
		}
		for _, cell := range r.cells {
			if isNumber(cell) {
				n += len(cell)
			}
		}
	}
	return n
}
