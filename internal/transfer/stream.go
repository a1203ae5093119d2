package transfer

import (
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/trait"
)

// stageFrom is the size from which converting through a ring beats converting into a second copy.
const stageFrom = 64 << 10

// direct reports whether the driver should transfer data as it is. That is so unless it needs converting, or is pageable
// memory that a discrete GPU's driver would copy on one thread.
func (m *Mover) direct(data *pack.Data, pinned bool) bool {
	return data.Plain() != nil && (pinned || !m.device.Traits.Has(trait.Discrete))
}

// stages reports whether bytes that cannot go directly should go through a ring.
func (m *Mover) stages(size, grain int) bool {
	traits := m.device.Traits
	return grain <= maxGrain && (traits.Has(trait.Discrete) || traits.Has(trait.SharedMemory) && size >= stageFrom)
}

// upload sends data, which must stay as it is until Settle.
func (w *Worker) upload(to span, data *pack.Data, pinned bool) error {
	switch w.sent += to.size; {
	case to.size == 0:
		return nil
	case w.mover.direct(data, pinned):
		return w.Queue.Write(to.mem, to.offset, w.pin(data.Plain()), nil)
	case w.mover.stages(to.size, data.Grain()):
		return w.stageUp(to, data.Grain(), (*pack.Sender)(data))
	}
	bytes, err := w.packed(data)
	if err != nil {
		return err
	}
	return w.Queue.Write(to.mem, to.offset, bytes, nil)
}

// packed returns a copy of data in the device's form.
func (w *Worker) packed(data *pack.Data) ([]byte, error) {
	bytes := w.pin(make([]byte, data.Size()))
	return bytes, w.sweep.run((*pack.Sender)(data), bytes, data.Grain())
}

// download fills data by the time of Settle. sent says that the span was filled from data.
func (w *Worker) download(from span, data *pack.Data, pinned, sent bool) error {
	switch w.received += from.size; {
	case from.size == 0:
		return nil
	case w.mover.direct(data, pinned):
		return w.Queue.Read(from.mem, from.offset, w.pin(data.Plain()), nil)
	}
	return w.receive(data, sent, func(v pack.Visitor) error { return w.inspect(from, data.Grain(), v) })
}

// receive stores in data the pieces that feed hands to its visitor.
func (w *Worker) receive(data *pack.Data, sent bool, feed func(pack.Visitor) error) error {
	w.receiver.Reset(data, sent)
	if err := feed(&w.receiver); err != nil {
		return err
	}
	return w.receiver.Finish()
}

// inspect fetches a span and hands it to v.
func (w *Worker) inspect(from span, grain int, v pack.Visitor) error {
	if from.size == 0 {
		return nil
	}
	if w.mover.stages(from.size, grain) {
		return w.stageDown(from, grain, v)
	}
	bytes := w.pin(make([]byte, from.size))
	if err := w.Queue.Read(from.mem, from.offset, bytes, nil); err != nil {
		return err
	}
	return w.visitWhenDone(bytes, grain, v)
}

// visitWhenDone waits for the queue, and hands v the bytes that it has fetched.
func (w *Worker) visitWhenDone(bytes []byte, grain int, v pack.Visitor) error {
	if err := w.Wait(); err != nil {
		return err
	}
	return w.sweep.run(v, bytes, grain)
}
