package oclrun_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

// These tests are of goroutines that share a runtime or a Buffer.

func TestReadersShareABuffer(t *testing.T) {
	rt := ocltest.Default(t)
	k, x, y := kernel(t, saxpy, ""), upload(t, rt, []float32{2}), upload(t, rt, []float32{1})
	held, release := holdLaunch(t)
	job := must(oclrun.Start(k, 1, y, x, 1))(t)
	<-held
	wantContents(t, x, []float32{2})
	wantEqual(t, []float32{must(num.Sum[float32](rt, x))(t)}, []float32{2})
	other := []float32{0}
	check(t, must(oclrun.Start(k, 1, other, x, 3))(t).Wait(t.Context()))
	written := inBackground(func() error { return x.Fill(100) })
	release()
	check(t, errors.Join(job.Wait(t.Context()), <-written))
	wantContents(t, y, []float32{3})
	wantEqual(t, other, []float32{6})
}

func TestFailureDoesNotSpreadThroughAnInput(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k := must(rt.Kernel(saxpy, ""))(t)
		x, a, b := upload(t, rt, []float32{2}), upload(t, rt, []float32{0}), upload(t, rt, []float32{0})
		for range 20 { // the kernel is now known to be short, so the two jobs may share a batch
			check(t, oclrun.Run(k, 1, a, x, 0))
		}
		var jobs [2]*oclrun.Job
		_, restore := failCall(func(call string) bool { return call == "clEnqueueNDRangeKernel" }, 1, cl.OutOfResources)
		defer restore()
		check(t, rt.WithHandles(func(oclrun.Handles) error { // which keeps both waiting
			jobs = [2]*oclrun.Job{must(oclrun.Start(k, 1, a, x, 1))(t), must(oclrun.Start(k, 1, b, x, 1))(t)}
			return nil
		}, x))
		errA, errB := jobs[0].Wait(t.Context()), jobs[1].Wait(t.Context())
		if errA == nil { // either may be launched first
			errA, errB, b = errB, errA, a
		}
		wantIs(t, errA, cl.OutOfResources)
		check(t, errB)
		wantContents(t, x, []float32{2})
		wantContents(t, b, []float32{2})
	})
}

func TestCallsInsideWithHandles(t *testing.T) {
	const goroutines = 100 // more than there are queues for calls
	rt := ocltest.Open(t, oclrun.Config{MaxCalls: 2})
	k := must(rt.Kernel(saxpy, ""))(t)
	var inside, ended sync.WaitGroup
	inside.Add(goroutines)
	for range goroutines {
		ended.Go(func() {
			y := []float32{1}
			if err := rt.WithHandles(func(oclrun.Handles) error {
				inside.Done()
				inside.Wait()
				return oclrun.Run(k, 1, y, y, 1)
			}); err != nil || y[0] != 2 {
				t.Error(y, err)
			}
		})
	}
	ended.Wait()
}

func TestKernelThatOnlyReadsABufferLeavesItsValues(t *testing.T) {
	const source = `typedef struct { float x; int n; } Item;
		kernel void first(global float *out, global const Item *in, global const int *unused) { *out = in->x; }
		kernel void twice(global Item *items, global const int *unused) { items->x *= 2; }`
	type item struct {
		X float64
		N int64
	}
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		first, twice := must(rt.Kernel(source, "first"))(t), must(rt.Kernel(source, "twice"))(t)
		b, out, tooLarge := upload(t, rt, []item{{0.1, 1}}), []float32{0}, []int{1 << 40}
		none := upload(t, rt, []int32{0})
		wantArgError(t, oclrun.Run(first, 1, out, b, tooLarge), "unused")
		wantArgError(t, oclrun.Run(twice, 1, b, tooLarge), "unused")
		check(t, oclrun.Run(first, 1, out, b, none))
		wantContents(t, b, []item{{0.1, 1}})

		sent := rt.Stats().BytesSent
		check(t, oclrun.Run(first, 1, upload(t, rt, out), b, none))
		wantEqual(t, []int64{rt.Stats().BytesSent - sent}, []int64{4}) // the converted copy is kept

		check(t, b.WriteAt([]item{{0.3, 1 << 40}}, 0)) // which the kernel's int could not hold
		wantArgError(t, oclrun.Run(first, 1, out, b, nil), "in", "outside the range")
		check(t, b.Fill(item{0.7, 2}))
		check(t, oclrun.Run(first, 1, out, b, none))
		wantEqual(t, out, []float32{0.7})
		check(t, oclrun.Run(twice, 1, b, none))
		wantContents(t, b, []item{{float64(float32(1.4)), 2}})
	})
}

// BenchmarkOneBuffer shows that the cost of a call does not grow with the number of goroutines that wait for its Buffer.
func BenchmarkOneBuffer(b *testing.B) {
	y := upload(b, ocltest.Default(b), ramp[float32](1024))
	for _, goroutines := range []int{10, 1000} {
		b.Run(fmt.Sprint(goroutines), func(b *testing.B) {
			var wg sync.WaitGroup
			for g := range goroutines {
				wg.Go(func() {
					for i := g; i < b.N; i += goroutines {
						if err := oclrun.Run(saxpy, 1024, y, y, 0); err != nil {
							b.Error(err)
						}
					}
				})
			}
			wg.Wait()
		})
	}
}

// A call without Buffers leaves without the scheduler's lock, and its ticket may at once serve a job.
func TestCallsAndJobsTakeTurnsAtOneSlot(t *testing.T) {
	k, rounds := must(ocltest.Open(t, oclrun.Config{MaxCalls: 1}).Kernel(saxpy, ""))(t), ocltest.Scale(200, 5)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			y, one := []float32{0}, []float32{1}
			for range rounds {
				ran := oclrun.Run(k, 1, y, one, 1)
				job, err := oclrun.Start(k, 1, y, one, 1)
				if err := errors.Join(ran, err, job.Wait(t.Context())); err != nil {
					t.Error(err)
				}
			}
			if y[0] != float32(2*rounds) {
				t.Errorf("%v kernels have run, and not %d", y[0], 2*rounds)
			}
		})
	}
	wg.Wait()
}
