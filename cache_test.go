package oclrun_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
)

var soakSources = flag.Int("soak.sources", 12, "distinct sources for TestSoakCache")

func TestSoakCache(t *testing.T) {
	size := min(*soakSources/3, 128)
	before := settledHandles()["program"]
	rt := ocltest.Open(t, oclrun.Config{})
	(*engine.Runtime)(rt).ResizeCache(size)
	oclrun.SetDefault(rt)
	defer oclrun.SetDefault(nil)

	source := func(i int) string { return fmt.Sprintf("kernel void k(global int *x) { *x = %d; }", i) }
	lent, memory := must(rt.Kernel(source(-1), ""))(t), new(memoryWatch)
	for i := range *soakSources {
		for _, want := range []int{i, 0} { // the first source stays in use, and so in the cache
			var got int
			check(t, oclrun.Run(source(want), 1, &got))
			wantEqual(t, []int{got}, []int{want})
		}
		if live := cl.Live()["program"] - before; live > int64(size)+1 {
			t.Fatalf("%d programs after %d sources", live, i)
		}
		memory.sample(i, *soakSources)
	}
	var got int
	check(t, oclrun.Run(lent, 1, &got)) // which left the cache long ago
	wantEqual(t, []int{got, int(rt.Stats().Builds)}, []int{-1, *soakSources + 1})
	memory.wantFlat(t)
}
