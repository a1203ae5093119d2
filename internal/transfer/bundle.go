package transfer

import (
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/pack"
)

// A bundle carries the small arguments of a batch of calls in one transfer each way. A kernel gets its argument as a
// sub-buffer. What is read back comes first, so that nothing else need be.
type bundle struct {
	host  memory.Mapping
	mem   cl.Mem
	parts memory.Parts

	returned, used int  // the ends of the arguments that are read back, and of the others
	filled         bool // the device needs something that it holds
}

func (b *bundle) release() {
	b.parts.Release()
	b.mem.Release()
	b.host.Release()
}

func (b *bundle) allocate(m *Mover) (err error) {
	if !b.mem.Exists() {
		if err = m.memory.WithRoom(func() (err error) {
			b.mem, err = m.memory.Context.NewBuffer(cl.ReadWrite, bundleSize)
			return err
		}); err != nil {
			return err
		}
	}
	b.host, err = m.memory.NewMapping(bundleSize)
	m.pinned.Add(int64(len(b.host.Bytes)))
	return err
}

func (b *bundle) bytesOf(p *placement) []byte { return b.host.Bytes[p.at.offset:][:p.at.size] }

// Returned returns the bytes of a bundle that a routed call reads back.
func (c *Call) Returned() int { return c.returned }

// OpenBundle begins a batch. returned is the sum of its calls' Returned.
func (w *Worker) OpenBundle(returned int) {
	w.bundle.returned, w.bundle.used, w.bundle.filled = 0, returned, false
}

func (w *Worker) addToBundle(p *placement) (err error) {
	b, m := &w.bundle, w.mover
	if b.host.Bytes == nil {
		if err := b.allocate(m); err != nil {
			return err
		}
	}
	end := &b.used
	if p.Receive {
		end = &b.returned
	}
	if p.part, err = b.parts.Take(m.memory, b.mem, *end, m.slotSize(p.Arg)); err != nil { // no part in use overlaps it
		return err
	}
	p.mem, p.at = p.part.Mem, span{b.mem, *end, p.Size}
	*end += m.slotSize(p.Arg)
	if b.filled = b.filled || p.Direction != arg.Overwritten; !p.Sent() {
		clear(b.bytesOf(p))
		return nil
	}
	w.sent += p.Size
	return (*pack.Sender)(&p.data).Visit(b.bytesOf(p), 0)
}

// FlushBundle sends the bundled arguments of the batch.
func (w *Worker) FlushBundle() error {
	if b := &w.bundle; b.filled {
		return w.Queue.Write(b.mem, 0, b.host.Bytes[:b.used], nil)
	}
	return nil
}

// FetchBundle asks for the bundled results of the batch.
func (w *Worker) FetchBundle() error {
	if b := &w.bundle; b.returned > 0 {
		return w.Queue.Read(b.mem, 0, b.host.Bytes[:b.returned], nil)
	}
	return nil
}

// Store copies a call's results out of the bundle, once the worker has settled.
func (w *Worker) Store(c *Call) error {
	return c.each(func(p *placement) error {
		if p.path != bundled || !p.Receive {
			return nil
		}
		w.mover.received.Add(int64(p.Size))
		return w.receive(&p.data, p.Sent(), func(v pack.Visitor) error { return v.Visit(w.bundle.bytesOf(p), 0) })
	})
}
