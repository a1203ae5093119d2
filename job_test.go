package oclrun_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/ocl"
)

// step's result depends on the order of the calls.
const step = `kernel void step(global uint *out, global const uint *in, uint add) { int i = get_global_id(0); out[i] = 3 * in[i] + add; }`

func TestJobsAreOrderedByTheirBuffers(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, rounds := must(rt.Kernel(step, ""))(t), ocltest.Scale(600, 40)
		buffers, want := make([]*oclrun.Buffer[uint32], 5), make([]uint32, 5)
		for i := range buffers {
			buffers[i] = must(oclrun.NewBuffer[uint32](rt, 32))(t)
		}
		for i := range rounds { // chains that part and meet, with jobs dropped and a Run now and then
			out, in := i*i%5, i*7/3%5
			if want[out] = 3*want[in] + uint32(i); i%97 == 96 {
				check(t, oclrun.Run(k, 32, buffers[out], buffers[in], i))
			} else {
				must(oclrun.Start(k, 32, buffers[out], buffers[in], i))(t)
			}
			if i%200 == 0 {
				runtime.GC()
			}
		}
		for i, b := range buffers {
			wantContents(t, b, slices.Repeat(want[i:i+1], 32))
		}
	})
}

func TestJobOnSlices(t *testing.T) {
	y := []float64{1, 2}
	job := must(oclrun.Start(saxpy, 2, y, []float32{10, 20}, 2))(t)
	check(t, job.Wait(t.Context()))
	wantEqual(t, y, []float64{21, 42})
	wantArgError(t, second(oclrun.Start(saxpy, 1, y, []float64{1e300}, 2)), "x", "outside the range")
	check(t, must(oclrun.Start(saxpy, 0, y, y, 2))(t).Wait(t.Context()))
}

func TestCancelledWaitLeavesTheJob(t *testing.T) {
	k, y := kernel(t, saxpy, ""), []float32{1}
	held, release := holdLaunch(t)
	job := must(oclrun.Start(k, 1, y, []float32{2}, 3))(t)
	<-held
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantIs(t, job.Wait(cancelled), context.Canceled)
	release()
	check(t, job.Wait(t.Context()))
	check(t, job.Wait(cancelled))
	wantEqual(t, y, []float32{7})
}

// The held call is in the middle of a launch of the same kernel, which the runtime believes to be short.
func TestCallsDoNotQueueBehindOneAnother(t *testing.T) {
	for _, pose := range []standin.Pose{ocltest.Sharing, ocltest.Staging} {
		rt := ocltest.OpenAs(t, oclrun.Config{}, pose)
		k, x, slow, quick := must(rt.Kernel(saxpy, ""))(t), upload(t, rt, []float32{1}), []float32{0}, []float32{0}
		for range 5 {
			check(t, oclrun.Run(k, 1, quick, x, 1))
		}
		held, release := holdLaunch(t)
		ended := inBackground(func() error { return oclrun.Run(k, 1, slow, x, 2) })
		<-held
		check(t, oclrun.Run(k, 1, quick, x, 1))
		check(t, must(oclrun.Start(k, 1, quick, []float32{1}, 1))(t).Wait(t.Context()))
		release()
		check(t, <-ended)
		wantEqual(t, append(slow, quick...), []float32{2, 7})
	}
}

func TestFailureIsReportedThroughBuffers(t *testing.T) {
	rt := ocltest.Default(t)
	k := kernel(t, step, "")
	for name, use := range map[string]func(*oclrun.Buffer[uint32]) error{
		"Read":  func(b *oclrun.Buffer[uint32]) error { return second(b.Read()) },
		"Run":   func(b *oclrun.Buffer[uint32]) error { return oclrun.Run(k, 1, []uint32{0}, b, 0) },
		"Close": (*oclrun.Buffer[uint32]).Close,
	} {
		a, b := upload(t, rt, []uint32{1}), upload(t, rt, []uint32{2})
		restore := ocltest.FailNth(ocltest.Launch, 1, cl.OutOfResources)
		failed, skipped := must(oclrun.Start(k, 1, a, a, 0))(t), must(oclrun.Start(k, 1, b, a, 0))(t)
		wantIs(t, skipped.Wait(t.Context()), cl.OutOfResources)
		restore()
		wantError(t, failed.Wait(t.Context()), "kernel step", "CL_OUT_OF_RESOURCES")
		wantPhrases(t, b.String(), "earlier job") // which does not count as the report
		wantError(t, use(b), "earlier job", "kernel step", "CL_OUT_OF_RESOURCES")
		if name != "Close" {
			wantContents(t, b, []uint32{2})
		}
	}
}

