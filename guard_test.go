package oclrun_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

const overruns = `
kernel void shift(global float *fine, global float *y, global const float *x, long by) {
	fine[0] = -1; y[get_global_id(0) + by] = x[get_global_id(0)];
}
kernel void scale(global numeric *y) { y[get_global_id(0)] *= 2; }
kernel void bytes(global uchar *y) { y[get_global_id(0)] = 0; }
kernel void grid(global int4 *y) { y[get_global_id(1) * get_global_size(0) + get_global_id(0)].w++; }
kernel void sneak(global const float *x) { *(global float *)x = 5; }`

func TestGuardNamesTheFirstBadIndex(t *testing.T) {
	for name, pose := range ocltest.Paths {
		t.Run(name, func(t *testing.T) {
			rt := ocltest.OpenAs(t, oclrun.Config{Guard: true}, pose)
			k := func(name string) *oclrun.Kernel { return must(rt.Kernel(overruns, name))(t) }
			far := ocltest.Scale(1<<20, 1<<13)
			for _, c := range []struct{ size, by, index int }{{11, 0, 10}, {10, -3, -3}, {1, 500, 500}, {far, 0, 10}, {far, -far, -far}} {
				parent, fine, b := ramp[float32](30), []float32{1}, upload(t, rt, ramp[float32](10))
				for _, y := range []any{parent[10:20], ocl.Out(parent[10:20]), ocl.In(parent[10:20]), b} {
					// x overruns too, so the marks of one margin are copied into another.
					err := oclrun.Run(k("shift"), c.size, fine, y, ramp[float32](10), c.by)
					wantArgError(t, err, "y", fmt.Sprintf("index %d,", c.index), "10 elements")
				}
				wantEqual(t, append(parent, fine...), append(ramp[float32](30), 1))
				wantContents(t, b, ramp[float32](10))
			}
			wantArgError(t, oclrun.Run(k("scale"), 4, make([]float64, 3)), "y", "index 3,")
			wantArgError(t, oclrun.Run(k("bytes"), 8, make([]byte, 7)), "y", "index 7,")
			wantArgError(t, oclrun.Run(k("bytes"), ocl.Dim(1).Offset(far), make([]byte, 7)), "y", fmt.Sprintf("index %d,", far))
			wantArgError(t, oclrun.Run(k("grid"), ocl.Dim(5, 5).Group(4, 4).Pad(), make([][4]int32, 25)), "y", "index 25,")

			x := []float32{1}
			check(t, oclrun.Run(k("sneak"), 1, x))
			wantEqual(t, x, []float32{1})
		})
	}
}

func TestGuardFromTheEnvironment(t *testing.T) {
	t.Setenv("OCLRUN_GUARD", "1")
	k := must(ocltest.Open(t, oclrun.Config{}).Kernel(overruns, "bytes"))(t)
	wantArgError(t, must(oclrun.Start(k, 2, make([]byte, 1)))(t).Wait(t.Context()), "y", "index 1,")
	err := oclrun.Run(k, ocl.Dim(1<<20, 1<<20), make([]byte, 1))
	wantIs(t, err, oclrun.ErrOutOfMemory)
	wantError(t, err, "guard mode")
}

func TestGuardMarginsReadAsNaN(t *testing.T) {
	const source = `typedef struct { int n; float x; } Item;
	kernel void k(global numeric *out, global const float *in, global numeric *both, global const Item *items, global const half *h) {
		int i = get_global_id(0);
		out[5*i] += in[i]; out[5*i + 1] += in[i - 1]; out[5*i + 2] += both[i]; out[5*i + 3] += items[i].x; out[5*i + 4] += vload_half(i, h);
		if (i == 0) *both += 1;
	}`
	for name, pose := range ocltest.Paths {
		t.Run(name, func(t *testing.T) {
			rt := ocltest.OpenAs(t, oclrun.Config{Guard: true, Precision: oclrun.Best}, pose)
			out, both, halfOfOne := slices.Repeat([]float64{10}, 10), []float64{3}, ocl.Raw([]byte{0, 0x3C})
			items := upload(t, rt, []struct {
				N int32
				X float32
			}{{1, 4}})
			check(t, oclrun.Run(must(rt.Kernel(source, ""))(t), 2, out, []float32{2}, both, items, halfOfOne))
			ocltest.WantText(t, fmt.Sprint(out, both), "[12 NaN 13 14 11 NaN 12 NaN NaN NaN] [4]")
		})
	}
}

// None of these would change a NaN.
func TestGuardSeesWritesThatDependOnTheMargin(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{Guard: true})
	for _, statement := range []string{"*y *= 2", "*y = exp(*y)", "if (*y > 0) *y = 0"} {
		k := must(rt.Kernel("kernel void k(global float *y) { y += get_global_id(0); "+statement+"; }", ""))(t)
		wantArgError(t, oclrun.Run(k, 4, ramp[float32](3)), "y", "index 3,")
	}
}

func TestGuardRunsAKernelWithItsOwnStateOnce(t *testing.T) {
	const source = `#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_program_scope_global_variables)
		global int launches = 0;
		kernel void k(global int *x) { *x = ++launches; }
	#else
		kernel void k(global int *x) { ++*x; }
	#endif`
	rt := ocltest.Open(t, oclrun.Config{Guard: true})
	var flags []string
	if strings.HasPrefix(rt.Device().Version, "OpenCL 3") {
		flags = []string{"-cl-std=CL3.0"}
	}
	k, x := must(must(rt.Compile(source, oclrun.BuildOptions{Flags: flags}))(t).Kernel(""))(t), []int32{0}
	check(t, errors.Join(oclrun.Run(k, 1, x), oclrun.Run(k, 1, x)))
	wantEqual(t, x, []int32{2})
}

func TestGuardMarginsReadAsNaNInPieces(t *testing.T) {
	const source = `kernel void k(global float *y, global const float *table) { y[get_global_id(0)] += table[get_global_id(0) == 4000]; }`
	y, want := make([]float32, 4096), slices.Repeat([]float32{3}, 4096)
	check(t, oclrun.Run(must(ocltest.Open(t, oclrun.Config{Guard: true}).Kernel(source, ""))(t), len(y), ocl.Split(y), []float32{3}))
	want[4000] = float32(math.NaN())
	ocltest.WantText(t, fmt.Sprint(y), fmt.Sprint(want))
}
