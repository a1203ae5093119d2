package oclrun_test

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
)

// runOrRefusal runs the kernel k of a source on {10, 0}. It returns the second number, or why the kernel cannot run.
func runOrRefusal(t *testing.T, source string) (int32, error) {
	t.Helper()
	k, err := ocltest.Default(t).Kernel(source, "k")
	if err != nil {
		return 0, err
	}
	x := []int32{10, 0}
	check(t, oclrun.Run(k, 1, x))
	return x[1], nil
}

// Drivers differ in the recursion that they run. On none may it crash, or give a wrong number.
func TestRecursionRunsOrIsNamed(t *testing.T) {
	const fib = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
	for source, want := range map[string]int32{
		fib + "kernel void k(global int *x) { x[1] = fib(x[0]); }":                                                 55,
		fib + "#define F fib\nint g(int n) { return F(n); } kernel void k(global int *x) { x[1] = g(x[0]); }":      55,
		fib + "kernel void k(global int *x) { x[1] = fib(x[0]); } kernel void other(global int *x) {}":             55,
		"int fib(int n) { return n ? 2 * fib(n - 1) + 1 : 0; } kernel void k(global int *x) { x[1] = fib(x[0]); }": 1023,
	} {
		if got, err := runOrRefusal(t, source); err != nil {
			wantBuildError(t, err, "fib", "recursive")
		} else if got != want {
			t.Errorf("%s: got %d, want %d", source, got, want)
		}
	}
}

func TestRecursionThatBecomesALoopRuns(t *testing.T) {
	const call = "\nkernel void k(global int *x) { x[1] = f(x[0], 4); }"
	for function, want := range map[string]int32{
		"int f(int a, int b) { return b == 0 ? a : f(b, a % b); }":             2,
		"int f(int n, int last) { return n < last ? 1 : n * f(n - 1, last); }": 604800,
	} {
		got, err := runOrRefusal(t, function+call)
		if ocltest.Has(t, trait.CrashesOnRecursion) {
			wantBuildError(t, err, "function f is recursive")
		} else {
			wantEqual(t, []any{got, err}, []any{want, nil})
		}
	}
}

func TestWhatOnlyLooksRecursiveRuns(t *testing.T) {
	for _, source := range []string{
		"__attribute__((overloadable)) int f(int n) { return n + 1; }\n__attribute__((overloadable)) int f(int2 n) { return 1 + f(n.x); }\n" +
			"kernel void k(global int *x) { x[1] = f((int2)(x[0])); }",
		"int f(int n) {\n#ifndef CLK_LOCAL_MEM_FENCE\nif (n) return f(n - 1) + f(n - 2);\n#endif\nreturn n + 2; }\n" +
			"kernel void k(global int *x) { x[1] = f(x[0]); }",
	} {
		wantEqual(t, []int32{must(runOrRefusal(t, source))(t)}, []int32{12})
	}
}
