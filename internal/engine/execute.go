package engine

import (
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/internal/stopwatch"
	"github.com/oclrun/oclrun/internal/transfer"
)

// A batch is admitted calls that share a worker and a wait: either one call, or light ones.
type batch []schedule.Task

func (b batch) call(i int) *Call { return b[i].(*Call) }

// each applies a step to each call that has not failed.
func (b batch) each(step func(*Call) error) {
	for i := range b {
		if c := b.call(i); c.err == nil {
			c.fail(step(c))
		}
	}
}

func (b batch) failAll(err error) {
	if err != nil {
		b.each(func(*Call) error { return err })
	}
}

// execute runs a batch, and sets each call's failure. When it returns, the driver has done with the calls' memory.
func (rt *Runtime) execute(tasks []schedule.Task, dependent bool) {
	if j, isOperation := tasks[0].(*operationJob); isOperation {
		j.run()
		return
	}
	b, mover := batch(tasks), rt.device.mover
	first := b.call(0)
	if first.division != nil {
		first.runDivided()
		return
	}
	var w *transfer.Worker
	err := mover.Allocate(first.ctx, &first.data, first.memory()) // only a call that is alone needs any
	if err == nil {
		w, err = mover.Take(first.phases != nil)
	}
	if b.failAll(err); err == nil {
		defer mover.Put(w) // after Free, since the calls hold parts of its bundle
		rt.measure(b, w, dependent)
	}
	for i := range b {
		mover.Free(&b.call(i).data)
	}
}

// measure runs a batch, and notes what each launch has cost.
func (rt *Runtime) measure(b batch, w *transfer.Worker, dependent bool) {
	watch, company := stopwatch.Start(), rt.executing.Add(1)
	b.run(w, dependent)
	// Batches that run together share the device, and each waits for the others' work as well as its own.
	company = max(company, rt.executing.Add(-1)+1)
	took := watch.Elapsed()
	for i := range b {
		if c := b.call(i); c.launched {
			c.took = took
			c.kernel.history.Record(c.forecast, took/time.Duration(len(b)*int(company)))
			if c.kernel.info.Prints {
				cl.FlushPrinted()
			}
		}
	}
}

// memory returns the loan that the call's device memory is part of.
func (c *Call) memory() *pool.Loan {
	switch {
	case c.whole != nil:
		return c.whole.memory()
	case c.op != nil:
		return &c.op.loan
	}
	return &c.loan
}

func (b batch) run(w *transfer.Worker, dependent bool) {
	clock, returned := startClock(b.call(0).phases, w), 0
	for i := range b {
		returned += b.call(i).data.Returned()
	}
	w.OpenBundle(returned)
	b.each(func(c *Call) error { return w.Send(c.ctx, &c.data) })
	b.failAll(w.FlushBundle())
	clock.sent()

	for i := range b {
		if c := b.call(i); dependent && i > 0 && b.call(i-1).err != nil {
			c.err = schedule.ErrSkipped
		} else if c.err == nil {
			c.fail(c.launch(w))
		}
	}
	clock.launched()

	b.failLaunched(w.FetchBundle())
	b.each(func(c *Call) error { return w.Fetch(&c.data) })
	b.failLaunched(w.Settle())
	b.each(func(c *Call) error { return w.Store(&c.data) })
	clock.stop()
}

// launch is the last point at which a call can be dropped.
func (c *Call) launch(w *transfer.Worker) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	if err := w.Commit(&c.data); err != nil {
		return err
	}
	c.launched = true
	enqueue := func() error { return c.kernel.handle.Enqueue(w.Queue, &c.bound, c.data.Refs) }
	if c.kernel.program.tries && !c.kernel.info.Prints && c.phases == nil { // a trial would be printed, or timed, as well
		if err := w.Try(&c.data, enqueue); err != nil {
			return err
		}
	}
	return enqueue()
}

// failLaunched gives a failure of the queue to the calls that have been launched, and to those that the driver has failed
// before that. It replaces any other: if the device has failed, that is the cause of whatever else did.
func (b batch) failLaunched(err error) {
	for i := 0; i < len(b) && err != nil; i++ {
		if c := b.call(i); c.launched || isDriverError(c.err) {
			c.setFailure(err)
		}
	}
}
