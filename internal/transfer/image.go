package transfer

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pack"
)

// sendImage makes an image of the argument's pixels. A driver may allocate it only as it is written.
func (w *Worker) sendImage(p *placement) (err error) {
	pixels := p.data.Plain()
	switch {
	case !p.Sent():
		pixels = make([]byte, p.Size)
	case pixels == nil:
		if pixels, err = w.packed(&p.data); err != nil {
			return err
		}
	}
	if p.Sent() {
		w.sent += p.Size
	}
	return w.mover.memory.WithRoom(func() error {
		w.mover.freeImage(p)
		if err := w.mover.newImage(p); err != nil {
			return err
		}
		return w.Queue.WriteImage(p.mem, p.Image.Size, w.pin(pixels))
	})
}

func (m *Mover) newImage(p *placement) (err error) {
	context, image := m.memory.Context, p.Image
	if image.Type == cl.Image1DBuffer {
		if p.at.mem, err = context.NewBuffer(cl.ReadWrite, p.Size); err != nil {
			return err
		}
	}
	if p.mem, err = context.NewImage(image.Flags, image.Type, image.Format, image.Size, p.at.mem); err == nil {
		m.memory.Images.Add(int64(p.Size))
	}
	return err
}

func (m *Mover) freeImage(p *placement) {
	if p.mem.Exists() {
		m.memory.Images.Add(-int64(p.Size))
	}
	p.mem.Release()
	p.at.mem.Release()
	p.mem, p.at.mem = cl.Mem{}, cl.Mem{}
}

func (w *Worker) fetchImage(p *placement) error {
	pixels := w.pin(make([]byte, p.Size))
	if err := w.Queue.ReadImage(p.mem, p.Image.Size, pixels); err != nil {
		return err
	}
	w.received += p.Size
	err := w.receive(&p.data, false, func(v pack.Visitor) error { return w.visitWhenDone(pixels, p.data.Grain(), v) })
	if err != nil || p.Image.Stored == nil {
		return err
	}
	return p.Image.Stored()
}
