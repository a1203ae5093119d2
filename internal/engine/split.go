package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/internal/stopwatch"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/internal/transfer"
)

// A call with Split arguments is admitted once. Its other arguments are then placed once, and its pieces run as steps.

// A progress is the state of a call that runs in pieces, on one device or on several.
type progress struct {
	parent  context.Context
	ctx     context.Context // ends too when a device has failed, or all pieces are done
	stop    context.CancelFunc
	divider *schedule.Divider
	several bool // devices

	launched atomic.Bool // a piece has been
	failure  atomic.Pointer[error]
}

func newProgress(ctx context.Context, groups, step int) *progress {
	p := &progress{parent: ctx, divider: schedule.NewDivider(groups, step)}
	p.ctx, p.stop = context.WithCancel(ctx)
	return p
}

// fail stops all devices. It notes the failure of one, unless that only follows from an earlier stop.
func (p *progress) fail(rt *Runtime, err error) {
	if err == nil || err == p.ctx.Err() { //nolint:errorlint // one that wraps it has more to tell
		return
	}
	if p.several {
		err = fmt.Errorf("on the device %v: %w", rt.config.Device, err)
	}
	p.failure.CompareAndSwap(nil, &err)
	p.stop()
}

func (p *progress) complete() bool {
	done, total := p.divider.Progress()
	return done == total
}

// result returns the call's failure, once no piece is under way.
func (p *progress) result() error {
	defer p.stop()
	err := p.parent.Err()
	if failure := p.failure.Load(); failure != nil {
		err = *failure
	} else if p.complete() {
		return nil
	}
	if !p.launched.Load() {
		return err
	}
	done, total := p.divider.Progress()
	return fmt.Errorf("%w; the outputs are partly written: %d of the %d groups along the range's last dimension are done", err, done, total)
}

// A pieceSizes says how a device takes its pieces.
type pieceSizes struct {
	least, most int // groups in a piece
	inFlight    int
}

const (
	// discretePieceBytes is small, since the first piece's upload and the last one's download overlap nothing.
	discretePieceBytes = 16 << 20
	// discreteInFlight pieces keep both directions of a link busy. More are no faster, and take longer to stop.
	discreteInFlight = 2
	// minPieceBytes is where the wait at the end of a piece stops mattering.
	minPieceBytes = 4 << 20
	maxPieceBytes = 128 << 20
	// itemsPerUnit keep a GPU's compute unit busy.
	itemsPerUnit = 1024
)

// pieceBudget returns the most bytes that a piece may have of its Split arguments, if so many are free. Those in flight take at
// most half.
func (rt *Runtime) pieceBudget(free int) int {
	most := maxPieceBytes
	if rt.Hardware().Traits.Has(trait.Discrete) {
		most = discretePieceBytes
	}
	return min(most, free/2/discreteInFlight, rt.Hardware().MaxAlloc)
}

// pieceSizes sizes the pieces by the memory that is free. If paced is set they begin small, and follow the device's speed.
func (c *Call) pieceSizes(free int, paced bool) pieceSizes {
	device, groups, groupBytes := c.runtime.Hardware(), c.bound.Groups(), max(c.bound.GroupBytes(), 1)
	budget, l := c.runtime.pieceBudget(free), &c.bound.Launch
	busy := device.ComputeUnits * l.GroupItems() // work-items that leave no compute unit idle
	if device.Traits.Has(trait.ManyThreads) {
		busy = max(busy, device.ComputeUnits*itemsPerUnit)
	}
	s := pieceSizes{least: grid.CeilDiv(busy, grid.CeilDiv(l.Items(), groups)), most: budget / groupBytes, inFlight: 1}
	switch {
	case c.runtime.config.Guard: // there must be several, for it to check the shares
		s.most = min(s.most, groups/4)
	case device.Traits.Has(trait.Discrete) && s.most >= c.bound.Step():
		s.most, s.inFlight = min(s.most, max(groups/8, minPieceBytes/groupBytes, s.least)), discreteInFlight
	}
	if !paced {
		s.least = s.most
	}
	return s
}

// divide prepares to run the call in pieces, unless it has no Split argument or one piece would do.
func (c *Call) divide() {
	if groups := c.bound.Groups(); groups > 1 && c.division == nil && c.phases == nil && c.bound.Step() < groups {
		if s := c.pieceSizes(c.runtime.device.memory.Pool.Lendable(), c.ctx.Done() != nil); min(s.least, s.most) < groups && c.whyWhole() == "" {
			c.division = c.bound.Divide(c.request)
		}
	}
}

