package oclrun_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// splitLimit is a MemoryLimit that the arrays of these tests do not fit.
const splitLimit = 16 << 10

// inPieces runs a test on each path, with so little memory that Split calls must go in pieces.
func inPieces(t *testing.T, test func(t *testing.T, rt *oclrun.Runtime)) {
	for name, pose := range ocltest.Paths {
		t.Run(name, func(t *testing.T) {
			leavesNothing(t, oclrun.Config{MemoryLimit: splitLimit}, pose, func(rt *oclrun.Runtime) {
				launches := countLaunches(t)
				if test(t, rt); launches.Load() < 4*rt.Stats().Calls && !t.Failed() {
					t.Errorf("%d calls have made only %d launches", rt.Stats().Calls, launches.Load())
				}
			})
		})
	}
}

// countLaunches counts the launches until the test ends.
func countLaunches(t *testing.T) *atomic.Int64 {
	count := new(atomic.Int64)
	t.Cleanup(ocltest.Watch(ocltest.Launch, func(int) { count.Add(1) }))
	return count
}

func TestSplitKernelSeesTheWholeRange(t *testing.T) {
	const source = `long seen(uint d) {
		return get_global_id(d) + 3 * get_global_size(d) + 5 * get_group_id(d) + 7 * get_num_groups(d) + 11 * get_local_id(d) +
			13 * get_local_size(d) + 17 * get_global_offset(d) + 19 * get_work_dim();
	}
	kernel void k(global long *out, int rows) {
		size_t at = 0;
		for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
		if (get_global_id(get_work_dim() - 1) - get_global_offset(get_work_dim() - 1) < rows)
			out[at] = seen(0) + 1000 * seen(1) + 1000000 * seen(2);
	}`
	inPieces(t, func(t *testing.T, rt *oclrun.Runtime) {
		k := must(rt.Kernel(source, ""))(t)
		for _, c := range []struct{ size, group, offset []int }{
			{[]int{2501}, []int{8}, []int{1<<30 + 5}}, {[]int{8, 300}, []int{4, 2}, []int{3, 9}}, {[]int{2, 4, 301}, []int{2, 2, 2}, []int{0, 0, 0}},
		} {
			size, group, offset := [3]int{1, 1, 1}, [3]int{1, 1, 1}, [3]int{}
			copy(size[:], c.size)
			copy(group[:], c.group)
			copy(offset[:], c.offset)
			want := fill(size[0]*size[1]*size[2], func(at int) (sum int) {
				for d, weight := range []int{1, 1000, 1000000} {
					i, groups := at%size[d], (size[d]+group[d]-1)/group[d]
					sum += weight * (offset[d] + i + 3*groups*group[d] + 5*(i/group[d]) + 7*groups + 11*(i%group[d]) + 13*group[d] + 17*offset[d] + 19*len(c.size))
					at /= size[d]
				}
				return sum
			})
			got := make([]int, len(want))
			check(t, oclrun.Run(k, ocl.Dim(c.size...).Group(c.group...).Offset(c.offset...).Pad(), ocl.Out(ocl.Split(got)), c.size[len(c.size)-1]))
			wantEqual(t, got, want)
		}
	})
}

func TestSplitConvertsEveryKindOfArray(t *testing.T) {
	const n = 8192 + 7 // which no group divides
	inPieces(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, x := must(rt.Kernel(saxpy, ""))(t), ramp[float32](n)
		want := fill(n, func(i int) float64 { return 3 * float64(x[i]) })
		y := ramp[float64](n)
		check(t, must(oclrun.Start(k, n, ocl.Split(y), ocl.Split(ocl.In(x)), 2))(t).Wait(t.Context()))
		wantEqual(t, y, want)

		view := mat.NewDense(9, n/9+2, nil).Slice(0, 9, 1, n/9+1).(*mat.Dense) // pieces end within its rows
		check(t, oclrun.Run(k, n, ocl.Split(ocl.Out(view)), ocl.Split(x), 3))
		wantEqual(t, mat.DenseCopyOf(view).RawMatrix().Data, want)

		check(t, oclrun.Run(k, n, ocl.Split(x), ocl.Split(x), 2))
		wantEqual(t, x, fill(n, func(i int) float32 { return float32(want[i]) }))

		push, ps := must(rt.Kernel(particles, "push"))(t), fill(1000, particleAt)
		check(t, oclrun.Run(push, len(ps), ocl.Split(ps), 2))
		wantEqual(t, ps, fill(len(ps), pushed))
	})
}

