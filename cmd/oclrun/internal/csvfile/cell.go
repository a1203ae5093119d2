package csvfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

const spacers = " '’\u00A0\u202F" // between thousands

var (
	grouped = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}([,` + spacers + `]\d{3})+(\.\d*)?$`),
		',': regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}([.` + spacers + `]\d{3})+(,\d*)?$`),
	}
	missing = []string{
		"na", "n/a", "n.a.", "<na>", "null", "none", "nil", "missing", "-", "--", "–", "—", ".", "?",
		"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
	}
	// A quantity is a number with a typo, a unit or a currency, or a date.
	quantity = regexp.MustCompile(`^[-+−(<>~'=\p{Sc} ]*[.,]?\p{Nd}`)
)

// plain returns a cell as array.Number.Parse takes it, if it is a number with this decimal mark.
func plain(cell string, decimal byte) (string, bool) {
	other := string('.' + ',' - decimal)
	if marks := other + spacers; strings.ContainsAny(cell, marks) {
		if !grouped[decimal].MatchString(cell) {
			return "", false
		}
		cell = strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(marks, r) }), "")
	}
	cell = strings.Replace(cell, ",", ".", 1)
	return cell, array.IsNumber(cell)
}

func isNumber(cell string) bool {
	_, ok := plain(cell, '.')
	if !ok {
		_, ok = plain(cell, ',')
	}
	return ok
}

func isMissing(cell string) bool { return slices.Contains(missing, strings.ToLower(cell)) }

// isValue reports whether a cell belongs in the data, and in no header.
func isValue(cell string) bool { return isNumber(cell) || isMissing(cell) }

// isWord reports whether a cell could only be a name or a remark.
func isWord(cell string) bool { return cell != "" && !isValue(cell) && !quantity.MatchString(cell) }

// decimalMark returns the mark that the chosen columns show or, failing that, the others. Only a number such as 1.234
// or 1,234 can be read with either.
func (t *table) decimalMark() (byte, error) {
	mark, doubt, column := t.markIn(t.columns)
	if mark == 0 && len(t.columns) < t.width {
		mark, _, _ = t.markIn(sequence(0, t.width))
	}
	switch {
	case mark != 0:
		return mark, nil
	case doubt == nil:
		return t.usualMark(), nil
	}
	return 0, fmt.Errorf("%s: in %s the mark may be decimal or stand between thousands; "+
		"say which mark is decimal, with --decimal point or --decimal comma", t.place(*doubt, column), doubt.cell(column))
}

// usualMark goes by the separator: semicolons are used where the comma is decimal.
func (t *table) usualMark() byte {
	if t.separator == ';' {
		return ','
	}
	return '.'
}

// markIn returns the mark of the first cell that shows one, or else the first cell that may have either, and
// has not the usual one.
func (t *table) markIn(columns []int) (mark byte, doubt *row, column int) {
	for i, r := range t.rows {
		for _, c := range columns {
			if !strings.ContainsAny(r.cell(c), ".,") {
				continue
			}
			_, point := plain(r.cell(c), '.')
			switch _, comma := plain(r.cell(c), ','); {
			case point && !comma:
				return '.', nil, 0
			case comma && !point:
				return ',', nil, 0
			case point && doubt == nil && strings.IndexByte(r.cell(c), t.usualMark()) < 0:
				doubt, column = &t.rows[i], c
			}
		}
	}
	return 0, doubt, column
}
