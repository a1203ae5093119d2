package transfer

import (
	"cmp"
	"context"
	"errors"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/schedule"
)

// each applies a step to each moving argument, and stops at a failure. That is the argument's, unless it is the device's.
func (c *Call) each(step func(*placement) error) error {
	for i := range c.moving {
		switch err := step(&c.moving[i]); {
		case err == nil:
		case errors.As(err, new(cl.Status)) || errors.Is(err, pool.ErrOutOfMemory) ||
			errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
			return err
		default:
			return arg.Blame(c.moving[i].Index, err)
		}
	}
	return nil
}

// Allocate gets the device memory of a call that is not light. It may wait for other calls, unless loan has memory already.
func (m *Mover) Allocate(ctx context.Context, c *Call, loan *pool.Loan) error {
	if c.Light {
		return nil
	}
	if err := c.each(func(p *placement) error { return m.findBuffer(ctx, p) }); err != nil {
		return err
	}
	for i := range c.moving {
		if p := &c.moving[i]; p.path == pooled {
			p.margin = m.marginFor(p.Arg, &c.bound.Launch)
			c.blocks = append(c.blocks, pool.Block{Size: p.blockSize()})
		}
	}
	if len(c.blocks) == 0 {
		return nil
	}
	if err := m.memory.Pool.Borrow(ctx, loan, c.blocks, false); err != nil {
		c.blocks = c.blocks[:0]
		return m.blameGuard(err)
	}
	blocks := c.blocks
	for i := range c.moving {
		if p := &c.moving[i]; p.path == pooled {
			p.at, blocks = span{blocks[0].Mem, p.margin, p.Size}, blocks[1:]
		}
	}
	c.loan = loan
	return nil
}

// findBuffer finds a Buffer's elements in the layout that the kernel needs. The kernel gets that memory, if it can.
func (m *Mover) findBuffer(ctx context.Context, p *placement) (err error) {
	if p.Kind != match.Resident {
		return nil
	}
	if p.form, err = m.formFor(ctx, p.Arg); err != nil || p.path != inPlace {
		return err
	}
	if p.at, p.mem = p.stored(), p.form.Mem(); p.Array.Whole() && !p.IsShare {
		return nil
	}
	if p.part, err = p.form.Parts.Take(m.memory, p.mem, p.at.offset, p.at.size); p.part != nil {
		p.mem = p.part.Mem
	} else { // one that overlaps it is in use
		p.path = pooled
	}
	return err
}

func (m *Mover) formFor(ctx context.Context, a *match.Arg) (*memory.Form, error) {
	s := memory.StorageOf(a.Array)
	if s.Closed() {
		return nil, operand.ErrBufferClosed
	}
	whole := operand.Array{Elem: a.Array.Elem, Len: s.Len()}
	return s.FormFor(ctx, a.Plan, func(to, from *memory.Form) error { return m.convert(whole, to, whole, from) })
}

// Send gives the device each argument's contents, and sets the call's Refs. Bundled ones go with FlushBundle.
func (w *Worker) Send(ctx context.Context, c *Call) error {
	w.ctx = ctx
	defer func() { w.ctx = context.Background() }()
	err := c.each(func(p *placement) error {
		err := w.send(p, c.held[p.Index].pinned != nil)
		c.Refs[p.Index] = cmp.Or(p.mem.Ref, p.sampler.Ref)
		return err
	})
	for _, a := range c.aliases {
		c.Refs[a.Index] = c.Refs[a.Same]
	}
	return err
}

func (w *Worker) send(p *placement, pinned bool) (err error) {
	context := w.mover.memory.Context
	switch {
	case p.Kind == match.Picture:
		return w.sendImage(p)
	case p.Kind == match.Sampling:
		p.sampler, err = context.NewSampler(p.Sampler.Normalized, p.Sampler.Addressing, p.Sampler.Linear)
		return err
	case p.path == inPlace:
		return nil
	case p.path == bundled:
		return w.addToBundle(p)
	case p.path == shared:
		flags := cl.ReadWrite
		if !p.Receive { // other calls may share it too, so a driver that works on a copy must never write that back
			flags = cl.ReadOnly
		}
		return w.mover.memory.WithRoom(func() (err error) {
			p.mem, err = context.Share(flags, w.pin(p.data.Plain()))
			p.at, p.owned = span{p.mem, 0, p.Size}, true
			return err
		})
	}
	if err := w.placeBetweenMargins(p); err != nil {
		return err
	}
	return w.sendContents(p, pinned)
}

// sendContents fills a pooled argument's place.
func (w *Worker) sendContents(p *placement, pinned bool) error {
	switch {
	case p.Direction == arg.Overwritten:
		return nil
	case !p.Sent():
		return w.zero(p.at)
	case p.Kind == match.Resident:
		return w.copy(p.at, p.stored())
	}
	return w.upload(p.at, &p.data, pinned)
}

// Commit makes the first changes to the caller's memory. It zeroes the outputs that the kernel writes in place, and gives each
// Buffer that the call has to itself the kernel's layout. It is the last step before the launch, so that a call which is
// refused or dropped changes nothing.
func (w *Worker) Commit(c *Call) error {
	return c.each(func(p *placement) error {
		if p.form != nil && c.Access(p.Index) != schedule.Read {
			memory.StorageOf(p.Array).Keep(p.form)
		}
		if p.Direction != arg.Out || p.path != shared && p.path != inPlace {
			return nil
		}
		return w.zero(span{p.mem, 0, p.Size})
	})
}

// Fetch checks the results, and then brings back those that are not bundled. It follows FetchBundle.
func (w *Worker) Fetch(c *Call) error {
	if err := c.each(w.verify); err != nil {
		return err
	}
	return c.each(func(p *placement) error { return w.fetch(p, c.held[p.Index].pinned != nil) })
}

// verify finds what would make a result unfit.
func (w *Worker) verify(p *placement) error {
	if err := w.checkMargins(p); err != nil || p.Kind != match.Host || !p.Receive || !p.Plan.ReadChecks {
		return err
	}
	checker := (*pack.Checker)(&p.data)
	if p.path == bundled {
		return w.visitWhenDone(w.bundle.bytesOf(p), p.data.Grain(), checker)
	}
	return w.inspect(p.at, p.data.Grain(), checker)
}

func (w *Worker) fetch(p *placement, pinned bool) error {
	switch {
	case !p.Receive:
	case p.Kind == match.Picture:
		return w.fetchImage(p)
	case p.Kind == match.Resident && p.path == pooled:
		return w.copy(p.stored(), p.at)
	case p.path == shared:
		// A driver may work on a copy of shared memory. A read to the same address is how OpenCL asks for that to be
		// written back, and moves nothing if there is none.
		return w.Queue.Read(p.mem, 0, p.data.Plain(), nil)
	case p.path == pooled:
		return w.download(p.at, &p.data, pinned, p.Sent())
	}
	return nil
}

// Free gives back the call's device memory, once its worker has settled.
func (m *Mover) Free(c *Call) {
	for i := range c.moving {
		p := &c.moving[i]
		if p.owned {
			p.mem.Release()
		}
		if p.part != nil {
			p.part.Put()
		}
		if p.Kind == match.Picture {
			m.freeImage(p)
		}
		p.sampler.Release()
	}
	if len(c.blocks) > 0 {
		m.memory.Pool.Return(c.loan, c.blocks...)
		c.blocks = c.blocks[:0]
	}
}
