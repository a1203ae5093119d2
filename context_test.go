package oclrun_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestCallsThatWaitAreDroppedWhenTheirContextsEnd(t *testing.T) {
	const n = 1000
	for name, c := range map[string]struct {
		config    oclrun.Config
		ownBuffer bool
	}{
		"for a Buffer": {},
		"for a slot":   {oclrun.Config{MaxCalls: 1}, true},
		"for memory":   {oclrun.Config{MemoryLimit: 4 * 3.5 * n}, true},
	} {
		t.Run(name, func(t *testing.T) {
			rt := ocltest.OpenAs(t, c.config, ocltest.Copying)
			k, busy, idle := must(rt.Kernel(saxpy, ""))(t), upload(t, rt, ramp[float32](n)), upload(t, rt, ramp[float32](n))
			x, y := busy, ramp[float32](n)
			if c.ownBuffer {
				x = idle
			}
			held, release := holdLaunch(t)
			first := inBackground(func() error { return oclrun.Run(k, 1, busy, ramp[float32](n), 0) })
			<-held
			ctx, cancel := context.WithCancel(t.Context())
			job := must(oclrun.StartContext(ctx, k, 1, ocl.Out(x), ramp[float32](n), 1))(t)
			call := inBackground(func() error { return oclrun.RunContext(ctx, k, 1, ocl.Out(y), x, 1) })
			awaitWaiting(rt, 2)
			cancel()
			wantEqual(t, []error{<-call, job.Wait(t.Context())}, []error{context.Canceled, context.Canceled})
			s := rt.Stats()
			wantEqual(t, []int64{s.Running, s.Waiting, s.Calls, s.Failures}, []int64{1, 0, 2, 2})
			release()
			check(t, <-first)
			wantEqual(t, y, ramp[float32](n))
			wantContents(t, x, ramp[float32](n)) // with no failure left on it
		})
	}
}

func TestContextThatEndsDuringTheTransferDropsTheCall(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, y := must(rt.Kernel(saxpy, ""))(t), []float32{7}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		defer ocltest.Watch("clEnqueueWriteBuffer", func(int) { cancel() })()
		wantIs(t, oclrun.RunContext(ctx, k, 1, ocl.Out(y), []float64{1}, 1), context.Canceled)
		wantEqual(t, y, []float32{7})
	})
}

func TestContextThatEndsAfterTheLaunchChangesNothing(t *testing.T) {
	k, y := kernel(t, saxpy, ""), []float32{1}
	ctx, cancel := context.WithCancel(t.Context())
	held, release := holdLaunch(t)
	call := inBackground(func() error { return oclrun.RunContext(ctx, k, 1, y, []float32{2}, 3) })
	<-held
	cancel()
	release()
	check(t, <-call)
	wantEqual(t, y, []float32{7})
}

func TestContextEndsDuringABuild(t *testing.T) {
	ocltest.PoseAs(t, ocltest.Sharing) // a default runtime that has built nothing
	ctx, cancel := context.WithCancel(t.Context())
	y, proceed := []float32{1}, make(chan struct{})
	defer ocltest.Watch("clBuildProgram", func(int) {
		cancel()
		<-proceed
	})()
	wantIs(t, oclrun.RunContext(ctx, saxpy, 1, y, y, 1), context.Canceled)
	close(proceed)
	check(t, oclrun.Run(saxpy, 1, y, y, 1))
	wantEqual(t, []int64{int64(y[0]), ocltest.Default(t).Stats().Builds}, []int64{2, 1})
}

func TestEndedAndNilContextsAreRefused(t *testing.T) {
	k, y := kernel(t, saxpy, ""), []float32{1}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	var none context.Context
	wantIs(t, oclrun.RunContext(ended, k, 1, y, y, 1), context.Canceled)
	wantIs(t, second(oclrun.StartContext(ended, saxpy, 1, y, y, 1)), context.Canceled)
	wantError(t, oclrun.RunContext(none, k, 1, y, y, 1), "Context is nil")
	wantError(t, second(oclrun.StartContext(none, saxpy, 1, y, y, 1)), "Context is nil")
	wantEqual(t, y, []float32{1})
}

func TestMaxCallsServesInOrder(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{MaxCalls: 1})
	k, digits := must(rt.Kernel(step, ""))(t), []uint32{0}
	held, release := holdLaunch(t)
	var results []<-chan error
	for i := range 5 { // the slice orders nothing, so only MaxCalls does
		if i%2 == 0 {
			results = append(results, inBackground(func() error { return oclrun.Run(k, 1, digits, digits, i) }))
		} else {
			job := must(oclrun.Start(k, 1, digits, digits, i))(t)
			results = append(results, inBackground(func() error { return job.Wait(t.Context()) }))
		}
		<-held
		awaitWaiting(rt, i)
	}
	wantEqual(t, []int64{rt.Stats().Running}, []int64{1})
	release()
	for _, result := range results {
		check(t, <-result)
	}
	wantEqual(t, digits, []uint32{((1*3+2)*3+3)*3 + 4})
	wantError(t, second(oclrun.Open(oclrun.Config{MaxCalls: -1})), "MaxCalls is -1")
}

// Each staged call holds a ring of pinned memory until its kernel ends, and a runtime has seven rings.
func TestCallThatWaitsForPinnedMemoryIsDropped(t *testing.T) {
	const rings = 7
	k := must(ocltest.OpenAs(t, oclrun.Config{}, ocltest.Staging).Kernel(saxpy, ""))(t)
	run := func(ctx context.Context) error {
		return oclrun.RunContext(ctx, k, 1, new(float32), make([]float32, 17_000), 1)
	}
	var launched sync.WaitGroup
	launched.Add(rings)
	proceed := make(chan struct{})
	defer ocltest.Watch(ocltest.Launch, func(int) {
		launched.Done()
		<-proceed
	})()
	results := fill(rings, func(int) <-chan error { return inBackground(func() error { return run(t.Context()) }) })
	launched.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	wantIs(t, run(ctx), context.DeadlineExceeded)
	close(proceed)
	for _, result := range results {
		check(t, <-result)
	}
}
