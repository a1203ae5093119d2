package schedule

import "cmp"

// A Kind is a class of work.
type Kind uint8

// The kinds of work.
const (
	Call     Kind = iota // launches that a caller waits for
	Transfer             // any other use of Buffers that a caller waits for. It needs no slot.
	Peek                 // a Transfer whose caller may ignore errors, and so leaves a job's failure for the next
	job
)

func (k Kind) needsSlot() bool { return k == Call || k == job }

// An Access is what work does to a resource.
type Access uint8

// The kinds of access, from the weakest.
const (
	Read  Access = iota // shared with other readers
	Move                // alone, with the contents left as they are
	Write               // alone
)

// A Resource is the line at one Buffer. The zero value is ready for use with one Scheduler.
type Resource struct {
	last *claim
	// failure is that of a job which should have written it. Nobody waits for a job, so the failure stays here, and fails
	// the later work on the resource, until a caller who does wait has been told.
	failure error
}

// A claim is one ticket's place in the line at one resource.
type claim struct {
	ticket     *Ticket
	resource   *Resource
	prev, next *claim
	access     Access
	granted    bool
	// batch is the job that leads a batch which has this claim's ticket and all the earlier ones in the line, or nil.
	batch *Ticket
}

type state uint8

const (
	idle state = iota
	waiting
	running
)

// A Ticket is the place of one piece of work. The zero value is for a Call, and so is one that has been Reset.
type Ticket struct {
	Kind Kind

	claims    []claim
	number    uint64 // in the order of admission
	blocked   int    // claims that have not been granted
	state     state
	hasSlot   bool
	inherited error
	asleep    bool // a goroutine waits for wake
	wake      chan struct{}

	background
}

// Claim adds a resource to a ticket that has not been admitted.
func (t *Ticket) Claim(r *Resource, access Access) {
	for i := range t.claims {
		if c := &t.claims[i]; c.resource == r {
			c.access = max(c.access, access)
			return
		}
	}
	t.claims = append(t.claims, claim{ticket: t, resource: r, access: access})
}

// Inherited returns the failure of an earlier job on one of the resources of a ticket that may run. The work must then
// report that, and do nothing.
func (t *Ticket) Inherited() error { return t.inherited }

// Reset makes a ticket whose work has ended ready for other work.
func (t *Ticket) Reset() {
	clear(t.claims)
	*t = Ticket{claims: t.claims[:0], wake: t.wake}
}

// link puts the claim at the end of its line, and grants it if it need not wait.
func (c *claim) link() {
	if c.prev = c.resource.last; c.prev != nil {
		c.prev.next = c
	}
	c.resource.last = c
	c.grant()
}

// unlink takes the claim out of its line, and returns the one after it.
func (c *claim) unlink() *claim {
	if c.prev != nil {
		c.prev.next = c.next
	}
	if c.next != nil {
		c.next.prev = c.prev
	} else {
		c.resource.last = c.prev
	}
	return c.next
}

// grant grants a claim that waits, and returns true, if it is the first in its line or only readers share the line with it.
func (c *claim) grant() bool {
	if c.granted || c.prev != nil && (!c.prev.granted || c.prev.access != Read || c.access != Read) {
		return false
	}
	t, r := c.ticket, c.resource
	c.granted, t.blocked = true, t.blocked-1
	if r.failure != nil {
		if t.inherited = cmp.Or(t.inherited, r.failure); t.Kind == Call || t.Kind == Transfer {
			r.failure = nil
		}
	}
	return true
}
