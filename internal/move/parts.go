package move

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/oclrun/oclrun/internal/cl"
)

// parts are the sub-buffers of one buffer. No two of them ever overlap: NVIDIA's driver accepts such, and crashes when
// they are released. They are kept between calls, since making one costs as much as copying 16 KB.
type parts struct {
	mu   sync.Mutex
	list []*part
}

type part struct {
	of           *parts
	mem          cl.Mem
	offset, size int
	users        int
}

const maxParts = 512

// take returns a sub-buffer of parent, until put. It returns nil if that would overlap another that is in use.
func (ps *parts) take(l *lane, parent cl.Mem, offset, size int) (*part, error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	overlaps := func(p *part) bool { return p.offset < offset+size && offset < p.offset+p.size }
	for _, p := range ps.list {
		if p.offset == offset && p.size == size {
			p.users++
			return p, nil
		} else if p.users > 0 && overlaps(p) {
			return nil, nil
		}
	}
	full := len(ps.list) >= maxParts
	ps.drop(func(p *part) bool { return p.users == 0 && (full || overlaps(p)) })
	mem, err := l.sub(parent, offset, size)
	if err != nil {
		return nil, err
	}
	p := &part{of: ps, mem: mem, offset: offset, size: size, users: 1}
	ps.list = append(ps.list, p)
	return p, nil
}

func (p *part) put() {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	p.users--
}

func (ps *parts) drop(which func(*part) bool) {
	ps.list = slices.DeleteFunc(ps.list, func(p *part) bool {
		if which(p) {
			p.mem.Release()
		}
		return which(p)
	})
}

// release releases all the parts, none of which is in use.
func (ps *parts) release() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.drop(func(*part) bool { return true })
}

// sub makes a buffer of a part of parent, which must be released before parent is.
func (l *lane) sub(parent cl.Mem, offset, size int) (cl.Mem, error) {
	context := l.device.Context
	if !subBuffersCrash(context.Device) {
		return parent.Sub(offset, size)
	}
	// On such a device a buffer is host memory that never moves, and mapping it only tells where.
	host, err := l.queue.Map(parent, offset+size)
	if err == nil {
		err = l.queue.Unmap(parent, host)
	}
	if err != nil {
		return 0, err
	}
	return context.Share(cl.ReadWrite, host[offset:])
}

// subBuffersCrash reports whether d is the host's CPU under PoCL 7 or later. That walks a buffer's sub-buffers at each
// command without a lock, while its own threads may still be freeing one that was released after clFinish.
func subBuffersCrash(d *cl.Device) bool {
	if !d.CPU || !d.UnifiedMemory || d.Platform.Name != "Portable Computing Language" {
		return false
	}
	major, _, _ := strings.Cut(d.DriverVersion, ".")
	version, _ := strconv.Atoi(major)
	return version >= 7
}
