package transfer

import (
	"context"
	"runtime"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/pool"
)

// A call that runs in pieces is held whole. The arguments that its pieces share are kept on the device while they run.

// HoldPart is Hold for a piece of a call that is held, or for the arguments that its pieces share. A piece gets those from common.
func (c *Call) HoldPart(bound *match.Call, whole, common *Call) {
	c.hold(bound, whole)
	if common != nil {
		copy(c.Refs, common.Refs)
	}
}

// Convert gives each Buffer of a routed call a form in the kernel's layout, so that its pieces need no memory for that.
func (m *Mover) Convert(ctx context.Context, c *Call) error {
	return c.each(func(p *placement) (err error) {
		if p.Kind == match.Resident {
			_, err = m.formFor(ctx, p.Arg)
		}
		return err
	})
}

// RouteKept is Route for arguments that are to be kept. It returns the bytes that they will borrow.
func (m *Mover) RouteKept(c *Call) (bytes int) {
	c.kept = true
	m.Route(c)
	for i := range c.moving {
		if p := &c.moving[i]; p.path == pooled {
			p.margin = m.marginFor(p.Arg, &c.bound.Launch)
			p.nan = p.Direction != arg.In // it is const, so it needs no trial launch
			bytes += p.blockSize()
		}
	}
	return bytes
}

// Keep sends arguments that are not read back, and calls use while they are on the device.
func (m *Mover) Keep(ctx context.Context, c *Call, loan *pool.Loan, use func()) error {
	var pinner runtime.Pinner // a worker's holds shared memory only until it settles
	defer pinner.Unpin()
	defer m.Free(c)
	for i := range c.moving {
		if p := &c.moving[i]; p.path == shared {
			pinner.Pin(&p.data.Plain()[0])
		}
	}
	err := m.Allocate(ctx, c, loan)
	if err == nil {
		err = m.with(func(w *Worker) error { return w.Send(ctx, c) })
	}
	if err != nil {
		return err
	}
	if use(); !m.guard {
		return nil
	}
	return m.with(func(w *Worker) error { return w.Fetch(c) }) // which checks the margins
}
