package csvfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/spec"
)

func load(file string, o Options, elem *spec.Type) (array.Array, []string, error) {
	s, notes, err := Decode([]byte(file), o)
	if err != nil {
		return array.Array{}, nil, err
	}
	a, err := s.As(elem)
	return a, notes, err
}

// doubles returns a file's shape and numbers as text.
func doubles(file string, o Options) (string, []string, error) {
	a, notes, err := load(file, o, array.Scalar(spec.Float64))
	if err != nil {
		return "", nil, err
	}
	text := fmt.Append(nil, a.Shape)
	for i := range a.Len() {
		text = a.AppendText(append(text, ' '), i)
	}
	return string(text), notes, nil
}

const clean = "x,y\n1.5,-2\n3,4000.25\n"

func variants() map[string]string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	return map[string]string{
		"clean":                clean,
		"no last line end":     strings.TrimSpace(clean),
		"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":      "\uFEFF" + clean,
		"UTF-16":               wide,
		"blank lines":          "\n \n" + strings.ReplaceAll(clean, "\n", "\n\n") + "\t\n",
		"empty rows":           ",\nx,y\n1.5,-2\n,\n3,4000.25\n,\n",
		"tabs":                 strings.ReplaceAll(clean, ",", "\t"),
		"bars":                 strings.ReplaceAll(clean, ",", "|"),
		"semicolons":           strings.ReplaceAll(clean, ",", ";"),
		"spaces after commas":  strings.ReplaceAll(clean, ",", ", "),
		"aligned":              "  x        y\n1.5       -2 \n  3  4000.25\n",
		"savetxt":              "# x y\n1.5e+00 -2.0e+00\n3.0e+00 4.00025e+03\n",
		"comments":             "# made in 2024, 3 runs\n# x,y\n1.5,-2\n# 7,7\n3,4000.25\n",
		"decimal commas":       "x;y\n1,5;-2\n3;4000,25\n",
		"tabs, decimal commas": "x\ty\n1,5\t-2\n3\t4000,25\n",
		"quoted decimal comma": "x,y\n\"1,5\",-2\n3,\"4000,25\"\n",
		"thousands":            "x,y\n1.5,-2\n3,\"4,000.25\"\n",
		"German thousands":     "x;y\n1,5;-2\n3;4.000,25\n",
		"French thousands":     "x;y\n1,5;−2\n3;4\u202F000,25\n",
		"sep line":             "sep=;\nx;y\n1,5;-2\n3;4000,25\n",
		"quotes":               "\"x\",\"y\"\n\"1.5\",\"-2\"\n\"3\",\"4000.25\"\n",
		"last separator":       strings.ReplaceAll(clean, "\n", ",\n"),
		"margin":               ",x,y\n,1.5,-2\n,3,4000.25\n",
		"header's case":        "X , Y\n1.5,-2\n3,4000.25\n",
		"title":                "Results of 2024\n\n" + clean,
		"padded title":         "Results,\n,\n" + clean,
		"title with a comma":   "Results, March\n" + clean,
		"title, semicolons":    "Results, 2024, 3, 4\nx;y\n1,5;-2\n3;4000,25\n",
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, file := range variants() {
		for columns, want := range map[string]string{"": "[2 2] 1.5 -2 3 4000.25", "y": "[2] -2 4000.25", "y,x": "[2 2] -2 1.5 4000.25 3"} {
			if got, _, err := doubles(file, Options{Columns: columns}); got != want {
				t.Errorf("%s, columns %q: got %s, %v; want %s", name, columns, got, err, want)
			}
		}
	}
}

