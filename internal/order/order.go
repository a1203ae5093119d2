// Package order makes operations on shared resources take effect in the order in which they were asked for.
// Readers of a resource may run together. An operation takes its place for all its resources at once, so none waits
// for a later one, and there is no deadlock.
package order

import "sync"

// A Line orders the operations on its resources.
type Line struct{ mu sync.Mutex }

// A Resource is something that operations take turns at. The zero value is ready for use with one Line.
type Resource struct {
	admitted, finished counts
	changed            sync.Cond

	holder  *Holder // of the latest turn to be claimed
	claimed uint64  // operations up to and including that one
}

type counts struct{ all, exclusive uint64 }

func (c *counts) add(t *Turn) {
	c.all++
	if t.Exclusive {
		c.exclusive++
	}
}

// A Turn is one operation's place at one resource. An operation has at most one for each.
type Turn struct {
	Resource  *Resource
	Exclusive bool
	after     counts
}

func (t *Turn) ready() bool {
	if t.Exclusive {
		return t.Resource.finished.all == t.after.all
	}
	return t.Resource.finished.exclusive == t.after.exclusive
}

// Add returns turns with one for r among them.
func Add(turns []Turn, r *Resource, exclusive bool) []Turn {
	for i := range turns {
		if turns[i].Resource == r {
			turns[i].Exclusive = turns[i].Exclusive || exclusive
			return turns
		}
	}
	return append(turns, Turn{Resource: r, Exclusive: exclusive})
}

func (l *Line) each(turns []Turn, do func(*Turn)) {
	if len(turns) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range turns {
		do(&turns[i])
	}
}

// Admit gives an operation its place.
func (l *Line) Admit(turns []Turn) {
	l.each(turns, func(t *Turn) {
		if r := t.Resource; r.changed.L == nil {
			r.changed.L = &l.mu
		}
		t.after = t.Resource.admitted
		t.Resource.admitted.add(t)
	})
}

// Await waits until the operation may run.
func (l *Line) Await(turns []Turn) {
	l.each(turns, func(t *Turn) {
		for !t.ready() {
			t.Resource.changed.Wait()
		}
	})
}

// Finish ends an operation that was allowed to run.
func (l *Line) Finish(turns []Turn) {
	l.each(turns, func(t *Turn) {
		t.Resource.finished.add(t)
		t.Resource.changed.Broadcast()
	})
}

// A Holder runs the operations that it claims in order, and finishes them in order.
type Holder struct{ _ byte }

// Claim reports whether h may take on an operation whose turns are all exclusive: whether whatever the operation
// waits for has finished, or is h's own.
func (l *Line) Claim(h *Holder, turns []Turn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range turns {
		if t := &turns[i]; !t.ready() && (t.Resource.holder != h || t.Resource.claimed != t.after.all) {
			return false
		}
	}
	for _, t := range turns {
		t.Resource.holder, t.Resource.claimed = h, t.after.all+1
	}
	return true
}
