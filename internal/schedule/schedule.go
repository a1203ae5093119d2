// Package schedule decides when work may go to a device, and which launches share a wait for it. It calls no driver.
//
// Work first gets a Ticket, which claims its Buffers and a slot on the device. Claims on a Buffer are granted in the
// order in which they were made, and readers share it. A ticket makes all its claims at once, so it never waits for a
// later one, and there is no deadlock.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// MaxSlots is the most calls that run at once. Each has a queue and pinned memory of its own.
const MaxSlots = 64

// Config describes a Scheduler.
type Config struct {
	// MaxCalls is the most calls and jobs that run at once. With 0, a batch of jobs takes one of MaxSlots.
	MaxCalls int
	// Combine makes the short calls of several goroutines share batches.
	Combine bool
	// Execute launches tasks in order, and waits for the device once. If dependent is set, it skips those that follow a failure.
	Execute func(tasks []Task, dependent bool)
}

// A Scheduler admits the work of one device.
type Scheduler struct {
	config  Config
	batcher batcher

	// A call with no claims needs only a slot. It takes and returns that without the lock, unless tickets are ready.
	slots      int32
	usedSlots  atomic.Int32
	readyCount atomic.Int32 // len(ready)

	mu        sync.Mutex
	admitted  uint64
	ready     []*Ticket // those that lack only a slot, in the order of their admission
	waiting   int       // calls and jobs
	followers int       // jobs that run without a slot of their own
}

// New returns a Scheduler with no work.
func New(config Config) *Scheduler {
	return &Scheduler{
		config: config, slots: int32(min(cmp.Or(config.MaxCalls, MaxSlots), MaxSlots)),
		batcher: batcher{execute: config.Execute, cores: int32(runtime.GOMAXPROCS(0))},
	}
}

// Load returns the numbers of calls and jobs that run and that wait.
func (s *Scheduler) Load() (running, waiting int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int(s.usedSlots.Load()) + s.followers, s.waiting
}

// Enter waits until the work of t may run. Unless it fails, the caller must Leave. If ctx ends first, t gives up its place.
func (s *Scheduler) Enter(ctx context.Context, t *Ticket) error {
	if len(t.claims) == 0 && t.Kind == Call && s.readyCount.Load() == 0 && s.takeSlot(t) {
		return nil
	}
	s.mu.Lock()
	if s.admit(t); t.state == running {
		s.mu.Unlock()
		return nil
	}
	if t.wake == nil {
		t.wake = make(chan struct{}, 1)
	}
	t.asleep = true
	s.mu.Unlock()
	select {
	case <-t.wake:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	withdrawn := s.withdraw(t)
	s.mu.Unlock()
	if !withdrawn { // it has just been started
		<-t.wake
		return nil
	}
	if t.inherited != nil { // no other caller will be told of it
		return errors.Join(ctx.Err(), t.inherited)
	}
	return ctx.Err()
}

// Leave ends the work of t.
func (s *Scheduler) Leave(t *Ticket) {
	if len(t.claims) == 0 {
		if s.returnSlot(t); s.readyCount.Load() == 0 {
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(t)
	s.dispatch(nil)
}

// withdraw removes a ticket and returns true, unless it has started.
func (s *Scheduler) withdraw(t *Ticket) bool {
	if t.state != waiting {
		return false
	}
	s.remove(t)
	s.dispatch(nil)
	return true
}

func (s *Scheduler) admit(t *Ticket) {
	s.admitted++
	t.number, t.blocked = s.admitted, len(t.claims)
	s.setState(t, waiting)
	for i := range t.claims {
		t.claims[i].link()
	}
	if t.blocked == 0 {
		s.unblocked(t)
	}
	s.dispatch(nil)
}

// unblocked takes a ticket whose claims have all been granted.
func (s *Scheduler) unblocked(t *Ticket) {
	switch {
	case t.state != waiting: // it runs in the batch of the job that it had to wait for
	case t.Kind == Call && len(s.ready) == 0 && s.takeSlot(t):
		s.start(t)
	case t.Kind.needsSlot():
		s.ready = slices.Insert(s.ready, s.placeOf(t), t)
		s.readyCount.Add(1)
	default:
		s.start(t)
	}
}

// placeOf returns where t is, or belongs, among the ready tickets.
func (s *Scheduler) placeOf(t *Ticket) int {
	i, _ := slices.BinarySearchFunc(s.ready, t.number, func(r *Ticket, number uint64) int { return cmp.Compare(r.number, number) })
	return i
}

func (s *Scheduler) unready(t *Ticket) {
	if i := s.placeOf(t); i < len(s.ready) && s.ready[i] == t {
		s.ready = slices.Delete(s.ready, i, i+1)
		s.readyCount.Add(-1)
	}
}

// dispatch gives the free slots to the tickets that are ready. If next is not nil, the first job is stored there for the
// caller to run. Any other gets a goroutine.
func (s *Scheduler) dispatch(next **Ticket) {
	for len(s.ready) > 0 && s.takeSlot(s.ready[0]) {
		t := s.ready[0]
		s.unready(t)
		isJob := t.job != nil // a caller that is woken may reuse its ticket at once
		switch s.start(t); {
		case !isJob:
		case next != nil && *next == nil:
			*next = t
		default:
			go s.runJobs(t)
			// Go keeps the newest goroutine for this thread, and an idle thread sleeps before it steals that one: for a
			// millisecond, on some systems. With a newer one in its place, the job begins while the caller starts more.
			go func() {}()
		}
	}
}

func (s *Scheduler) start(t *Ticket) {
	if s.setState(t, running); t.asleep {
		t.asleep = false
		t.wake <- struct{}{}
	}
}

// takeSlot gives t a slot and returns true, if one is free.
func (s *Scheduler) takeSlot(t *Ticket) bool {
	for used := s.usedSlots.Load(); used < s.slots; used = s.usedSlots.Load() {
		if s.usedSlots.CompareAndSwap(used, used+1) {
			t.hasSlot = true
			return true
		}
	}
	return false
}

// returnSlot ends a ticket's run.
func (s *Scheduler) returnSlot(t *Ticket) {
	switch {
	case t.hasSlot:
		t.hasSlot = false
		s.usedSlots.Add(-1)
	case t.job != nil && t.state == running:
		s.followers--
	}
}

// remove takes a ticket out of every line, and grants the claims that waited for it.
func (s *Scheduler) remove(t *Ticket) {
	if t.state == waiting {
		s.unready(t)
	}
	s.returnSlot(t)
	s.setState(t, idle)
	for i := range t.claims {
		for c := t.claims[i].unlink(); c != nil && c.grant(); c = c.next {
			if c.ticket.blocked == 0 {
				s.unblocked(c.ticket)
			}
		}
	}
	if t.asleep = false; t.job != nil {
		t.job.ticket = nil
	}
}

func (s *Scheduler) setState(t *Ticket, to state) {
	switch {
	case !t.Kind.needsSlot():
	case to == waiting:
		s.waiting++
	case t.state == waiting:
		s.waiting--
	}
	t.state = to
}
