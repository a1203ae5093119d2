package expr

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/spec"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

var testVars = map[string]spec.Kind{"x": spec.Float32, "k": spec.Int32, "u": spec.Uint32, "größe": spec.Int64}

func kindOf(code string, s Setting) (spec.Kind, error) {
	tree, err := Parse(code)
	if err != nil {
		return 0, err
	}
	_, kind, err := tree.Emit(s, 1, spec.Opaque)
	return kind, err
}

func TestTypes(t *testing.T) {
	for code, want := range map[string][2]spec.Kind{ // by C's rules, and computed in float
		"k":                        {spec.Int32, spec.Float32},
		"k + u":                    {spec.Uint32, spec.Float32},
		"\ufeffu\u00a0*\r\ngröße":  {spec.Int64, spec.Float32},
		"k % 2 /* odd */":          {spec.Int32, spec.Int32},
		"(k / u + 1) & 3":          {spec.Uint32, spec.Uint32},
		"i / 2":                    {spec.Int64, spec.Int64},
		"x > 0":                    {spec.Int32, spec.Int32},
		"x * .5":                   {spec.Float64, spec.Float32},
		"x * 5e-1F":                {spec.Float32, spec.Float32},
		"(double)x * M_PI":         {spec.Float64, spec.Float64},
		"sqrt(2)":                  {spec.Float64, spec.Float32},
		"k ? 1 : 2.":               {spec.Float64, spec.Float32},
		"(x > 0 ? k : u) / 2":      {spec.Int64, spec.Float32},
		"x > 0 ? u : 0":            {spec.Uint32, spec.Float32},
		"div(k, 3)":                {spec.Int32, spec.Float32},
		"div(k, 3) % 2":            {spec.Int32, spec.Int32},
		"div(i, 2)":                {spec.Int64, spec.Int64},
		"pow(k, 2)":                {spec.Float64, spec.Float32},
		"1 << 30":                  {spec.Int32, spec.Int32},
		"1 << 31":                  {spec.Int64, spec.Int64},
		"1 << k":                   {spec.Int64, spec.Int64},
		"1u << k":                  {spec.Uint32, spec.Uint32},
		"k << 1L":                  {spec.Int32, spec.Int32},
		"2147483648":               {spec.Int64, spec.Int64},
		"0x80000000":               {spec.Uint32, spec.Uint32},
		"0x1e+1":                   {spec.Int32, spec.Int32},
		"1UL":                      {spec.Uint64, spec.Uint64},
		"convert_uchar_sat_rte(x)": {spec.Int32, spec.Int32},
	} {
		for i, computed := range []spec.Kind{spec.Opaque, spec.Float32} {
			if got, err := kindOf(code, Setting{testVars, computed, true}); got != want[i] || err != nil {
				t.Errorf("%q, computed in %v, is %v, %v; want %v", code, computed, got, err, want[i])
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	for code, want := range map[string]string{
		"":                         "at character 1: syntax error: expected a value, and found the end",
		"größe + ":                 "at character 9: syntax error",
		"x x":                      `expected an operator, and found "x"`,
		"x)":                       `found ")"`,
		"x ? 1":                    `expected ":"`,
		"x[i]":                     "stands for its element i",
		"x = 1":                    "write ==",
		"x; }":                     "no semicolon",
		"x ** 2":                   "pow(x, y)",
		"x ^ 2":                    "pow(x, y)",
		"x % 2":                    "fmod(x, y)",
		"~x":                       "as in (int)x",
		"x++":                      "changes none",
		"math.Exp(x)":              "by its OpenCL name",
		"x − 1":                    `found "−"`,
		"x\n#include \"a\"":        `found "#"`,
		"x /* open":                "the comment is not closed",
		"x > 0 and k":              "write &&",
		"x\xff":                    "syntax error",
		"2x":                       `"2x" is not a number`,
		"09":                       "is not a number",
		"18446744073709551616":     "is not a number",
		"1e60":                     "too large for float32",
		"y":                        `unknown name "y"; add it to Vars (the known names are größe, k, u, x, i)`,
		"exp":                      "is a function",
		"expp(x)":                  `unknown function "expp"`,
		"pow(x)":                   "pow takes 2 argument(s), and is given 1",
		"pow(x,)":                  "expected a value",
		"(long int)x":              "not a type",
		"(double)x":                "the device lacks",
		"as_long(x)":               "another size",
		strings.Repeat("(", 600):   "nested too deeply",
		strings.Repeat("x+", 6000): "split it up",
	} {
		_, err := kindOf(code, Setting{Vars: testVars, Real: spec.Float32})
		ocltest.WantError(t, err, want)
	}
}

func TestCodeThatCReadsOtherwiseIsRefused(t *testing.T) {
	for want, codes := range map[string][]string{
		"div(k, 3)": {
			"k // 3", "k//u", "x // 0.5", "(k + 1) // -2 + 1", "k // 2**10", "k // 3 // thirds", "k // 3 # thirds", "k // (i + 1)",
			"k /* a */ // 3", "k // 3\n+ 1", "(k // 3) + 1", "min(k // 3, 5)", "x > 0 ? k // 3 : 0", "k // abs(u)",
		},
		"0 < x && x < 1": {"0 < x < 1", "1 >= x > 0", "k == u == 0", "k != u != i", "0 < k == u", "x > 1 || 0 <= k <= u <= 9"},
		"!(x > 0)": {
			"~(x > 0)", "~isnan(x)", "~!k", "~(x > 0 && k)", "~((x > 0) | (k > 0))", "~(x > 0) & ~(k > 0)", "~(x > 0) | (k > 0)",
			"~(x > 0) ? 1 : 2", "x * ~(x > 0)", "~(bool)k", "~true", "~(k ? x > 0 : x < 0)",
		},
		"add parentheses": {"k & 1 == 0", "k & 0xff != u", "k & 4 > 0"},
	} {
		for _, code := range codes {
			if _, err := kindOf(code, Setting{testVars, spec.Float32, true}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gives %v; want an error with %q", code, err, want)
			}
		}
	}
}

func TestCommentsAndConditionsThatMeanWhatTheySay(t *testing.T) {
	for _, code := range []string{
		"k // thirds", "k // 3 is too few", "k // k squared", "x*x // x^2", "k // k, unchanged", "k //", "k + // 3\n1",
		"k\n// 3", "// 3\nk", "k /* // 3 */", "k // see f(k)",
		"(0 < x) < 1", "x > 0 == k > 0", "x > 0 != k", "k == u == true", "x > 0 & x < 1", "x > 0 & 1 == k", "k & x > 0",
		"(x > 0) & ~(k > 0)", "~(x > 0) & ~(k > 0) & u", "~(x > 0) & 1", "~~(x > 0)", "~(k & 1)",
	} {
		if _, err := kindOf(code, Setting{testVars, spec.Float32, true}); err != nil {
			t.Error(err)
		}
	}
}

// The count of allocations stands for the work done, and does not depend on the machine's load.
func TestHugeCodeIsRefusedWithBoundedWork(t *testing.T) {
	for want, code := range map[string]string{
		"split it up":     strings.Repeat("x+", 1<<20),
		"is not closed":   strings.Repeat("x/* ", 10_000),
		"unknown name":    strings.Repeat("é", 1<<16),
		"is not a number": strings.Repeat(" ", 1<<20) + "2x /*" + strings.Repeat("*", 1<<20) + "/",
	} {
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = kindOf(code, Setting{Vars: testVars}) })
		if ocltest.WantError(t, err, want); allocations > 10*maxTokens || len(err.Error()) > 1000 {
			t.Errorf("%q took %v allocations, and has %d bytes", want, allocations, len(err.Error()))
		}
	}
}
