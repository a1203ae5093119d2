package move

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pack"
)

// A lane is a queue, and what goes with it, for one goroutine at a time. One queue for all goroutines is 7 to 15
// times slower on PoCL.
type lane struct {
	device *Device
	queue  cl.Queue // the one in use: plain or timed
	plain  cl.Queue
	timed  cl.Queue // made at first need

	pinner   runtime.Pinner // holds the Go memory that queued commands use
	ring     *ring          // taken at first need, until settle
	bundle   bundle
	sweep    sweep
	receiver pack.Receiver
	launches [2]cl.Event // of a timed call, or of one in a new shape
	pattern  [128]byte
}

func newLane(d *Device) (*lane, error) {
	queue, err := d.Context.NewQueue(false)
	return &lane{device: d, queue: queue, plain: queue}, err
}

func (l *lane) release() {
	l.bundle.release()
	l.plain.Release()
	l.timed.Release()
}

// pin keeps b for the driver until settle.
func (l *lane) pin(b []byte) []byte {
	l.pinner.Pin(&b[0])
	return b
}

// settle waits until the driver has done with everything that the lane has given it, whatever has failed before,
// and returns what went wrong in waiting.
func (l *lane) settle() error {
	err := l.queue.Finish()
	// If a second wait fails too, the failure is the device's and not one call's, and the driver has dropped the work.
	if err != nil && l.queue.Finish() != nil {
		lost := fmt.Errorf("%w (%w)", ErrDeviceLost, err)
		l.device.lost.CompareAndSwap(nil, &lost)
		err = lost
	}
	l.pinner.Unpin() // a Pinner that is dropped while it pins would panic
	if l.ring != nil {
		l.ring.reset()
		l.device.rings.put(l.ring)
		l.ring = nil
	}
	return err
}

// outcome returns the failure of work that ended with err and was then settled. If the device has failed, that is
// the cause of whatever else did.
func outcome(err, settled error) error { return asMemoryError(cmp.Or(settled, err)) }

// onLane does work on a lane, and waits for it. The caller has entered the device.
func (d *Device) onLane(work func(*lane) error) (err error) {
	l, err := d.lanes.get()
	if err != nil {
		return err
	}
	defer func() { // also if work is a user's function, and panics
		err = outcome(err, l.settle())
		d.lanes.put(l)
	}()
	return work(l)
}

// zero clears a part of mem. Drivers fill faster with a wide pattern.
func (l *lane) zero(mem cl.Mem, offset, size int) error {
	clear(l.pattern[:1])
	return l.fill(mem, offset, size, l.pattern[:1])
}

// fill repeats a pattern whose length is a power of two up to 128, and divides offset and size.
func (l *lane) fill(mem cl.Mem, offset, size int, pattern []byte) error {
	if size == 0 {
		return nil
	}
	n := copy(l.pattern[:], pattern)
	for ; n < 16 && (offset|size)%(2*n) == 0; n *= 2 {
		copy(l.pattern[n:], l.pattern[:n])
	}
	return l.queue.Fill(mem, offset, size, l.pattern[:n])
}

func (l *lane) copy(dst cl.Mem, dstOffset int, src cl.Mem, srcOffset, size int) error {
	if size == 0 {
		return nil
	}
	return l.queue.Copy(dst, dstOffset, src, srcOffset, size)
}
