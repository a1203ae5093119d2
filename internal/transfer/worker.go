package transfer

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/freelist"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/pack"
)

// A Worker is a queue, and what goes with it, for one goroutine at a time. One queue for all goroutines is 7 to 15
// times slower on PoCL.
type Worker struct {
	Queue *cl.Queue // the one in use: plain or timed

	ctx          context.Context // ends a wait for a ring, which other calls hold until their kernels end
	mover        *Mover
	plain, timed *cl.Queue // timed is made at first need
	failure      error     // of a wait since the last Settle

	pinner         runtime.Pinner // holds the Go memory that queued commands use
	ring           *ring          // taken at first need, until Settle
	bundle         bundle
	sweep          sweep
	receiver       pack.Receiver
	pattern        [128]byte
	sent, received int // bytes since the last Settle
}

func (m *Mover) newWorker() (*Worker, error) {
	queue, err := m.memory.Context.NewQueue(false)
	return &Worker{ctx: context.Background(), mover: m, plain: queue, sweep: sweep{team: &m.team}}, err
}

func (w *Worker) release() {
	w.bundle.release()
	w.plain.Release()
	w.timed.Release()
}

// Take returns a worker, until Put. A timed one has a queue that times its kernels.
func (m *Mover) Take(timed bool) (*Worker, error) {
	w, err := m.workers.Get()
	if err != nil {
		return nil, err
	}
	if w.Queue = w.plain; !timed {
		return w, nil
	}
	if w.timed == nil {
		if w.timed, err = m.memory.Context.NewQueue(true); err != nil {
			m.Put(w)
			return nil, err
		}
	}
	w.Queue = w.timed
	return w, nil
}

// Put gives back a worker that has settled.
func (m *Mover) Put(w *Worker) { m.workers.Put(w) }

// with does work on a worker, and waits for it.
func (m *Mover) with(work func(*Worker) error) error { return with(m.workers, work) }

// Lend gives a caller's own function a queue, and waits for what it enqueues.
func (m *Mover) Lend(use func(*cl.Queue) error) error {
	return with(m.guests, func(w *Worker) error { return use(w.Queue) })
}

func with(workers *freelist.List[*Worker], work func(*Worker) error) (err error) {
	w, err := workers.Get()
	if err != nil {
		return err
	}
	w.Queue = w.plain
	defer func() { // also if work is a caller's function, and panics
		err = Outcome(err, w.Settle())
		workers.Put(w)
	}()
	return work(w)
}

// pin keeps b for the driver until Settle.
func (w *Worker) pin(b []byte) []byte {
	w.pinner.Pin(&b[0])
	return b
}

// Wait waits for the queue. The commands may be those of several calls, so Settle reports a failure again.
func (w *Worker) Wait() error {
	err := w.Queue.Finish()
	w.failure = cmp.Or(w.failure, err)
	return err
}

// Settle waits until the driver has done with everything that the worker has given it, whatever has failed before. It
// returns the failure of any command or wait.
func (w *Worker) Settle() error {
	m, err := w.mover, w.Queue.Finish()
	// If a second wait fails too, the failure is the device's and not one call's, and the driver has dropped the work.
	if err != nil && w.Queue.Finish() != nil {
		lost := fmt.Errorf("%w (%w)", ErrDeviceLost, err)
		m.lost.CompareAndSwap(nil, &lost)
		err = lost
	}
	w.pinner.Unpin() // a Pinner that is dropped while it pins would panic
	if w.ring != nil {
		w.ring.reset()
		m.rings.Put(w.ring)
	}
	if w.sent+w.received > 0 {
		m.sent.Add(int64(w.sent))
		m.received.Add(int64(w.received))
	}
	err = cmp.Or(err, w.failure)
	w.ring, w.failure, w.sent, w.received = nil, nil, 0, 0
	return err
}

// Outcome returns the failure of work that ended with err and was then settled. If the device has failed, that is
// the cause of whatever else did.
func Outcome(err, settled error) error { return memory.Classify(cmp.Or(settled, err)) }

// A span is a range of bytes on the device.
type span struct {
	mem          cl.Mem
	offset, size int
}

func (w *Worker) zero(s span) error {
	clear(w.pattern[:1])
	return w.fill(s, w.pattern[:1])
}

// fill repeats a pattern whose length is a power of two up to 128, and divides the offset and the size.
func (w *Worker) fill(s span, pattern []byte) error {
	if s.size == 0 {
		return nil
	}
	n := copy(w.pattern[:], pattern)
	for ; n < 16 && (s.offset|s.size)%(2*n) == 0; n *= 2 { // drivers fill faster with a wide pattern
		copy(w.pattern[n:], w.pattern[:n])
	}
	return w.Queue.Fill(s.mem, s.offset, s.size, w.pattern[:n])
}

// copy fills dst from the start of src.
func (w *Worker) copy(dst, src span) error {
	if dst.size == 0 {
		return nil
	}
	return w.Queue.Copy(dst.mem, dst.offset, src.mem, src.offset, dst.size)
}
