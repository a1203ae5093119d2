package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/launch"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/internal/transfer"
)

// A Call is one launch of a kernel. It is begun, given its arguments and its range, and then ended by exactly one of the
// methods that return an error, which also report any earlier refusal. Until then it keeps its runtime and its program open.
// Calls are pooled, so a repeated one allocates nothing.
type Call struct {
	ctx             context.Context
	runtime         *Runtime
	kernel          *Kernel
	op              *Operation // of which it is a step, or nil
	whole           *Call      // of which it is a piece, or nil
	phases          *Phases    // if not nil, the call is timed
	err             error      // as its caller is told
	took            time.Duration
	isJob, launched bool
	bounded         bool // a work-item's time does not depend on the arguments

	// Each layer has its own part.
	forecast schedule.Launch
	data     transfer.Call
	bound    match.Call
	ticket   schedule.Ticket
	request  grid.Request
	batch    schedule.Batch
	loan     pool.Loan

	division *match.Division // if it runs in pieces
	progress *progress       // if it does so on behalf of Spread
}

var calls = sync.Pool{New: func() any { return new(Call) }}

var errNilContext = errors.New("oclrun: the Context is nil; pass context.Background() if there is no other")

// Begin begins a call of k.
func (k *Kernel) Begin(ctx context.Context) (*Call, error) {
	c, err := k.begin(ctx)
	if err != nil && k.Info() != nil {
		k.program.runtime.count(err)
	}
	return c, err
}

func (k *Kernel) begin(ctx context.Context) (*Call, error) {
	switch {
	case ctx == nil:
		return nil, errNilContext
	case k.Info() == nil:
		return nil, errors.New("oclrun: the Kernel is nil or the zero value; get one from Runtime.Kernel or Program.Kernel")
	}
	rt := k.program.runtime
	if err := rt.enter(); err != nil {
		return nil, k.explain(nil, err)
	}
	if err := k.program.handle.Enter(); err != nil {
		rt.leave()
		return nil, k.explain(nil, err)
	}
	return k.newCall(ctx), nil
}

func (k *Kernel) newCall(ctx context.Context) *Call {
	c := calls.Get().(*Call)
	c.ctx, c.runtime, c.kernel, c.bounded = ctx, k.program.runtime, k, !k.info.Loops
	c.bound.Reset(k.signature)
	return c
}

// Begin begins a call of the only kernel of a source.
func (rt *Runtime) Begin(ctx context.Context, source string) (c *Call, err error) {
	if ctx == nil {
		return nil, errNilContext
	}
	for err = launch.ErrProgramClosed; err != nil && errors.Is(err, launch.ErrProgramClosed); { // then it has just left the cache
		var p *Program
		var k *Kernel
		if err = ctx.Err(); err == nil {
			p, err = rt.program(ctx, source, false)
		}
		if err == nil {
			k, err = p.Kernel("")
		}
		if err == nil {
			c, err = k.begin(ctx)
		}
	}
	if err != nil {
		rt.count(err)
	}
	return c, err
}

// Bind gives the call its range, and the arguments that oclrun.Run takes.
func (c *Call) Bind(request grid.Request, args []any) *Call {
	for _, value := range args {
		c.bound.Add(value)
	}
	c.finish(request)
	return c
}

// finish gives the call its range, and checks it.
func (c *Call) finish(request grid.Request) {
	c.request = request
	if c.fail(c.bound.Finish(request)); c.err != nil {
		return
	}
	for i := range c.bound.Args {
		if a := &c.bound.Args[i]; a.Kind == match.Resident {
			c.fail(arg.Blame(i, c.runtime.checkOwner(a.Array.Storage)))
		}
	}
	if c.empty() {
		c.fail(c.bound.Validate())
	}
	c.data.Hold(&c.bound)
}

func (c *Call) empty() bool { return c.request.Size.Count() == 0 }

