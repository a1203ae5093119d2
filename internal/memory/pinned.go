package memory

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/trait"
)

// A Mapping is host memory that the device can transfer at the speed of its link. OpenCL's way to get some is to map
// a buffer that is never given to a kernel.
type Mapping struct {
	Bytes []byte

	mem   cl.Mem
	queue *cl.Queue // its own, so that it can outlive the runtime
}

// NewMapping returns size bytes, whose contents are undefined.
func (a *Allocator) NewMapping(size int) (m Mapping, err error) {
	if a.Context.Device.Traits.Has(trait.Simulated) { // Oclgrind would spend a gigabyte on each ring, and sweep it at each launch
		return Mapping{Bytes: make([]byte, size)}, nil
	}
	err = a.WithRoom(func() (err error) {
		if m.queue, err = a.Context.NewQueue(false); err == nil {
			m.mem, err = a.Context.NewBuffer(cl.ReadWrite|cl.AllocHostPtr, size)
		}
		if err == nil {
			m.Bytes, err = m.queue.Map(m.mem, size)
		}
		if err != nil {
			m.Release()
		}
		return err
	})
	return m, err
}

// Release frees the memory, if there is any.
func (m *Mapping) Release() {
	if m.mem.Exists() && m.Bytes != nil && m.queue.Unmap(m.mem, m.Bytes) == nil {
		_ = m.queue.Finish() // the memory is released either way
	}
	m.mem.Release()
	m.queue.Release()
	*m = Mapping{}
}

// Pinned is host memory that a caller owns and the device transfers without staging. Closing the runtime does not
// free it, since the caller's slice would then point at nothing.
type Pinned struct {
	Bytes []byte

	mapping Mapping
	view    pack.View
	gate    gate.Gate
}

// NewPinned returns size zeroed bytes.
func (a *Allocator) NewPinned(size int) (*Pinned, error) {
	if most := a.Context.Device.MaxAlloc; size > most {
		return nil, fmt.Errorf("%w: %d bytes are asked for, and the device allows %d in one buffer", pool.ErrOutOfMemory, size, most)
	}
	p := new(Pinned)
	if !a.Context.Device.Traits.Has(trait.Discrete) || size == 0 { // Go's own memory is as good
		p.Bytes = make([]byte, max(size, 128))[:size:size] // which Go aligns for any plain type
		return p, nil
	}
	var err error
	if p.mapping, err = a.NewMapping(size); err != nil {
		return nil, err
	}
	p.Bytes, p.view = p.mapping.Bytes, pack.Slice(p.mapping.Bytes)
	clear(p.Bytes)
	editPinned(func(all []*Pinned) []*Pinned { return append(all, p) })
	return p, nil
}

// Close frees the memory, after the calls that use it.
func (p *Pinned) Close() {
	<-p.gate.Close(func() {
		editPinned(func(all []*Pinned) []*Pinned { return slices.DeleteFunc(all, func(q *Pinned) bool { return q == p }) })
		p.mapping.Release()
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

// HoldPinned returns the Pinned that holds v, or nil. It is not freed before Release.
func HoldPinned(v pack.View) *Pinned {
	if all := allPinned.list.Load(); all != nil && v.Size() > 0 {
		for _, p := range *all {
			if v.Within(p.view) && p.gate.Enter() {
				return p
			}
		}
	}
	return nil
}

// Release ends a HoldPinned. p may be nil.
func (p *Pinned) Release() {
	if p != nil {
		p.gate.Leave()
	}
}

// Closed reports whether Close has been called.
func (p *Pinned) Closed() bool { return p.gate.Closed() }
