package num

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// manyStepped returns the functions that launch several kernels, for a square matrix x of a side. They write host slices.
func manyStepped(side int) map[string]func(rt *oclrun.Runtime, x any) error {
	n := side * side
	y, at, line, waves := make([]float32, n), make([]int32, n), make([]float32, side), make([]complex64, n)
	square := func(data any) Shaped { return Matrix(data, side, side) }
	failure := func(_ int, err error) error { return err }
	type runtime = *oclrun.Runtime
	return map[string]func(runtime, any) error{
		"ArgSort":  func(rt runtime, x any) error { return ArgSort(rt, at, x) },
		"CumSum":   func(rt runtime, x any) error { return CumSum(rt, y, x) },
		"Filter":   func(rt runtime, x any) error { return failure(Filter(rt, y, x, x)) },
		"Unique":   func(rt runtime, x any) error { return failure(Unique(rt, y, at, x)) },
		"TopK":     func(rt runtime, x any) error { return TopK(rt, line, at[:side], x, side) },
		"Quantile": func(rt runtime, x any) error { return Quantile(rt, y[:1], x, []float64{0.5}) },
		"RFFT":     func(rt runtime, x any) error { return RFFT(rt, waves[:n/2+1], x) },
		"Solve":    func(rt runtime, x any) error { return Solve(rt, y, square(x), square(x)) },
		"Cholesky": func(rt runtime, x any) error { return Cholesky(rt, y, square(x)) },
		"EigenSym": func(rt runtime, x any) error { return EigenSym(rt, line, y, square(x)) },
		"SVD":      func(rt runtime, x any) error { return SVD(rt, y, line, nil, square(x)) },
	}
}

// A function goes on through its steps after one has failed, and must then do no harm.
func TestAFailureAtAnyStepIsAnError(t *testing.T) {
	side := ocltest.Scale(150, 6)
	x := tabulate(side*side, func(i int) float32 { return oneIf[float32](i/side == i%side) * float32(1+i) })
	rt, cramped := ocltest.Default(t), ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(len(x))}, ocltest.Staging)
	closed := bufferWith(t, rt, x)
	ocltest.Check(t, closed.Close())
	for name, call := range manyStepped(side) {
		ocltest.WantError(t, call(rt, closed), name, "closed")
		if err := call(cramped, x); !errors.Is(err, oclrun.ErrOutOfMemory) && !ocltest.Simulated() { // whose small x may need none
			t.Errorf("%s gives %v with too little memory", name, err)
		}
		for failing := int32(1); ; failing *= 2 {
			var launches atomic.Int32
			restore := ocltest.Faults.FailCalls(func(call string) cl.Status {
				return either(call == "clEnqueueNDRangeKernel" && launches.Add(1) == failing, cl.CommandFailed, cl.Success)
			})
			err := call(rt, x)
			if restore(); (err != nil) != (launches.Load() >= failing) {
				t.Errorf("%s gives %v after %d launches, of which number %d fails", name, err, launches.Load(), failing)
			}
			if launches.Load() < failing {
				break
			}
		}
	}
}
