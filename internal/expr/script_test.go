package expr

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/spec"
)

func TestParseScript(t *testing.T) {
	for code, want := range map[string]string{
		"y[r,c] = -x[r,c] * 2 + b[c]":                             "y[r,c] = (((-x[r,c]) * 2) + b[c])",
		"a := 1; ; b += a\n\n c = (int)b":                         "a := 1; b += a; c = ((int)b)",
		"\ufeffa = 1 +\r\n 2 // two more\r\nb = f(\n1,\n2\n)\r\n": "a = (1 + 2); b = f(1, 2)",
		"d[k in 1:n > 1 ? n : 1] = x[k]":                          "d[k in 1:((n > 1) ? n : 1)] = x[k]",
		"mean[c] = mean[r in a[c]:b, s](sum(x))":                  "mean[c] = mean[r in a[c]:b,s](sum(x))",
		"y =\n x /* a\nb */ > 0 ?\n 1 :\n 2":                      "y = ((x > 0) ? 1 : 2)",
	} {
		var statements []string
		for _, s := range ocltest.Must(ParseScript(code))(t).Statements {
			statements = append(statements, s.String())
		}
		ocltest.WantText(t, strings.Join(statements, "; "), want)
	}
}

func TestScriptSyntaxErrors(t *testing.T) {
	for code, want := range map[string]string{
		" // nothing":             "has no statement",
		"a = 1\nb = (größe +* 2)": `line 2, column 13, in "b = (größe +* 2)": syntax error`,
		"a = 1\n  + 2":            "end that with the operator",
		"a[r]\n= 1":               "found the end of the line",
		"a *= 2":                  "as in y = y * x",
		"a = b = 1":               "a statement has one =",
		"a = x[r][c]":             "as in x[r,c]",
		"a = x[1:]":               "give its index a range",
		"a = x[:]":                "give its index a range",
		"a = x @ y":               "matrix product",
		"a = 1 # one":             "a comment begins with //",
		"f(x) = 1":                "begins with what it writes",
		"x + 1":                   "expected =, += or :=",
		"a = sum[k](x":            `expected ")"`,
	} {
		_, err := ParseScript(code)
		ocltest.WantError(t, err, want)
	}
}

// A value that a kernel would wrap, or compute as a float, must not be known.
func TestIntegerKnowsOnlyWhatAKernelComputes(t *testing.T) {
	const unknown = 999
	operands := map[string]Operand{"a": {0, spec.Int64, false}, "b": {1, spec.Int32, false}, "c": {2, spec.Uint32, false}}
	for code, want := range map[string]int64{
		"a*2 - b": -17, "div(a, 2)": -4, "a / 2": -3, "a % 4": -3, "max(a, b) + abs(a)": 10, "(1 << 31) + b": 1<<31 + 3,
		"b * 2000000000": unknown, "a + c": 9 - 7, "c - 10": unknown, "a / 0": unknown,
		"(long)(a / 2)": unknown, "a * 0.5": unknown, "a * (1 << 60)": unknown,
	} {
		got, known := ocltest.Must(Parse(code))(t).Over(operands).Integer([]int64{-7, 3, 9}, false)
		if known != (want != unknown) || known && got != want {
			t.Errorf("%s is %d, %t; want %d", code, got, known, want)
		}
	}
}
