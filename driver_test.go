package oclrun_test

import (
	"bytes"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// These tests pose as drivers that cannot run here.

func TestAFailedLaunchIsReportedAndItsQueueReplaced(t *testing.T) {
	for _, pose := range []standin.Pose{standin.AMD, standin.Clvk, {Platform: "rusticl"}} {
		k := must(ocltest.OpenAs(t, oclrun.Config{}, pose).Kernel(saxpy, ""))(t)
		y, x := []float32{1}, []float32{2}
		restore := ocltest.FailKernels()
		err := oclrun.Run(k, 1, y, x, 3)
		restore()
		wantIs(t, err, cl.OutOfResources)
		check(t, oclrun.Run(k, 1, y, x, 3))
		wantEqual(t, y, []float32{7})
	}
}

func TestFillsOnADriverThatDropsThoseWithoutEvents(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, standin.Apple)
	b := upload(t, rt, []float32{1, 2})
	check(t, b.Fill(5))
	wantContents(t, b, []float32{5, 5})
	y := []float32{9, 9}
	check(t, oclrun.Run(must(rt.Kernel(saxpy, ""))(t), 1, ocl.Out(y), b, 1))
	wantEqual(t, y, []float32{5, 0})
	check(t, b.Close())
	wantContents(t, must(oclrun.NewBuffer[float32](rt, 2))(t), []float32{0, 0})
}

func TestKernelTimesAreNanosecondsOnADeviceThatCountsTicks(t *testing.T) {
	// Below the pose, every kernel takes a millisecond.
	ocltest.PoseAs(t, standin.Pose{Quirk: standin.On("clGetEventProfilingInfo", func(c *cl.Call, _ cl.Layer) cl.Status {
		const start = 0x1282 // and the end is next
		cl.Pointee[time.Duration](c, 3, 1)[0] = time.Second + time.Duration(c.Args[1]-start)*time.Millisecond
		return cl.Success
	})})
	if ocltest.Has(t, trait.TimesInTicks) { // the whole suite is in that pose, and this clock has replaced its own
		ocltest.PoseAs(t, standin.Pose{Without: trait.TimesInTicks})
	}
	for _, pose := range []standin.Pose{standin.AMD, standin.Apple} {
		k := must(ocltest.OpenAs(t, oclrun.Config{}, pose).Kernel(saxpy, ""))(t)
		phases := must((*engine.Kernel)(k).Time(ocl.Dim(1), []any{[]float32{1}, []float32{1}, 1}))(t)
		wantEqual(t, []time.Duration{phases.Kernel}, []time.Duration{time.Millisecond})
	}
}

func TestTheKernelsGroupLimitCountsAndNotTheDevices(t *testing.T) {
	const source = `#define IDS x[get_global_id(0)] = get_local_size(0)
		kernel __attribute__((reqd_work_group_size(512, 1, 1))) void large(global int *x) { IDS; }
		kernel void plain(global int *x) { IDS; }
		kernel void heavy(global int *x, int a, int b, int c, int d, int e) { IDS; }`
	x := make([]int32, 1024)
	if ocltest.Default(t).Device().MaxGroupSizes[0] >= 512 {
		amd := ocltest.OpenAs(t, oclrun.Config{}, standin.AMD)
		check(t, oclrun.Run(must(amd.Kernel(source, "large"))(t), len(x), x))
		wantEqual(t, x, fill(len(x), func(int) int32 { return 512 }))
		wantError(t, oclrun.Run(must(amd.Kernel(source, "plain"))(t), ocl.Dim(512).Group(512), x), "at most 256")
	}
	heavy := must(ocltest.OpenAs(t, oclrun.Config{}, standin.Mali).Kernel(source, "heavy"))(t)
	wantError(t, oclrun.Run(heavy, ocl.Dim(128).Group(128), x, 0, 0, 0, 0, 0), "at most 64")
	check(t, oclrun.Run(heavy, len(x), x, 0, 0, 0, 0, 0))
	if x[0] > 64 {
		t.Errorf("the runtime chose groups of %d", x[0])
	}
}

