// Package team spreads short bursts of copying over the idle cores. Waking a thread takes as long as copying a
// megabyte, so helpers stay awake for a moment after each burst, and a caller never waits for one to start.
package team

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/oclrun/oclrun/internal/stopwatch"
)

// A Task is work in independent pieces.
type Task interface{ Piece(i int) }

const (
	// maxHelpers is enough to fill a PCIe 5 link from main memory.
	maxHelpers = 13
	// linger is how long a helper looks for more work before it ends.
	linger = 200 * time.Microsecond
)

// A Team is the helpers of one device. The zero value is ready for use.
type Team struct {
	helpers atomic.Int32
	allowed atomic.Int32 // helpers, by the team's share of the cores
	_       [128]byte    // helpers read the fields above
	callers atomic.Int32
	bursts  [2]burst // one for each direction of the device's link
}

// A burst is a task under way. The counters have a cache line each.
type burst struct {
	_          [128]byte
	taken      atomic.Bool
	task       Task
	pieces     int32
	_          [128]byte
	unclaimed  atomic.Int32
	_          [128]byte
	unfinished atomic.Int32
}

// active counts the teams that have helpers. They divide the cores equally, since a helper that spins while it waits for
// a core would hold up a piece.
var active atomic.Int32

// Do runs the pieces 0 to n-1 of task, and returns when all have ended. The caller runs meanwhile before it joins
// in. If the team has its hands full, this caller works alone: the device's link is then in use anyway.
func (t *Team) Do(task Task, n int, meanwhile func()) {
	b := t.take(n)
	if b == nil {
		meanwhile()
		for i := range n {
			task.Piece(i)
		}
		return
	}
	b.task, b.pieces = task, int32(n)
	b.unfinished.Store(int32(n))
	b.unclaimed.Store(int32(n))
	t.hire(min(n-1, maxHelpers), t.callers.Add(1))
	meanwhile()
	b.work()
	for !Spin(linger, func() bool { return b.unfinished.Load() == 0 }) {
		runtime.Gosched() // a helper has been preempted
	}
	t.callers.Add(-1)
	b.task = nil
	b.taken.Store(false)
}

// take returns a free burst, or nil if there is none or so few pieces need no help.
func (t *Team) take(pieces int) *burst {
	for i := range t.bursts {
		if b := &t.bursts[i]; pieces > 1 && b.taken.CompareAndSwap(false, true) {
			return b
		}
	}
	return nil
}

// hire starts helpers until there are so many, or they and the callers have the team's share of the cores.
func (t *Team) hire(want int, callers int32) {
	teams, helpers := active.Load(), t.helpers.Load()
	if teams == 1 && callers == 1 && helpers >= int32(want) { // asking for the number of cores takes a lock
		return
	}
	if helpers == 0 {
		teams++
	}
	allowed := int32(runtime.GOMAXPROCS(0))/max(teams, 1) - callers
	t.allowed.Store(allowed)
	for n := t.helpers.Load(); n < min(int32(want), allowed); n = t.helpers.Load() {
		if !t.helpers.CompareAndSwap(n, n+1) {
			continue
		}
		if n == 0 {
			active.Add(1)
		}
		go t.help()
	}
}

// work runs pieces, in ascending order, until all have been claimed.
func (b *burst) work() {
	for b.unclaimed.Load() > 0 {
		// Late helpers may drive the count below zero, which claims nothing.
		if left := b.unclaimed.Add(-1); left >= 0 {
			b.task.Piece(int(b.pieces - 1 - left))
			b.unfinished.Add(-1)
		}
	}
}

func (t *Team) help() {
	hasWork := func() bool { return t.bursts[0].unclaimed.Load() > 0 || t.bursts[1].unclaimed.Load() > 0 }
	for t.helpers.Load() <= t.allowed.Load() && Spin(linger, hasWork) {
		t.bursts[0].work()
		t.bursts[1].work()
	}
	if t.helpers.Add(-1) == 0 {
		active.Add(-1)
	}
}

// Cores returns how many goroutines the team has lately had at a task.
func (t *Team) Cores() int { return int(min(max(t.allowed.Load(), 0), maxHelpers)) + 1 }

// Spin polls done for about the given time, without giving up the core, and reports whether it came true.
func Spin(limit time.Duration, done func() bool) bool {
	if done() {
		return true
	}
	for watch := stopwatch.Start(); watch.Elapsed() < limit; pause() {
		if done() {
			return true
		}
	}
	return false
}
