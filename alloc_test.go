//go:build !race

package oclrun_test

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// Under the race detector sync.Pool drops things on purpose, so this runs only without it.
func TestRepeatedRunAllocatesNoGoMemory(t *testing.T) {
	for name, pose := range ocltest.Paths {
		rt := ocltest.OpenAs(t, oclrun.Config{}, pose)
		oclrun.SetDefault(rt)
		for _, n := range []int{1 << 10, ocltest.Scale(1<<20, 1<<15)} {
			args := []any{make([]float32, n), upload(t, rt, ramp[float32](n)), 2.5}
			if allocs := testing.AllocsPerRun(20, func() { check(t, oclrun.Run(saxpy, 8, args...)) }); allocs > 0 {
				t.Errorf("%s, n = %d: %v allocations", name, n, allocs)
			}
		}
	}
	oclrun.SetDefault(nil)
}
