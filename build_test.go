package oclrun_test

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
)

// wantWarnings ends the test unless p's warnings have all the phrases, or are empty on a driver that keeps none.
func wantWarnings(t *testing.T, p *oclrun.Program, phrases ...string) {
	t.Helper()
	if ocltest.Has(t, trait.LogsOnlyFailures) {
		ocltest.WantText(t, p.Warnings(), "")
		return
	}
	wantPhrases(t, p.Warnings(), phrases...)
}

func TestUsualSourcesTakeOneBuild(t *testing.T) {
	const body = "\nkernel void k(global real *x) { *x = sizeof(real); }"
	for types, want := range map[string]int{
		"typedef float real;": 1,
		"#ifdef WIDE\ntypedef char real;\n#else\ntypedef float real;\n#endif":                            1,
		"#if __OPENCL_VERSION__ >= 110 && !defined(cl_unheard_of)\ntypedef float real;\n#endif":          1,
		"typedef float real; struct S { real a[2]; char b; }; kernel void other(struct S s) {}":          1,
		"#ifdef CLK_LOCAL_MEM_FENCE\n#define real float\n#else\ntypedef struct { int a; } real;\n#endif": 1,
		// Only the compiler knows this macro, so the guess at the condition is wrong, and the type must be asked for again.
		"#ifdef CLK_LOCAL_MEM_FENCE\ntypedef float real;\n#else\ntypedef char real;\n#endif": 2,
	} {
		builds := 0
		restore := ocltest.Watch("clBuildProgram", func(n int) { builds = n })
		p, err := ocltest.Default(t).Compile(types+body, oclrun.BuildOptions{})
		restore()
		x := []float64{0}
		check(t, oclrun.Run(must(must(p, err)(t).Kernel("k"))(t), 1, x))
		if builds != want || x[0] != 4 || len(p.Kernels()) > 2 || p.Warnings() != "" {
			t.Errorf("%s\n%d builds, want %d; the result %v, %d kernels, the warnings %q", types, builds, want, x, len(p.Kernels()), p.Warnings())
		}
	}
}

func TestAnUnfinishedSourceFailsAtItsOwnLine(t *testing.T) {
	_, err := ocltest.Default(t).Compile("#if 1\ntypedef int T;\n#endif\nkernel void k(global T *x) {", oclrun.BuildOptions{})
	wantBuildError(t, err, "source:4:", "expected")
}

func TestBuildErrorsHaveTheUsersLines(t *testing.T) {
	rt := ocltest.Default(t)
	const source = "kernel void k(global numeric *x) {\n\tx[0] = 1;\n\tx[1] = nonsense;\n}"
	for _, precision := range []oclrun.Precision{oclrun.Single, oclrun.Best} {
		_, err := rt.Compile(source, oclrun.BuildOptions{Precision: precision, Defines: map[string]any{"A": 1, "B": 2}})
		wantBuildError(t, err, "source:3:9", "nonsense")
	}
	_, err := rt.CompileFS(files(map[string]string{
		"k/main.cl":   "#if 0\n#include \"long.h\"\n#endif\n#include \"sub/bad.h\"\n\nkernel void k(global int *x) { *x = second; }",
		"k/long.h":    strings.Repeat("\n", 40),
		"k/sub/bad.h": "#include \"../long.h\"\nint f(void) { return first; }",
	}), "k/main.cl", oclrun.BuildOptions{})
	wantBuildError(t, err, "k/sub/bad.h:2:", "first", "k/main.cl:6:", "second")
}

func TestWarningsAreKeptAndCleanCodeHasNone(t *testing.T) {
	if w := kernel(t, saxpy, "").Warnings(); w != "" {
		t.Errorf("clean code has warnings: %q", w)
	}
	// PoCL caches a log under the preprocessed text, so no other test may have this kernel.
	p := must(ocltest.Default(t).Compile("\n#warning take care\nkernel void warned(global int *x) { *x = __LINE__; }", oclrun.BuildOptions{}))(t)
	wantWarnings(t, p, "source:2:", "take care")
	wantEqual(t, results[int32](t, p, 1), []int32{3})
	check(t, p.Close())
	check(t, p.Close())
	wantIs(t, oclrun.Run(p.Kernels()[0], 1, new(int32)), oclrun.ErrClosed)
}

func TestWarningFlagsLastForOneBuild(t *testing.T) {
	compile := func(name string, flags ...string) (*oclrun.Program, error) {
		source := "typedef int T;\nkernel void " + name + "(global T *x) { *x == 0; }"
		return ocltest.Default(t).Compile(source, oclrun.BuildOptions{Flags: flags})
	}
	wantBuildError(t, second(compile("strict", "-Werror -cl-mad-enable")), "source:2:", "comparison")
	if w := must(compile("quiet", "-w"))(t).Warnings(); w != "" {
		t.Errorf("-w leaves the warnings %q", w)
	}
	wantWarnings(t, must(compile("plain"))(t), "source:2:", "comparison")
	check(t, second(ocltest.Default(t).Compile(saxpy, oclrun.BuildOptions{Flags: []string{"-Werror"}})))
}
