package num

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func second(_ int, err error) error { return err }

// withSeveralSteps returns the functions that launch several kernels. Each takes a side×side matrix x, and writes host slices.
func withSeveralSteps(side int) map[string]func(rt *oclrun.Runtime, x any) error {
	n := side * side
	y, at, line, waves := make([]float32, n), make([]int32, n), make([]float32, side), make([]complex64, n)
	square := func(data any) Shaped { return Matrix(data, side, side) }
	type runtime = *oclrun.Runtime
	return map[string]func(runtime, any) error{
		"ArgSort":  func(rt runtime, x any) error { return ArgSort(rt, at, x) },
		"CumSum":   func(rt runtime, x any) error { return CumSum(rt, y, x) },
		"Filter":   func(rt runtime, x any) error { return second(Filter(rt, y, x, x)) },
		"Unique":   func(rt runtime, x any) error { return second(Unique(rt, y, at, x)) },
		"TopK":     func(rt runtime, x any) error { return TopK(rt, line, at[:side], x, side) },
		"Quantile": func(rt runtime, x any) error { return Quantile(rt, y[:1], x, []float64{0.5}) },
		"RFFT":     func(rt runtime, x any) error { return RFFT(rt, waves[:n/2+1], x) },
		"Solve":    func(rt runtime, x any) error { return Solve(rt, y, square(x), square(x)) },
		"Cholesky": func(rt runtime, x any) error { return Cholesky(rt, y, square(x)) },
		"EigenSym": func(rt runtime, x any) error { return EigenSym(rt, line, y, square(x)) },
		"SVD":      func(rt runtime, x any) error { return SVD(rt, y, line, nil, square(x)) },
	}
}

// A function goes on through its steps after one has failed. It must report the failure, and the later steps must not crash.
func TestAFailureAtAnyStepIsAnError(t *testing.T) {
	side := ocltest.Scale(150, 6)
	x := grid.Tabulate(side*side, func(i int) float32 { return oneIf[float32](i/side == i%side) * float32(1+i) })
	rt, cramped := ocltest.Default(t), ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(len(x))}, ocltest.Staging)
	closed := bufferWith(t, rt, x)
	ocltest.Check(t, closed.Close())
	for name, call := range withSeveralSteps(side) {
		ocltest.WantError(t, call(rt, closed), name, "closed")
		if err := call(cramped, x); !errors.Is(err, oclrun.ErrOutOfMemory) && !ocltest.Simulated() { // a small x may fit
			t.Errorf("%s gives %v with too little memory", name, err)
		}
		for failing, reached := 1, true; reached; failing *= 2 {
			var launches atomic.Int64
			restore := ocltest.Faults.FailCalls(ocltest.Failing(ocltest.Launch, cl.CommandFailed, func(n int) bool {
				launches.Add(1)
				return n == failing
			}))
			err := call(rt, x)
			restore()
			if reached = launches.Load() >= int64(failing); reached != (err != nil) {
				t.Errorf("%s gives %v after %d launches, of which number %d fails", name, err, launches.Load(), failing)
			}
		}
	}
}

func TestUnusableOperandsAreRefused(t *testing.T) {
	rt, closed := ocltest.Default(t), ocltest.Open(t, oclrun.Config{})
	gone := bufferWith(t, rt, []int{1})
	ocltest.Check(t, gone.Close())
	ocltest.Check(t, closed.Close())
	for name, call := range map[string]func(rt *oclrun.Runtime, x any) error{
		"Sort":           Sort,
		"ArgSort":        func(rt *oclrun.Runtime, x any) error { return ArgSort(rt, []int{0}, x) },
		"CumSum":         func(rt *oclrun.Runtime, x any) error { return CumSum(rt, []int{0}, x) },
		"Histogram":      func(rt *oclrun.Runtime, x any) error { return Histogram(rt, []int{0}, x, 0, 1) },
		"HistogramEdges": func(rt *oclrun.Runtime, x any) error { return HistogramEdges(rt, x, []int{0}, []float64{0, 1}) },
		"SortRows":       func(rt *oclrun.Runtime, x any) error { return SortRows(rt, []int{0}, nil, x) },
		"TopK":           func(rt *oclrun.Runtime, x any) error { return TopK(rt, nil, []int{0}, x, 1) },
		"Quantile":       func(rt *oclrun.Runtime, x any) error { return Quantile(rt, []float32{0}, x, []float64{0}) },
		"Unique":         func(rt *oclrun.Runtime, x any) error { return second(Unique(rt, []int{0}, nil, x)) },
		"Filter":         func(rt *oclrun.Runtime, x any) error { return second(Filter(rt, []int{0}, []int{0}, x)) },
	} {
		ocltest.WantError(t, call(rt, gone), "num."+name+":", "closed")
		ocltest.WantError(t, call(closed, []int{1}), "num."+name+":", "closed")
		ocltest.WantError(t, call(nil, []int{1}), "num."+name+":")
		ocltest.WantError(t, call(rt, []string{"a"}), "num."+name+":", "string")
		ocltest.WantError(t, call(rt, nil), "num."+name+":", "not an array")
	}
}
