package memory

import (
	"slices"
	"sync"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trait"
)

// Parts are the sub-buffers of one buffer. No two of them ever overlap: NVIDIA's driver accepts such, and crashes when
// they are released. They are kept between calls, since making one costs as much as copying 16 KB.
type Parts struct {
	mu   sync.Mutex
	list []*Part
}

// A Part is a sub-buffer.
type Part struct {
	Mem cl.Mem

	of           *Parts
	offset, size int
	users        int
}

const maxParts = 512

// Take returns a sub-buffer of parent, until Put. It returns nil if that would overlap another that is in use.
func (ps *Parts) Take(a *Allocator, parent cl.Mem, offset, size int) (*Part, error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	overlaps := func(p *Part) bool { return p.offset < offset+size && offset < p.offset+p.size }
	for _, p := range ps.list {
		if p.offset == offset && p.size == size {
			p.users++
			return p, nil
		} else if p.users > 0 && overlaps(p) {
			return nil, nil
		}
	}
	full := len(ps.list) >= maxParts
	ps.drop(func(p *Part) bool { return p.users == 0 && (full || overlaps(p)) })
	mem, err := a.Sub(parent, offset, size)
	if err != nil {
		return nil, err
	}
	p := &Part{of: ps, Mem: mem, offset: offset, size: size, users: 1}
	ps.list = append(ps.list, p)
	return p, nil
}

// Put ends a Take.
func (p *Part) Put() {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	p.users--
}

func (ps *Parts) drop(which func(*Part) bool) {
	ps.list = slices.DeleteFunc(ps.list, func(p *Part) bool {
		if which(p) {
			p.Mem.Release()
		}
		return which(p)
	})
}

// Release releases all the parts, none of which is in use.
func (ps *Parts) Release() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.drop(func(*Part) bool { return true })
}

// Sub makes a buffer of a part of parent, which must be released before parent is.
func (a *Allocator) Sub(parent cl.Mem, offset, size int) (cl.Mem, error) {
	if !a.Context.Device.Traits.Has(trait.SubBuffersCrash) {
		return parent.Sub(offset, size)
	}
	// On such a device a buffer is host memory that never moves, and mapping it only tells where.
	var host []byte
	if err := a.onQueue(func(q *cl.Queue) (err error) {
		if host, err = q.Map(parent, offset+size); err != nil {
			return err
		}
		return q.Unmap(parent, host)
	}); err != nil {
		return cl.Mem{}, err
	}
	return a.Context.Share(cl.ReadWrite, host[offset:])
}
