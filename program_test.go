package oclrun_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// results runs a program's only kernel, whose only parameter is a pointer to n values.
func results[T any](t *testing.T, p *oclrun.Program, n int) []T {
	t.Helper()
	out := make([]T, n)
	check(t, oclrun.Run(must(p.Kernel(""))(t), 1, out))
	return out
}

func files(texts map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func TestKernelNames(t *testing.T) {
	rt := ocltest.Default(t)
	wantError(t, second(rt.Kernel(particles, "psuh")), `"psuh"`, "push, show")
	wantError(t, oclrun.Run(particles, 1), "2 kernels", "push, show")
	wantError(t, oclrun.Run("// nothing", 1), "no kernel")
	wantError(t, oclrun.Run("kernels/saxpy.cl", 1), "CompileFile")
}

func TestSourceIsBuiltOnce(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{})
	oclrun.SetDefault(rt)
	defer oclrun.SetDefault(nil)
	ocltest.Together(t, 16, func(int) error {
		y := []float32{1}
		return errors.Join(oclrun.Run(saxpy, 1, y, []float32{2}, 3), same(y, []float32{7}))
	})
	must(rt.Kernel(saxpy, "saxpy"))(t)
	if builds := rt.Stats().Builds; builds != 1 {
		t.Errorf("built %d times", builds)
	}
}

func TestPrecision(t *testing.T) {
	const source = `kernel void k(global numeric *out, global const numeric2 *in, numeric a, local numeric *tmp) {
	tmp[0] = in->y * a; out[0] = tmp[0]; out[1] = sizeof(numeric); out[2] = sizeof(0.5); out[3] = sizeof(numeric16);
}`
	literal := int32(4)
	if ocltest.Simulated() { // Oclgrind ignores -cl-single-precision-constant
		literal = 8
	}
	single, double := []float64{float64(float32(0.1)), 4, float64(literal), 64}, []float64{0.1, 8, 8, 128}
	for precision, want := range map[oclrun.Precision][]float64{
		oclrun.Single: single, oclrun.Double: double, oclrun.Best: ocltest.Widest(double, single),
	} {
		rt, err := oclrun.Open(oclrun.Config{Precision: precision})
		if precision == oclrun.Double && ocltest.Refused(t, err) {
			continue
		}
		check(t, err)
		t.Cleanup(func() { check(t, rt.Close()) })
		got := make([]float64, 4)
		check(t, oclrun.Run(must(rt.Kernel(source, ""))(t), 1, got, []float64{0, 0.1}, 1, ocl.Local(1, ocl.Numeric)))
		wantEqual(t, got, want)
		if (rt.Precision() == oclrun.Single) != (want[1] == 4) || rt.Precision() == oclrun.Best {
			t.Errorf("%v gives %v", precision, rt.Precision())
		}
	}
	// A literal is otherwise as the compiler has it.
	own := results[int32](t, must(ocltest.Default(t).Compile("kernel void k(global int *out) { *out = sizeof(0.5); }", oclrun.BuildOptions{}))(t), 1)[0]
	besideDoubles := own
	if ocltest.Has(t, trait.SingleLiterals) {
		besideDoubles = ocltest.Widest[int32](8, 4)
	}
	for source, want := range map[string][]int32{
		"typedef short numeric;":                           {2, own},
		"#define numeric char":                             {1, own},
		"typedef numeric real; // double":                  {4, literal},
		"#ifdef cl_khr_fp64\ntypedef double wide;\n#endif": {4, besideDoubles},
	} {
		source += "\nkernel void k(global int *out) { out[0] = sizeof(numeric); out[1] = sizeof(0.5); }"
		wantEqual(t, results[int32](t, must(ocltest.Default(t).Compile(source, oclrun.BuildOptions{Precision: oclrun.Single}))(t), 2), want)
	}
}

