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

// A Team is the helpers of one device. The zero value is ready for use. The counters have a cache line each.
type Team struct {
	busy       sync.Mutex // held by the caller whose task is current
	current    Task
	helpers    atomic.Int32
	allowed    atomic.Int32 // helpers, by the team's share of the cores
	_          [128]byte
	unclaimed  atomic.Int32
	_          [128]byte
	unfinished atomic.Int32
	_          [128]byte
}

// active counts the teams that have helpers. They divide the cores equally, since a helper that spins while it waits for
// a core would hold up a piece.
var active atomic.Int32

// Do runs the pieces 0 to n-1 of task, and returns when all have ended. The caller runs meanwhile before it joins
// in. If the team is at another caller's task, this caller works alone: the device's link is then in use anyway.
func (t *Team) Do(task Task, n int, meanwhile func()) {
	if n < 2 || !t.busy.TryLock() {
		meanwhile()
		for i := range n {
			task.Piece(i)
		}
		return
	}
	defer t.busy.Unlock()
	t.current = task
	t.unfinished.Store(int32(n))
	t.unclaimed.Store(int32(n))
	t.hire(min(n-1, maxHelpers))
	meanwhile()
	t.work()
	for !Spin(linger, func() bool { return t.unfinished.Load() == 0 }) {
		runtime.Gosched() // a helper has been preempted
	}
	t.current = nil
}

// hire starts helpers until there are so many, or the team has its share of the cores.
func (t *Team) hire(want int) {
	teams := active.Load()
	if t.helpers.Load() == 0 {
		teams++
	}
	allowed := int32(runtime.GOMAXPROCS(0))/max(teams, 1) - 1
	t.allowed.Store(allowed)
	for t.helpers.Load() < min(int32(want), allowed) {
		if t.helpers.Add(1) == 1 {
			active.Add(1)
		}
		go t.help()
	}
}

func (t *Team) work() {
	for t.unclaimed.Load() > 0 {
		// Late helpers may drive the count below zero, which claims nothing.
		if i := t.unclaimed.Add(-1); i >= 0 {
			t.current.Piece(int(i))
			t.unfinished.Add(-1)
		}
	}
}

func (t *Team) help() {
	for t.helpers.Load() <= t.allowed.Load() && Spin(linger, func() bool { return t.unclaimed.Load() > 0 }) {
		t.work()
	}
	if t.helpers.Add(-1) == 0 {
		active.Add(-1)
	}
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
