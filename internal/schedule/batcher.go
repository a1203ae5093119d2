package schedule

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oclrun/oclrun/internal/team"
)

// A batcher combines the short calls that goroutines make at the same time. NVIDIA's driver serves threads one at a
// time, and eight of them with a queue each complete fewer calls than one does. Here one goroutine, the leader, executes a
// batch of everybody's calls, with one transfer each way and one wait.
type batcher struct {
	execute func(tasks []Task, dependent bool)
	cores   int32 // fewer than this many goroutines may spin

	mu      sync.Mutex
	waiting []*request
	count   atomic.Int32 // len(waiting)
	present atomic.Int32 // goroutines in run

	expected   atomic.Int32            // how many goroutines seem to be calling
	lastLeader atomic.Pointer[request] // requests are pooled by core, so this stands for a core
	overdue    atomic.Bool             // the leader's batch has turned out to be long

	leading atomic.Bool // the goroutine that sets it owns the fields below
	batch   Batch
	members []*request
}

const (
	// spinTime is how long a call waits without sleeping: waking a thread takes longer than a short call does.
	spinTime = 200 * time.Microsecond
	// maxWait is how long a call waits to be taken into a batch before it runs alone.
	maxWait = 2 * maxBatchCost
	// gatherTime is how long a leader waits for the goroutines of the last batch to call again.
	gatherTime = 8 * time.Microsecond
)

// A request is one goroutine's call.
type request struct {
	task    Task
	weight  Weight
	done    atomic.Bool
	changed chan struct{} // says that it may be done, or may lead. A stale signal is harmless.
}

var requests = sync.Pool{New: func() any { return &request{changed: make(chan struct{}, 1)} }}

func (r *request) signal() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// run executes the one task of own in some batch and returns true, or gives up on that and returns false.
func (b *batcher) run(own *Batch) bool {
	if b.overdue.Load() && b.leading.Load() {
		return false
	}
	callers := b.present.Add(1)
	defer b.present.Add(-1)
	if callers == 1 && b.expected.Load() <= 1 && b.leading.CompareAndSwap(false, true) { // a lone caller needs no request
		b.execute(own.Tasks, false)
		b.resign()
		return true
	}
	r := requests.Get().(*request)
	r.task, r.weight = own.Tasks[0], own.total
	r.done.Store(false)
	defer func() {
		r.task, r.weight = nil, Weight{}
		requests.Put(r)
	}()
	b.edit(func() { b.waiting = append(b.waiting, r) })
	changed := func() bool { return r.done.Load() || !b.leading.Load() }
	for !r.done.Load() {
		switch {
		case b.tryToLead(r):
			if !r.done.Load() {
				b.lead(r)
			}
			b.resign()
		case r.done.Load():
		case callers < b.cores && team.Spin(spinTime, changed):
		default:
			select {
			case <-r.changed:
			case <-time.After(maxWait):
				if b.withdraw(r) {
					b.overdue.Store(true)
					return false
				}
			}
		}
	}
	return true
}

// tryToLead reports whether r has become the leader. It first gives the goroutines of the last batch a moment to call
// again. It gives way to the last leader, whose core still has the driver's state in its cache.
func (b *batcher) tryToLead(r *request) bool {
	gathered := func() bool { return b.lastLeader.Load() == r && b.count.Load() >= b.expected.Load() }
	if b.expected.Load() > 1 {
		wait := gatherTime
		if b.lastLeader.Load() != r {
			wait *= 2
		}
		team.Spin(wait, func() bool { return b.leading.Load() || r.done.Load() || gathered() })
	}
	if r.done.Load() || !b.leading.CompareAndSwap(false, true) {
		return false
	}
	b.lastLeader.Store(r)
	return true
}

// resign ends a turn as the leader. A goroutine that it does not see waiting will see that there is no leader.
func (b *batcher) resign() {
	if b.overdue.Load() {
		b.overdue.Store(false)
	}
	b.leading.Store(false)
	if b.count.Load() > 0 {
		b.edit(b.signalFirst)
	}
}

// signalFirst sees to it that the calls that wait get a leader.
func (b *batcher) signalFirst() {
	if len(b.waiting) > 0 {
		b.waiting[0].signal()
	}
}

func (b *batcher) edit(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	b.count.Store(int32(len(b.waiting)))
}

// withdraw takes r out of the waiting list, unless a leader has already.
func (b *batcher) withdraw(r *request) (withdrawn bool) {
	b.edit(func() {
		if i := slices.Index(b.waiting, r); i >= 0 {
			b.waiting, withdrawn = slices.Delete(b.waiting, i, i+1), true
			b.signalFirst()
		}
	})
	return withdrawn
}

// lead executes one batch of the waiting calls. It takes only those of the leader's own class, so that the leader is not
// held up by a launch that may be long either.
func (b *batcher) lead(leader *request) {
	b.members = b.members[:0]
	b.edit(func() {
		b.waiting = slices.DeleteFunc(b.waiting, func(r *request) bool {
			taken := r.weight.Class == leader.weight.Class && b.batch.Add(r.task, r.weight)
			if taken {
				b.members = append(b.members, r)
			}
			return taken
		})
	})
	b.execute(b.batch.Tasks, false)
	b.batch.Reset()
	b.expected.Store(int32(len(b.members)) + b.count.Load())
	for _, r := range b.members {
		r.done.Store(true)
		r.signal()
	}
}
