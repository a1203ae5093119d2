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

	driving  atomic.Bool // who sets it owns the fields below
	batch    batch
	riders   []*ticket
	expected int32 // how many goroutines seem to be calling
}

const (
	// expressCost is the most that a kernel's last call may have taken.
	expressCost = 100 * time.Microsecond
	// patience is how long a call waits to be taken before it goes alone, in case a batch has turned out to be long.
	patience = 300 * time.Microsecond
	// boarding is how long a driver waits for the goroutines that the last batch has just let go.
	boarding = 8 * time.Microsecond
)

type ticket struct {
	call    *move.Call
	arrived atomic.Bool
	wake    chan struct{} // receives once, after arrived is set
}

var tickets = sync.Pool{New: func() any { return &ticket{wake: make(chan struct{}, 1)} }}

// run executes c in some batch and returns true, or gives up on that and returns false.
func (e *express) run(d *move.Device, c *move.Call) bool {
	t := tickets.Get().(*ticket)
	t.call = c
	t.arrived.Store(false)
	defer func() {
		t.call = nil
		tickets.Put(t)
	}()
	e.edit(func() { e.waiting = append(e.waiting, t) })
	for !t.arrived.Load() {
		if e.driving.CompareAndSwap(false, true) {
			if !t.arrived.Load() {
				e.drive(d)
			}
			e.driving.Store(false)
		} else if !team.Spin(patience, func() bool { return t.arrived.Load() || !e.driving.Load() }) {
			if e.withdraw(t) {
				return false
			}
			break
		}
	}
	<-t.wake
	return true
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
		}
	})
	return withdrawn
}

// drive runs one batch of the calls that wait, of which there is at least the driver's own.
func (e *express) drive(d *move.Device) {
	team.Spin(boarding, func() bool { return e.count.Load() >= e.expected })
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
	e.expected = int32(len(e.riders)) + e.count.Load()
	for _, t := range e.riders {
		t.arrived.Store(true)
		t.wake <- struct{}{}
	}
}
