package move

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
)

// Reading the time since epoch takes one clock, and time.Now takes two.
var epoch = time.Now()

// Execute runs routed calls in order, waits for the device once, and sets each call's Err. The calls have their
// turns, and are either one call or all light. When it returns, the driver has done with their memory.
func (d *Device) Execute(calls ...*Call) {
	start, company := time.Since(epoch), d.executing.Add(1)
	if l, err := d.lanes.get(); err != nil {
		failAll(calls, err)
	} else {
		l.execute(calls)
		d.lanes.put(l)
	}
	// Batches that run together share the device, and each waits for the others' work as well as its own.
	company = max(company, d.executing.Add(-1)+1)
	cost := int64(time.Since(epoch)-start) / int64(len(calls)) / int64(company)
	for _, c := range calls {
		c.Kernel.cost.Store(cost)
		c.leaveFailure()
		if c.Kernel.Prints {
			cl.FlushPrinted()
		}
	}
}

func (l *lane) execute(calls []*Call) {
	clock := l.startClock(calls[0])
	for _, c := range calls {
		l.place(c)
	}
	l.sendBundle(calls)
	for _, c := range calls {
		c.eachArg(l.send)
	}
	clock.uploaded()
	for _, c := range calls {
		if c.inheritFailure(); c.Err == nil {
			c.Err = l.launch(c)
		}
		c.leaveFailure() // for the calls after it in this batch
	}
	clock.launched()
	l.fetchBundle(calls)
	for _, c := range calls {
		c.eachArg(l.verify)
		c.eachArg(l.fetch)
	}
	settled := l.settle()
	for _, c := range calls {
		c.Err = outcome(c.Err, settled)
		c.eachArg(l.unbundle)
		l.unplace(c)
	}
	clock.stop()
}

// eachArg applies a step to each moving argument, unless the call has failed. A failure is the argument's, unless it is
// the driver's.
func (c *Call) eachArg(step func(*Arg) error) {
	for i := 0; i < len(c.moving) && c.Err == nil; i++ {
		if c.Err = step(c.moving[i]); c.Err != nil && !errors.As(c.Err, new(cl.Status)) && !errors.Is(c.Err, pool.ErrOutOfMemory) {
			c.Err = arg.Blame(c.moving[i].Index, c.Err)
		}
	}
}

func failAll(calls []*Call, err error) {
	for _, c := range calls {
		c.Err = cmp.Or(c.Err, err)
	}
}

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

// send gives the device an argument's contents.
func (l *lane) send(a *Arg) error {
	switch {
	case a.Kind == Picture:
		return l.sendImage(a)
	case a.path != borrowed:
		return nil
	}
	if err := l.markMargins(a); err != nil {
		return err
	}
	switch {
	case a.Marker == arg.Overwritten:
		return nil
	case !a.sent():
		return l.zero(a.base, a.offset, a.size)
	case a.Kind == Resident:
		offset, _ := a.Buffer.span(a.Data.Plan)
		return l.copy(a.base, a.offset, a.Buffer.storage.block.Mem, offset, a.size)
	}
	return l.upload(a.base, a.offset, &a.Data, a.pinned != nil)
}

func (l *lane) launch(c *Call) error {
	instance, err := c.Kernel.instances.get()
	if err != nil {
		return err
	}
	defer c.Kernel.instances.put(instance)
	if err := instance.set(c.Args); err != nil {
		return err
	}
	for i := range c.Args { // only now, when nothing can be refused any more
		if a := &c.Args[i]; a.Marker == arg.Out && (a.path == shared || a.path == inPlace) {
			if err := l.zero(a.mem, 0, a.size); err != nil {
				return err
			}
		}
	}
	r := &c.Launch
	if err := l.enqueue(c, instance, r, &l.launches[0]); err != nil || r.Rest == 0 {
		return err
	}
	rest := grid.Launch{Dims: 1, Offset: [3]int{r.RestOffset}, Size: [3]int{r.Rest, 1, 1}, Group: [3]int{1, 1, 1}}
	return l.enqueue(c, instance, &rest, &l.launches[1])
}

// enqueue makes one launch. If the call is timed, it leaves the launch's event in event.
func (l *lane) enqueue(c *Call, in *instance, r *grid.Launch, event *cl.Event) error {
	untried := l.device.Context.Device.CPU && !in.hasRun(r)
	if !untried && c.Phases == nil {
		event = nil
	}
	if err := l.queue.Launch(in.kernel, r.Dims, r.Offset, r.Size, r.Group, event); err != nil || !untried {
		return err
	}
	// PoCL compiles a kernel into its cache folder as it first runs it in some shape. If that fails, as on a full disk,
	// version 7 skips the launch and clFinish succeeds: only the launch's event tells.
	err := event.Wait()
	if c.Phases == nil {
		event.Release()
		*event = 0
	}
	if err != nil {
		return fmt.Errorf("the driver could not run it (PoCL needs room in its cache folder, $POCL_CACHE_DIR or ~/.cache/pocl): %w", err)
	}
	in.noteRun(r)
	return nil
}

// verify finds what would make the call's results unfit, before any of them is stored.
func (l *lane) verify(a *Arg) error {
	if err := l.checkMargins(a); err != nil || a.Kind != Host || !a.Receive || !a.Data.Plan.ReadChecks {
		return err
	}
	checker := (*pack.Checker)(&a.Data)
	if a.path == bundled {
		return l.visitWhenDone(l.bundle.bytesOf(a), a.Data.Grain(), checker)
	}
	return l.inspect(a.base, a.offset, a.size, a.Data.Grain(), checker)
}

// fetch brings back an argument that is not bundled.
func (l *lane) fetch(a *Arg) error {
	switch {
	case !a.Receive:
	case a.Kind == Picture:
		return l.fetchImage(a)
	case a.Kind == Resident && a.path == borrowed:
		offset, _ := a.Buffer.span(a.Data.Plan)
		return l.copy(a.Buffer.storage.block.Mem, offset, a.base, a.offset, a.size)
	case a.path == shared:
		// A driver may work on a copy of shared memory. A read to the same address is how OpenCL asks for that to be
		// written back, and moves nothing if there is none.
		return l.queue.Read(a.mem, 0, a.Data.Plain(), nil)
	case a.path == borrowed:
		return l.download(a.base, a.offset, &a.Data, a.pinned != nil, a.sent())
	}
	return nil
}
