package csvfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
)

// A table is the rows of a file that hold its data, and the columns to read.
type table struct {
	separator rune
	header    row // with no cells, if there is none
	rows      []row
	width     int
	columns   []int
	notes     []string
}

func (t *table) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func (t *table) place(r row, c int) string {
	if name := t.header.cell(c); name != "" {
		return fmt.Sprintf("line %d, column %d (%.40q)", r.line, c+1, name)
	}
	return fmt.Sprintf("line %d, column %d", r.line, c+1)
}

func (t *table) arrange(rows []row, o Options) error {
	rows = t.withoutEmpty(rows)
	header, data, err := findHeader(rows, o.Columns)
	if err != nil {
		return err
	}
	titles := rows[:data]
	if header >= 0 {
		t.header, titles = rows[header], rows[:header]
	}
	if err := t.checkHeader(titles, o.Columns); err != nil {
		return err
	}
	t.noteGaps(rows[data:])
	if t.rows = slices.DeleteFunc(rows[data:], row.isComment); len(t.rows) == 0 {
		return fmt.Errorf("it has no rows below its header, on line %d", t.header.line)
	}
	if o.Decimal == 0 {
		if err := t.checkDecimalCommas(len(titles) > 0); err != nil {
			return err
		}
	}
	if err := t.checkWidths(); err != nil {
		return err
	}
	if err := t.checkTotals(); err != nil {
		return err
	}
	return t.choose(o.Columns)
}

// noteGaps looks for a blank line within a single column, which is how a spreadsheet writes an empty cell there.
func (t *table) noteGaps(rows []row) {
	for i := 1; i < len(rows); i++ {
		if above := rows[i-1]; len(above.cells) == 1 && len(rows[i].cells) == 1 && rows[i].line > above.line+1 {
			t.note("blank lines, as on line %d, are left out; if one stands for a missing value, fill it in", above.line+1)
			return
		}
	}
}

var summary = regexp.MustCompile(`(?i)^((grand )?totals?|sum|average|mean):?$`)

// checkTotals refuses a last row that sums up the others: only its label shows that, in a column that is not read.
// A label that other rows have too is data.
func (t *table) checkTotals() error {
	last, others := t.rows[len(t.rows)-1], t.rows[:len(t.rows)-1]
	for c, cell := range last.cells {
		if summary.MatchString(cell) && len(others) > 0 && !slices.ContainsFunc(others, func(r row) bool { return r.cell(c) == cell }) {
			return fmt.Errorf("line %d: %q marks a summary of the rows above; remove that row or, if it is data, rename it", last.line, cell)
		}
	}
	return nil
}

// withoutEmpty removes the rows of empty cells that a spreadsheet writes for blank ones.
func (t *table) withoutEmpty(rows []row) []row {
	kept, gap, noted := rows[:0], 0, false
	for _, r := range rows {
		if r.width() == 0 && len(r.cells) > 1 {
			gap = r.line
			continue
		}
		if gap > 0 && !noted && len(kept) > 0 && slices.ContainsFunc(kept[len(kept)-1].cells, isNumber) {
			t.note("rows of empty cells, as on line %d, are left out", gap)
			noted = true
		}
		kept, gap = append(kept, r), 0
	}
	return kept
}

var decimalComma = regexp.MustCompile(`^[-+−]?[\d.]+(,\d+([eE][-+]?\d+)?)?$`)

// checkDecimalCommas looks for one column of numbers such as 1,5, which has no semicolon to give it away.
func (t *table) checkDecimalCommas(titled bool) error {
	if t.separator != ',' || t.header.width() > 1 {
		return nil
	}
	suspect, pair := titled || t.header.cells != nil, row{}
	for _, r := range t.rows {
		whole, fraction := r.cell(0), r.cell(1)
		_, sound := plain(whole, ',')
		if len(r.cells) > 2 || !sound || !decimalComma.MatchString(strings.Join(r.cells, ",")) {
			return nil
		}
		if pair.cells == nil && len(r.cells) == 2 {
			pair = r
		}
		suspect = suspect || len(r.cells) == 1 || whole == "-0" || len(fraction) > 1 && fraction[0] == '0'
	}
	doubt := fmt.Sprintf("line %d: %s may be two numbers, or one with a decimal comma", pair.line, strings.Join(pair.cells, ","))
	if pair.cells != nil && suspect {
		return fmt.Errorf("%s; say which, with --decimal point or --decimal comma", doubt)
	} else if pair.cells != nil {
		t.note("%s; it is read as two, unless you add --decimal comma", doubt)
	}
	return nil
}

// checkWidths refuses a row with a cell too many or too few, since its others may be in the wrong columns.
func (t *table) checkWidths() error {
	model := t.header
	if model.isComment() && t.separator == ' ' {
		t.header.cells = model.cells[1:]
		model = t.header
	}
	if t.width = model.width(); model.cells == nil {
		model = t.rows[0]
		for _, r := range t.rows {
			t.width = max(t.width, min(r.width(), len(model.cells)))
		}
	}
	t.width = max(t.width, 1)
	for _, r := range t.rows {
		if r.width() > t.width || len(r.cells) < t.width {
			return fmt.Errorf("line %d has %s, and line %d has %d; give every row as many, and remove any remark",
				r.line, english.Plural(max(r.width(), min(len(r.cells), t.width)), "cell", ""), model.line, t.width)
		}
	}
	return nil
}

func (t *table) choose(columns string) error {
	if columns == "" {
		return t.chooseAll()
	}
	names := []string{columns}
	if t.header.find(columns) == nil {
		names = strings.Split(columns, ",")
	}
	for _, name := range names {
		found := t.header.find(name)
		n, err := strconv.Atoi(strings.TrimSpace(name))
		switch {
		case len(found) == 1:
			t.columns = append(t.columns, found[0])
		case len(found) > 1:
			return fmt.Errorf("line %d: columns %d and %d are both called %q; choose one by its number",
				t.header.line, found[0]+1, found[1]+1, name)
		case err == nil && 1 <= n && n <= t.width:
			t.columns = append(t.columns, n-1)
		case t.header.cells == nil:
			return fmt.Errorf("it has no column %q: it has no header, and its columns are numbered 1 to %d", name, t.width)
		case !utf8.ValidString(strings.Join(t.header.cells, "")):
			return fmt.Errorf("it has no column %q, and line %d is not in UTF-8; save the file as that, or choose the column by its "+
				"number among %.40q", name, t.header.line, t.header.cells[:t.width])
		default:
			return fmt.Errorf("it has no column %q; those on line %d are %.40q", name, t.header.line, t.header.cells[:t.width])
		}
	}
	return nil
}

// chooseAll leaves out only the empty margin of a table that does not begin in a sheet's first column.
func (t *table) chooseAll() error {
	first := 0
	for ; t.header.cells != nil && first < t.width-1 && t.header.cell(first) == ""; first++ {
		if slices.ContainsFunc(t.rows, func(r row) bool { return r.cell(first) != "" }) {
			return fmt.Errorf("line %d: column %d has no name, as is usual for row labels; choose the columns to read, "+
				"as in @data.csv:x,y", t.header.line, first+1)
		}
	}
	t.columns = sequence(first, t.width)
	return nil
}

func sequence(from, to int) (all []int) {
	for i := from; i < to; i++ {
		all = append(all, i)
	}
	return all
}
