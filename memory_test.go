package oclrun_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"runtime"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/ocl"
)

var soakBytes = flag.Int("soak.bytes", 256<<10, "bytes in each Buffer of TestDroppedBuffersAreReclaimed")

func TestDroppedBuffersAreReclaimed(t *testing.T) {
	size := ocltest.Scale(*soakBytes, 4<<10)
	rt := ocltest.Open(t, oclrun.Config{MemoryLimit: int64(16 * size)})
	ocltest.Together(t, 8, func(int) error { // each may find the room that it has made taken by the others
		for range 125 {
			if _, err := oclrun.NewBuffer[byte](rt, size); err != nil {
				return err
			}
			if s := rt.Stats(); s.LiveBytes+s.PooledBytes > int64(16*size) {
				return fmt.Errorf("the limit is exceeded: %+v", s)
			}
		}
		return nil
	})
	if !ocltest.Eventually(func() bool { return rt.Stats().LiveBytes == 0 }) {
		t.Errorf("the collector has left %+v", rt.Stats())
	}
}

func TestOutOfMemoryLeavesTheRuntimeWorking(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: 1_000_000}, ocltest.Copying)
	k, y := must(rt.Kernel(saxpy, ""))(t), make([]float32, 100_000)
	held := must(oclrun.NewBuffer[byte](rt, 700_000))(t)
	for _, err := range []error{second(oclrun.NewBuffer[float32](rt, 100_000)), oclrun.Run(k, 1, y, y, 1)} {
		wantIs(t, err, oclrun.ErrOutOfMemory)
		wantError(t, err, "400000", "700000", "1000000")
	}
	wantIs(t, second(oclrun.NewBuffer[[1000]int64](rt, math.MaxInt/2)), oclrun.ErrOutOfMemory)
	wantIs(t, second(oclrun.NewPinned[int64](rt, math.MaxInt/2)), oclrun.ErrOutOfMemory)
	check(t, held.Close())
	check(t, oclrun.Run(k, 1, y, []float32{3}, 1))
	wantEqual(t, y[:2], []float32{3, 0})
	check(t, second(oclrun.NewBuffer[byte](rt, 1_000_000))) // for which the pool is emptied
}

func TestSliceBeyondTheLargestBufferIsRefusedOnEveryPath(t *testing.T) {
	ocltest.PoseAs(t, standin.Pose{Describe: func(d *cl.Device) { d.MaxAlloc = 1 << 20 }})
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		err := oclrun.Run(must(rt.Kernel(saxpy, ""))(t), 1, make([]float32, 1<<18+1), []float32{1}, 1)
		wantIs(t, err, oclrun.ErrOutOfMemory)
		wantError(t, err, "1048576", "work in pieces")
	})
}

func TestFullDeviceEmptiesThePoolBeforeFailing(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{})
	check(t, must(oclrun.NewBuffer[byte](rt, 1000))(t).Close())
	defer ocltest.FailNth("clCreateBuffer", 1, cl.MemObjectAllocationFailure)()
	b := must(oclrun.NewBuffer[byte](rt, 2000))(t)
	wantEqual(t, []int64{rt.Stats().LiveBytes, rt.Stats().PooledBytes}, []int64{int64(b.Len()), 0})
	runtime.KeepAlive(b)
}

func TestCallsTakeTurnsAtTheLimit(t *testing.T) {
	const n = 100_000
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: 9 * n}, ocltest.Staging)
	k, rounds := must(rt.Kernel(saxpy, ""))(t), ocltest.Scale(10, 2)
	ocltest.Together(t, 8, func(int) (err error) {
		y, x := make([]float32, n), ramp[float32](n)
		for range rounds {
			err = errors.Join(err, oclrun.Run(k, 8, y, x, 1))
		}
		return errors.Join(err, same(y[7:8], []float32{float32(8 * rounds)}))
	})
}

func TestRepeatedCallAllocatesNothingOnTheDevice(t *testing.T) {
	for _, n := range []int{100, ocltest.Scale(1<<20, 1<<15)} {
		for _, pose := range []standin.Pose{ocltest.Copying, ocltest.Staging} {
			rt := ocltest.OpenAs(t, oclrun.Config{}, pose)
			k, y, x := must(rt.Kernel(saxpy, ""))(t), make([]float32, n), make([]float64, n)
			check(t, oclrun.Run(k, 1, y, x, 1))
			_, restore := failCall(func(call string) bool { return call == "clCreateBuffer" || call == "clCreateSubBuffer" }, 1, cl.InvalidOperation)
			err := oclrun.Run(k, 1, y, x, 1)
			restore()
			check(t, err)
		}
	}
}

func TestSharingMakesNoSecondCopy(t *testing.T) {
	type laidOutAlike struct {
		ID        int32
		_         [3]int32
		Speed     [3]float32
		_         float32
		Direction [3]float32
		_         float32
	}
	rt := ocltest.OpenAs(t, oclrun.Config{}, ocltest.Sharing)
	y, ps := make([]float32, ocltest.Scale(1<<20, 1<<15)), make([]laidOutAlike, 1<<11)
	check(t, oclrun.Run(must(rt.Kernel(saxpy, ""))(t), 1, y, ramp[float32](len(y)), 2))
	check(t, oclrun.Run(must(rt.Kernel(particles, "push"))(t), 1, ps, 2))
	if s := rt.Stats(); s.Allocations != 0 || s.PinnedBytes != 0 || y[0] != 2 || ps[0].ID != 1 {
		t.Errorf("%+v, %v, %v", s, y[0], ps[0])
	}
}

func TestPinnedMemoryIsBounded(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, ocltest.Staging)
	k, x := must(rt.Kernel(saxpy, ""))(t), make([]float32, ocltest.Scale(1<<17, 17_000))
	ocltest.Together(t, ocltest.Scale(200, 8), func(int) error { return oclrun.Run(k, 1, new(float32), x, 1) })
	if pinned := rt.Stats().PinnedBytes; pinned == 0 || pinned > 128<<20 {
		t.Errorf("%d bytes are pinned", pinned)
	}
}

func TestDroppedRuntimeIsFreed(t *testing.T) {
	before := settledHandles()
	rt := must(oclrun.Open(oclrun.Config{}))(t)
	must(oclrun.Start(must(rt.Kernel(saxpy, ""))(t), 1, upload(t, rt, []float32{1}), []float32{1}, 1))(t)
	if !ocltest.Eventually(func() bool { return maps.Equal(cl.Live(), before) }) {
		t.Errorf("handles: %v, and before: %v", cl.Live(), before)
	}
}

// More elements than an int32 counts. Only a GPU's host is sure to have the time for it.
func TestSliceOfMoreThan2To31Elements(t *testing.T) {
	n := 1<<20 + 12345
	if ocltest.Real().Type == ocl.GPU {
		n += 1 << 31
	}
	if int64(n) > ocltest.Default(t).Device().MaxAlloc { // as on Rusticl
		wantIs(t, oclrun.Run(`kernel void k(global uchar *x) {}`, 1, make([]byte, n)), oclrun.ErrOutOfMemory)
		n -= 1 << 31
	}
	x, from := make([]byte, n), ocltest.Scale(0, n-100)
	x[n-1] = 7
	check(t, oclrun.Run(`kernel void k(global uchar *x) { x[get_global_id(0)] += get_global_id(0) % 251; }`, ocl.Dim(n-from).Offset(from), x))
	x[n-1] -= 7
	for i := n - 1; i >= from; i -= 1 + (n-i)/4096 {
		if x[i] != byte(i%251) {
			t.Fatalf("element %d is %d", i, x[i])
		}
	}
}