func TestSignaturesInTheWild(t *testing.T) {
	var many []string
	for i := range 34 {
		many = append(many, fmt.Sprint("int p", i))
	}
	source := strings.ReplaceAll("\uFEFF"+`// kernel void ghost(int a, int b) {}
/* kernel void ghost2(global int *x) {} */
#include "kernels/types.h"
#define REAL real
#define DECLARE(T, name) global T *name
#ifdef WIDE
kernel void twice(global double *x) {}
#else
kernel void twice(global short *x) {}
#endif
__attribute__((vec_type_hint(float))) __kernel __attribute__((work_group_size_hint(1, 1, 1))) void forms(
	REAL a, // a comment, with commas, and caf`+"\xe9"+`
#if WIDE
	long wide,
#else
	char narrow,
#endif
	float global *after, global float array[], global const volatile float *restrict qualified, global float *const fixed,
	DECLARE(unsigned, declared), global struct Tag *tagged, pointer indirect, global constant_real *hidden,
	global float (*rows)[4], global Vec *vec, unsigned long step, enum Colour length, global Nothing *nothing) {}
kernel void many(`+strings.Join(many, ", ")+`, global int *out) { *out = p0 + 100 * p33; }`, "\n", "\r\n")
	dir := filepath.Join(t.TempDir(), "my kernels")
	check(t, os.CopyFS(dir, files(map[string]string{
		"main.cl": source,
		"kernels/types.h": `#pragma once
#include "types.h"
typedef float real; typedef const real constant_real; typedef global int *pointer; typedef void Nothing;
typedef uint4 Vec; struct Tag { real x; }; enum Colour { RED };
kernel void included(Vec v) {}`,
	})))
	p := must(ocltest.Default(t).CompileFile(filepath.Join(dir, "main.cl"), oclrun.BuildOptions{}))(t)

	got := map[string]string{}
	for _, k := range p.Kernels() {
		for _, param := range k.Params() {
			got[k.Name()] += fmt.Sprint(param.Name, " ", param.GoType(), map[bool]string{true: " out"}[param.Writable], "; ")
		}
	}
	wantEqual(t, []string{got["twice"], got["included"], got["forms"], fmt.Sprint(len(got))}, []string{
		"x []int16 out; ", "v [4]uint32; ",
		"a float32; narrow int8; after []float32 out; array []float32 out; qualified []float32; fixed []float32 out; " +
			"declared []uint32 out; tagged []struct{ X float32 } out; indirect []int32 out; hidden []float32; " +
			"rows [][4]float32 out; vec [][4]uint32 out; step uint64; length int32; nothing []byte out; ", "4",
	})
	var out int
	check(t, oclrun.Run(must(p.Kernel("many"))(t), 1, append(fill(34, func(i int) any { return i + 1 }), &out)...))
	wantEqual(t, []int{out}, []int{3401})
}

// PoCL renames built-in functions by macros, such as min to _cl_min, and so whatever else has such a name.
func TestNamesThatMeanSomethingElseToo(t *testing.T) {
	p := must(ocltest.Default(t).Compile(`
#ifndef min
#define min(a, b) ((a) < (b) ? (a) : (b))
#endif
typedef float my_cl_real; struct distance { short d; }; struct _cl_tag { int a; };
typedef struct { float min, extension; } Spring;
kernel void _cl_own(Spring s, my_cl_real _cl_r, global struct _cl_tag *t, struct distance mix) {}`, oclrun.BuildOptions{}))(t)
	var got []string
	for _, param := range must(p.Kernel("_cl_own"))(t).Params() {
		got = append(got, param.String()+": "+param.GoType())
	}
	wantEqual(t, got, []string{
		"Spring s: struct{ Min float32; Extension float32 }", "my_cl_real _cl_r: float32",
		"global struct _cl_tag *t: []struct{ A int32 }", "struct distance mix: struct{ D int16 }",
	})
}

// The probe for conditions has only the directives, so it counts differently, and finds a member that is not there.
func TestSizeIsCheckedIfTheMembersCannotBeProbed(t *testing.T) {
	k := kernel(t, `typedef struct {
#if __COUNTER__ == 0
	int a;
#endif
	int b[__COUNTER__];
#if __COUNTER__ == 1
	int absent;
#endif
} S;
kernel void k(S s) {}`, "")
	check(t, oclrun.Run(k, 1, ocl.Raw(make([]byte, 8))))
	wantArgError(t, oclrun.Run(k, 1, ocl.Raw(make([]byte, 4))), "s", "8 bytes, not 4")
}

func TestParamsAreACopy(t *testing.T) {
	k := kernel(t, particles, "push")
	k.Params()[0].Type.Members[1].Type.Size = 1
	p := k.Params()[0]
	speed := p.Type.Members[1]
	wantEqual(t, []any{p.String(), p.Space, p.Type.Size, p.Type.Align, speed.Offset, speed.Type.Size, speed.Type.String()},
		[]any{"global Particle *ps", spec.Global, 48, 16, 16, 16, "float3"})
}

func TestKernelStillRunsIfTheProbeDoesNotBuild(t *testing.T) {
	const source = `typedef float real; typedef struct { int a; } S;
		kernel void k(global real *x, global int *y, S s) { *x += s.a; }`
	ocltest.PoseAs(t, standin.Pose{Without: trait.SingleLiterals}) // with which a failed build is tried again
	restore := ocltest.Faults.FailCalls(ocltest.Failing("clBuildProgram", cl.BuildProgramFailure, func(n int) bool {
		return n == 1 || n > 3 // the second is the source alone, and the third its conditions
	}))
	p, err := ocltest.Default(t).Compile(source, oclrun.BuildOptions{})
	restore()
	k, x := must(must(p, err)(t).Kernel(""))(t), []float64{1}
	check(t, oclrun.Run(k, 1, x, []int32{0}, ocl.Raw([]byte{2, 0, 0, 0})))
	wantEqual(t, x, []float64{3})
	wantArgError(t, oclrun.Run(k, 1, x, x, nil), "y", "floats for integers")
	wantArgError(t, oclrun.Run(k, 1, x, nil, struct{ A int32 }{}), "s", "ocl.Raw")
}

