package move

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pack"
)

// direct returns the memory of data if the driver should transfer it as it is. That is so unless it needs converting,
// or is pageable memory that a discrete GPU's driver would copy on one thread.
func (l *lane) direct(data *pack.Data, pinned bool) []byte {
	if plain := data.Plain(); plain != nil && (pinned || l.device.Strategy != Staging) {
		return l.pin(plain)
	}
	return nil
}

func (l *lane) stages(size, grain int) bool {
	s := l.device.Strategy
	return grain <= maxGrain && (s == Staging || s == Sharing && size >= stageFrom)
}

// upload sends data to mem. The data must stay as it is until settle.
func (l *lane) upload(mem cl.Mem, offset int, data *pack.Data, pinned bool) error {
	size := data.Size()
	if size == 0 {
		return nil
	}
	bytes := l.direct(data, pinned)
	if bytes == nil && l.stages(size, data.Grain()) {
		return l.stageUp(mem, offset, size, data.Grain(), (*pack.Sender)(data))
	}
	if bytes == nil {
		var err error
		if bytes, err = l.packed(data); err != nil {
			return err
		}
	}
	return l.queue.Write(mem, offset, bytes, nil)
}

// packed returns a copy of data in the device's form.
func (l *lane) packed(data *pack.Data) ([]byte, error) {
	bytes := l.pin(make([]byte, data.Size()))
	return bytes, l.sweep.run((*pack.Sender)(data), bytes, data.Grain())
}

// download fills data from mem, by the time of settle. sent says that mem was filled from data.
func (l *lane) download(mem cl.Mem, offset int, data *pack.Data, pinned, sent bool) error {
	if data.Size() == 0 {
		return nil
	}
	if bytes := l.direct(data, pinned); bytes != nil {
		return l.queue.Read(mem, offset, bytes, nil)
	}
	return l.receive(data, sent, func(v pack.Visitor) error { return l.inspect(mem, offset, data.Size(), data.Grain(), v) })
}

// receive stores in data the pieces that feed hands to its visitor.
func (l *lane) receive(data *pack.Data, sent bool, feed func(pack.Visitor) error) error {
	l.receiver.Reset(data, sent)
	if err := feed(&l.receiver); err != nil {
		return err
	}
	return l.receiver.Finish()
}

// inspect fetches a part of mem and hands it to v.
func (l *lane) inspect(mem cl.Mem, offset, size, grain int, v pack.Visitor) error {
	if size == 0 {
		return nil
	}
	if l.stages(size, grain) {
		return l.stageDown(mem, offset, size, grain, v)
	}
	bytes := l.pin(make([]byte, size))
	if err := l.queue.Read(mem, offset, bytes, nil); err != nil {
		return err
	}
	return l.visitWhenDone(bytes, grain, v)
}

// visitWhenDone waits for the queue, and hands v the bytes that it has fetched.
func (l *lane) visitWhenDone(bytes []byte, grain int, v pack.Visitor) error {
	if err := l.queue.Finish(); err != nil {
		return err
	}
	return l.sweep.run(v, bytes, grain)
}
