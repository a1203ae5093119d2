package oclrun_test

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

// Each of these kernels adds 1 to the first n elements of x, if its groups are those that it is made for.
const strided = `
#define THREADS 64
#define ARGS global int *x, int n
kernel void literal(ARGS) { int i = get_group_id(0)*256 + get_local_id(0); if (i < n) x[i]++; }
kernel void named(ARGS) { int bx = get_group_id(0), tx; tx = get_local_id(0); int i = (bx*THREADS) + tx; if (i < n) x[i]++; }
kernel void tiles(ARGS) { x[(get_group_id(1)*4 + get_local_id(1))*32 + get_group_id(0)*8 + get_local_id(0)]++; }
kernel void adapts(ARGS) { int i = get_group_id(0)*get_local_size(0) + get_local_id(0); if (i < n) x[i]++; }
kernel void twice(ARGS) { int i = get_group_id(0)*512 + get_local_id(0); x[i]++; x[i + 256]++; }
kernel void own(ARGS) {
	local int t[THREADS];
	int me = get_local_id(0), i = get_group_id(0)*THREADS + me;
	t[me] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); x[i] = t[THREADS - 1 - me] + 1;
}`

func TestTheSourceShowsTheGroup(t *testing.T) {
	for _, c := range []struct {
		kernel  string
		r       ocl.Range
		n       int
		refusal string
	}{
		{"literal", ocl.Dim(4096), 4096, ""},
		{"literal", ocl.Dim(512), 512, ""},
		{"literal", ocl.Dim(100), 100, ""},
		{"literal", ocl.Dim(1000).Pad(), 1000, ""},
		{"literal", ocl.Dim(1000).Group(256).Pad(), 1000, ""},
		{"literal", ocl.Dim(1000), 1000, "Group(256).Pad()"},
		{"named", ocl.Dim(4096), 4096, ""},
		{"named", ocl.Dim(1000), 1000, "Group(64).Pad()"},
		{"tiles", ocl.Dim(32, 64), 2048, ""},
		{"adapts", ocl.Dim(1000), 1000, ""},
		{"twice", ocl.Dim(1 << 16), 1 << 17, ""},
		{"twice", ocl.Dim(1000), 2000, "Group"},
		{"own", ocl.Dim(256), 256, ""},
		{"own", ocl.Dim(32), 32, "Group"},
	} {
		x, want := make([]int32, c.n), int32(1)
		err := oclrun.Run(kernel(t, strided, c.kernel), c.r, x, c.n)
		if c.refusal == "" {
			check(t, err)
		} else {
			wantError(t, err, c.refusal)
			want = 0
		}
		wantEqual(t, x, fill(c.n, func(int) int32 { return want }))
	}
}

func TestAStrideMayBeAnArgument(t *testing.T) {
	const source = `kernel void k(global int *x, short block) { x[get_group_id(0)*block + get_local_id(0)] = 1; }`
	x := make([]int32, 1<<16)
	check(t, oclrun.Run(source, len(x), x, 256))
	wantError(t, oclrun.Run(source, len(x), x, 64), "Group(64)") // though the same range has just run
	wantEqual(t, x, fill(len(x), func(int) int32 { return 1 }))
}

func TestASpecImpliesNoGroupThatWouldOverrunIt(t *testing.T) {
	const source = `#define SIDE 4
kernel void transpose(global int *x, local int *tile) {
	int me = get_local_id(0);
	x += (get_global_id(0) - me) * SIDE;
	for (int c = 0; c < SIDE; c++) tile[me*SIDE + c] = x[me*SIDE + c];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int c = 0; c < SIDE; c++) x[me*SIDE + c] = tile[c*SIDE + me];
}`
	x, tile := fill(48, func(i int) int { return i }), ocl.Local(16, ocl.Int32)
	transposed := fill(48, func(i int) int { return i/16*16 + i%4*4 + i%16/4 })
	wantArgError(t, oclrun.Run(source, 12, x, tile), "tile", "index 47", "Group")
	check(t, oclrun.Run(source, 4, x, tile))
	check(t, oclrun.Run(source, ocl.Dim(8).Group(4), x[16:], tile))
	wantEqual(t, x, transposed)
}

func TestSpecsStillImplyTheGroupsOfUsualKernels(t *testing.T) {
	const source = `
kernel void halves(global int *sums, global const int *v, local int *t) {
	int me = get_local_id(0), i = get_group_id(0)*8 + me;
	t[me] = v[i] + v[i + 4];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (me < 2) t[2*me] += t[2*me + 1];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (me == 0) sums[get_group_id(0)] = t[0] + t[2];
}
kernel void halo(global int *sums, global const int *v, local int *t) {
	int me = get_local_id(0), i = get_group_id(0)*3 + me;
	t[me] = v[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (me < 3) sums[i] = t[me] + t[me + 1];
}`
	for name, want := range map[string][]int32{"halves": {36, 100}, "halo": {3, 5, 7, 9, 11, 13}} {
		sums := make([]int32, len(want))
		check(t, oclrun.Run(kernel(t, source, name), 8, sums, ramp[int32](16), ocl.Local(4, ocl.Int32)))
		wantEqual(t, sums, want)
	}
}
