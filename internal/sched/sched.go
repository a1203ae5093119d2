// Package sched decides when a call runs, and which calls share a wait for the device. A wait costs a GPU more than a
// short kernel does, so calls that are known to be short are batched; nothing is ever batched behind one that is not.
package sched

import (
	"runtime"
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/order"
)

// A Scheduler runs the calls of one device.
type Scheduler struct {
	device  *move.Device
	express express

	mu     sync.Mutex
	latest map[*order.Resource]*Job // for each Buffer, the last job on it that has not ended
}

// New returns a Scheduler for d.
func New(d *move.Device) *Scheduler {
	return &Scheduler{device: d, express: express{cores: int32(runtime.GOMAXPROCS(0))}, latest: map[*order.Resource]*Job{}}
}

// Run runs c in its turn, frees it, and returns its failure.
func (s *Scheduler) Run(c *move.Call) error {
	d := s.device
	d.Admit(c)
	d.Await(c)
	d.Route(c)
	if d.Strategy != move.Staging || !c.Light || c.Kernel.Cost() > expressCost || !s.express.run(d, c) {
		d.Execute(c)
	}
	d.Line.Finish(c.Turns)
	return c.Free()
}

// A batch is calls that share a wait.
type batch struct {
	calls  []*move.Call
	cost   time.Duration
	bundle int
}

const (
	maxBatch = 512
	// maxBatchCost bounds how much later than its kernel a call is seen to end.
	maxBatchCost = 2 * time.Millisecond
)

// add puts a routed call in the batch and returns true, unless it does not fit. An empty batch takes any call.
func (b *batch) add(c *move.Call) bool {
	cost := c.Kernel.Cost()
	if len(b.calls) > 0 && (!c.Light || !b.calls[0].Light || len(b.calls) == maxBatch ||
		b.cost+cost > maxBatchCost || b.bundle+c.BundleBytes > move.BundleSize) {
		return false
	}
	b.calls, b.cost, b.bundle = append(b.calls, c), b.cost+cost, b.bundle+c.BundleBytes
	return true
}

func (b *batch) reset() {
	clear(b.calls)
	*b = batch{calls: b.calls[:0]}
}
