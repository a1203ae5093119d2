package schedule

import (
	"errors"
	"sync/atomic"
	"time"
)

// A Task is one launch.
type Task interface {
	// Weigh prepares the task for Execute. It is called when the task's Buffers are as it will find them.
	Weigh() Weight
	// Failure returns the outcome of Execute.
	Failure() error
}

// ErrSkipped is the Failure of a task that was not launched because one before it had failed.
var ErrSkipped = errors.New("an earlier launch has failed")

// A Weight says how a task may be batched.
type Weight struct {
	Alone bool          // it cannot share a batch
	Cost  time.Duration // that it is expected to take
	Share float64       // of a batch's room for arguments
	// Class is nil if the cost is certain. Otherwise, only the tasks of one class may make each other's callers wait.
	Class *History
}

const (
	maxBatch = 512
	// maxBatchCost bounds how much later than its kernel a call is seen to end.
	maxBatchCost = 2 * time.Millisecond
	// shortCost is the most that a call may be expected to take if other goroutines' calls are to wait for it.
	shortCost = 250 * time.Microsecond
)

// A Batch is tasks that share a wait for the device, which costs a GPU more than a short kernel does.
type Batch struct {
	Tasks []Task
	// OneCaller says that nobody waits for any task but the last, so their cost does not limit the batch.
	OneCaller bool
	total     Weight
}

// Add appends a task and returns true, unless it does not fit. An empty batch takes any task.
func (b *Batch) Add(t Task, w Weight) bool {
	if len(b.Tasks) > 0 && (b.Full() || w.Alone || b.tooLong(w.Cost) || b.total.Share+w.Share > 1) {
		return false
	}
	b.Tasks = append(b.Tasks, t)
	b.total = Weight{Alone: w.Alone, Cost: b.total.Cost + w.Cost, Share: b.total.Share + w.Share, Class: w.Class}
	return true
}

// Full reports whether the batch can take no more tasks.
func (b *Batch) Full() bool {
	return b.total.Alone || len(b.Tasks) == maxBatch || b.tooLong(0)
}

func (b *Batch) tooLong(more time.Duration) bool {
	return !b.OneCaller && b.total.Cost+more > maxBatchCost
}

// Reset empties the batch.
func (b *Batch) Reset() {
	clear(b.Tasks)
	b.Tasks, b.total = b.Tasks[:0], Weight{}
}

// Run executes a batch whose tasks depend on one another, and whose work has been admitted. A lone short task may be
// combined with those of other goroutines.
func (s *Scheduler) Run(b *Batch) {
	if !s.config.Combine || len(b.Tasks) > 1 || b.total.Alone || b.total.Cost > shortCost || !s.batcher.run(b) {
		s.config.Execute(b.Tasks, true)
	}
}

// A History predicts the cost of a kernel's launches from the earlier ones. The zero value has seen none.
type History struct {
	cost, items atomic.Int64
	inputs      atomic.Uint64
}

// A Launch is what a prediction is made from.
type Launch struct {
	Items int
	// Inputs is 0 if a work-item's time is bounded whatever its arguments are. Otherwise it is a hash of the range and of the
	// by-value arguments.
	Inputs uint64
}

// unknownCost is too long for any batch.
const unknownCost = time.Hour

// Weigh returns the cost and the class of a launch.
func (h *History) Weigh(l Launch) (w Weight) {
	if w.Cost = time.Duration(h.cost.Load()); w.Cost == 0 || l.Inputs != h.inputs.Load() {
		return Weight{Cost: unknownCost}
	}
	if growth := float64(l.Items) / float64(h.items.Load()); growth > 1 {
		w.Cost = time.Duration(min(float64(w.Cost)*growth, float64(unknownCost)))
	}
	if l.Inputs != 0 { // its loops may depend on what its arrays hold
		w.Class = h
	}
	return w
}

// Record notes what a launch has cost. A long launch is forgotten only gradually, since a kernel whose time depends on its
// data may be long again.
func (h *History) Record(l Launch, cost time.Duration) {
	h.cost.Store(max(int64(cost), h.cost.Load()/2, 1))
	if h.items.Load() != int64(l.Items) || h.inputs.Load() != l.Inputs { // a store is slower than a load
		h.items.Store(int64(l.Items))
		h.inputs.Store(l.Inputs)
	}
}
