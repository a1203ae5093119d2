package move

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/order"
	"github.com/oclrun/oclrun/internal/pack"
)

// A Buffer is a row of elements on the device: all of a storage, or a slice of one. It is what oclrun.Buffer is
// without its type parameter, and is itself accepted as an argument.
type Buffer struct {
	storage    *storage
	start, len int
	isSlice    bool
	closed     atomic.Bool
}

// A Ref is embedded in oclrun.Buffer, so that BufferOf can open it without anything being exported.
type Ref struct{ buffer *Buffer }

// RefTo returns a Ref to b.
func RefTo(b *Buffer) Ref { return Ref{b} }

func (r *Ref) untyped() *Buffer    { return r.buffer }
func (b *Buffer) untyped() *Buffer { return b }

// BufferOf reports whether v is an *oclrun.Buffer or a *Buffer, and returns its Buffer: nil if v is a nil pointer or
// a zero value.
func BufferOf(v any) (*Buffer, bool) {
	holder, ok := v.(interface{ untyped() *Buffer })
	if value := reflect.ValueOf(v); !ok || value.Kind() != reflect.Pointer || value.IsNil() {
		return nil, ok
	}
	return holder.untyped(), true
}

// NewBuffer returns n elements of type elem, laid out by plan. Their contents are undefined.
func (d *Device) NewBuffer(elem reflect.Type, n int, plan *pack.Plan) (*Buffer, error) {
	if n < 0 {
		return nil, fmt.Errorf("the length %d is negative", n)
	}
	if err := d.Enter(); err != nil {
		return nil, err
	}
	defer d.Leave()
	s, err := d.newStorage(elem, n, plan)
	if err != nil {
		return nil, err
	}
	return &Buffer{storage: s, len: n}, nil
}

// Len returns the number of elements.
func (b *Buffer) Len() int { return b.len }

// Elem returns the Go type of the elements.
func (b *Buffer) Elem() reflect.Type { return b.storage.elem }

// Plan returns how the elements are laid out at present.
func (b *Buffer) Plan() *pack.Plan { return b.storage.plan.Load() }

// Device returns the device that holds the Buffer.
func (b *Buffer) Device() *Device { return b.storage.device }

// Size returns the number of bytes that the Buffer takes if plan lays it out.
func (b *Buffer) Size(plan *pack.Plan) int { return plan.Size(b.len, b.Elem()) }

// span returns where the Buffer is in its storage's block, if plan lays that out.
func (b *Buffer) span(plan *pack.Plan) (offset, size int) {
	return plan.Size(b.start, b.Elem()), b.Size(plan)
}

func (b *Buffer) isWhole() bool { return b.len == b.storage.len }

// SharesStorage reports whether b and c are, or are slices of, the same Buffer.
func (b *Buffer) SharesStorage(c *Buffer) bool { return b.storage == c.storage }

// Overlaps reports whether b and c share an element.
func (b *Buffer) Overlaps(c *Buffer) bool {
	return b.storage == c.storage && max(b.start, c.start) < min(b.start+b.len, c.start+c.len)
}

// Same reports whether b and c are the same elements.
func (b *Buffer) Same(c *Buffer) bool {
	return b.storage == c.storage && b.start == c.start && b.len == c.len
}

// Usable returns an error unless b is an open Buffer. b may be nil.
func (b *Buffer) Usable() error {
	switch {
	case b == nil:
		return errors.New("the Buffer is nil or the zero value; make one with NewBuffer or Upload")
	case b.closed.Load() || b.storage.closed.Load():
		return errBufferClosed
	case b.Device().Closed():
		return errDeviceClosed
	}
	return nil
}

// Slice returns a Buffer of the elements from lo up to hi, which shares b's memory.
func (b *Buffer) Slice(lo, hi int) (*Buffer, error) {
	if err := b.Usable(); err != nil {
		return nil, err
	}
	if lo < 0 || hi < lo || hi > b.len {
		return nil, fmt.Errorf("the range [%d:%d] is not within the Buffer's %d elements", lo, hi, b.len)
	}
	return &Buffer{storage: b.storage, start: b.start + lo, len: hi - lo, isSlice: true}, nil
}

// Widen returns b with the fewest elements before it that make it begin at a multiple of align in its storage, and their
// number. A kernel that skips them works on a slice in place.
func (b *Buffer) Widen(align int) (wide *Buffer, skip int) {
	if skip = b.start % align; skip == 0 {
		return b, 0
	}
	return &Buffer{storage: b.storage, start: b.start - skip, len: b.len + skip, isSlice: true}, skip
}

// Close frees the memory after the work on it, unless b is a slice, and reports the failure of an earlier job.
func (b *Buffer) Close() error {
	if b == nil || b.closed.Swap(true) || !b.Device().gate.Enter() {
		return nil
	}
	defer b.Device().Leave()
	defer b.Device().takeTurn([]*Buffer{b}, write)()
	if !b.isSlice {
		b.storage.close()
	}
	return b.storage.earlierFailure(b.isSlice)
}

// An access is what an operation does to its Buffers.
type access uint8

const (
	read     access = iota
	peek            // read, and leave an earlier job's failure for the next caller too
	write           // the first, and read the others
	writeAll        // may change any
)

// takeTurn waits for the earlier operations on the buffers. Later ones wait for finish.
func (d *Device) takeTurn(buffers []*Buffer, how access) (finish func()) {
	var turns []order.Turn
	for i, b := range buffers {
		turns = order.Add(turns, &b.storage.turns, how == writeAll || how == write && i == 0)
	}
	d.Line.Admit(turns)
	d.Line.Await(turns)
	return func() { d.Line.Finish(turns) } // the turns keep the storages from the collector until then
}

// ErrOtherDevice is the error for a Buffer that meets another runtime's.
var ErrOtherDevice = errors.New("the Buffer belongs to another runtime; Read it, and Upload it to this one")

// use does work on a lane, in its turn at open buffers of this device.
func (d *Device) use(buffers []*Buffer, how access, work func(*lane) error) (err error) {
	for _, b := range buffers {
		if err := b.Usable(); err != nil {
			return err
		} else if b.Device() != d {
			return ErrOtherDevice
		}
	}
	if err := d.Enter(); err != nil {
		return err
	}
	defer d.Leave()
	defer d.takeTurn(buffers, how)()
	for _, b := range buffers {
		if b.storage.closed.Load() {
			return errBufferClosed
		}
		err = cmp.Or(err, b.storage.earlierFailure(how == peek))
	}
	if err != nil {
		return err
	}
	return d.onLane(work)
}

// A Span is where a Buffer's elements are, in bytes.
type Span struct {
	Mem          cl.Mem
	Offset, Size int
}

func (b *Buffer) locate() Span {
	offset, size := b.span(b.Plan())
	return Span{b.storage.block.Mem, offset, size}
}

// Lend gives work a queue and the buffers, and waits for what it enqueues.
func (d *Device) Lend(buffers []*Buffer, work func(cl.Queue, []Span) error) error {
	return d.use(buffers, writeAll, func(l *lane) error {
		spans := make([]Span, len(buffers))
		for i, b := range buffers {
			spans[i] = b.locate()
		}
		return work(l.queue, spans)
	})
}
