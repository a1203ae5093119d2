//go:build !race

package num

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
)

// Under the race detector sync.Pool drops things on purpose, so this runs only without it.
func TestRepeatedCallsAllocateLittle(t *testing.T) {
	most := 2.0
	if ocltest.Default(t).Device().Platform == standin.Mali.Platform { // where this call starts again, with smaller groups
		most = 6
	}
	for name, pose := range ocltest.Paths {
		rt, x := ocltest.OpenAs(t, oclrun.Config{}, pose), smallWhole[float32](64)
		for _, y := range []any{make([]float32, len(x)), bufferWith(t, rt, x)} {
			vars := Vars{"a": 2.5, "x": x, "y": y}
			if allocs := testing.AllocsPerRun(20, func() { ocltest.Check(t, Eval(rt, y, "a*x + y", vars)) }); allocs > most {
				t.Errorf("Eval, %s, %T: %v allocations", name, y, allocs)
			}
			if allocs := testing.AllocsPerRun(20, func() { ocltest.Check(t, Do(t.Context(), rt, "y += a*x", vars)) }); allocs > 2*most {
				t.Errorf("Do, %s, %T: %v allocations", name, y, allocs)
			}
		}
	}
}
