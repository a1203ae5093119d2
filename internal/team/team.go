// Package team spreads a short burst of copying over the idle cores. Waking a thread takes as long as copying a
// megabyte, so helpers stay awake for a moment after each burst, and the caller never waits for one to start.
package team

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Task is work in independent pieces.
type Task interface{ Piece(i int) }

const (
	// maxHelpers is enough to fill a PCIe 5 link from main memory.
	maxHelpers = 13
	// linger is how long a helper looks for more work before it ends.
	linger = 200 * time.Microsecond
)

// There is one team, since there is one set of cores. The counters have a cache line each.
var (
	busy    sync.Mutex // held by the caller whose task is current
	current Task
	helpers atomic.Int32
	state   struct {
		_          [128]byte
		unclaimed  atomic.Int32
		_          [128]byte
		unfinished atomic.Int32
		_          [128]byte
	}
)

// Do runs the pieces 0 to n-1 of task, and returns when all have ended. The caller runs meanwhile before it joins
// in. If the team is at another caller's task, this caller works alone: the cores are then in use anyway.
func Do(task Task, n int, meanwhile func()) {
	if n < 2 || !busy.TryLock() {
		meanwhile()
		for i := range n {
			task.Piece(i)
		}
		return
	}
	defer busy.Unlock()
	current = task
	state.unfinished.Store(int32(n))
	state.unclaimed.Store(int32(n))
	if want := int32(min(n-1, maxHelpers)); helpers.Load() < want {
		for want = min(want, int32(runtime.GOMAXPROCS(0)-1)); helpers.Load() < want; {
			helpers.Add(1)
			go help()
		}
	}
	meanwhile()
	work()
	for !Spin(linger, func() bool { return state.unfinished.Load() == 0 }) {
		runtime.Gosched() // a helper has been preempted
	}
	current = nil
}

func work() {
	for state.unclaimed.Load() > 0 {
		// Late helpers may drive the count below zero, which claims nothing.
		if i := state.unclaimed.Add(-1); i >= 0 {
			current.Piece(int(i))
			state.unfinished.Add(-1)
		}
	}
}

func help() {
	for Spin(linger, func() bool { return state.unclaimed.Load() > 0 }) {
		work()
	}
	helpers.Add(-1)
}

// Spin polls done for about the given time, without giving up the core, and reports whether it came true.
func Spin(limit time.Duration, done func() bool) bool {
	if done() {
		return true
	}
	for start := time.Now(); time.Since(start) < limit; pause() {
		if done() {
			return true
		}
	}
	return false
}
