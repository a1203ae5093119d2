package move

import (
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
	"weak"

	"github.com/oclrun/oclrun/internal/order"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
)

// A storage is the device memory behind a Buffer and its slices.
type storage struct {
	*allocation
	device *Device
	elem   reflect.Type
	len    int

	turns   order.Resource
	plan    atomic.Pointer[pack.Plan] // how it is laid out; changed under an exclusive turn
	closed  atomic.Bool
	failure atomic.Pointer[inherited]
	cleanup runtime.Cleanup
}

// An allocation is what must be freed when a storage is closed or dropped. It is apart so as not to keep that alive.
type allocation struct {
	block pool.Block
	parts parts
}

// firstCollection is the memory in use from which new Buffers start to look for dropped ones. Go's collector does not
// see device memory, and might otherwise not run until the device is full.
const firstCollection = 1 << 30

func (d *Device) newStorage(elem reflect.Type, n int, plan *pack.Plan) (*storage, error) {
	d.mu.Lock()
	above := d.collectAbove
	d.mu.Unlock()
	if d.pool.Stats().Live > above {
		d.collect()
	}
	block, err := d.take(plan.Size(n, elem))
	if err != nil {
		return nil, err
	}
	s := &storage{allocation: &allocation{block: block}, device: d, elem: elem, len: n}
	s.plan.Store(plan)
	s.cleanup = runtime.AddCleanup(s, d.free, s.allocation)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.storages[s.allocation] = weak.Make(s)
	return s, nil
}

// take returns no block for no bytes, which OpenCL would refuse.
func (d *Device) take(size int) (pool.Block, error) {
	if size == 0 {
		return pool.Block{}, nil
	}
	return d.pool.Take(size)
}

func (d *Device) give(block pool.Block) {
	if block.Mem != 0 {
		d.pool.Put(block)
	}
}

// free gives an allocation back, unless that has been done. It holds the lock throughout, so that collect cannot
// return while the collector's own cleanup is half-way.
func (d *Device) free(a *allocation) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, live := d.storages[a]; live {
		d.freeLocked(a)
	}
}

func (d *Device) freeLocked(a *allocation) {
	delete(d.storages, a)
	a.parts.release()
	d.give(a.block)
}

// collect frees the storages that are no longer reachable. Their cleanups would too, but at no known time.
func (d *Device) collect() {
	runtime.GC()
	d.mu.Lock()
	defer d.mu.Unlock()
	for a, owner := range d.storages {
		if owner.Value() == nil {
			d.freeLocked(a)
		}
	}
	d.collectAbove = max(firstCollection, 2*d.pool.Stats().Live)
}

func (s *storage) close() {
	s.closed.Store(true)
	s.cleanup.Stop()
	s.device.free(s.allocation)
}

var errBufferClosed = fmt.Errorf("the Buffer is %w", ErrClosed)

// prepare lays a storage out as plan says. A Go struct has no layout on the device until a kernel gives it one, so
// its first use takes it through the host once.
func (l *lane) prepare(s *storage, plan *pack.Plan) error {
	old := s.plan.Load()
	if s.closed.Load() {
		return errBufferClosed
	} else if old.Layout == plan.Layout {
		return nil
	}
	// The block comes before the ring, as everywhere: the other way round, two calls could wait for each other.
	block, err := l.device.take(plan.Size(s.len, s.elem))
	if err != nil {
		return err
	}
	err = l.convert(Span{Mem: block.Mem}, plan, Span{Mem: s.block.Mem}, old, s.len*int(s.elem.Size()))
	if err == nil {
		s.parts.release()
		l.device.mu.Lock()
		s.block, block = block, s.block
		l.device.mu.Unlock()
		s.plan.Store(plan)
	}
	l.device.give(block)
	return err
}
