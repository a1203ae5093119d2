// Package csvfile reads tables of numbers as people and spreadsheets save them, and writes plain ones. What could be
// read in two ways is refused, with the line and the way out.
package csvfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

// Options say what to read.
type Options struct {
	// Columns are names, or numbers from 1, with commas between. "" is the whole table.
	Columns string
	// Decimal is '.' or ','. With 0, the file must show which it uses.
	Decimal byte
	// Missing is the number, such as "nan", to read for an empty cell, NA and the like. With "", those are errors.
	Missing string
}

// Decode returns a table's numbers, row by row, and notes on what was passed over or taken for granted.
// A cell that is no number is an error of the source's Get.
func Decode(file []byte, o Options) (_ array.Source, notes []string, _ error) {
	rows, separator, err := split(file, o.Decimal)
	if err != nil {
		return array.Source{}, nil, err
	}
	t := table{separator: separator}
	if err := t.arrange(rows, o); err != nil {
		return array.Source{}, nil, err
	}
	if o.Decimal == 0 {
		if o.Decimal, err = t.decimalMark(); err != nil {
			return array.Source{}, nil, err
		}
	}
	return t.source(o), t.notes, nil
}

func (t *table) source(o Options) array.Source {
	width := len(t.columns)
	s := array.Source{Shape: []int{len(t.rows), width}}
	if width > 1 && t.header.cells != nil {
		for _, c := range t.columns {
			s.Names = append(s.Names, t.header.cell(c))
		}
	} else if width == 1 || len(t.rows) == 1 {
		s.Shape, s.Title = []int{len(t.rows) * width}, t.header.cell(t.columns[0])
	}
	s.Bools = !slices.ContainsFunc(t.rows, func(r row) bool {
		return slices.ContainsFunc(t.columns, func(c int) bool { return !array.IsBool(r.cell(c)) })
	})
	s.Get = func(dst array.Number, i int) error {
		r, c := t.rows[i/width], t.columns[i%width]
		if err := t.parse(dst, r.cell(c), o); err != nil {
			return fmt.Errorf("%s: %w", t.place(r, c), err)
		}
		return nil
	}
	return s
}

func (t *table) parse(dst array.Number, cell string, o Options) error {
	if text, ok := plain(cell, o.Decimal); ok {
		return dst.Parse(text)
	}
	switch {
	case (cell == "" || isMissing(cell)) && o.Missing != "":
		if err := dst.Parse(o.Missing); err != nil {
			return fmt.Errorf("the value is missing, and --missing %s cannot stand for it: %w", o.Missing, err)
		}
		return nil
	case cell == "":
		return fmt.Errorf("the cell is empty; %s", forMissing(dst))
	case isMissing(cell):
		return fmt.Errorf("%q stands for a missing value; %s", cell, forMissing(dst))
	case isNumber(cell):
		return fmt.Errorf("%q does not have the decimal mark %q, as the other numbers do; use one throughout", cell, o.Decimal)
	case o.Columns == "" && len(t.columns) > 1:
		return fmt.Errorf("%.40q is not a number; mend it, or choose the columns to read, as in @data.csv:x,y", cell)
	}
	return fmt.Errorf("%.40q is not a number; remove any unit or remark", cell)
}

func forMissing(dst array.Number) string {
	if dst.Kind.IsFloat() {
		return "fill it in, remove the row, or add --missing nan"
	}
	return "fill it in, remove the row, or add --missing with an integer; --missing nan takes a float parameter"
}

// Encode returns the file for an array. Structs get a header and a row each; other elements are laid out by the
// array's last dimension, or in one column.
func Encode(a array.Array) []byte {
	var out bytes.Buffer
	fields, perRow := array.Fields(a.Elem), 1
	if a.Elem.Scalar().Kind == spec.Struct {
		out.WriteString(strings.Join(array.Names(fields), ",") + "\n") // C's names need no quotes, and are no formulas
	} else if len(a.Shape) > 1 {
		perRow = a.Shape[len(a.Shape)-1]
	}
	for i := range a.Len() {
		for j, f := range fields {
			out.WriteString(a.Number(i, f).String())
			if j == len(fields)-1 && (i+1)%perRow == 0 {
				out.WriteByte('\n')
			} else {
				out.WriteByte(',')
			}
		}
	}
	return out.Bytes()
}
