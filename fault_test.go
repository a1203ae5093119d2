package oclrun_test

import (
	"errors"
	"image"
	"maps"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// failCall fails the nth of the OpenCL calls that match accepts. failed returns its name, once there has been one.
func failCall(match func(call string) bool, nth int, status cl.Status) (failed func() string, restore func()) {
	var seen atomic.Int64
	var name atomic.Value
	name.Store("")
	return func() string { return name.Load().(string) }, ocltest.Faults.FailCalls(func(call string) cl.Status {
		if match(call) && seen.Add(1) == int64(nth) {
			name.Store(call)
			return status
		}
		return cl.Success
	})
}

// failEachCall fails the first OpenCL call of an operation, then the second, and so on to the last. Each failure must
// be reported, and must leave nothing queued that the operation has not waited for.
func failEachCall(t *testing.T, operation func() error) {
	t.Helper()
	for nth := 1; ; nth++ {
		var unwaited atomic.Bool
		var calls atomic.Int64
		failed, restore := failCall(func(call string) bool {
			switch n := calls.Add(1); call {
			case "clEnqueueReadBuffer", "clEnqueueWriteBuffer", "clEnqueueReadImage", "clEnqueueWriteImage", "clEnqueueNDRangeKernel":
				unwaited.Store(true)
			case "clFinish":
				unwaited.Store(unwaited.Load() && n == int64(nth)) // one that fails has waited for nothing
			}
			return true
		}, nth, cl.InvalidOperation)
		err := operation()
		restore()
		switch {
		case unwaited.Load():
			t.Fatalf("after call %d (%s) failed, the driver could still reach Go memory", nth, failed())
		case failed() == "":
			check(t, err)
			if nth == 1 {
				t.Fatal("the operation made no OpenCL call")
			}
			return
		case !errors.Is(err, cl.InvalidOperation):
			t.Fatalf("call %d (%s) failed, and the error is %v", nth, failed(), err)
		}
		wantError(t, err, failed(), "CL_INVALID_OPERATION")
	}
}

// leavesNothing runs a test on a runtime of its own, and then looks for handles and goroutines.
func leavesNothing(t *testing.T, config oclrun.Config, pose standin.Pose, test func(rt *oclrun.Runtime)) {
	t.Helper()
	handles, goroutines := settledHandles(), runtime.NumGoroutine()
	rt := ocltest.OpenAs(t, config, pose)
	test(rt)
	if live := rt.Stats().LiveBytes; live != 0 {
		t.Errorf("%d bytes are still in use", live)
	}
	check(t, rt.Close())
	if live := cl.Live(); !maps.Equal(live, handles) {
		t.Errorf("handles: %v, and before: %v", live, handles)
	}
	if !ocltest.Eventually(func() bool { return runtime.NumGoroutine() <= goroutines }) {
		t.Errorf("%d goroutines, and before: %d", runtime.NumGoroutine(), goroutines)
	}
}

const everything = `kernel void k(global float *small, global float *large, global numeric *checked, global float *resident,
		read_only image2d_t in, write_only image2d_t out, sampler_t s, local float *tmp, float a) {
	*tmp = a; *small = *large = *checked = *resident = *tmp;
	write_imagef(out, (int2)(0, 0), read_imagef(in, s, (int2)(0, 0)));
}`

func TestEachCallOfARunFails(t *testing.T) {
	for name, c := range map[string]struct {
		pose  standin.Pose
		guard bool
	}{
		"sharing": {pose: ocltest.Sharing}, "copying": {pose: ocltest.Copying}, "staging": {pose: ocltest.Staging},
		"guard": {ocltest.Staging, true},
	} {
		t.Run(name, func(t *testing.T) {
			leavesNothing(t, oclrun.Config{Guard: c.guard}, c.pose, func(rt *oclrun.Runtime) {
				k, plain := must(rt.Kernel(everything, ""))(t), must(rt.Kernel(saxpy, ""))(t)
				small, large := make([]float32, 32), make([]float64, ocltest.Scale(300_000, 17_000))
				checked, b := []float16.Float16{0}, upload(t, rt, make([]float32, 2))
				args := []any{ocl.Out(small), large, checked, must(b.Slice(1, 2))(t), image.NewRGBA(image.Rect(0, 0, 1, 1)),
					image.NewRGBA(image.Rect(0, 0, 1, 1)), ocl.Sampler{}, ocl.Local(1, ocl.Auto), 5}
				failEachCall(t, func() error { return oclrun.Run(k, 1, args...) })
				failEachCall(t, func() error { return oclrun.Run(k, 1, args...) }) // and again, now that nothing is new
				wantEqual(t, []float32{small[0], float32(large[0]), checked[0].Float32()}, []float32{5, 5, 5})
				wantContents(t, b, []float32{0, 5})
				failEachCall(t, func() error { return second((*engine.Kernel)(k).Time(ocl.Dim(1), args)) })
				failEachCall(t, func() error {
					job, err := oclrun.Start(plain, 1, ocl.Out(small), b, 1)
					return errors.Join(err, job.Wait(t.Context()), second(b.Read()))
				})
				check(t, b.Close())
			})
		})
	}
}

func TestEachCallOfATransferFails(t *testing.T) {
	t.Cleanup(must(standin.Pose{With: trait.LazyAllocation}.Install())(t)) // which adds a write to each allocation
	for name, pose := range ocltest.Paths {
		t.Run(name, func(t *testing.T) {
			leavesNothing(t, oclrun.Config{}, pose, func(rt *oclrun.Runtime) {
				n := 11_500 // two chunks
				if name == "staging" {
					n = 25_000 // and one between them
				}
				data, push := fill(ocltest.Scale(n, 100), particleAt), must(rt.Kernel(particles, "push"))(t)
				got := make([]particle, len(data))
				failEachCall(t, func() error {
					b, err := oclrun.Upload(rt, data)
					if err != nil {
						return err
					}
					defer b.Close()
					head, tail := must(b.Slice(0, 9))(t), must(b.Slice(1, 10))(t)
					return errors.Join(oclrun.Run(push, 1, b, 2), tail.CopyFrom(head), head.Fill(data[0]), b.WriteAt(data, 0), b.ReadAt(got, 0))
				})
				wantEqual(t, got, data)
			})
		})
	}
}

func TestEachCallOfABuildFails(t *testing.T) {
	leavesNothing(t, oclrun.Config{}, standin.Pose{}, func(rt *oclrun.Runtime) {
		failEachCall(t, func() error { return second(rt.Kernel(`kernel void k(global int *x) { *x = 1; }`, "")) })
		// A pointer to arrays takes a second build. That makes many calls which are alike, so each function fails only twice.
		for _, function := range []string{"clCreateProgramWithSource", "clBuildProgram", "clGetProgramBuildInfo", "clCreateKernel"} {
			for nth := 1; nth <= 2; nth++ {
				restore := ocltest.FailNth(function, nth, cl.InvalidOperation)
				_, err := rt.Compile("#if 1\ntypedef int T;\n#endif\nkernel void k(global T (*y)[2]) {}", oclrun.BuildOptions{})
				restore()
				wantIs(t, err, cl.InvalidOperation)
			}
		}
		failEachCall(t, func() error {
			other, err := oclrun.Open(oclrun.Config{})
			return errors.Join(err, other.Close())
		})
	})
}

func TestFailedDeviceSaysToReopen(t *testing.T) {
	leavesNothing(t, oclrun.Config{}, ocltest.Copying, func(rt *oclrun.Runtime) {
		k, b := must(rt.Kernel(saxpy, ""))(t), upload(t, rt, []float32{1})
		restore := ocltest.Faults.FailCalls(func(call string) cl.Status {
			if call == "clFinish" || call == "clEnqueueNDRangeKernel" {
				return cl.OutOfResources
			}
			return cl.Success
		})
		err := oclrun.Run(k, 1, b, b, 1)
		restore()
		for _, err := range []error{err, oclrun.Run(k, 1, b, b, 1), second(b.Read())} {
			wantIs(t, err, oclrun.ErrDeviceLost)
			wantError(t, err, "must be reopened")
		}
		check(t, b.Close())
	})
}

func TestEachCommandOfARunFailsThroughItsEvent(t *testing.T) {
	ocltest.PoseAs(t, standin.Pose{Without: trait.ReliableFinish}) // as on AMD's, clFinish succeeds after a command has failed
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, b := must(rt.Kernel(saxpy, ""))(t), upload(t, rt, []float32{1, 2})
		x := ramp[float64](ocltest.Scale(300_000, 17_000))
		for nth, failed := 1, true; failed; nth++ {
			var seen atomic.Int64
			restore := ocltest.Faults.FailCommands(func(call string) cl.Status {
				if call != "clEnqueueUnmapMemObject" && seen.Add(1) == int64(nth) {
					return cl.OutOfResources
				}
				return cl.Success
			})
			y := make([]float64, len(x))
			job, err := oclrun.Start(k, 1, ocl.Out(b), x, 3)
			err = errors.Join(err, job.Wait(t.Context()), b.ReadAt(make([]float32, 1), 0), oclrun.Run(k, 1, y, b, 2))
			restore()
			if failed = seen.Load() >= int64(nth); failed {
				wantIs(t, err, cl.OutOfResources)
				wantError(t, err, "could not run it")
			} else {
				check(t, err)
				wantEqual(t, y[:2], []float64{6, 0})
			}
		}
	})
}

// A call that is refused changes nothing. Once the driver has been asked for the launch, its outputs may have been cleared.
func TestOnlyALaunchChangesOutputs(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, y, b := must(rt.Kernel(saxpy, ""))(t), []float32{7}, upload(t, rt, []float32{7})
		for _, out := range []any{y, b} {
			wantArgError(t, oclrun.Run(k, 1, ocl.Out(out), []float64{1e300}, 1), "x")
			restore := ocltest.FailNth("clEnqueueWriteBuffer", 1, cl.InvalidOperation)
			err := oclrun.Run(k, 1, ocl.Out(out), []float64{1}, 1)
			restore()
			wantIs(t, err, cl.InvalidOperation)
		}
		wantEqual(t, y, []float32{7})
		wantContents(t, b, []float32{7})
	})
}
