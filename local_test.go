package oclrun_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func reduction(elem string) string {
	return fmt.Sprintf(`kernel void reduce(global %[1]s *sums, global const %[1]s *v, local %[1]s *tmp) {
	size_t l = get_local_id(0);
	tmp[l] = v[get_global_id(0)];
	for (size_t s = get_local_size(0) / 2; s > 0; s /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l < s) tmp[l] += tmp[l + s];
	}
	if (l == 0) sums[get_group_id(0)] = tmp[0];
}`, elem)
}

func TestLocalModes(t *testing.T) {
	for _, c := range []struct {
		elem string
		r    ocl.Range
		spec ocl.LocalSpec
	}{
		{"float", ocl.Dim(8), ocl.Local(4, ocl.Float32)},
		{"float", ocl.Dim(8), ocl.Local(16, ocl.Byte)},
		{"float", ocl.Dim(8), ocl.Local(4, ocl.Auto)},
		{"float", ocl.Dim(8).Group(4), ocl.LocalPerItem(1, ocl.Auto)},
		{"float", ocl.Dim(8).Group(4), ocl.Local(100, ocl.Float32)},
		{ocltest.Widest("double", "float"), ocl.Dim(8), ocl.Local(4, ocltest.Widest(ocl.Float64, ocl.Float32))},
		{"numeric", ocl.Dim(8), ocl.Local(4, ocl.Numeric)},
	} {
		sums := make([]float64, 2)
		check(t, oclrun.Run(reduction(c.elem), c.r, sums, ramp[float64](8), c.spec))
		wantEqual(t, sums, []float64{10, 26})
	}
	sums := make([]int32, 2)
	check(t, oclrun.Run(reduction("int"), 8, sums, ramp[int32](8), ocl.Local(4, ocl.Int32)))
	wantEqual(t, sums, []int32{10, 26})

	pairs := make([]float32, 4) // eight lanes are four elements
	check(t, oclrun.Run(reduction("float2"), 8, pairs, ramp[float32](16), ocl.Local(8, ocl.Float32)))
	wantEqual(t, pairs, []float32{16, 20, 48, 52})
}

const groupSizes = `
kernel void one(global int *size, local float *a) { if (get_global_id(0) + get_global_id(1) == 0) *size = get_local_size(0); }
kernel void two(global int *size, local float *a, local char *b) { if (get_global_id(0) == 0) *size = get_local_size(0); }
kernel void untyped(global int *size, local void *a) { if (get_global_id(0) == 0) *size = get_local_size(0); }
kernel void three(global int *size, local float3 *a) { if (get_global_id(0) == 0) *size = get_local_size(0); }
kernel void own(global int *size) {
	local float t[256];
	t[get_local_id(0)] = get_local_size(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_global_id(0) == 0) *size = t[1];
}
__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void fixed(global int *size, local float *a) { if (get_global_id(0) == 0) *size = get_local_size(0); }
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void square(global int *size) {
	if (get_global_id(0) + get_global_id(1) == 0) *size = get_local_size(0);
}`