func TestHeaderEditIsSeen(t *testing.T) {
	dir := filepath.Join(t.TempDir(), `a -DX "b`)
	if runtime.GOOS == "windows" { // which forbids that quote in a name
		dir = strings.ReplaceAll(dir, `"`, "'")
	}
	check(t, os.Mkdir(dir, 0o755))
	main := filepath.Join(t.TempDir(), "main.cl")
	check(t, os.WriteFile(main, []byte("#include HEADER\nkernel void k(global int *x) { *x = VALUE; }"), 0o644))
	for value, opts := range []oclrun.BuildOptions{
		{IncludeDirs: []string{dir}, Defines: map[string]any{"HEADER": "<value.h>"}},
		{Flags: []string{"-I", dir, `-DHEADER="value.h"`, "-cl-mad-enable"}},
	} {
		check(t, os.WriteFile(filepath.Join(dir, "value.h"), fmt.Append(nil, "#define VALUE ", value), 0o644))
		wantEqual(t, results[int](t, must(ocltest.Default(t).CompileFile(main, opts))(t), 1), []int{value})
	}
}

func TestDefinesStayText(t *testing.T) {
	rt := ocltest.Default(t)
	p := must(rt.Compile(`kernel void k(global numeric *out) {
#ifdef SMUGGLED
#error a value has become an option
#endif
	out[0] = SUM; out[1] = sizeof(TEXT); out[2] = 1 / TWO; out[3] = sizeof(SINGLE); out[4] = 1-NEGATIVE;
	out[5] = ON + PRESENT; out[6] = TWICE(4); out[7] = LEAST; out[8] = ENDLESS;
}`, oclrun.BuildOptions{Defines: map[string]any{
		"SUM": "(1 + 2)", "TEXT": `"a -DSMUGGLED"`, "TWO": 2.0, "SINGLE": float32(1), "NEGATIVE": -1, "ON": true, "PRESENT": nil,
		"TWICE(x)": "2 * (x)", "LEAST": math.MinInt64, "ENDLESS": math.Inf(-1),
	}}))(t)
	wantEqual(t, results[float64](t, p, 9), []float64{3, 13, 0.5, 4, 2, 2, 8, math.MinInt64, math.Inf(-1)})

	for want, opts := range map[string]oclrun.BuildOptions{
		"C identifier":    {Defines: map[string]any{"A -DB": 1}},
		"its line":        {Defines: map[string]any{"A": "1\n#define B"}},
		"backslash":       {Defines: map[string]any{"A": `1\`}},
		"comment":         {Defines: map[string]any{"A": "1 /*", "B": "*/ 2"}},
		"got []int":       {Defines: map[string]any{"A": []int{1}}},
		"one option":      {Flags: []string{"-DA=1 -DB=2"}},
		"not a precision": {Precision: 9},
	} {
		wantError(t, second(rt.Compile(saxpy, opts)), want)
	}
	wantBuildError(t, second(rt.Compile(saxpy, oclrun.BuildOptions{Flags: []string{"-no-such-flag"}})), "-no-such-flag")
}

func TestSourcesThatAreRefused(t *testing.T) {
	rt := ocltest.Default(t)
	deep := map[string]string{}
	for i := range 100 {
		deep[fmt.Sprint(i, ".h")] = fmt.Sprintf("#include \"%d.h\"", i+1)
	}
	deep["main.cl"] = deep["0.h"]
	for want, texts := range map[string]map[string]string{
		"a.h includes b.h includes a.h": {"main.cl": `#include "a.h"`, "a.h": `#include "b.h"`, "b.h": `#include "a.h"`},
		`cannot find "gone.h"`:          {"main.cl": `#include "gone.h"`},
		"more than 64 deep":             deep,
		"larger than 16 MiB":            {"main.cl": strings.Repeat("#include \"a.h\"\n", 20), "a.h": "//" + strings.Repeat(" ", 1<<20)},
		"zero byte":                     {"main.cl": "k\x00e\x00"},
		"main.cl:2: error: unterm":      {"main.cl": "\n/* open"},
	} {
		wantBuildError(t, second(rt.CompileFS(files(texts), "main.cl", oclrun.BuildOptions{})), want)
	}
	wantIs(t, second(rt.CompileFile("absent.cl", oclrun.BuildOptions{})), fs.ErrNotExist)
}
