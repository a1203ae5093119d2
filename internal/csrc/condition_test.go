package csrc

import (
	"slices"
	"testing"
)

func TestGuessedConditions(t *testing.T) {
	const macros = "#define TWO 2\n#define TWICE(x) (2 * (x))\n#define EMPTY\n"
	for condition, want := range map[string]bool{
		"#ifdef EMPTY": true, "#ifndef TWO": false, "#ifdef cl_khr_fp64": true, "#if UNKNOWN": false,
		"#if defined TWO && !defined(UNKNOWN)":   true,
		"#if TWICE(TWO + 1) == 6 && 0x10u >> 4":  true,
		"#if VERSION >= 200 || -1 > 0":           false,
		"#if TWO > 1 ? 7 % 4 == 3 : 1 / 0":       true,
		"#if 1\n#elif 1":                         false,
		"#if 0\n#if 1\n#endif\n#elif ~TWO == -3": true,
		"#if 0\n#elif 0\n#else":                  true,
	} {
		d := read(t, macros+condition+"\ntypedef float T;\n#endif", nil).Guess(map[string]int{"cl_khr_fp64": 1, "VERSION": 120})
		if got := d.Lookup("T").Name == "float"; got != want {
			t.Errorf("%q: got %v", condition, got)
		}
	}
}

func TestTheCompilerCorrectsAGuess(t *testing.T) {
	u := read(t, "#ifdef SECRET\ntypedef float T;\n#else\ntypedef int T;\n#endif", nil)
	guess := u.Guess(nil)
	corrected := u.Corrected(guess, []string{"k", surprisePrefix + "0", surprisePrefix + "2"})
	if got := guess.Lookup("T").Name + " " + corrected.Lookup("T").Name; got != "int float" {
		t.Errorf("got %s", got)
	}
}

func TestRespace(t *testing.T) {
	d := read(t, "struct Tag { int a; }; enum E { A }; typedef float constant_real, structure;", nil).Guess(nil)
	for spelling, want := range map[string]string{
		"structTag": "struct Tag", "enumE": "enum E", "struct Tag": "struct Tag",
		"const__globalunsignedint[2]": "const __global unsigned int[2]", "volatilestructTag[3]": "volatile struct Tag[3]",
		"constant_real": "constant_real", "structure": "structure", "constellation": "constellation",
	} {
		if got := d.Respace(spelling); got != want {
			t.Errorf("%s: got %q, want %q", spelling, got, want)
		}
	}
}

func TestParamTypes(t *testing.T) {
	d := read(t, `typedef float real; struct S { int a; }; typedef int unused; void helper(unused u) {}
kernel void k(global const real *x, struct S s, unsigned n, local atomic_int *a, real y) {}`, nil).Guess(nil)
	if got := d.ParamTypes(); !slices.Equal(got, []string{"atomic_int", "real", "struct S"}) {
		t.Errorf("got %q", got)
	}
}
