package cl

import (
	"slices"
	"testing"
)

//go:noinline
func atDepth(depth int, ask func() int) int {
	if depth == 0 {
		return ask()
	}
	return atDepth(depth-1, ask)
}

// At some of these depths a new goroutine's stack moves in the middle of the call, which would leave the driver with
// the old address of anything on it.
func TestAnswersSurviveAMovingStack(t *testing.T) {
	platforms, err := Platforms()
	if err != nil {
		t.Fatal(err)
	}
	d := platforms[slices.IndexFunc(platforms, func(p *Platform) bool { return len(p.Devices) > 0 })].Devices[0]
	const computeUnits = 0x1002
	answer := make(chan int)
	for depth := range 1000 {
		go func() {
			answer <- atDepth(depth, func() int { return query(d, getDeviceInfo, d.Handle).uint(computeUnits) })
		}()
		if got := <-answer; got != d.ComputeUnits {
			t.Fatalf("at depth %d, got %d, want %d", depth, got, d.ComputeUnits)
		}
	}
}
