package csvfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// findHeader returns the index of the header, or -1, and that of the first row of data. A column that is asked for
// by name shows where the header is. Otherwise it is the fullest row of words above the numbers.
func findHeader(rows []row, columns string) (header, data int, err error) {
	width := usualWidth(rows)
	data = slices.IndexFunc(rows, func(r row) bool { return r.isData(width) })
	if data < 0 {
		return 0, 0, noNumbers(rows)
	}
	if header = namedRow(rows, data, width, columns); header >= 0 {
		return header, header + 1, nil
	}
	header = -1
	for i, r := range rows[:data] {
		if slices.ContainsFunc(r.cells, isWord) && !slices.ContainsFunc(r.cells, isValue) &&
			(header < 0 || min(r.filled(), width) >= min(rows[header].filled(), width)) {
			header = i
		}
	}
	switch {
	case header >= 0 && (rows[header].width() >= width || width > 2 && rows[header].width() == width-1):
		return header, header + 1, nil
	case header >= 0 && !isWord(rows[data].cell(0)): // a title, and no header
		return -1, header + 1, nil
	}
	return -1, 0, checkFirstRow(rows)
}

func noNumbers(rows []row) error {
	if len(rows) == 0 {
		return errors.New("it has no numbers")
	}
	last := rows[len(rows)-1]
	return fmt.Errorf("it has no numbers, in cells that commas, semicolons or tabs separate; line %d is %.40q",
		last.line, last.cells[:min(len(last.cells), 8)])
}

// usualWidth returns the width of most rows that have values.
func usualWidth(rows []row) int {
	const sample = 1000
	count, usual := map[int]int{}, 0
	for _, r := range rows[:min(len(rows), sample)] {
		if slices.ContainsFunc(r.cells, isValue) {
			if count[r.width()]++; count[r.width()] >= count[usual] {
				usual = r.width()
			}
		}
	}
	return usual
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (r row) isComment() bool { return r.cell(0) == "#" || strings.HasPrefix(r.cell(0), "# ") }

// isData tells the rows of a table from a title, which may be "Year,2024".
func (r row) isData(width int) bool {
	return !r.isComment() && slices.ContainsFunc(r.cells, isValue) && (r.width() == width || !isWord(r.cell(0)))
}

// namedRow returns the last row that has a chosen column's name, down to the first of data, or -1. That first row may
// be a header such as "country,2023,2024".
func namedRow(rows []row, data, width int, columns string) int {
	first, _, _ := strings.Cut(columns, ",")
	if n, err := strconv.Atoi(first); columns == "" || err == nil && n <= width {
		return -1
	}
	has := func(r row) bool { return len(r.find(columns))+len(r.find(first)) > 0 }
	found := -1
	for i, r := range rows[:data] {
		if has(r) && (found < 0 || r.filled() >= rows[found].filled()) {
			found = i
		}
	}
	if found < 0 {
		found = slices.IndexFunc(rows[data:min(data+2, len(rows))], has) // "Year,2024" above two columns looks like data
		if found >= 0 {
			found += data
		}
	}
	return found
}

// find returns the columns with a name, in any case unless it is there exactly.
func (r row) find(name string) []int {
	var exact, alike []int
	for c, cell := range r.cells {
		if c == 0 {
			cell = strings.TrimPrefix(cell, "# ") // as numpy.savetxt writes a header
		}
		if name = strings.TrimSpace(name); cell == name {
			exact = append(exact, c)
		} else if strings.EqualFold(strings.Join(strings.Fields(cell), " "), name) {
			alike = append(alike, c)
		}
	}
	if exact == nil {
		return alike
	}
	return exact
}

// checkHeader tells what has been passed over. In a single column, a first number with a remark looks like a header,
// and the true header like a title.
func (t *table) checkHeader(titles []row, columns string) error {
	title := 0 // the last line of it
	for _, r := range titles {
		if !r.isComment() {
			title = r.line
		}
	}
	if title > 0 {
		t.note("lines up to %d are taken for a title", title)
	}
	name := t.header.cell(0)
	if t.header.width() != 1 || t.header.isComment() || t.header.find(columns) != nil {
		return nil
	}
	switch hasNumber := slices.ContainsFunc(strings.Fields(name), isNumber); {
	case hasNumber && title > 0 && title == t.header.line-1:
		return fmt.Errorf("line %d: %.40q is not a number; remove any remark or, if that line is the header, "+
			"choose the column by that name, as in '@data.csv:Sales 2024'", t.header.line, name)
	case hasNumber || title > 0:
		t.note("line %d (%.40q) is taken for the header", t.header.line, name)
	}
	return nil
}

// checkFirstRow refuses a first row that has both numbers and, above a number, a word.
func checkFirstRow(rows []row) error {
	for c, cell := range rows[0].cells {
		if len(rows) > 1 && !rows[0].isComment() && isWord(cell) && isNumber(rows[1].cell(c)) {
			return fmt.Errorf("line %d, column %d: %.40q is not a number; if that line is the header, choose columns by their "+
				"names, as in @data.csv:x,y", rows[0].line, c+1, cell)
		}
	}
	return nil
}