func TestSplitWithLocalMemoryAndAnOutputForEachGroup(t *testing.T) {
	const source = `kernel void k(global int *sums, global const int4 *v, local int *part, constant int *weights, read_only image2d_t m, int n) {
		local int own[16];
		const int me = get_local_id(0), i = get_global_id(0);
		part[me] = i < n ? v[i].x + v[i].w : 0;
		own[me] = weights[me];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int j = 0; j < 16 && me == 0; j++) sums[get_group_id(0)] += part[j] * own[j] * read_imageui(m, (int2)(0, 0)).x;
	}`
	const n = 2003
	v, weights, m := ramp[int32](4*n), ramp[int32](16), image.NewRGBA(image.Rect(0, 0, 1, 1))
	m.Pix[0] = 2
	want := make([]int32, n/16+1)
	for i := range n {
		want[i/16] += (v[4*i] + v[4*i+3]) * weights[i%16] * 2
	}
	inPieces(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, sums := must(rt.Kernel(source, ""))(t), make([]int32, len(want))
		check(t, oclrun.Run(k, ocl.Dim(n).Group(16).Pad(), ocl.Split(sums), ocl.Split(v), ocl.Local(16, ocl.Int32), weights, m, n))
		wantEqual(t, sums, want)
		if sent, once := rt.Stats().BytesSent, int64(4*(len(v)+len(sums)+len(weights)+1)); sent > once {
			t.Errorf("%d bytes were sent, and the arguments have %d", sent, once)
		}
	})
}

// The groups stay long at their local variables, so that those which run at once would disturb one another.
func TestSplitGroupsHaveLocalVariablesOfTheirOwn(t *testing.T) {
	const source = `kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(global int *y, int rounds) {
		volatile local int own[2];
		const int me = get_local_id(0), start = get_global_id(0);
		own[me] = start;
		for (int j = 0; j < rounds; j++) own[me]++;
		barrier(CLK_LOCAL_MEM_FENCE);
		y[start] = own[1 - me] - rounds;
	}`
	rt, y := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: splitLimit}, ocltest.Copying), make([]int32, 6000)
	check(t, oclrun.Run(must(rt.Kernel(source, ""))(t), len(y), ocl.Split(y), ocltest.Scale(20_000, 1)))
	wantEqual(t, y, fill(len(y), func(i int) int32 { return int32(i ^ 1) }))
}

func TestSplitInputsStayAsTheyWere(t *testing.T) {
	const n = 4096
	inPieces(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, x := must(rt.Kernel(saxpy, ""))(t), ramp[float32](n+1)
		want := fill(n, func(i int) float32 { return x[i+1] + x[i] })
		check(t, oclrun.Run(k, n, ocl.Split(x[1:]), ocl.Split(x[:n]), 1))
		wantEqual(t, x[1:], want)
	})
}

func TestSplitBuffers(t *testing.T) {
	const n = 4096
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, x := must(rt.Kernel(saxpy, ""))(t), ramp[float32](n+1)
		b, launches := upload(t, rt, x), countLaunches(t)
		// A context that can end makes even a small call go in pieces, unless it could not fill the device.
		size, head := ocl.Dim(n).Group(1), must(b.Slice(0, n))(t)
		check(t, oclrun.RunContext(t.Context(), k, size, ocl.Split(must(b.Slice(1, n+1))(t)), ocl.Split(head), 1))
		sums := fill(n+1, func(i int) float32 { return x[i] + float32(min(i, 1))*x[max(i-1, 0)] })
		wantContents(t, b, sums)
		check(t, oclrun.RunContext(t.Context(), k, size, ocl.Split(ocl.Out(head)), ocl.Split(x[:n]), 2))
		wantContents(t, head, fill(n, func(i int) float32 { return 2 * x[i] }))
		if launches.Load() == 2 && rt.Device().Type == ocl.CPU {
			t.Error("the calls did not go in pieces")
		}
	})
}

