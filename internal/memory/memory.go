// Package memory owns what a runtime allocates: the storage of Buffers, the blocks that calls borrow, and pinned host memory.
package memory

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/trait"
)

// An Allocator is the memory of one context.
type Allocator struct {
	Context cl.Context
	Pool    *pool.Pool
	Limit   int          // bytes that the pool's blocks may take
	Images  atomic.Int64 // bytes in the images of calls under way, which the pool does not hold
	Making  atomic.Int32 // new Buffers that are getting their memory

	open    *gate.Gate // of the runtime
	queueMu sync.Mutex
	queue   *cl.Queue

	mu           sync.Mutex
	storages     map[*forms]weak.Pointer[Storage]
	collectAbove int // bytes in use from which a new Buffer looks for dropped ones
}

// ErrRuntimeClosed is the gate.ErrClosed of a runtime.
var ErrRuntimeClosed = fmt.Errorf("the runtime is %w", gate.ErrClosed)

// firstCollection is the memory in use from which new Buffers start to look for dropped ones. Go's collector does not
// see device memory, and might otherwise not run until the device is full.
const firstCollection = 1 << 30

// New returns an Allocator for a runtime that is open while the gate is. A limit of 0 is the device's memory.
func New(context cl.Context, limit int, open *gate.Gate) (*Allocator, error) {
	device := context.Device
	if limit == 0 || limit > device.GlobalMemory {
		limit = device.GlobalMemory
	}
	a := &Allocator{Context: context, Limit: limit, open: open, storages: map[*forms]weak.Pointer[Storage]{}, collectAbove: firstCollection}
	a.Pool = pool.New(pool.Config{
		Limit: limit, MaxBlock: device.MaxAlloc, MaxIdle: max(device.GlobalMemory/8, 1<<30), Exact: device.Traits.Has(trait.Simulated),
		Allocate: a.allocate, Free: func(b pool.Block) { b.Mem.Release() }, Collect: a.collect,
	})
	var err error
	a.queue, err = context.NewQueue(false)
	return a, err
}

// onQueue does work on the allocator's own queue, and waits for it.
func (a *Allocator) onQueue(work func(*cl.Queue) error) error {
	a.queueMu.Lock()
	defer a.queueMu.Unlock()
	err, waited := work(a.queue), a.queue.Finish()
	if waited != nil { // the buffer must not be released, or lent, with a command pending
		_ = a.queue.Finish()
	}
	return errors.Join(err, waited)
}

var oneByte = make([]byte, 1)

func (a *Allocator) allocate(size int) (cl.Mem, error) {
	mem, err := a.Context.NewBuffer(cl.ReadWrite, size)
	if err == nil && a.Context.Device.Traits.Has(trait.LazyAllocation) {
		// Using the buffer now makes it fail now, when the pool can still make room.
		if err = a.onQueue(func(q *cl.Queue) error { return q.Write(mem, 0, oneByte, nil) }); err != nil {
			mem.Release()
		}
	}
	return mem, Classify(err)
}

// Classify wraps err in pool.ErrOutOfMemory if it is one of the driver's ways to say that.
func Classify(err error) error {
	if err != nil && (errors.Is(err, cl.MemObjectAllocationFailure) || errors.Is(err, cl.OutOfHostMemory)) && !errors.Is(err, pool.ErrOutOfMemory) {
		return fmt.Errorf("%w (%w)", pool.ErrOutOfMemory, err)
	}
	return err
}

// WithRoom calls create, which allocates something that the pool does not hold. If memory has run out, it frees the dropped
// Buffers and the pool's idle blocks, and calls it again.
func (a *Allocator) WithRoom(create func() error) error {
	err := Classify(create())
	if !errors.Is(err, pool.ErrOutOfMemory) {
		return err
	}
	a.collect()
	a.Pool.Empty()
	return Classify(create())
}

// take returns no block for no bytes, which OpenCL would refuse.
func (a *Allocator) take(ctx context.Context, size int) (pool.Block, error) {
	if size == 0 {
		return pool.Block{}, nil
	}
	return a.Pool.Take(ctx, size)
}

// free gives back the memory of a Buffer, unless that has been done. It holds the lock throughout, so that collect cannot
// return while the collector's own cleanup is half-way.
func (a *Allocator) free(f *forms) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, live := a.storages[f]; live {
		a.freeLocked(f)
	}
}

func (a *Allocator) freeLocked(f *forms) {
	delete(a.storages, f)
	f.keepOnly(a, nil)
}

// collect frees the storages that are no longer reachable. Their cleanups would too, but at no known time.
func (a *Allocator) collect() {
	runtime.GC()
	a.mu.Lock()
	defer a.mu.Unlock()
	for f, owner := range a.storages {
		if owner.Value() == nil {
			a.freeLocked(f)
		}
	}
	a.collectAbove = max(firstCollection, 2*a.Pool.Stats().Live)
}

// Release frees everything. No call may be under way.
func (a *Allocator) Release() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.Pool.Close()
	for f := range a.storages {
		a.freeLocked(f)
	}
	a.queue.Release()
}
