package oclrun_test

import (
	"errors"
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
	filled := inBackground(func() error { return x.Fill(100) })
	written := inBackground(func() error { return oclrun.Run(k, 1, x, other, 1) })
	awaitWaiting(rt, 1) // the call, since a Fill is not counted
	release()
	check(t, errors.Join(job.Wait(t.Context()), <-filled, <-written))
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
		defer ocltest.FailNth(ocltest.Launch, 1, cl.OutOfResources)()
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
	var inside sync.WaitGroup
	inside.Add(goroutines)
	ocltest.Together(t, goroutines, func(int) error {
		return rt.WithHandles(func(oclrun.Handles) error {
			inside.Done()
			inside.Wait()
			y := []float32{1}
			return errors.Join(oclrun.Run(k, 1, y, y, 1), same(y, []float32{2}))
		})
	})
}

// A call without Buffers leaves without the scheduler's lock, and its ticket may at once serve a job.
func TestCallsAndJobsTakeTurnsAtOneSlot(t *testing.T) {
	k, rounds := must(ocltest.Open(t, oclrun.Config{MaxCalls: 1}).Kernel(saxpy, ""))(t), ocltest.Scale(200, 5)
	ocltest.Together(t, 4, func(int) error {
		y, one := []float32{0}, []float32{1}
		for range rounds {
			ran := oclrun.Run(k, 1, y, one, 1)
			job, err := oclrun.Start(k, 1, y, one, 1)
			if err := errors.Join(ran, err, job.Wait(t.Context())); err != nil {
				return err
			}
		}
		return same(y, []float32{float32(2 * rounds)})
	})
}