func TestSplitRefusals(t *testing.T) {
	k, y, x := kernel(t, saxpy, ""), ramp[float32](100), ramp[float32](100)
	wantArgError(t, oclrun.Run(k, 100, ocl.Split(y), ocl.Split(x[:99]), 1), "x", "99 elements do not divide evenly among the 100 work-items")
	// 120 elements divide among the 24 groups only by chance, since this kernel cannot tell its groups apart.
	wantArgError(t, oclrun.Run(k, ocl.Dim(96).Group(4), ocl.Split(y[:96]), ocl.Split(ramp[float32](120)), 1), "x", "do not divide")
	wantArgError(t, oclrun.Run(k, 100, y, ocl.Split(x), 1), "y", "each that is read back must be")
	wantArgError(t, oclrun.Run(k, 100, ocl.Split(y), x, ocl.Split(1)), "a", "only for a global or constant pointer")
	wantEqual(t, y, x)
	check(t, oclrun.Run(k, 0, ocl.Split(y[:0]), ocl.Split(nil), 1))
}

func TestSplitSaysHowFarItGot(t *testing.T) {
	const n = 1 << 13
	inPieces(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, y, x := must(rt.Kernel(saxpy, ""))(t), make([]float32, n), ramp[float64](n)
		x[5000] = 1e300
		wantArgError(t, oclrun.Run(k, n, ocl.Split(y), ocl.Split(x), 1), "x", "element 5000", "partly written")

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var launches atomic.Int64
		restore := ocltest.Watch(ocltest.Launch, func(int) {
			if launches.Add(1) == 3 {
				cancel()
			}
		})
		clear(y)
		err := oclrun.RunContext(ctx, k, ocl.Dim(n).Group(8), ocl.Split(y), ocl.Split(slices.Repeat([]float32{1}, n)), 1)
		restore()
		wantIs(t, err, context.Canceled)
		written := len(slices.DeleteFunc(y, func(v float32) bool { return v == 0 }))
		if wantError(t, err, fmt.Sprintf("partly written: %d of the %d groups", written/8, n/8)); launches.Load() > 4 {
			t.Errorf("%d pieces were launched", launches.Load())
		}
	})
}

func TestSplitJobThatIsStoppedFailsTheLaterOnes(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: splitLimit + 4*2048}, ocltest.Copying)
	k, b := must(rt.Kernel(saxpy, ""))(t), upload(t, rt, make([]float32, 2048))
	ctx, cancel := context.WithCancel(t.Context())
	held, release := holdLaunch(t)
	job := must(oclrun.StartContext(ctx, k, 2048, ocl.Split(b), ocl.Split(ramp[float32](2048)), 1))(t)
	<-held
	cancel()
	release()
	wantIs(t, job.Wait(t.Context()), context.Canceled)
	wantError(t, second(b.Read()), "earlier job", "partly written")
}

func TestGuardChecksTheShares(t *testing.T) {
	const source = `kernel void k(global int *y, int from, int to) { if (get_global_id(0) == from) y[to] = 1; }`
	k := must(ocltest.Open(t, oclrun.Config{Guard: true}).Kernel(source, ""))(t)
	const n = 1 << 13
	y := make([]int32, n)
	for _, c := range [][2]int{{n/4 - 1, n / 4}, {n - 1, 0}, {0, n - 1}} {
		wantArgError(t, oclrun.Run(k, n, ocl.Split(y), c[0], c[1]), "y", fmt.Sprintf("index %d, outside a piece's share", c[1]))
	}
	wantEqual(t, y, make([]int32, n))
	check(t, oclrun.Run(k, n, ocl.Split(y), 5000, 5000))
	wantEqual(t, []int{slices.Index(y, 1)}, []int{5000})
}

func TestSplitThatCannotBeCutRunsWhole(t *testing.T) {
	const source = `kernel void k(global int *y) { y[get_global_id(1) * 100 + get_global_id(0)] = 1; }`
	// y has the 56 rows of the padded range, but its length also divides among the 50 that were asked for. Its shares are in doubt.
	size, y := ocl.Dim(100, 50).Group(4, 8).Pad(), make([]int32, 100*56)
	check(t, oclrun.Run(must(ocltest.Open(t, oclrun.Config{Guard: true}).Kernel(source, ""))(t), size, ocl.Split(y)))
	wantEqual(t, y, slices.Repeat([]int32{1}, len(y)))
	k := must(ocltest.OpenAs(t, oclrun.Config{MemoryLimit: splitLimit}, ocltest.Copying).Kernel(source, ""))(t)
	wantError(t, oclrun.Run(k, size, ocl.Split(y)), "cannot go in pieces", "the length of y", "in place of Pad")
	check(t, oclrun.Run(k, ocl.Dim(100, 56).Group(4, 8), ocl.Split(y)))
}

