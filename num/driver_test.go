package num

import (
	"slices"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
)

// checkInPlace runs operations whose results replace their operands, so that a second attempt after a write would show.
func checkInPlace(t *testing.T, rt *oclrun.Runtime) {
	x := smallWhole[int32](ocltest.Scale(9000, 300))
	calls, want := rt.Stats().Calls, slices.Sorted(slices.Values(x))
	order := make([]int32, len(x))
	ocltest.Check(t, ArgSort(rt, order, x))
	ocltest.WantEqual(t, grid.Tabulate(len(x), func(i int) int32 { return x[order[i]] }), want)
	ocltest.Check(t, Sort(rt, x))
	ocltest.WantEqual(t, x, want)
	ocltest.WantEqual(t, []int32{ocltest.Must(Max[int32](rt, x))(t)}, want[len(x)-1:])
	for _, n := range []int{len(x), 100} {
		for i := 1; i < n; i++ {
			want[i] += want[i-1]
		}
		ocltest.Check(t, CumSum(rt, x[:n], x[:n]))
		ocltest.WantEqual(t, x, want)
	}
	if s := rt.Stats(); s.Calls != calls+5 || s.Failures != 0 {
		t.Errorf("five operations count as %d, with %d failures", s.Calls-calls, s.Failures)
	}
}

// On this Mali, a running sum's first kernel takes groups of 256, and its last does not.
func TestKernelsWithSmallerGroupsThanTheDevice(t *testing.T) {
	checkInPlace(t, ocltest.OpenAs(t, oclrun.Config{}, standin.Mali))
}

func TestDriverWithoutNullOrDoubleLiterals(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, standin.Clvk)
	checkInPlace(t, rt)
	if norm, err := Norm(rt, []float64{3e200, 4e200}); !ocltest.Refused(t, err) {
		wantClose(t, "the norm", norm, 5e200, 1e-15)
	}
}

// The kernel that the engine builds for pieces has more parameters, so on this Mali it alone needs smaller groups.
func TestOnlyTheKernelForPiecesNeedsSmallerGroups(t *testing.T) {
	x := smallWhole[int32](ocltest.Scale(1<<18, 1<<15))
	want := grid.Tabulate(len(x), func(i int) int32 { return x[i] + 1 })
	ocltest.Check(t, Eval(ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(2 * len(x))}, standin.Mali), x, "x + 1", Vars{"x": x}))
	ocltest.WantEqual(t, x, want)
}
