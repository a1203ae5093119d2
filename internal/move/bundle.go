package move

import (
	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pack"
)

// A bundle carries the small arguments of a batch of calls in one transfer each way. A kernel gets its argument as a
// sub-buffer. What is read back comes first, so that nothing else need be.
type bundle struct {
	host           mapping
	mem            cl.Mem
	parts          parts
	used, returned int
}

func (b *bundle) release() {
	b.parts.release()
	b.mem.Release()
	b.host.release()
}

func (b *bundle) prepare(d *Device) (err error) {
	if b.mem == 0 {
		if b.mem, err = d.Context.NewBuffer(cl.ReadWrite, BundleSize); err != nil {
			return err
		}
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
	b.used = 0
	needed := false
	for _, receive := range [...]bool{true, false} {
		b.returned = b.used
		for _, c := range calls {
			c.eachArg(func(a *Arg) error {
				if a.path != bundled || a.Receive != receive {
					return nil
				}
				needed = needed || a.Marker != arg.Overwritten
				return b.add(l, a)
			})
		}
	}
	if needed {
		failAll(calls, l.queue.Write(b.mem, 0, b.host.bytes[:b.used], nil))
	}
}

func (b *bundle) add(l *lane, a *Arg) error {
	d := l.device
	if err := b.prepare(d); err != nil {
		return err
	}
	var err error
	if a.part, err = b.parts.take(l, b.mem, b.used, d.slotSize(a)); err != nil { // those in use all end before this one
		return err
	}
	a.mem, a.offset = a.part.mem, b.used
	b.used += a.part.size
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