func TestTables(t *testing.T) {
	for _, c := range []struct {
		file       string
		options    Options
		want, note string
	}{
		{"1\n\n2.5\n", Options{}, "[2] 1 2.5", "blank lines, as on line 2"},
		{"x\n\n1\n2.5\n\n", Options{}, "[2] 1 2.5", ""},
		{"Sales 2024\n1\n2\n", Options{}, "[2] 1 2", `line 1 ("Sales 2024") is taken for the header`},
		{"Report\nSales 2024\n1\n", Options{Columns: "Sales 2024"}, "[1] 1", "title"},
		{"x\nfew\n2\n", Options{}, "[1] 2", `line 2 ("few") is taken for the header`},
		{"kind,v\nsum,1\nmean,2\nsum,3\n", Options{Columns: "v"}, "[3] 1 2 3", ""},
		{strings.Repeat("a,", 1<<16) + "z\n" + strings.Repeat("1,", 1<<16) + "2\n", Options{Columns: "z"}, "[1] 2", ""},
		{"\uFEFF1,2,3", Options{}, "[3] 1 2 3", ""},
		{"1.5,2\n3,4\n", Options{Columns: "2"}, "[2] 2 4", ""},
		{"1,5;2,5\n3;4\n", Options{}, "[2 2] 1.5 2.5 3 4", ""},
		{"Heights\n1.5,2\n3,4\n", Options{}, "[2 2] 1.5 2 3 4", "up to 1 are taken for a title"},
		{"Survey, March\nbody height\n1.5\n2\n", Options{}, "[2] 1.5 2", "title"},
		{"Run 7 of 2024\nx\n1\n2\n", Options{}, "[2] 1 2", "title"},
		{"x\n\"1,5\"\n2\n", Options{}, "[2] 1.5 2", ""},
		{"2theta,count\n1,2\n", Options{}, "[1 2] 1 2", ""},
		{"name,v\n\"a, b\",1\nc;d,2\n", Options{Columns: "v"}, "[2] 1 2", ""},
		{"a,1\nb,2\n", Options{Columns: "2"}, "[2] 1 2", ""},
		{"v,remark\n1,\n2,\n3,late\n", Options{Columns: "v"}, "[3] 1 2 3", ""},
		{"Year,2024\nx,y\n1,2\n", Options{Columns: "y"}, "[1] 2", "title"},
		{"land,2023,2024\nA,1,2\nB,3,4\n", Options{Columns: "2024"}, "[2] 2 4", ""},
		{"\"a, b\",c\n1,2\n", Options{Columns: "a, b"}, "[1] 1", ""},
		{"x,y\nNaN,inf\nTRUE,-Inf\n", Options{}, "[2 2] NaN Infinity 1 -Infinity", ""},
		{"x,y\n1,2\n,\n3,4\n", Options{}, "[2 2] 1 2 3 4", "line 3"},
		{"1,2\n3,4\n", Options{}, "[2 2] 1 2 3 4", "unless you add --decimal comma"},
		{"1,2\n3,4\n", Options{Decimal: '.'}, "[2 2] 1 2 3 4", ""},
		{"x\n1,05\n3\n", Options{Decimal: ','}, "[2] 1.05 3", ""},
		{"x;y\n1,234;2\n", Options{}, "[1 2] 1.234 2", ""},
		{"x;y\n1.234;2\n", Options{Decimal: ','}, "[1 2] 1234 2", ""},
		{"x;y\n1.234;2\n", Options{Decimal: '.'}, "[1 2] 1.234 2", ""},
		{"x;y\n1.234;2,5\n", Options{Columns: "x"}, "[1] 1234", ""},
		{"x\ty\n1.234\t2\n", Options{}, "[1 2] 1.234 2", ""},
	} {
		got, notes, err := doubles(c.file, c.options)
		if got != c.want || (c.note == "") != (notes == nil) || !strings.Contains(fmt.Sprint(notes), c.note) {
			t.Errorf("%.200q, %+v: got %s, %q, %v; want %s, %q", c.file, c.options, got, notes, err, c.want, c.note)
		}
	}
}