func TestWorkGroupRule(t *testing.T) {
	floats := func(n int) any { return ocl.Local(n, ocl.Float32) }
	for _, c := range []struct {
		kernel string
		r      ocl.Range
		locals []any
		group  int32
		err    string
	}{
		{"one", ocl.Dim(7), []any{floats(10)}, 7, ""},
		{"one", ocl.Dim(64), []any{floats(16)}, 16, ""},
		{"one", ocl.Dim(64).Group(2), []any{floats(16)}, 2, ""},
		{"two", ocl.Dim(64), []any{floats(16), ocl.Local(16, ocl.Int8)}, 16, ""},
		{"untyped", ocl.Dim(64).Group(16), []any{floats(16)}, 16, ""},
		{"three", ocl.Dim(64), []any{floats(3 * 16)}, 16, ""},
		{"own", ocl.Dim(64).Group(32), nil, 32, ""},
		{"fixed", ocl.Dim(64), []any{floats(16)}, 8, ""},
		{"fixed", ocl.Dim(60).Pad(), []any{ocl.LocalPerItem(2, ocl.Auto)}, 8, ""},
		{"square", ocl.Dim(8, 8), nil, 4, ""},

		{"one", ocl.Dim(1000), []any{floats(10)}, 0, "Group"},
		{"one", ocl.Dim(24), []any{floats(16)}, 0, "Group"},
		{"one", ocl.Dim(64).Pad(), []any{floats(16)}, 0, "Group"},
		{"one", ocl.Dim(4, 4), []any{floats(16)}, 0, "Group"},
		{"one", ocl.Dim(64), []any{ocl.LocalPerItem(1, ocl.Auto)}, 0, "Group"},
		{"one", ocl.Dim(64), []any{ocl.Local(18, ocl.Byte)}, 0, "Group"},
		{"two", ocl.Dim(64), []any{floats(16), ocl.Local(64, ocl.Byte)}, 0, "Group"},
		{"untyped", ocl.Dim(64), []any{floats(16)}, 0, "Group"},
		{"three", ocl.Dim(64), []any{floats(4 * 16)}, 0, "Group"},
		{"own", ocl.Dim(256), nil, 0, "Group"},
		{"fixed", ocl.Dim(64).Group(16), []any{floats(16)}, 0, "reqd_work_group_size"},
		{"fixed", ocl.Dim(60), []any{floats(16)}, 0, "Pad"},
		{"square", ocl.Dim(64), nil, 0, "reqd_work_group_size"},
	} {
		t.Run(fmt.Sprint(c.kernel, c.r, c.locals), func(t *testing.T) {
			var group int32
			err := oclrun.Run(kernel(t, groupSizes, c.kernel), c.r, append([]any{&group}, c.locals...)...)
			if c.err == "" {
				check(t, err)
			} else {
				wantError(t, err, c.err)
			}
			if group != c.group {
				t.Errorf("ran in groups of %d, want %d", group, c.group)
			}
		})
	}
}

func TestLocalRefusals(t *testing.T) {
	sums, v := []float32{-1}, ramp[float32](4)
	limit := fmt.Sprint(ocltest.Default(t).Device().LocalMemory)
	for _, c := range []struct {
		spec any
		want []string
	}{
		{v, []string{"got []float32", "ocl.Local(n, ocl.Float32)"}},
		{nil, []string{"ocl.Local"}},
		{ocl.Raw(make([]byte, 16)), []string{"ocl.Local"}},
		{ocl.In(ocl.Local(4, ocl.Float32)), []string{"ocl.Local"}},
		{ocl.LocalSpec{}, []string{"zero LocalSpec"}},
		{ocl.Local(0, ocl.Float32), []string{"at least 1"}},
		{ocl.Local(-4, ocl.Byte), []string{"at least 1"}},
		{ocl.Local(4, ocl.Int32), []string{"int32", "ocl.Float32"}},
		{ocl.Local(4, ocl.Type(99)), []string{"Type(99)"}},
		{ocl.Local(64<<20, ocl.Byte), []string{"67108864", limit}},
		{ocl.Local(math.MaxInt/2, ocl.Float32), []string{limit}},
	} {
		wantArgError(t, oclrun.Run(reduction("float"), 4, ocl.Out(sums), v, c.spec), "tmp", c.want...)
	}
	wantArgError(t, oclrun.Run(reduction("int"), 4, []int32{0}, ramp[int32](4), ocl.Local(4, ocl.Numeric)), "tmp",
		"numeric is "+ocltest.Widest("double", "float"))
	wantArgError(t, oclrun.Run(reduction("float"), 4, sums, ocl.Local(8, ocl.Byte), ocl.Local(4, ocl.Auto)), "v", "declared local")
	wantArgError(t, oclrun.Run(saxpy, 1, sums, v, ocl.Local(4, ocl.Byte)), "a", "declared local")
	wantEqual(t, sums, []float32{-1})
}

