package move

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pack"
)

// A bundle carries the small arguments of a batch of calls in one transfer each way. A kernel gets its argument as a
// sub-buffer. What is read back comes first, so that nothing else need be.
type bundle struct {
	host           mapping
	mem            cl.Mem
	parts          map[[2]int]cl.Mem // by offset and size; making one costs as much as copying 16 KB
	used, returned int
}

const maxParts = 256

func (b *bundle) release() {
	b.dropParts()
	b.mem.Release()
	b.host.release()
}

func (b *bundle) dropParts() {
	for _, part := range b.parts {
		part.Release()
	}
	clear(b.parts)
}

func (b *bundle) prepare(d *Device) (err error) {
	if b.mem == 0 {
		if b.mem, err = d.Context.NewBuffer(cl.ReadWrite, BundleSize); err != nil {
			return err
		}
		b.parts = map[[2]int]cl.Mem{}
	}
	if b.host.bytes == nil {
		b.host, err = newMapping(d.Context, BundleSize)
		d.staging.Add(int64(len(b.host.bytes)))
	}
	return err
}

// sendBundle packs and sends the bundled arguments of the calls.
func (l *lane) sendBundle(calls []*Call) {
	b := &l.bundle
	if b.used = 0; len(b.parts) > maxParts {
		b.dropParts()
	}
	for _, receive := range [...]bool{true, false} {
		b.returned = b.used
		for _, c := range calls {
			c.eachArg(func(a *Arg) error {
				if a.path != bundled || a.Receive != receive {
					return nil
				}
				return b.add(l.device, a)
			})
		}
	}
	if b.used > 0 {
		failAll(calls, l.queue.Write(b.mem, 0, b.host.bytes[:b.used], nil))
	}
}

func (b *bundle) add(d *Device, a *Arg) error {
	if err := b.prepare(d); err != nil {
		return err
	}
	slot := [2]int{b.used, d.slotSize(a)}
	if b.parts[slot] == 0 {
		part, err := b.mem.Sub(slot[0], slot[1])
		if err != nil {
			return err
		}
		b.parts[slot] = part
	}
	a.mem, a.offset = b.parts[slot], b.used
	b.used += slot[1]
	if !a.sent() {
		clear(b.bytesOf(a))
		return nil
	}
	return (*pack.Sender)(&a.Data).Visit(b.bytesOf(a), 0)
}

func (b *bundle) bytesOf(a *Arg) []byte { return b.host.bytes[a.offset:][:a.size] }

func (l *lane) fetchBundle(calls []*Call) {
	if b := &l.bundle; b.returned > 0 {
		failAll(calls, l.queue.Read(b.mem, 0, b.host.bytes[:b.returned], nil))
	}
}

// unbundle stores an argument from a bundle that has arrived.
func (l *lane) unbundle(a *Arg) error {
	if a.path != bundled || !a.Receive {
		return nil
	}
	return l.receive(&a.Data, a.sent(), func(v pack.Visitor) error { return v.Visit(l.bundle.bytesOf(a), 0) })
}
