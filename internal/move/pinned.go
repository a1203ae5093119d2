package move

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
)

// A mapping is host memory that the device can transfer at the speed of its link. OpenCL's way to get some is to map
// a buffer that is never given to a kernel.
type mapping struct {
	mem   cl.Mem
	queue cl.Queue // its own, so that it can outlive the device
	bytes []byte
}

func newMapping(context cl.Context, size int) (m mapping, err error) {
	if context.Device.Platform.Simulated() { // Oclgrind would spend a gigabyte on each ring, and sweep it at each launch
		return mapping{bytes: make([]byte, size)}, nil
	}
	if m.queue, err = context.NewQueue(false); err == nil {
		m.mem, err = context.NewBuffer(cl.ReadWrite|cl.AllocHostPtr, size)
	}
	if err == nil {
		m.bytes, err = m.queue.Map(m.mem, size)
	}
	if err != nil {
		m.release()
		return mapping{}, asMemoryError(err)
	}
	return m, nil
}

func (m *mapping) release() {
	if m.mem != 0 && m.bytes != nil && m.queue.Unmap(m.mem, m.bytes) == nil {
		_ = m.queue.Finish() // the memory is released either way
	}
	m.mem.Release()
	m.queue.Release()
	*m = mapping{}
}

// Pinned is host memory that a caller owns and the device transfers without staging. Closing the device does not
// free it, since the caller's slice would then point at nothing.
type Pinned struct {
	Bytes []byte

	mapping mapping
	view    pack.View
	gate    gate.Gate
}

// NewPinned returns size zeroed bytes.
func (d *Device) NewPinned(size int) (*Pinned, error) {
	if err := d.Enter(); err != nil {
		return nil, err
	}
	defer d.Leave()
	if most := d.Context.Device.MaxAlloc; size > most {
		return nil, fmt.Errorf("%w: %d bytes are asked for, and the device allows %d in one buffer", pool.ErrOutOfMemory, size, most)
	}
	p := new(Pinned)
	if d.Strategy != Staging || size == 0 { // Go's own memory is as good
		p.Bytes = make([]byte, max(size, 128))[:size:size] // which Go aligns for any plain type
		return p, nil
	}
	var err error
	if p.mapping, err = newMapping(d.Context, size); err != nil {
		return nil, err
	}
	p.Bytes, p.view = p.mapping.bytes, pack.Slice(p.mapping.bytes)
	clear(p.Bytes)
	editPinned(func(all []*Pinned) []*Pinned { return append(all, p) })
	return p, nil
}

// Close frees the memory, after the calls that use it.
func (p *Pinned) Close() {
	<-p.gate.Close(func() {
		editPinned(func(all []*Pinned) []*Pinned { return slices.DeleteFunc(all, func(q *Pinned) bool { return q == p }) })
		p.mapping.release()
	})
}

// allPinned lists the driver's memory that callers own. It is the process's, since a slice of it may be passed to any
// device. Calls read it without the lock.
var allPinned struct {
	sync.Mutex
	list atomic.Pointer[[]*Pinned]
}

func editPinned(edit func([]*Pinned) []*Pinned) {
	allPinned.Lock()
	defer allPinned.Unlock()
	var all []*Pinned
	if old := allPinned.list.Load(); old != nil {
		all = slices.Clone(*old)
	}
	all = edit(all)
	allPinned.list.Store(&all)
}

// enterPinned returns the Pinned that holds v, entered, or nil.
func enterPinned(v pack.View) *Pinned {
	if all := allPinned.list.Load(); all != nil {
		for _, p := range *all {
			if v.Within(p.view) && p.gate.Enter() {
				return p
			}
		}
	}
	return nil
}

// Closed reports whether Close has been called.
func (p *Pinned) Closed() bool { return p.gate.Closed() }
