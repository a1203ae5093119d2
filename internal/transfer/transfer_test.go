package transfer_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

const add = `kernel void add(global int *y, global const int *x) { y[get_global_id(0)] += x[get_global_id(0)]; }`

// A pathLog is a handler that keeps the paths of the last call.
type pathLog struct {
	slog.Handler
	paths string
}

func (l *pathLog) Enabled(context.Context, slog.Level) bool { return true }

func (l *pathLog) Handle(_ context.Context, r slog.Record) error {
	r.Attrs(func(a slog.Attr) bool {
		if a.Key == "paths" {
			l.paths = a.Value.String()
		}
		return true
	})
	return nil
}

// commandsOf returns the commands that f gives the driver, and its waits.
func commandsOf(f func()) string {
	var commands []string
	defer ocltest.Faults.FailCalls(func(call string) cl.Status {
		if short, ok := map[string]string{
			"clEnqueueWriteBuffer": "write", "clEnqueueReadBuffer": "read", "clEnqueueFillBuffer": "fill", "clEnqueueCopyBuffer": "copy",
			"clEnqueueNDRangeKernel": "launch", "clFinish": "wait",
		}[call]; ok {
			commands = append(commands, short)
		}
		return cl.Success
	})()
	f()
	return strings.Join(commands, " ")
}

func TestEachArgumentTakesItsPath(t *testing.T) {
	const small, large = 16, 20_000
	ones := func(n int) []int32 { return slices.Repeat([]int32{1}, n) }
	same := func(y []int32) any { return y }
	out := func(y []int32) any { return ocl.Out(y) }
	for _, c := range []struct {
		pose            standin.Pose
		n               int
		y               func([]int32) any
		x               any
		paths, commands string
	}{
		{ocltest.Sharing, large, same, ones(small), "shared,shared", "launch read wait"},
		{ocltest.Sharing, small, out, ocl.In(ones(small)), "shared,copied", "write fill launch read wait"},
		{ocltest.Sharing, small, same, slices.Repeat([]int{1}, large), "shared,staged", "write launch read wait"},
		{ocltest.Copying, large, same, ones(small), "copied,copied", "write write launch read wait"},
		{ocltest.Staging, small, same, ones(small), "bundled,bundled", "write launch read wait"},
		{ocltest.Staging, large, out, ones(small), "staged,bundled", "fill write launch read wait wait"},
	} {
		log := new(pathLog)
		k := ocltest.Must(ocltest.OpenAs(t, oclrun.Config{Logger: slog.New(log)}, c.pose).Kernel(add, ""))(t)
		run := func(y []int32) { ocltest.Check(t, oclrun.Run(k, small, c.y(y), c.x)) }
		run(ones(c.n)) // which allocates
		y, want := ones(c.n), ones(c.n)
		commands := commandsOf(func() { run(y) })
		if _, isOut := c.y(nil).(ocl.Arg); isOut {
			clear(want)
		}
		for i := range small {
			want[i]++
		}
		ocltest.WantEqual(t, y, want)
		ocltest.WantEqual(t, []string{log.paths, commands}, []string{c.paths, c.commands})
	}
}

func TestPinnedSliceIsNotStaged(t *testing.T) {
	log := new(pathLog)
	rt := ocltest.OpenAs(t, oclrun.Config{Logger: slog.New(log)}, ocltest.Staging)
	pinned := ocltest.Must(oclrun.NewPinned[int32](rt, 20_000))(t)
	defer pinned.Close()
	ocltest.Check(t, oclrun.Run(ocltest.Must(rt.Kernel(add, ""))(t), 1, pinned.Slice(), []int32{5}))
	ocltest.WantEqual(t, []any{log.paths, pinned.Slice()[0]}, []any{"copied,bundled", int32(5)})
}

func TestBatchHasOneTransferEachWay(t *testing.T) {
	if ocltest.Simulated() {
		t.Skip("no call is short enough to be batched under Oclgrind")
	}
	const source = `kernel void k(global int *count, global int *y, global const int *x) { *y = *x + ++*count; }`
	rt := ocltest.OpenAs(t, oclrun.Config{}, ocltest.Staging)
	k, count := ocltest.Must(rt.Kernel(source, ""))(t), ocltest.Must(oclrun.NewBuffer[int32](rt, 1))(t)
	// Calls are batched once they are known to be short, which on a busy machine may take some tries.
	for attempt, commands := 0, ""; commands != "wait write launch launch launch read wait"; attempt++ {
		if attempt == 2000 {
			t.Fatalf("the commands are %q", commands)
		}
		ocltest.Check(t, count.Fill(0))
		y := make([]int32, 3)
		commands = commandsOf(func() {
			var last *oclrun.Job
			ocltest.Check(t, rt.WithHandles(func(oclrun.Handles) error { // which keeps them waiting, and has a wait of its own
				for i := range y {
					last = ocltest.Must(oclrun.Start(k, 1, count, y[i:i+1], []int32{int32(10 * i)}))(t)
				}
				return nil
			}, count))
			ocltest.Check(t, last.Wait(t.Context()))
		})
		ocltest.WantEqual(t, y, []int32{1, 12, 23})
	}
}
