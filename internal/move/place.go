package move

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pool"
)

// place gives each argument but the bundled its memory.
func (l *lane) place(c *Call) {
	d := l.device
	c.eachArg(l.placeResident)
	if c.Err != nil {
		return
	}
	for _, a := range c.moving {
		if a.path == borrowed {
			a.margin = d.marginFor(a, &c.Launch)
			c.blocks = append(c.blocks, pool.Block{Size: a.blockSize()})
		}
	}
	if len(c.blocks) > 0 {
		if c.Err = d.blameGuard(d.pool.Borrow(c.blocks)); c.Err != nil {
			c.blocks = c.blocks[:0]
		}
	}
	blocks := c.blocks
	c.eachArg(func(a *Arg) (err error) {
		switch {
		case a.Kind == Picture:
			return l.placeImage(a)
		case a.Kind == Sampling:
			a.smp, err = d.Context.NewSampler(a.Sampler.Normalized, a.Sampler.Addressing, a.Sampler.Linear)
		case a.path == shared:
			flags := cl.ReadWrite
			if !a.Receive { // other calls may share it too, so a driver that works on a copy must never write that back
				flags = cl.ReadOnly
			}
			a.mem, err = d.Context.Share(flags, l.pin(a.Data.Plain()))
			a.base, a.owned = a.mem, true
		case a.path == borrowed:
			a.base, a.offset, blocks = blocks[0].Mem, a.margin, blocks[1:]
			if a.mem, a.owned = a.base, a.margin > 0; a.owned {
				a.mem, err = l.sub(a.base, a.offset, max(a.size, 1))
			}
		}
		return err
	})
}

// placeResident gives the kernel a Buffer's own memory, if that is its path and can be done.
func (l *lane) placeResident(a *Arg) (err error) {
	if a.Kind != Resident {
		return nil
	}
	s := a.Buffer.storage
	if err := l.prepare(s, a.Data.Plan); err != nil || a.path != inPlace {
		return err
	}
	if a.mem = s.block.Mem; a.Buffer.isWhole() {
		return nil
	}
	if a.part, err = s.parts.take(l, s.block.Mem, a.Buffer.locate().Offset, a.size); a.part != nil {
		a.mem = a.part.mem
	} else {
		a.path = borrowed
	}
	return err
}

func (l *lane) unplace(c *Call) {
	for _, a := range c.moving {
		if a.owned {
			a.mem.Release()
		}
		if a.part != nil {
			a.part.put()
		}
		if a.Kind == Picture {
			a.base.Release()
		}
		a.smp.Release()
	}
	if len(c.blocks) > 0 {
		l.device.pool.Return(c.blocks)
	}
}