// On this Mali, the kernel for pieces has more parameters than saxpy, and so gets smaller groups.
func TestSplitWhereTheKernelForPiecesHasALowerLimit(t *testing.T) {
	const n = 1 << 12
	k := must(ocltest.OpenAs(t, oclrun.Config{Guard: true}, standin.Mali).Kernel(saxpy, ""))(t) // a guarded call has several pieces
	y, x := make([]float32, n), ramp[float32](n)
	wantError(t, oclrun.Run(k, ocl.Dim(n).Group(128), ocl.Split(y), ocl.Split(x), 1), "at most 64", "Group")
	check(t, oclrun.Run(k, n, ocl.Split(y), ocl.Split(x), 1))
	wantEqual(t, y, x)
}

func TestAStrideBeyondTheDevicesGroupsAsksForOne(t *testing.T) {
	k := must(ocltest.OpenAs(t, oclrun.Config{}, standin.AMD).Kernel(strided, "twice"))(t)
	wantError(t, oclrun.Run(k, 1000, make([]int32, 2000), 2000), "Group")
}

func TestADriverThatTakesNoNull(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, standin.Clvk)
	check(t, oclrun.Run(must(rt.Kernel(`kernel void nothing() {}`, ""))(t), 1))
	wantArgError(t, oclrun.Run(must(rt.Kernel(saxpy, ""))(t), 1, []float32{1}, nil, 1), "x", "no NULL", "slice of one element")
}

func TestDoublesAreExactOnADriverWhoseLiteralsAreFloats(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, standin.Clvk)
	const source = `constant numeric third = 1.0 / 3; // a "1.5, or a ' in a comment
		kernel void k(global numeric *x, int2 v1e5) {
			x[0] = 0.1; x[1] = third; x[2] = M_PI; x[3] = .25E-2; x[4] = 0x1.123456789ap-3; x[5] = 0.1f; x[6] = 1e2+v1e5.s1;
			x[7] = sizeof("1.5") + 0x1e + 0.;
		}`
	want := []float64{0.1, 1.0 / 3, math.Pi, .25e-2, 0x1.123456789ap-3, float64(float32(0.1)), 102, 34}
	got := make([]float64, len(want))
	check(t, oclrun.Run(must(must(rt.Compile(source, oclrun.BuildOptions{Precision: oclrun.Best}))(t).Kernel(""))(t), 1, got, [2]int32{1, 2}))
	wantEqual(t, got, ocltest.Widest(want, fill(len(want), func(i int) float64 { return float64(float32(want[i])) })))
	if !ocltest.Doubles() {
		return
	}
	check(t, oclrun.Run(must(rt.Kernel(`kernel void k(global double *x) { x[0] = 5e-324; x[1] = DBL_MAX; }`, ""))(t), 1, got))
	wantEqual(t, got[:2], []float64{5e-324, math.MaxFloat64})
	const pasted = "#define F(x) x##f\nkernel void k(global double *x) { *x = F(1.5); }"
	check(t, oclrun.Run(must(rt.Kernel(pasted, ""))(t), 1, got))
	wantEqual(t, got[:1], []float64{1.5})
	wantBuildError(t, second(rt.Kernel("kernel void k(global double *x) {\n*x = 0.1 + y; }", "")), ":2:12")
}

func TestOnlyWholeCacheLinesAreSharedWithIntelsGPUs(t *testing.T) {
	var shared, copied atomic.Int32
	ocltest.PoseAs(t, standin.Pose{Quirk: standin.On("clCreateBuffer", func(c *cl.Call, next cl.Layer) cl.Status {
		const useHostPtr, copyHostPtr = 1 << 3, 1 << 5
		if c.Args[1]&useHostPtr != 0 {
			shared.Add(1)
		} else if c.Args[1]&copyHostPtr != 0 {
			copied.Add(1)
		}
		return next(c)
	})})
	k := must(ocltest.OpenAs(t, oclrun.Config{}, standin.Intel).Kernel(saxpy, ""))(t)
	for _, c := range []struct{ lo, hi, shared int }{{0, 1024, 1}, {16, 48, 1}, {0, 1000, 0}, {1, 17, 0}} {
		y, x := make([]float32, 1024)[c.lo:c.hi], ramp[float32](c.hi-c.lo)
		check(t, oclrun.Run(k, len(y), y, ocl.In(x), 1))
		wantEqual(t, y, x)
		wantEqual(t, []int32{shared.Swap(0), copied.Swap(0)}, []int32{int32(c.shared), 0})
	}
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