// The largest spec that is accepted must run, and be within an alignment of what the device has.
func TestLocalMemoryToTheLastByte(t *testing.T) {
	const source = `
kernel void bare(global int *out, local int *t, int n) { t[n - 1] = n; barrier(CLK_LOCAL_MEM_FENCE); *out = t[n - 1]; }
kernel void with_own(global int *out, local int *t, int n) {
	volatile local int own[256];
	own[n % 256] = n; t[n - 1] = own[n % 256]; barrier(CLK_LOCAL_MEM_FENCE); *out = t[n - 1];
}`
	limit := int(ocltest.Default(t).Device().LocalMemory)
	for name, own := range map[string]int{"bare": 0, "with_own": 1024} {
		var got int
		run := func(n int) error {
			return oclrun.Run(kernel(t, source, name), ocl.Dim(1).Group(1), &got, ocl.Local(n, ocl.Int32), n)
		}
		n := (limit-own)/4 + 1
		wantArgError(t, run(n), "t", fmt.Sprint(limit))
		for ; run(n) != nil && 4*n > limit-own-256; n-- {
			wantArgError(t, run(n), "t")
		}
		if got != n {
			t.Errorf("%s: got %d from a spec of %d ints", name, got, n)
		}
	}
}

func TestLife(t *testing.T) {
	const life = `kernel void life(constant char *in, global char *out, local char *tile, int n, int tileSize) {
	int x = get_global_id(0), y = get_global_id(1), w = tileSize + 2, lx = get_local_id(0), ly = get_local_id(1);
	for (int j = ly; j < w; j += tileSize)
		for (int i = lx; i < w; i += tileSize)
			tile[j * w + i] = in[(y - ly + j - 1 + n) % n * n + (x - lx + i - 1 + n) % n];
	barrier(CLK_LOCAL_MEM_FENCE);
	int sum = 0;
	for (int j = 0; j < 3; j++) for (int i = 0; i < 3; i++) sum += tile[(ly + j) * w + lx + i];
	out[y * n + x] = sum == 3 || (sum == 4 && tile[(ly + 1) * w + lx + 1]);
}`
	in, out, want := make([]byte, 64), make([]byte, 64), make([]byte, 64)
	in[3*8+2], in[3*8+3], in[3*8+4] = 1, 1, 1
	want[2*8+3], want[3*8+3], want[4*8+3] = 1, 1, 1
	r := ocl.Dim(8, 8).Group(4, 4)
	wantArgError(t, oclrun.Run(life, r, in, out, make([]byte, 36), 8, 4), "tile", "ocl.Local")
	check(t, oclrun.Run(life, r, in, out, ocl.Local(36, ocl.Byte), 8, 4))
	wantEqual(t, out, want)
}

// PoCL keeps a group's private memory on one thread's stack.
func TestLargePrivateArraysInLargeGroups(t *testing.T) {
	k := kernel(t, `kernel void k(global int *out, int n) {
	int own[4096];
	for (int i = 0; i < n; i++) own[i * 97 % 4096] = get_global_id(0) + i;
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[get_global_id(0)] = own[(n - 1) * 97 % 4096];
}`, "")
	n := ocltest.Scale(min(1024, k.Limits().MaxGroupSize), 16)
	if runtime.GOOS != "linux" { // only there can the driver's threads be given larger stacks
		n = min(n, 16)
	}
	for _, r := range []ocl.Range{ocl.Dim(2 * n), ocl.Dim(2 * n).Group(n)} {
		got := make([]int, 2*n)
		check(t, oclrun.Run(k, r, got, 50))
		wantEqual(t, got, fill(2*n, func(i int) int { return i + 49 }))
	}
}

// NVIDIA reports a limit of 256 for kernels that run in groups of 1024.
func TestGroupsUpToTheDeviceLimit(t *testing.T) {
	n, group := min(ocltest.Default(t).Device().MaxGroupSize, 1024), 0
	check(t, oclrun.Run(kernel(t, groupSizes, "one"), n, &group, ocl.Local(n, ocl.Float32)))
	if group != n {
		t.Errorf("ran in groups of %d, want %d", group, n)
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
