package oclrun_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestRunGivesTheSameOnEveryPath(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k := must(rt.Kernel(saxpy, ""))(t)
		for _, n := range []int{1, 1000, 16384, 16385, ocltest.Scale(5_000_011, 20_011)} {
			x, y, wide := ramp[float32](n), ramp[float32](n), ramp[float64](n)
			check(t, oclrun.Run(k, n, y, x, 2))
			wantEqual(t, y, cycle(n, rampPeriod, func(i int) float32 { return 3 * x[i] }))
			check(t, oclrun.Run(k, n, wide, y, 0.5))
			wantEqual(t, wide, cycle(n, rampPeriod, func(i int) float64 { return 2.5 * float64(x[i]) }))
			wantEqual(t, x, ramp[float32](n))
		}
	})
}

func TestTwoSlicesNeedNoBufferCode(t *testing.T) {
	a, b := []int32{7}, []int32{0}
	check(t, oclrun.Run(`kernel void k(global int *a, global int *b) { b[0] = a[0] - 2; }`, 1, a, b))
	wantEqual(t, append(a, b...), []int32{7, 5})
}

func TestKernelWithoutParameters(t *testing.T) {
	k := kernel(t, `kernel void k(void) { if (get_global_id(0) > 9) printf("unreachable"); }`, "")
	check(t, oclrun.Run(k, 1))
	wantArgError(t, oclrun.Run(k, 1, 5), "", "0 parameters")
}

func TestArgumentCount(t *testing.T) {
	x, y := ramp[float32](4), ramp[float32](4)
	check(t, oclrun.Run(saxpy, 4, y, x, 1)) // whose last argument the driver would use again
	wantArgError(t, oclrun.Run(saxpy, 4, y, x), "a", "parameter 2 (", "3 parameters")
	wantArgError(t, oclrun.Run(saxpy, 4, y, x, 1, 2), "", "4 arguments")
	wantEqual(t, y, []float32{2, 4, 6, 8})
}

const ids = `kernel void ids(global int4 *out, int width, int height) {
	size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1),
		z = get_global_id(2) - get_global_offset(2);
	if (x < width && y < height)
		out[(z * height + y) * width + x] = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), get_work_dim());
}`

func TestRanges(t *testing.T) {
	for _, c := range []struct {
		r            ocl.Range
		size, offset [3]int
		dims         int32
	}{
		{ocl.Dim(7), [3]int{7, 1, 1}, [3]int{}, 1},
		{ocl.Dim(8).Group(4).Offset(100), [3]int{8, 1, 1}, [3]int{100}, 1},
		{ocl.Dim(10).Group(4).Pad(), [3]int{10, 1, 1}, [3]int{}, 1},
		{ocl.Dim(9001), [3]int{9001, 1, 1}, [3]int{}, 1},
		{ocl.Dim(33, 19), [3]int{33, 19, 1}, [3]int{}, 2},
		{ocl.Dim(33, 19).Pad(), [3]int{33, 19, 1}, [3]int{}, 2},
		{ocl.Dim(4, 6, 2).Group(2, 3, 1).Offset(1, 2, 3), [3]int{4, 6, 2}, [3]int{1, 2, 3}, 3},
	} {
		t.Run(c.r.String(), func(t *testing.T) {
			w, h := c.size[0], c.size[1]
			got := make([][4]int32, w*h*c.size[2])
			check(t, oclrun.Run(ids, c.r, got, w, h))
			wantEqual(t, got, fill(len(got), func(i int) [4]int32 {
				return [4]int32{int32(i%w + c.offset[0]), int32(i/w%h + c.offset[1]), int32(i/w/h + c.offset[2]), c.dims}
			}))
		})
	}
}

// A GPU's hardware takes at most 65,535 groups in the later dimensions.
func TestManyGroupsInTheLastDimension(t *testing.T) {
	const source = `kernel void k(global int *x) { x[get_global_id(1)] = get_group_id(1); }`
	x := make([]int32, ocltest.Scale(70_000, 70))
	check(t, oclrun.Run(source, ocl.Dim(1, len(x)).Group(1, 1), x))
	wantEqual(t, x, fill(len(x), func(i int) int32 { return int32(i) }))
}