var refusals = []struct{ file, columns, want string }{
	{"", "", "no numbers"},
	{"x,y\n", "x", "no numbers"},
	{"1\x00,\x002", "", "not text"},
	{"x,y\r\n1,2\r\n\r\n3,\r\n", "", `line 4, column 2 ("y"): the cell is empty`},
	{"x,y\n1,\n3,\n", "", "line 2, column 2"},
	{"1,,3\n", "", "line 1, column 2: the cell is empty"},
	{",2\n3,4\n", "", "line 1, column 1: the cell is empty"},
	{"1.5,\n3,4\n", "", "line 1, column 2: the cell is empty"},
	{"1\t\t3\n", "", "line 1, column 2: the cell is empty"},
	{"x\n1\n\"\"\n2\n", "", "line 3"},
	{"x\n\"\"\n2\n", "", "line 2"},
	{"a,\nb,2\n", "2", "line 1, column 2: the cell is empty"},
	{"name,v\na,\nb,2\n", "2", "line 2"},
	{"NA\n2\n", "", `line 1, column 1: "NA" stands for a missing value`},
	{"x\nNA\n2\n", "", "line 2"},
	{"1O\n2\n", "", `line 1, column 1: "1O" is not a number`},
	{"x\n$5\n2\n", "", "line 2"},
	{"x\n5%\n10%\n", "", `line 3 is ["10%"]`},
	{"x\nabout 1.5\n2\n", "", `line 2: "about 1.5" is not a number`},
	{"x\n１．５\n2\n", "", "line 2"},
	{"item,v\na,1\nb,2\nTotal,3\n", "v", `line 4: "Total"`},
	{"a;1\nb;2\nGrand total:;3\n", "2", "line 3"},
	{"x\nfew\n2\n", "x", "line 2"},
	{"1,two\n3,4\n", "", `line 1, column 2: "two" is not a number`},
	{"id,2024\n1,5\n", "2", "if that line is the header"},
	{"name,v\na,1\n", "", "choose the columns"},
	{",x\n0,1.5\n", "", "row labels"},
	{"x,y\n1,2\n3\n", "x", "line 3 has 1 cell, and line 1 has 2"},
	{"x,y\n1,2\n3,4,5\n", "x", "line 3 has 3 cells"},
	{"x y\na 1\n", "y", "commas, semicolons or tabs"},
	{"x,y\n1,\"a\n2,b\n", "x", "line 2: extraneous or missing \""},
	{"x,Gr\xf6\xdfe\n1,2\n", "Größe", "line 1 is not in UTF-8"},
	{"x,y\n1,2\n", "z", `no column "z"; those on line 1 are ["x" "y"]`},
	{"1.5,2\n", "3", "numbered 1 to 2"},
	{"x,x\n1,2\n", "x", "both called"},
	{"x;y\n1.234;2\n", "", "line 2, column 1 (\"x\"): in 1.234 the mark may be decimal"},
	{"x,y\n\"1,234\",2\n", "", "--decimal"},
	{"x;y\n1,5;2.5\n", "", "line 2, column 2 (\"y\"): \"2.5\" does not have the decimal mark ','"},
	{"x\n1,5\n2,5\n", "", "line 2: 1,5 may be two numbers"},
	{"x\n1,5\n2,5\n", "x", "line 2: 1,5 may be two numbers"},
	{"1\n2,5\n", "", "line 2: 2,5 may be two numbers"},
	{"1,05\n2,5\n", "", "--decimal comma"},
	{"x\n9007199254740993\n", "", "line 2, column 1 (\"x\"): a double cannot hold"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		if got, _, err := doubles(c.file, Options{Columns: c.columns}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q, columns %q: got %s, %v; want an error with %q", c.file, c.columns, got, err, c.want)
		}
	}
}

func TestEncode(t *testing.T) {
	pair := &spec.Type{Kind: spec.Struct, Members: []spec.Member{
		{Name: "id", Type: array.Scalar(spec.Uint64)}, {Name: "at", Type: spec.Builtin("float2")},
	}}
	for file, elem := range map[string]*spec.Type{
		"0.1\nNaN\n-Infinity\n":                      array.Scalar(spec.Float32),
		"1,2,3\n4,5,6\n":                             array.Scalar(spec.Int8),
		"1,2,3,4\n5,6,7,8\n":                         spec.Builtin("int2"),
		"id,at[0],at[1]\n18446744073709551615,1,2\n": pair,
	} {
		if a, _, err := load(file, Options{}, elem); err != nil || string(Encode(a)) != file {
			t.Errorf("%q is written as %q, %v", file, Encode(a), err)
		}
	}
}

// FuzzDecode asks that a file's numbers do not depend on its line ends, and that they survive being written.
func FuzzDecode(f *testing.F) {
	for _, file := range variants() {
		f.Add(file, "y")
	}
	for _, c := range refusals {
		f.Add(c.file, c.columns)
	}
	f.Fuzz(func(t *testing.T, file, columns string) {
		double := array.Scalar(spec.Float64)
		a, _, err := load(file, Options{Columns: columns}, double)
		if err != nil {
			return
		}
		if a.Len() == 0 {
			t.Fatal("no numbers, and no error")
		}
		if !strings.Contains(file, "\r") && utf8.ValidString(file) {
			b, _, err := load(strings.ReplaceAll(file, "\n", "\r\n"), Options{Columns: columns}, double)
			if err != nil || !slices.Equal(a.Shape, b.Shape) || !bytes.Equal(a.Data, b.Data) {
				t.Fatalf("with CRLF it is %v, %v; want %v", b, err, a)
			}
		}
		if b, _, err := load(string(Encode(a)), Options{}, double); err != nil || !bytes.Equal(a.Data, b.Data) {
			t.Fatalf("written as %q, it is %v, %v; want %v", Encode(a), b, err, a)
		}
	})
}

// The rate is the same at each size if the time is proportional to the file.
func BenchmarkDecode(b *testing.B) {
	for _, rows := range []int{1e4, 1e5, 1e6} {
		file := "x,y,z\n" + strings.Repeat("1.25,-17,3.5e-3\n", rows)
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				if _, _, err := load(file, Options{}, array.Scalar(spec.Float32)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
