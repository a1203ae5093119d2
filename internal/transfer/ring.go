package transfer

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/pack"
)

// A ring is the pinned memory that large transfers pass through, a chunk at a time: the cores fill or drain one
// chunk while the device transfers another. Only the caller's goroutine speaks to the driver, since threads that do
// so together slow one another down.
type ring struct {
	memory.Mapping
	// Uploads fill the sectors in turn. A sector may be filled again once the event of its last transfer has come.
	sector, used int
	emptied      [sectors]cl.Event
	arrived      [maxInFlight]cl.Event // of the chunks of a download
}

const (
	sectors     = 4
	sectorSize  = ringSize / sectors
	maxInFlight = 8
	// maxGrain is the largest element that a ring takes.
	maxGrain = 64 << 10
	// minChunk is where the driver's cost for a transfer, about 3 µs, stops mattering.
	minChunk = 512 << 10
)

func (m *Mover) newRing() (*ring, error) {
	mapping, err := m.memory.NewMapping(ringSize)
	m.pinned.Add(int64(len(mapping.Bytes)))
	return &ring{Mapping: mapping}, err
}

// reset forgets the transfers, all of which have ended.
func (r *ring) reset() { *r = ring{Mapping: r.Mapping} }

// chunkFor returns the size of chunk for a transfer: small enough that the first is soon under way and the last soon
// drained, and no smaller.
func chunkFor(size, grain int) int { return min(max(size/4, minChunk), sectorSize) / grain * grain }

func (w *Worker) takeRing() (_ *ring, err error) {
	if w.ring == nil {
		var r *ring
		if r, err = w.mover.rings.GetContext(w.ctx); err == nil {
			w.ring = r
		}
	}
	return w.ring, err
}

// stageUp has v produce the bytes of a span, and sends them.
func (w *Worker) stageUp(to span, grain int, v pack.Visitor) error {
	mem, offset, size := to.mem, to.offset, to.size
	r, err := w.takeRing()
	var ready []byte // a chunk that is sent while the next is filled
	var event *cl.Event
	send := func() {
		if ready != nil {
			if err = w.Queue.Write(mem, offset, ready, event); err == nil {
				err = w.Queue.Flush()
			}
			offset += len(ready)
		}
	}
	for done, chunk := 0, chunkFor(size, grain); done < size && err == nil; done += len(ready) {
		if err := w.Queue.Wait(r.emptied[r.sector]); err != nil {
			return err
		}
		room := r.Bytes[r.sector*sectorSize+r.used:][:min(chunk, size-done, (sectorSize-r.used)/grain*grain)]
		if err := w.sweep.during(v, room, done, grain, send); err != nil {
			return err
		}
		ready, event = room, nil
		if r.used += grid.RoundUp(len(room), 128); sectorSize-r.used < maxGrain {
			event = &r.emptied[r.sector]
			r.sector, r.used = (r.sector+1)%sectors, 0
		}
	}
	if err == nil {
		send()
	}
	return err
}

// stageDown fetches a span, and hands it to v.
func (w *Worker) stageDown(from span, grain int, v pack.Visitor) error {
	mem, offset, size := from.mem, from.offset, from.size
	r, err := w.takeRing()
	if err != nil {
		return err
	}
	// The queue is in order, so the ring's uploads have left it before the first chunk arrives.
	chunk := chunkFor(size, grain)
	chunks, slots := (size+chunk-1)/chunk, min(ringSize/chunk, maxInFlight)
	room := func(i int) []byte { return r.Bytes[i%slots*chunk:][:min(chunk, size-i*chunk)] }
	asked, drained := 0, 0
	ask := func() {
		for ; asked < min(drained+slots, chunks) && err == nil; asked++ {
			if asked == chunks-1 {
				err = w.Queue.Read(mem, offset+asked*chunk, room(asked), nil) // an event costs more than Finish
			} else if err = w.Queue.Read(mem, offset+asked*chunk, room(asked), &r.arrived[asked%slots]); err == nil {
				err = w.Queue.Flush()
			}
		}
	}
	for ask(); drained < chunks && err == nil; drained++ {
		if drained == chunks-1 {
			err = w.Wait()
		} else {
			err = w.Queue.Wait(r.arrived[drained%slots])
		}
		if err == nil {
			if err := w.sweep.during(v, room(drained), drained*chunk, grain, ask); err != nil {
				return err
			}
		}
	}
	if err == nil {
		r.reset()
	}
	return err
}