func TestBadRanges(t *testing.T) {
	most := ocltest.Default(t).Device().MaxGroupSize
	for _, c := range []struct {
		r    ocl.Range
		want []string
	}{
		{ocl.Dim(10).Group(4), []string{"10", "4", "Pad"}},
		{ocl.Range{}, []string{"0 dimensions"}},
		{ocl.Dim(1, 1, 1, 1), []string{"4 dimensions"}},
		{ocl.Dim(-1), []string{"negative"}},
		{ocl.Dim(4).Group(0), []string{"at least 1"}},
		{ocl.Dim(4).Group(-2), []string{"at least 1"}},
		{ocl.Dim(4, 4).Group(2), []string{"range 4×4 and its Group, 2,"}},
		{ocl.Dim(4).Offset(1, 1), []string{"range 4 and its Offset, (1, 1),"}},
		{ocl.Dim(4).Offset(-1), []string{"offset"}},
		{ocl.Dim(4).Offset(math.MaxInt), []string{"too large"}},
		{ocl.Dim(2 * most).Group(2 * most), []string{"too large", fmt.Sprint(most)}},
		{ocl.Dim(1<<32, 1<<32), []string{"too many"}},
		{ocl.Dim(math.MaxInt).Group(2).Pad(), []string{"too many"}},
	} {
		out := [][4]int32{{1, 2, 3, 4}}
		wantError(t, oclrun.Run(ids, c.r, ocl.Out(out), 1, 1), append(c.want, "kernel ids")...)
		wantEqual(t, out, [][4]int32{{1, 2, 3, 4}})
	}
}

// A prime range is launched as whole groups and a tail, but only for a kernel that cannot tell.
func TestKernelSeesItsWholeRange(t *testing.T) {
	const n = 10007
	sizes := make([]int32, n)
	check(t, oclrun.Run(`kernel void k(global int *s) { s[get_global_id(0)] = get_global_size(0); }`, n, sizes))
	wantEqual(t, sizes, slices.Repeat([]int32{n}, n))
	check(t, oclrun.Run(`kernel void k(global int *s) { s[get_global_id(0) - 5] = get_global_id(0); }`, ocl.Dim(n).Offset(5), sizes))
	wantEqual(t, sizes, fill(n, func(i int) int32 { return int32(i + 5) }))
}

// NVIDIA would give such a kernel wrong ids.
func TestLargeOffsetsAreRightOrRefused(t *testing.T) {
	for _, offset := range []int{1<<31 - 2048, 1<<31 - 2, 1 << 31, 1<<32 + 5} {
		got := make([]int, 4)
		err := oclrun.Run(`kernel void k(global long *ids) { ids[get_local_id(0)] = get_global_id(0); }`, ocl.Dim(4).Group(4).Offset(offset), got)
		if err != nil && offset > 1<<31-2048 {
			wantError(t, err, "beyond the indices")
			continue
		}
		check(t, err)
		wantEqual(t, got, fill(4, func(i int) int { return offset + i }))
	}
}

func TestEmptyRangeChecksAndLaunchesNothing(t *testing.T) {
	y := []float32{5}
	check(t, oclrun.Run(saxpy, 0, y, []float32{1}, 2))
	check(t, oclrun.Run(saxpy, ocl.Dim(3, 0), []float32{}, []float32(nil), 2))
	wantEqual(t, y, []float32{5})
	wantArgError(t, oclrun.Run(saxpy, 0, y, []int32{}, 2), "x")
	wantArgError(t, oclrun.Run(saxpy, 0, y, []float64{1e300}, 2), "x", "outside the range")
}

const dnorm = `kernel void dnorm(global numeric *out, const unsigned int n, global const numeric *x, numeric mu, numeric sigma) {
	size_t i = get_global_id(0);
	if (i < n) out[i] = exp(-0.5 * (x[i] - mu) * (x[i] - mu) / (sigma * sigma)) / (sigma * sqrt(2 * 3.14159265358979323846));
}`

