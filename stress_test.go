package oclrun_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// untilClosed repeats work in several goroutines, which must end with ErrClosed and no other failure. The one that
// begins call number at runs closer first.
func untilClosed(t *testing.T, at int, closer func() error, work func(*rand.Rand) error) {
	var calls atomic.Int64
	var wg sync.WaitGroup
	for g := range 8 {
		wg.Go(func() {
			var err error
			for random := rand.New(rand.NewPCG(uint64(at), uint64(g))); err == nil; {
				if calls.Add(1) == int64(at) {
					runtime.GC()
					err = closer()
				}
				if err == nil {
					err = work(random)
				}
			}
			if !errors.Is(err, oclrun.ErrClosed) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestAnythingMayBeClosedWhileInUse(t *testing.T) {
	const n, large = 64, 20_000
	x := ramp[float32](large)
	for name, pose := range ocltest.Paths {
		t.Run(name, func(t *testing.T) {
			// The limit leaves the large calls room for two at a time.
			leavesNothing(t, oclrun.Config{MemoryLimit: 10 * large}, pose, func(rt *oclrun.Runtime) {
				program := must(rt.Compile(saxpy, oclrun.BuildOptions{}))(t)
				k, kept := must(program.Kernel(""))(t), must(rt.Kernel(saxpy, ""))(t)
				rounds := ocltest.Scale(20, 3)
				for round := range rounds {
					shared := upload(t, rt, x[:2*n])
					closer := shared.Close
					switch round {
					case rounds - 2:
						closer = program.Close
					case rounds - 1:
						closer, k = rt.Close, kept
					}
					untilClosed(t, 20+3*round, closer, func(random *rand.Rand) (err error) {
						y := make([]float32, n)
						switch random.IntN(5) {
						case 0:
							err = oclrun.Run(k, n, y, shared, 1)
						case 1:
							err = oclrun.Run(k, n, y, ocl.In(x), 1)
						case 2:
							err = shared.ReadAt(y, 0)
						case 3:
							var job *oclrun.Job
							if job, err = oclrun.Start(k, n, y, shared, 1); err == nil {
								err = job.Wait(context.Background())
							}
						default: // a Buffer and a job, both dropped
							var b *oclrun.Buffer[float32]
							if b, err = oclrun.NewBuffer[float32](rt, n); err == nil {
								err = errors.Join(second(oclrun.Start(k, n, b, shared, 1)), b.ReadAt(y, 0))
							}
						}
						if err != nil {
							return err
						}
						return same(y, x[:n])
					})
				}
			})
		})
	}
}

// The calls share batches and Buffers, so one's failure is always near another's success.
func TestFailuresAmongManyCallsStayWithTheirOwn(t *testing.T) {
	const source = `kernel void k(global int *sum, global const int *x) { sum[get_global_id(0)] += *x; }`
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k := must(rt.Kernel(source, ""))(t)
		sums := make([]*oclrun.Buffer[int32], 8)
		for g := range sums {
			sums[g] = upload(t, rt, make([]int32, 4))
		}
		var launches, succeeded atomic.Int64
		defer ocltest.Faults.FailCalls(ocltest.Failing(ocltest.Launch, cl.OutOfResources, func(int) bool {
			return launches.Add(1)%13 == 0
		}))()
		var wg sync.WaitGroup
		for g, sum := range sums {
			wg.Go(func() {
				want := int32(0)
				note := func(err error) {
					if err == nil {
						want += int32(g + 1)
						succeeded.Add(1)
					} else if !errors.Is(err, cl.OutOfResources) {
						t.Error(err)
					}
				}
				for range ocltest.Scale(40, 3) {
					var jobs [3]*oclrun.Job
					for i := range jobs {
						jobs[i], _ = oclrun.Start(k, 4, sum, []int{g + 1}) // Wait reports a nil Job
					}
					note(oclrun.Run(k, 4, sum, []int{g + 1}))
					for _, job := range jobs {
						note(job.Wait(t.Context()))
					}
					if err := oclrun.Run(k, 4, sum, []int{1 << 40}); !errors.As(err, new(*oclrun.ArgError)) {
						t.Errorf("an overflow gave %v", err)
					}
				}
				if got, err := sum.Read(); err != nil || !slices.Equal(got, []int32{want, want, want, want}) {
					t.Errorf("got %v and %v; the calls that succeeded add up to %d", got, err, want)
				}
			})
		}
		wg.Wait()
		// In guard mode a call has a trial launch too, and one that fails may have made that.
		n, guarded := launches.Load(), (*engine.Runtime)(rt).Config().Guard
		if ran, ok := n-n/13, succeeded.Load(); !guarded && ok != ran || guarded && (2*ok > ran || 2*ok < ran-n/13) {
			t.Errorf("%d calls succeeded, of %d launches", succeeded.Load(), n)
		}
	})
}
