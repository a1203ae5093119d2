package sched

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/team"
)

// An express combines the short calls that goroutines make at the same time. NVIDIA's driver serves threads one at a
// time, and eight of them with a queue each complete fewer calls than one does. Here one goroutine drives a batch of
// everybody's calls, with one transfer each way and one wait.
type express struct {
	mu      sync.Mutex
	waiting []*ticket
	count   atomic.Int32 // len(waiting)
	present atomic.Int32 // goroutines in run
	cores   int32        // fewer than this many of them may spin

	expected atomic.Int32           // how many goroutines seem to be calling
	last     atomic.Pointer[ticket] // of the latest driver; tickets are pooled by core

	driving atomic.Bool // who sets it owns the fields below
	batch   batch
	riders  []*ticket
}

const (
	// expressCost is the most that a kernel's last call may have taken.
	expressCost = 250 * time.Microsecond
	// alertness is how long a call waits without sleeping: waking a thread takes longer than a short call does.
	alertness = 200 * time.Microsecond
	// patience is how long a call waits to be taken before it goes alone, in case a batch has turned out to be long.
	patience = 2 * maxBatchCost
	// boarding is how long a driver waits for the goroutines that the last batch has just let go.
	boarding = 8 * time.Microsecond
)

type ticket struct {
	call    *move.Call
	arrived atomic.Bool
	nudged  chan struct{} // something may have changed; a stale nudge is harmless
}

var tickets = sync.Pool{New: func() any { return &ticket{nudged: make(chan struct{}, 1)} }}

func (t *ticket) nudge() {
	select {
	case t.nudged <- struct{}{}:
	default:
	}
}

// run executes c in some batch and returns true, or gives up on that and returns false.
func (e *express) run(d *move.Device, c *move.Call) bool {
	company := e.present.Add(1)
	defer e.present.Add(-1)
	if company == 1 && e.expected.Load() <= 1 && e.driving.CompareAndSwap(false, true) { // a lone caller needs no ticket
		d.Execute(c)
		e.leaveWheel()
		return true
	}
	t := tickets.Get().(*ticket)
	t.call = c
	t.arrived.Store(false)
	defer func() {
		t.call = nil
		tickets.Put(t)
	}()
	e.edit(func() { e.waiting = append(e.waiting, t) })
	changed := func() bool { return t.arrived.Load() || !e.driving.Load() }
	for !t.arrived.Load() {
		switch {
		case e.takeWheel(t):
			if !t.arrived.Load() {
				e.drive(d)
			}
			e.leaveWheel()
		case t.arrived.Load():
		case company < e.cores && team.Spin(alertness, changed):
		default:
			select {
			case <-t.nudged:
			case <-time.After(patience):
				if e.withdraw(t) {
					return false
				}
			}
		}
	}
	return true
}

// takeWheel reports whether t is now the driver. It first gives the goroutines of the last batch a moment to come
// back, and gives way to the last driver, on whose core the OpenCL driver's state still is.
func (e *express) takeWheel(t *ticket) bool {
	full := func() bool { return e.last.Load() == t && e.count.Load() >= e.expected.Load() }
	if e.expected.Load() > 1 {
		wait := boarding
		if e.last.Load() != t {
			wait *= 2
		}
		team.Spin(wait, func() bool { return e.driving.Load() || t.arrived.Load() || full() })
	}
	if t.arrived.Load() || !e.driving.CompareAndSwap(false, true) {
		return false
	}
	e.last.Store(t)
	return true
}

// leaveWheel ends a turn as the driver. A goroutine that it does not see waiting will see the wheel free.
func (e *express) leaveWheel() {
	e.driving.Store(false)
	if e.count.Load() > 0 {
		e.edit(e.nudgeNext)
	}
}

// nudgeNext sees to it that somebody drives the calls that wait.
func (e *express) nudgeNext() {
	if len(e.waiting) > 0 {
		e.waiting[0].nudge()
	}
}

func (e *express) edit(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
	e.count.Store(int32(len(e.waiting)))
}

// withdraw takes t out of the waiting list, unless a driver has already.
func (e *express) withdraw(t *ticket) (withdrawn bool) {
	e.edit(func() {
		if i := slices.Index(e.waiting, t); i >= 0 {
			e.waiting, withdrawn = slices.Delete(e.waiting, i, i+1), true
			e.nudgeNext()
		}
	})
	return withdrawn
}

// drive runs one batch of the calls that wait, of which there is at least the driver's own.
func (e *express) drive(d *move.Device) {
	e.edit(func() {
		n := 0
		for n < len(e.waiting) && e.batch.add(e.waiting[n].call) {
			n++
		}
		e.riders = append(e.riders[:0], e.waiting[:n]...)
		e.waiting = slices.Delete(e.waiting, 0, n)
	})
	d.Execute(e.batch.calls...)
	e.batch.reset()
	e.expected.Store(int32(len(e.riders)) + e.count.Load())
	for _, t := range e.riders {
		t.arrived.Store(true)
		t.nudge()
	}
}
