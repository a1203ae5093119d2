package oclrun_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

var soakCalls = flag.Int("soak.calls", 0, "calls for TestSoakCalls; 0 is a few")

// A memoryWatch compares the process's memory at the end of a run with that after its first third.
type memoryWatch struct{ early, late int }

func (m *memoryWatch) sample(i, of int) {
	switch i {
	case of / 3:
		m.early = memoryInUse()
	case of - 1:
		m.late = memoryInUse()
	}
}

// memoryInUse returns the resident bytes on Linux, which count the driver's too, and elsewhere Go's heap.
func memoryInUse() int {
	debug.FreeOSMemory()
	if runtime.GOOS == "linux" {
		var size, resident int
		text, _ := os.ReadFile("/proc/self/statm")
		_, _ = fmt.Sscan(string(text), &size, &resident) // wantFlat refuses the zero that a failure leaves
		return resident * os.Getpagesize()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapInuse)
}

func (m *memoryWatch) wantFlat(t *testing.T) {
	t.Helper()
	t.Logf("memory: %d MiB after a third, %d MiB at the end", m.early>>20, m.late>>20)
	if m.early == 0 || m.late > m.early+m.early/5+32<<20 {
		t.Error("memory has grown")
	}
}

// A soaker makes calls of every sort and checks each result.
type soaker struct {
	rt                  *oclrun.Runtime
	saxpy, push, reduce *oclrun.Kernel
	x                   []float32
	shared              *oclrun.Buffer[float32]
}

func (s *soaker) call(random *rand.Rand) (err error) {
	n, a := 64<<random.IntN(3), float32(random.IntN(100))
	y := make([]float32, n)
	switch random.IntN(8) {
	case 0:
		ps := fill(n, particleAt)
		err = oclrun.Run(s.push, n, ps, 2)
		return errors.Join(err, same(ps, fill(n, pushed)))
	case 1:
		err = oclrun.Run(s.reduce, 8, ocl.Out(y[:2]), s.shared, ocl.Local(4, ocl.Auto))
		return errors.Join(err, same(y[:2], []float32{10, 26}))
	case 2:
		if refused := new(oclrun.ArgError); !errors.As(oclrun.Run(s.saxpy, 1, y, []float64{1e300}, a), &refused) {
			return errors.New("an overflow was accepted")
		}
		a = 0
	case 3: // a Buffer and a job, both dropped
		b, errB := oclrun.NewBuffer[float32](s.rt, n)
		err = errors.Join(errB, second(oclrun.Start(s.saxpy, n, b, s.shared, a)), b.ReadAt(y, 0))
	case 4:
		job, errJob := oclrun.Start(s.saxpy, n, y, s.x[:n], a)
		err = errors.Join(errJob, job.Wait(context.Background()))
	case 5: // large enough to be staged
		err = oclrun.Run(s.saxpy, n, y, ocl.In(s.x), a)
	case 6:
		err = oclrun.Run(s.saxpy, n, ocl.Out(y), ramp[float64](n), a)
	default:
		err = oclrun.Run(s.saxpy, n, y, s.x[:n], a)
	}
	return errors.Join(err, same(y, fill(n, func(i int) float32 { return a * s.x[i] })))
}

func TestSoakCalls(t *testing.T) {
	calls := max(*soakCalls, ocltest.Scale(3000, 150))
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	rt := ocltest.Open(t, oclrun.Config{})
	s := &soaker{
		rt: rt, x: ramp[float32](20_000), shared: upload(t, rt, ramp[float32](256)),
		saxpy:  must(rt.Kernel(saxpy, ""))(t),
		push:   must(rt.Kernel(particles, "push"))(t),
		reduce: must(rt.Kernel(reduction("float"), ""))(t),
	}
	var next atomic.Int64
	var memory memoryWatch
	var wg sync.WaitGroup
	for g := range 64 {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(g)))
			for i := int(next.Add(1) - 1); i < calls && !t.Failed(); i = int(next.Add(1) - 1) {
				if err := s.call(random); err != nil {
					t.Error(err)
				}
				memory.sample(i, calls)
			}
		})
	}
	wg.Wait()
	memory.wantFlat(t)
	check(t, s.shared.Close())
	if !ocltest.Eventually(func() bool { return rt.Stats().LiveBytes == 0 }) {
		t.Errorf("still in use: %+v", rt.Stats())
	}
}
