package move

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/pack"
)

// A ring is the pinned memory that large transfers pass through, a chunk at a time: the cores fill or drain one
// chunk while the device transfers another. Only the caller's goroutine speaks to the driver, since threads that do
// so together slow one another down.
type ring struct {
	mapping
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

func newRing(d *Device) (*ring, error) {
	m, err := newMapping(d.Context, ringSize)
	d.staging.Add(int64(len(m.bytes)))
	return &ring{mapping: m}, err
}

// reset forgets the transfers, all of which have ended.
func (r *ring) reset() {
	for _, events := range [][]cl.Event{r.emptied[:], r.arrived[:]} {
		for i := range events {
			events[i].Release()
			events[i] = 0
		}
	}
	r.sector, r.used = 0, 0
}

func await(event *cl.Event) error {
	if *event == 0 {
		return nil
	}
	err := event.Wait()
	event.Release()
	*event = 0
	return err
}

// chunkFor returns the size of chunk for a transfer: small enough that the first is soon under way and the last soon
// drained, and no smaller.
func chunkFor(size, grain int) int { return min(max(size/4, minChunk), sectorSize) / grain * grain }

func (l *lane) takeRing() (_ *ring, err error) {
	if l.ring == nil {
		var r *ring
		if r, err = l.device.rings.get(); err == nil {
			l.ring = r
		}
	}
	return l.ring, err
}

// stageUp has v produce size bytes, and sends them to mem.
func (l *lane) stageUp(mem cl.Mem, offset, size, grain int, v pack.Visitor) error {
	r, err := l.takeRing()
	var ready []byte // a chunk that is sent while the next is filled
	var event *cl.Event
	send := func() {
		if ready != nil {
			if err = l.queue.Write(mem, offset, ready, event); err == nil {
				err = l.queue.Flush()
			}
			offset += len(ready)
		}
	}
	for done, chunk := 0, chunkFor(size, grain); done < size && err == nil; done += len(ready) {
		if err := await(&r.emptied[r.sector]); err != nil {
			return err
		}
		room := r.bytes[r.sector*sectorSize+r.used:][:min(chunk, size-done, (sectorSize-r.used)/grain*grain)]
		if err := l.sweep.during(v, room, done, grain, send); err != nil {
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

// stageDown fetches size bytes from mem, and hands them to v.
func (l *lane) stageDown(mem cl.Mem, offset, size, grain int, v pack.Visitor) error {
	r, err := l.takeRing()
	if err != nil {
		return err
	}
	// The queue is in order, so the ring's uploads have left it before the first chunk arrives.
	chunk := chunkFor(size, grain)
	chunks, slots := (size+chunk-1)/chunk, min(ringSize/chunk, maxInFlight)
	room := func(i int) []byte { return r.bytes[i%slots*chunk:][:min(chunk, size-i*chunk)] }
	asked, drained := 0, 0
	ask := func() {
		for ; asked < min(drained+slots, chunks) && err == nil; asked++ {
			if asked == chunks-1 {
				err = l.queue.Read(mem, offset+asked*chunk, room(asked), nil) // an event costs more than Finish
			} else if err = l.queue.Read(mem, offset+asked*chunk, room(asked), &r.arrived[asked%slots]); err == nil {
				err = l.queue.Flush()
			}
		}
	}
	for ask(); drained < chunks && err == nil; drained++ {
		if drained == chunks-1 {
			err = l.queue.Finish()
		} else {
			err = await(&r.arrived[drained%slots])
		}
		if err == nil {
			if err := l.sweep.during(v, room(drained), drained*chunk, grain, ask); err != nil {
				return err
			}
		}
	}
	if err == nil {
		r.reset()
	}
	return err
}