// whyWhole returns the reason why a call with Split arguments cannot run in pieces, or "".
func (c *Call) whyWhole() string {
	if c.kernel.program.handle.HasGlobals() { // pieces run from a second program, which would have its own
		return "its source has program-scope variables"
	}
	return c.bound.WhyWhole()
}

// runDivided executes an admitted call that has a division.
func (c *Call) runDivided() {
	if p := c.progress; p != nil { // Spread reports for all its devices
		c.err = c.runPieces(p)
		p.fail(c.runtime, c.err)
		return
	}
	p := newProgress(c.ctx, c.bound.Groups(), c.bound.Step())
	p.fail(c.runtime, c.runPieces(p))
	c.err = p.result()
}

// runPieces runs pieces for as long as the device gets any. It returns a failure as the caller is told.
func (c *Call) runPieces(p *progress) error {
	rt, mover, pool := c.runtime, c.runtime.device.mover, c.runtime.device.memory.Pool
	kernel, err := c.kernel.piecewise(p.ctx, c.division.Kernel())
	if err != nil {
		return err
	}
	if err := kernel.Fits(c.bound.Launch.GroupItems()); err != nil { // it may need more registers than the caller's own
		return c.explain(err)
	}
	if err := mover.Convert(p.ctx, &c.data); err != nil {
		return c.explain(err)
	}
	if rt.config.Guard {
		c.division.LimitMargins(pool.Lendable() / 4)
	}
	var bound match.Call
	var common transfer.Call
	c.division.Common(&bound)
	common.HoldPart(&bound, &c.data, nil)
	kept, paced := mover.RouteKept(&common), p.parent.Done() != nil || p.several
	free := pool.Lendable()
	sizes := c.pieceSizes(free-kept, paced)
	if c.op == nil { // an operation has reserved its own
		need := kept + sizes.inFlight*min(max(sizes.most, c.bound.Step()), c.bound.Groups())*c.bound.GroupBytes()
		if err := rt.reserve(p.ctx, &c.loan, need); err != nil {
			return err
		}
		defer pool.Settle(&c.loan)
		sizes = c.pieceSizes(min(free, pool.Lendable())-kept, paced) // Buffers may have been made during the wait
	}
	var failure error
	err = mover.Keep(p.ctx, &common, c.memory(), func() {
		taker, failures := p.divider.Join(sizes.least, sizes.most), make([]error, sizes.inFlight)
		var wg sync.WaitGroup
		for i := 1; i < len(failures); i++ {
			wg.Go(func() { failures[i] = c.takePieces(p, taker, sizes.inFlight, kernel, &common) })
		}
		failures[0] = c.takePieces(p, taker, sizes.inFlight, kernel, &common)
		wg.Wait()
		failure = cmp.Or(failures...)
	})
	if failure != nil || err == nil {
		return failure
	}
	return c.explain(err)
}

// takePieces runs one piece after another. It shares the device with those of so many other goroutines.
func (c *Call) takePieces(p *progress, taker *schedule.Taker, inFlight int, kernel *Kernel, common *transfer.Call) error {
	for p.ctx.Err() == nil {
		lo, hi, ok := p.divider.Take(taker)
		if !ok {
			break
		}
		watch, piece := stopwatch.Start(), kernel.newCall(p.ctx)
		piece.whole, piece.request = c, c.request
		c.division.Piece(&piece.bound, lo, hi)
		piece.data.HoldPart(&piece.bound, &c.data, common)
		weight := piece.Weigh()
		weight.Alone = true
		if piece.runAlone(weight); piece.launched {
			p.launched.Store(true)
		}
		if err := piece.end(); err != nil {
			p.fail(c.runtime, err)
			return err
		}
		if p.divider.Done(taker, hi-lo, watch.Elapsed()/time.Duration(inFlight)) {
			p.stop() // a device that has yet to begin need not
		}
	}
	return nil
}

// A piecewiseKey is the key of a kernel for pieces.
type piecewiseKey struct {
	kernel *build.Kernel
	build.Piecewise
}

// piecewise returns the kernel that runs k on pieces. The caller has entered the runtime.
func (k *Kernel) piecewise(ctx context.Context, how build.Piecewise) (*Kernel, error) {
	rt := k.program.runtime
	e, added := lookUp(rt.builtins, piecewiseKey{k.info, how}, true)
	if added {
		rt.startBuild(rt.builtins, e, func() (*Program, error) {
			p, err := rt.build(k.info.Name+" in pieces", k.program.double, func() (*build.Program, error) {
				return build.CompilePiecewise(rt.device.context, k.program.recipe, k.info, how)
			})
			return p, rt.config.Wrap("build", err)
		})
	}
	p, err := e.await(ctx)
	if err != nil {
		return nil, err
	}
	return p.kernels[0], nil
}