// fail notes the call's first failure.
func (c *Call) fail(err error) {
	if err != nil && c.err == nil {
		c.setFailure(err)
	}
}

// setFailure replaces the call's failure.
func (c *Call) setFailure(err error) { c.err = c.explain(err) }

// explain returns a failure as the caller is told. A context's error stays as it is.
func (c *Call) explain(err error) error {
	if errors.Is(err, c.ctx.Err()) {
		return err
	}
	if c.bound.IsSplit() && errors.Is(err, pool.ErrOutOfMemory) {
		if why := c.whyWhole(); why != "" {
			err = fmt.Errorf("%w (this call cannot go in pieces: %s)", err, why)
		} else if c.op == nil {
			err = fmt.Errorf("%w (an argument that is not Split must fit whole; Split is wrong for one that is read across shares, "+
				"as a stencil's input is)", err)
		}
	}
	return c.kernel.explain(c.bound.Args, err)
}

// admissible reports whether the call is to go to the device.
func (c *Call) admissible() bool {
	c.fail(c.ctx.Err())
	return c.err == nil && !c.empty()
}

// claimBuffers asks for a turn at each Buffer among the arguments.
func (c *Call) claimBuffers() {
	for i := range c.bound.Args {
		if a := &c.bound.Args[i]; a.Kind == match.Resident {
			c.ticket.Claim(&memory.StorageOf(a.Array).Line, c.data.Access(i))
		}
	}
}

// Run waits for the call's turn, and runs it.
func (c *Call) Run() error {
	if !c.admissible() {
		return c.end()
	}
	scheduler := c.runtime.scheduler
	c.divide()
	c.claimBuffers()
	if c.fail(scheduler.Enter(c.ctx, &c.ticket)); c.err != nil {
		return c.end()
	}
	if c.fail(c.ticket.Inherited()); c.err == nil {
		c.runAlone(c.Weigh())
	}
	scheduler.Leave(&c.ticket)
	return c.end()
}

// runAlone executes an admitted call that follows no other.
func (c *Call) runAlone(w schedule.Weight) {
	c.batch.Add(c, w)
	c.runtime.scheduler.Run(&c.batch)
	c.batch.Reset()
}

// Weigh implements schedule.Task.
func (c *Call) Weigh() schedule.Weight {
	c.err, c.forecast = nil, schedule.Launch{Items: c.bound.Launch.Items()}
	if !c.bounded {
		c.forecast.Inputs = c.bound.Hash()
	}
	c.runtime.device.mover.Route(&c.data)
	w := c.kernel.history.Weigh(c.forecast)
	// Later jobs must wait until this one's results have passed their range checks.
	w.Alone, w.Share = !c.data.Light || c.phases != nil || c.division != nil || c.isJob && c.data.Checked, c.data.BundleShare()
	return w
}

// Failure implements schedule.Task.
func (c *Call) Failure() error { return c.err }

// End implements schedule.JobTask. It also ends a call that is not to run after all.
func (c *Call) End(failure error) error {
	if failure != nil && !errors.Is(c.err, failure) { // it has not come from the call itself
		c.setFailure(failure)
	}
	return c.end()
}

// end frees the call, and returns its failure.
func (c *Call) end() error {
	rt, program, isStep, err := c.runtime, c.kernel.program, c.op != nil || c.whole != nil, c.err
	if c.progress != nil && c.progress.complete() && errors.Is(err, context.Canceled) { // the other devices have left it nothing
		c.err, err = nil, nil
	}
	if rt.Logs(c.ctx) {
		c.log()
	}
	c.data.Release()
	c.bound.Reset(nil)
	c.ticket.Reset()
	c.ctx, c.runtime, c.kernel, c.op, c.phases, c.err, c.isJob, c.launched = nil, nil, nil, nil, nil, nil, false, false
	c.whole, c.division, c.progress = nil, nil, nil
	calls.Put(c)
	if !isStep {
		rt.count(err)
		program.handle.Leave()
		rt.leave()
	}
	return err
}