func TestWhatIsNotSplitMustFitWhole(t *testing.T) {
	const source = `kernel void k(global int *y, global const int *x) { y[get_global_id(0)] = x[get_global_id(0) + 1]; }`
	k := must(ocltest.OpenAs(t, oclrun.Config{MemoryLimit: splitLimit}, ocltest.Copying).Kernel(source, ""))(t)
	err := oclrun.Run(k, splitLimit, ocl.Split(make([]int32, splitLimit)), make([]int32, splitLimit+1))
	ocltest.WantIs(t, err, oclrun.ErrOutOfMemory)
	wantError(t, err, "must fit whole", "a stencil's input")
}

// A kernel in pieces must keep its program's own get_global_linear_id, which is built in only from OpenCL C 2.0 on. On a driver
// that has them, it must also keep the program's variables and its required size of sub-groups.
func TestSplitKeepsWhatBelongsToTheProgram(t *testing.T) {
	rt, options := ocltest.Default(t), oclrun.BuildOptions{}
	sources := []string{`
		#if __OPENCL_C_VERSION__ < 200
		size_t get_global_linear_id(void) { return get_global_id(0); }
		#endif
		kernel void set(int n) {}
		kernel void use(global int *y) { y[get_global_linear_id()] = 4; }`}
	if slices.Contains(rt.Device().Extensions, "cl_intel_required_subgroup_size") && !strings.HasPrefix(rt.Device().Platform, "Portable") {
		options.Flags = []string{"-cl-std=CL2.0"}
		sources = append(sources, `global int value = 1;
			kernel void set(int n) { value = n; }
			kernel void use(global int *y) { y[get_global_id(0)] = value; }`, `kernel void set(int n) {}
			__attribute__((intel_reqd_sub_group_size(4))) kernel void use(global int *y) { y[get_global_id(0)] = sub_group_reduce_add(1); }`)
	}
	for _, source := range sources {
		p, y := must(rt.Compile(source, options))(t), make([]int32, 1<<12)
		check(t, oclrun.Run(must(p.Kernel("set"))(t), 1, 4))
		check(t, oclrun.RunContext(t.Context(), must(p.Kernel("use"))(t), ocl.Dim(len(y)).Group(16), ocl.Split(y)))
		wantEqual(t, y, slices.Repeat([]int32{4}, len(y)))
	}
}

func TestSplitCallAndAConversionOfItsBufferBothEnd(t *testing.T) {
	const n = 1 << 12
	const source = `typedef struct { T x; } P;
		kernel void k(global int *y, global const P *p) { y[get_global_id(0)] = p[get_global_id(0)].x; }`
	type item struct{ X int64 }
	rt := ocltest.Open(t, oclrun.Config{MemoryLimit: 13 * n})
	wide, narrow := must(rt.Kernel("#define T long\n"+source, ""))(t), must(rt.Kernel("#define T int\n"+source, ""))(t)
	b, y, first := upload(t, rt, fill(n, func(i int) item { return item{int64(i + 1)} })), make([]int32, n), []int32{0}
	held, release := holdLaunch(t)
	split := inBackground(func() error { return oclrun.Run(wide, n, ocl.Split(y), ocl.Split(b)) })
	<-held
	converted := inBackground(func() error { return oclrun.Run(narrow, 1, first, b) })
	awaitWaiting(rt, 1)
	release()
	check(t, errors.Join(<-split, <-converted))
	wantEqual(t, []int32{first[0], y[n-1]}, []int32{1, n})
}

func TestPiecesFitTheMemoryThatIsLeftAfterTheirWait(t *testing.T) {
	const limit = 64 << 10
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: limit}, ocltest.Copying)
	k, y := must(rt.Kernel(saxpy, ""))(t), make([]float32, limit/8)
	held, release := holdLaunch(t)
	running := inBackground(func() error { return oclrun.Run(k, 1, make([]float32, limit/8), []float32{0}, 1) })
	<-held
	var b *oclrun.Buffer[byte]
	made := inBackground(func() (err error) {
		b, err = oclrun.NewBuffer[byte](rt, limit*8/10)
		return err
	})
	awaitWaiting(rt, 1)
	wantEqual(t, []int64{rt.Stats().Running}, []int64{1})
	split := inBackground(func() error { return oclrun.Run(k, len(y), ocl.Split(y), ocl.Split(ramp[float32](len(y))), 1) })
	awaitWaiting(rt, 2)
	release()
	check(t, errors.Join(<-running, <-made, <-split, b.Close()))
	wantEqual(t, y, ramp[float32](len(y)))
}
