package move

import (
	"cmp"
	"errors"
	"time"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/cl"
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
