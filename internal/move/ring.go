package move

import (
	"sync"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/team"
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
	// minPiece is the least that is worth another core's time.
	minPiece = 32 << 10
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
	for done, chunk := 0, chunkFor(size, grain); done < size && err == nil; {
		if err := await(&r.emptied[r.sector]); err != nil {
			return err
		}
		n := min(chunk, size-done, (sectorSize-r.used)/grain*grain)
		room := r.bytes[r.sector*sectorSize+r.used:][:n]
		if err := l.sweep.run(v, room, done, grain); err != nil {
			return err
		}
		var event *cl.Event
		if r.used += (n + 127) &^ 127; sectorSize-r.used < maxGrain {
			event = &r.emptied[r.sector]
			r.sector, r.used = (r.sector+1)%sectors, 0
		}
		if err = l.queue.Write(mem, offset+done, room, event); err == nil {
			err = l.queue.Flush()
		}
		done += n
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
	for asked, i := 0, 0; i < chunks; i++ {
		for ; asked < min(i+slots, chunks); asked++ {
			event := &r.arrived[asked%slots]
			if asked == chunks-1 {
				event = nil // an event costs more than Finish
			}
			if err := l.queue.Read(mem, offset+asked*chunk, room(asked), event); err != nil {
				return err
			}
		}
		if i == chunks-1 {
			err = l.queue.Finish()
		} else if err = l.queue.Flush(); err == nil {
			err = await(&r.arrived[i%slots])
		}
		if err == nil {
			err = l.sweep.run(v, room(i), i*chunk, grain)
		}
		if err != nil {
			return err
		}
	}
	r.reset()
	return nil
}

// A sweep hands a chunk to a Visitor in pieces, on as many cores as are free.
type sweep struct {
	visitor       pack.Visitor
	chunk         []byte
	offset, piece int

	mu     sync.Mutex
	err    error // of the earliest piece that has failed, so that the message does not depend on timing
	failed int
}

func (s *sweep) run(v pack.Visitor, chunk []byte, offset, grain int) error {
	s.visitor, s.chunk, s.offset, s.err = v, chunk, offset, nil
	s.piece = max(max(len(chunk)/64, minPiece)/grain, 1) * grain
	team.Do(s, (len(chunk)+s.piece-1)/s.piece)
	s.visitor, s.chunk = nil, nil
	return s.err
}

// Piece implements team.Task.
func (s *sweep) Piece(i int) {
	start := i * s.piece
	if err := s.visitor.Visit(s.chunk[start:min(start+s.piece, len(s.chunk))], s.offset+start); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.err == nil || i < s.failed {
			s.err, s.failed = err, i
		}
	}
}