func TestCall(t *testing.T) {
	x, tolerance := []float64{-1, 0, 0.1, 2, 3}, ocltest.Widest(1e-14, 1e-6)
	for _, extra := range [][]any{nil, {ocl.Dim(5).Group(4).Pad()}} {
		got := must(oclrun.Call[float64](dnorm, len(x), append([]any{x, 0.5, 2}, extra...)...))(t)
		for i, v := range x {
			if want := math.Exp(-(v-0.5)*(v-0.5)/8) / (2 * math.Sqrt(2*math.Pi)); len(got) != 5 || !(math.Abs(got[i]-want) <= tolerance) {
				t.Fatalf("density = %v; want %v at %d", got, want, i)
			}
		}
	}
	wantEqual(t, must(oclrun.Call[float64](dnorm, 0, x, 0, 1))(t), []float64{})
}

func TestCallRefusals(t *testing.T) {
	x := []float32{1}
	wantArgError(t, second(oclrun.Call[float32](saxpy, 1, 1)), "x", "Run")
	wantArgError(t, second(oclrun.Call[float32](`kernel void k(global const float *in, int n) {}`, 1)), "in", "Run")
	wantArgError(t, second(oclrun.Call[float32](`kernel void k(global int *out, int n) {}`, 1)), "out", "[]float32")
	wantArgError(t, second(oclrun.Call[float32](`kernel void k(global float *out, char n) {}`, 200)), "n", "200")
	wantArgError(t, second(oclrun.Call[float32](`kernel void k(global float4 *out, int n) {}`, 4)), "out", "Call[[4]float32]")
	wantArgError(t, second(oclrun.Call[int16](`kernel void k(global int *out, int n) {}`, 1)), "out", "Call[int32]")
	wantArgError(t, second(oclrun.Call[float32](dnorm, 1, x, 0)), "sigma")
	wantError(t, second(oclrun.Call[float32](dnorm, -1, x, 0, 1)), "negative")
	_, err := oclrun.CallBuffer[float64](dnorm, 1, x, 0, "one")
	wantEqual(t, []string{fmt.Sprintf("%T", err)}, []string{"*oclrun.ArgError"})
	wantIs(t, second(oclrun.Call[float32](dnorm, math.MaxInt, x, 0, 1)), oclrun.ErrOutOfMemory)
}

func TestGoroutinesOnOneKernel(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, x := must(rt.Kernel(saxpy, ""))(t), ramp[float32](256)
		var wg sync.WaitGroup
		for g := range 16 {
			wg.Go(func() {
				n, rounds := 64+g*8, ocltest.Scale(100, 3)
				y := make([]float32, n)
				for range rounds {
					if err := oclrun.Run(k, n, y, x, g); err != nil {
						t.Error(err)
					}
					if err := oclrun.Run(k, 1, y, []float64{1e300}, 1); err == nil { // and spoils nobody's batch
						t.Error("an overflow was accepted")
					}
				}
				if want := fill(n, func(i int) float32 { return float32(rounds*g) * x[i] }); !slices.Equal(y, want) {
					t.Errorf("goroutine %d got %v", g, y[:4])
				}
			})
		}
		wg.Wait()
	})
}

func TestZeroValuesAreErrors(t *testing.T) {
	var rt *oclrun.Runtime
	for _, err := range []error{
		oclrun.Run((*oclrun.Kernel)(nil), 1),
		oclrun.Run(new(oclrun.Kernel), 1),
		second(rt.Kernel(saxpy, "")),
		second(new(oclrun.Runtime).Compile(saxpy, oclrun.BuildOptions{})),
		second(new(oclrun.Program).Kernel("")),
		second(oclrun.NewBuffer[int32](rt, 1)),
		second(oclrun.NewPinned[int32](rt, 1)),
		second((*oclrun.Buffer[int32])(nil).Read()),
		new(oclrun.Buffer[int32]).Fill(1),
		new(oclrun.Job).Wait(t.Context()),
		oclrun.Run(saxpy, 1, (*oclrun.Buffer[float32])(nil), nil, 1),
		ocltest.Default(t).WithHandles(func(oclrun.Handles) error { return nil }, nil),
	} {
		wantError(t, err, "nil")
	}
}
