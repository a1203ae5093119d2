package oclrun_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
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
		if driverHas(t, trait.CrashesOnRecursion) {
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

func TestAtomicTypes(t *testing.T) {
	const source = `typedef struct { char tag; atomic_uint hits[2]; } Counter;
kernel void k(global atomic_int *sum, global Counter *c, local atomic_int *own) {
	volatile local int *two = (volatile local int *)own + get_local_id(0);
	*two = 2; // Oclgrind has only the atomic functions of OpenCL 1.2
	atomic_add((volatile global int *)sum, *two);
	atomic_inc((volatile global uint *)&c->hits[1]);
}`
	standard := "-cl-std=CL3.0"
	if ocltest.Simulated() {
		standard = "-cl-std=CL2.0"
	}
	k := must(must(ocltest.Default(t).Compile(source, oclrun.BuildOptions{Flags: []string{standard}}))(t).Kernel("k"))(t)
	sum, counter := []int32{-1}, struct {
		Tag  int8
		Hits [2]uint32
	}{Hits: [2]uint32{5, 6}}
	check(t, oclrun.Run(k, 8, sum, &counter, ocl.Local(8, ocl.Int32)))
	wantEqual(t, []any{sum[0], counter.Hits}, []any{int32(15), [2]uint32{5, 14}})
	wantArgError(t, oclrun.Run(k, 8, []float32{0}, &counter, ocl.Local(8, ocl.Int32)), "sum", "pass a []int32")
}

func TestBoolsServeAsFlags(t *testing.T) {
	const source = `typedef struct { uchar seen; } Node;
kernel void k(global char *flags, global char *done, global int *wide, global Node *node) {
	flags[1] = -3 * flags[0]; flags[0] = 0; *done = 2; *wide = 256; node->seen = 128;
}`
	flags, done, wide, node := []bool{true, false, true}, false, []bool{false}, struct{ Seen bool }{}
	check(t, oclrun.Run(source, 1, flags, &done, wide, &node))
	wantEqual(t, append(flags, done, wide[0], node.Seen), []bool{false, true, true, true, true, true})

	rt, first := ocltest.Default(t), []bool{true, false}
	wantArgError(t, oclrun.Run(source, 1, must(oclrun.Upload(rt, first))(t), &done, wide, &node), "flags", "stored as bool", "ocl.Int8")
	buffer := must(oclrun.UploadAs(rt, first, ocl.Int8))(t)
	check(t, oclrun.Run(source, 1, buffer, &done, wide, &node))
	wantEqual(t, must(buffer.Read())(t), []bool{false, true})
}

func TestRefusalsSpeakOfWhatWasPassed(t *testing.T) {
	const source = `typedef struct { float2 a, b; } Pair; typedef struct { int2 z; } Whole;
kernel void k(global Pair *pairs, global int *ints, global Whole *wholes) {}`
	z := make([]complex64, 2)
	wantArgError(t, oclrun.Run(source, 1, z, nil, nil), "pairs", "complex64 cannot stand for Pair")
	wantArgError(t, oclrun.Run(source, 1, nil, z, nil), "ints", "complex64 is not converted to int")
	wantArgError(t, oclrun.Run(source, 1, nil, nil, []struct{ Z complex64 }{{}}), "wholes", "member z: complex64 is not converted")
}

func TestParamsPrintAsCHasThem(t *testing.T) {
	var got []string
	for _, p := range kernel(t, `typedef struct { int cur_arg, _n, a_b, aB; } S; typedef float Row[3];
kernel void k(global const uchar (*grid)[6], local volatile float (*cube)[2][3], constant S (*pairs)[2], global Row *rows) {}`, "").Params() {
		got = append(got, p.String()+": "+p.GoType())
	}
	wantEqual(t, got, []string{
		"global const uchar (*grid)[6]: [][6]uint8", "local float (*cube)[2][3]: ocl.LocalSpec",
		"constant S (*pairs)[2]: [][2]struct{ CurArg int32; N int32; A_b int32; AB int32 }", "global Row *rows: [][3]float32",
	})
}

func TestAMismatchHasABoundedMessage(t *testing.T) {
	doubling, wide := "typedef char T0;", "typedef struct {"
	for i := range 20 {
		doubling += fmt.Sprintf("typedef struct { T%d a, b; } T%d;", i, i+1)
	}
	for i := range 600 {
		wide += fmt.Sprintf("int member_with_a_long_name_%d;", i)
	}
	for _, types := range []string{doubling, wide + "} T20;"} {
		err := oclrun.Run(types+"kernel void k(global T20 *p) {}", 1, []float32{1})
		wantArgError(t, err, "p", "float32 cannot stand for T20", "pass a []struct{")
		if n := len(err.Error()); n > 8000 {
			t.Errorf("the message has %d bytes", n)
		}
	}
}

func TestOwnLocalMemoryIsCountedOnEveryDriver(t *testing.T) {
	rt := ocltest.Default(t)
	source := strings.ReplaceAll(`
kernel void array(global int *x) { local int t[16]; t[get_local_id(0)] = x[0]; barrier(CLK_LOCAL_MEM_FENCE); x[1] = t[x[2]]; }
kernel void count(global int *x) {
	local int n;
	if (get_local_id(0) == 0) n = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_inc(&n);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_id(0) == 0) x[get_group_id(0)] = n;
}
kernel void most(global int *x, local char *more) {
	local char t[MOST];
	t[x[0]] = more[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); x[1] = t[x[2]];
}
kernel void plain(global int *x) { x[get_global_id(0)] = 1; }`, "MOST", fmt.Sprint(rt.Device().LocalMemory-1024))
	x := make([]int32, 256)
	for name, least := range map[string]int64{"array": 64, "count": 4} {
		k := kernel(t, source, name)
		wantError(t, oclrun.Run(k, 256, x), "local memory", "Group")
		if got := k.Limits().LocalMemory; got < least {
			t.Errorf("%s has %d bytes, want at least %d", name, got, least)
		}
	}
	wantArgError(t, oclrun.Run(kernel(t, source, "most"), ocl.Dim(1).Group(1), x, ocl.Local(2048, ocl.Byte)), "more", "local memory")
	check(t, oclrun.Run(kernel(t, source, "count"), ocl.Dim(32).Group(16), x))
	wantEqual(t, x[:3], []int32{16, 16, 0})
	check(t, oclrun.Run(kernel(t, source, "plain"), 256, x))
	wantEqual(t, x, fill(256, func(int) int32 { return 1 }))
}
