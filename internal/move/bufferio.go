package move

import (
	"fmt"
	"math/bits"

	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
)

// exchange does work between the Buffer and a view of as many of its Go elements.
func (b *Buffer) exchange(host pack.View, how access, work func(l *lane, at Span, data *pack.Data, pinned bool) error) error {
	pinned := enterPinned(host)
	if pinned != nil {
		defer pinned.gate.Leave()
	}
	return b.Device().use([]*Buffer{b}, how, func(l *lane) error {
		return work(l, b.locate(), &pack.Data{View: host, Plan: b.Plan()}, pinned != nil)
	})
}

// Read fills dst, which has as many elements as the Buffer, of the same Go type.
func (b *Buffer) Read(dst pack.View) error { return b.read(dst, read) }

// Peek is Read for printing, which must not use up the report of a job's failure.
func (b *Buffer) Peek(dst pack.View) error { return b.read(dst, peek) }

func (b *Buffer) read(dst pack.View, how access) error {
	return b.exchange(dst, how, func(l *lane, at Span, data *pack.Data, pinned bool) error {
		if data.Plan.ReadChecks {
			if err := l.inspect(at.Mem, at.Offset, at.Size, data.Grain(), (*pack.Checker)(data)); err != nil {
				return err
			}
		}
		return l.download(at.Mem, at.Offset, data, pinned, false)
	})
}

// Write is the reverse of Read. If a value does not fit, nothing is written.
func (b *Buffer) Write(src pack.View) error { return b.write(src, true) }

// Initialize is Write for a Buffer whose contents do not matter yet, and so needs one pass over src and not two.
func (b *Buffer) Initialize(src pack.View) error { return b.write(src, false) }

func (b *Buffer) write(src pack.View, validate bool) error {
	return b.exchange(src, write, func(l *lane, at Span, data *pack.Data, pinned bool) error {
		if validate {
			if err := data.Validate(); err != nil {
				return err
			}
		}
		return l.upload(at.Mem, at.Offset, data, pinned)
	})
}

// Zero clears the Buffer.
func (b *Buffer) Zero() error {
	return b.exchange(pack.View{}, write, func(l *lane, at Span, _ *pack.Data, _ bool) error { return l.zero(at.Mem, at.Offset, at.Size) })
}

// Fill sets every element to the one in value.
func (b *Buffer) Fill(value pack.View) error {
	return b.exchange(value, write, func(l *lane, at Span, data *pack.Data, _ bool) error {
		one, err := l.packed(data)
		if err != nil || at.Size == 0 {
			return err
		}
		if len(one) <= len(l.pattern) && bits.OnesCount(uint(len(one))) == 1 {
			return l.fill(at.Mem, at.Offset, at.Size, one)
		}
		// OpenCL fills with no other size of pattern, so one element is doubled until the Buffer is full.
		err = l.queue.Write(at.Mem, at.Offset, one, nil)
		for done := len(one); done < at.Size && err == nil; done *= 2 {
			err = l.copy(at.Mem, at.Offset+done, at.Mem, at.Offset, min(done, at.Size-done))
		}
		return err
	})
}

// CopyFrom sets the elements to those of src, which has the same Go type and may overlap b.
func (b *Buffer) CopyFrom(src *Buffer) error {
	d := b.Device()
	return d.use([]*Buffer{b, src}, write, func(l *lane) error {
		to, from := b.locate(), src.locate()
		switch {
		case b.len != src.len:
			return fmt.Errorf("the source has %d elements and the destination %d; Slice the longer", src.len, b.len)
		case b.Same(src):
			return nil
		case b.Plan().Layout != src.Plan().Layout:
			return l.convert(to, b.Plan(), from, src.Plan(), b.len*int(b.Elem().Size()))
		case !b.Overlaps(src):
			return l.copy(to.Mem, to.Offset, from.Mem, from.Offset, to.Size)
		}
		between := []pool.Block{{Size: to.Size}}
		if err := d.pool.Borrow(between); err != nil {
			return err
		}
		defer d.pool.Return(between)
		err := l.copy(between[0].Mem, 0, from.Mem, from.Offset, to.Size)
		if err == nil {
			err = l.copy(to.Mem, to.Offset, between[0].Mem, 0, to.Size)
		}
		return outcome(err, l.settle())
	})
}

// convert copies elements between two layouts, by way of hostBytes of their Go form, and settles the lane.
// If a value does not fit, nothing is written.
func (l *lane) convert(to Span, toPlan *pack.Plan, from Span, fromPlan *pack.Plan, hostBytes int) error {
	data := &pack.Data{View: pack.Slice(make([]byte, hostBytes)), Plan: fromPlan}
	if err := outcome(l.download(from.Mem, from.Offset, data, false, false), l.settle()); err != nil {
		return err
	}
	data.Plan = toPlan
	if err := data.Validate(); err != nil {
		return err
	}
	return outcome(l.upload(to.Mem, to.Offset, data, false), l.settle())
}
