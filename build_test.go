package oclrun_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// driverHas reports whether the default device has a trait.
func driverHas(t *testing.T, traits trait.Set) bool {
	t.Helper()
	for _, platform := range must(cl.Platforms())(t) {
		for _, d := range platform.Devices {
			if info := ocltest.Default(t).Device(); platform.Name == info.Platform && d.Name == info.Name {
				return d.Traits.Has(traits)
			}
		}
	}
	t.Fatal("the default device is on no platform")
	return false
}

// wantWarnings ends the test unless p's warnings have all the phrases, or are empty on a driver that keeps none.
func wantWarnings(t *testing.T, p *oclrun.Program, phrases ...string) {
	t.Helper()
	if driverHas(t, trait.LogsOnlyFailures) {
		ocltest.WantText(t, p.Warnings(), "")
		return
	}
	wantError(t, errors.New(p.Warnings()), phrases...)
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
		restore := ocltest.Faults.FailCalls(func(call string) cl.Status {
			if call == "clBuildProgram" {
				builds++
			}
			return cl.Success
		})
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

func TestAnUnknownFlagAndWerrorFailTheBuild(t *testing.T) {
	compile := func(source, flag string) error {
		return second(ocltest.Default(t).Compile(source, oclrun.BuildOptions{Flags: []string{flag}}))
	}
	wantBuildError(t, compile(saxpy, "-unheard-of"), "-unheard-of")
	wantBuildError(t, compile("typedef int T;\nkernel void careless(global T *x) { *x == 0; }", "-Werror"), "source:2:", "comparison")
}

// respelling poses as a driver that edits the names of types. An edit must not make a name longer.
func respelling(edit func(name []byte) []byte) standin.Pose {
	return standin.Pose{Quirk: func(next cl.Layer) cl.Layer {
		return func(c *cl.Call) cl.Status {
			const typeName = 0x1198
			status := next(c)
			if c.Name == "clGetKernelArgInfo" && c.Args[2] == typeName && c.Args[4] != 0 {
				name := cl.Pointee[byte](c, 4, int(c.Args[3]))
				clear(name[copy(name, edit(name)):])
			}
			return status
		}
	}}
}

func TestTypeNamesWithoutSpaces(t *testing.T) {
	ocltest.PoseAs(t, respelling(func(name []byte) []byte { return bytes.ReplaceAll(name, []byte(" "), nil) }))
	const source = `struct Tag { char c; float f; }; enum Mode { OFF, ON };
kernel void k(global struct Tag *t, enum Mode m, global const unsigned int (*rows)[2]) { t->f = m + rows[1][1]; }`
	tag := struct {
		C int8
		F float64
	}{}
	check(t, oclrun.Run(source, 1, &tag, 1, []int{1, 2, 3, 4}))
	wantEqual(t, []float64{tag.F}, []float64{5})
}

func TestADriverThatNamesNoTypesIsBlamed(t *testing.T) {
	ocltest.PoseAs(t, respelling(func([]byte) []byte { return nil }))
	wantError(t, oclrun.Run(saxpy, 1, []float32{1}, []float32{1}, 1), "does not report the types", "OpenCL 1.2")
}

func TestLocalMemoryThatIsReportedForTheWholeProgram(t *testing.T) {
	limit := int(ocltest.Default(t).Device().LocalMemory)
	ocltest.PoseAs(t, standin.Pose{With: trait.ReportsProgramLocal, Quirk: func(next cl.Layer) cl.Layer {
		return func(c *cl.Call) cl.Status {
			const localMemory = 0x11B2
			status := next(c)
			if c.Name == "clGetKernelWorkGroupInfo" && c.Args[2] == localMemory {
				cl.Pointee[int](c, 4, 1)[0] = 4096
			}
			return status
		}
	}})
	const source = `kernel void own(global int *x) { local int t[1024]; t[*x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *x = t[1]; }
kernel void plain(global int *x, local char *t) { t[0] = 7; *x = t[0]; }`
	x := 0
	wantError(t, oclrun.Run(kernel(t, source, "own"), 1, &x), "Group")
	check(t, oclrun.Run(kernel(t, source, "plain"), 1, &x, ocl.Local(limit-1024, ocl.Byte)))
	wantEqual(t, []int{x}, []int{7})
}