// A result is checked only as it is read back. The jobs that follow must wait for that, although they could share its batch.
func TestJobsAfterARefusedResultDoNotRun(t *testing.T) {
	const source = `kernel void k(global float *out, global int *count, float value) { *out = value; ++*count; }`
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, count := must(rt.Kernel(source, ""))(t), upload(t, rt, []int32{0})
		for range 5 { // the kernel is now known to be short
			check(t, oclrun.Run(k, 1, []float32{0}, count, 1))
		}
		var refused, next *oclrun.Job
		check(t, rt.WithHandles(func(oclrun.Handles) error { // which keeps both waiting
			refused, next = must(oclrun.Start(k, 1, []float16.Float16{0}, count, 1e30))(t), must(oclrun.Start(k, 1, []float32{0}, count, 1))(t)
			return nil
		}, count))
		wantArgError(t, refused.Wait(t.Context()), "out", "outside the range")
		wantError(t, next.Wait(t.Context()), "earlier job")
	})
}

func TestPinnedCloseWaitsForEveryUse(t *testing.T) {
	const source = `kernel void k(global float *out, global const float *x, read_only image2d_t m) {
		*out = *x + read_imagef(m, (int2)(0, 0)).x;
	}`
	own, other := ocltest.OpenAs(t, oclrun.Config{}, ocltest.Staging), ocltest.Default(t)
	for _, c := range []struct {
		rt      *oclrun.Runtime
		asImage bool
	}{{own, false}, {own, true}, {other, false}} {
		k, out := must(c.rt.Kernel(source, ""))(t), upload(t, c.rt, []float32{0})
		pinned := must(oclrun.NewPinned[float32](own, 4))(t)
		x, pix := pinned.Slice(), []float32{1, 0, 0, 0}
		if x[0] = 2; c.asImage {
			x, pix = pix, x
		}
		closed := make(chan error, 1)
		check(t, c.rt.WithHandles(func(oclrun.Handles) error { // which keeps the job waiting
			check(t, second(oclrun.Start(k, 1, out, x, ocl.Image[float32]{Width: 1, Channels: 4, Pix: pix})))
			go func() { closed <- pinned.Close() }()
			for pinned.Slice() != nil {
				runtime.Gosched()
			}
			select {
			case err := <-closed:
				t.Errorf("%+v: the memory was freed before the job had run", c)
				closed <- err
			case <-time.After(20 * time.Millisecond):
			}
			return nil
		}, out))
		check(t, <-closed)
		wantContents(t, out, []float32{3})
	}
}

func TestCloseWaitsForCallsAndJobs(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{MaxCalls: 1}, ocltest.Staging)
	const n = 1 << 15
	k, y, pinned := must(rt.Kernel(saxpy, ""))(t), make([]float32, n), must(oclrun.NewPinned[float32](rt, n))(t)
	x := upload(t, rt, ramp[float32](n))
	held, release := holdLaunch(t)
	first := must(oclrun.Start(k, 4, y, x, 1))(t)
	last := must(oclrun.Start(k, 4, ocl.Out(pinned.Slice()), x, 1))(t)
	<-held
	var wg sync.WaitGroup
	for _, closer := range []func() error{rt.Close, rt.Close, pinned.Close} {
		wg.Go(func() {
			if err := closer(); err != nil || y[3] != 4 {
				t.Error("closed before the work had ended", err)
			}
		})
	}
	for !errors.Is(oclrun.Run(k, 0, y, y, 1), oclrun.ErrClosed) {
		runtime.Gosched()
	}
	release()
	wg.Wait()
	check(t, errors.Join(first.Wait(t.Context()), last.Wait(t.Context()), x.Close()))
	for _, err := range []error{
		second(x.Read()), second(rt.Kernel(saxpy, "")), second(rt.Compile(saxpy, oclrun.BuildOptions{})),
		second(oclrun.NewBuffer[int](rt, 1)), second(oclrun.NewPinned[int](rt, 1)), second(oclrun.Start(k, 1, y, y, 1)),
	} {
		wantIs(t, err, oclrun.ErrClosed)
	}
}

// The kernel has always been short, but with another count. The job before it would never end if they shared a batch.
func TestLaunchThatMayBeLongHasItsOwnWait(t *testing.T) {
	const source = `kernel void spin(global float *x, int n) { for (int i = 0; i < n; i++) *x = *x * 0.5f + 1; }`
	rt := ocltest.OpenAs(t, oclrun.Config{}, ocltest.Staging)
	short, spin, b := must(rt.Kernel(saxpy, ""))(t), must(rt.Kernel(source, ""))(t), upload(t, rt, []float32{0})
	for range 50 {
		check(t, errors.Join(oclrun.Run(short, 1, b, b, 0), oclrun.Run(spin, 1, b, 1)))
	}
	var before, long *oclrun.Job
	proceed := make(chan struct{})
	defer ocltest.Watch(ocltest.Launch, func(n int) {
		if n == 2 {
			<-proceed
		}
	})()
	check(t, rt.WithHandles(func(oclrun.Handles) error { // which keeps both waiting
		before, long = must(oclrun.Start(short, 1, b, b, 0))(t), must(oclrun.Start(spin, 1, b, 1000))(t)
		return nil
	}, b))
	check(t, before.Wait(t.Context()))
	close(proceed)
	check(t, long.Wait(t.Context()))
	wantContents(t, b, []float32{2})
}
