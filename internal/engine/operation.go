package engine

import (
	"cmp"
	"context"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/ocl"
)

// An Operation is any number of launches and transfers that are admitted once, as one call. It holds its Buffers and its
// memory from Admit to End, so nobody sees it half done.
//
// Its steps take effect in order. A launch on Buffers alone is put off, to share a wait with the following ones, so its failure
// may be reported by a later step.
type Operation struct {
	ctx      context.Context
	runtime  *Runtime
	operands []use
	scratch  []operand.Array

	kind     schedule.Kind
	ticket   schedule.Ticket
	admitted bool
	isJob    bool
	loan     pool.Loan
	pending  schedule.Batch
}

// A use is an operand of an Operation.
type use struct {
	operand.Array
	written bool
	pinned  *memory.Pinned
}

var operations = sync.Pool{New: func() any { return &Operation{pending: schedule.Batch{OneCaller: true}} }}

// NewOperation returns an operation that has no operands yet. It keeps the runtime open until End, Discard or Start.
func (rt *Runtime) NewOperation(ctx context.Context) (*Operation, error) {
	if ctx == nil {
		return nil, errNilContext
	}
	if err := rt.enter(); err != nil {
		return nil, err
	}
	return rt.newOperation(ctx, schedule.Call), nil
}

// newOperation takes a runtime that has been entered.
func (rt *Runtime) newOperation(ctx context.Context, kind schedule.Kind) *Operation {
	op := operations.Get().(*Operation)
	op.ctx, op.runtime, op.kind, op.ticket.Kind = ctx, rt, kind, kind
	return op
}

// Runtime returns the runtime that the operation is on.
func (op *Operation) Runtime() *Runtime { return op.runtime }

// Use adds an operand. Steps may use only the operands, parts of them, scratch memory and the operation's own slices.
func (op *Operation) Use(a operand.Array, written bool) error {
	if a.OnDevice() {
		if err := op.runtime.checkOwner(a.Storage); err != nil {
			return err
		}
		access := schedule.Read
		if written {
			access = schedule.Write
		}
		op.ticket.Claim(&memory.StorageOf(a).Line, access)
	}
	op.operands = append(op.operands, use{a, written, memory.HoldPinned(a.Host)})
	return nil
}

// Copies returns the most bytes that a launch takes for copies of the operands, if it gets no more than so many elements of each.
func (op *Operation) Copies(elements int) (bytes int) {
	for i := range op.operands {
		u := &op.operands[i]
		inPlace := u.Whole() && elements >= u.Len
		for j := 0; j < len(op.operands) && inPlace && u.written; j++ {
			inPlace = op.operands[j].written || !op.operands[j].Overlaps(&u.Array)
		}
		if !inPlace {
			bytes += min(u.Len, elements) * 8 // no number is wider
		}
	}
	return bytes
}

// SplitCopies is Copies for a launch that splits all the operands. Only an input in a Buffer that overlaps an output is copied whole.
func (op *Operation) SplitCopies() int {
	all, whole := op.Copies(math.MaxInt), 0
	if all == 0 {
		return 0
	}
	for i := range op.operands {
		u := &op.operands[i]
		if u.OnDevice() && !u.written && slices.ContainsFunc(op.operands, func(out use) bool { return out.written && out.Overlaps(&u.Array) }) {
			whole += u.Len * 8
		}
	}
	return min(all, whole+discreteInFlight*op.runtime.pieceBudget(op.FreeMemory()))
}

// Guarded reports whether launches work on copies of the host's arrays, between margins.
func (op *Operation) Guarded() bool { return op.runtime.config.Guard }

// MemoryLimit returns the bytes that buffers may take.
func (op *Operation) MemoryLimit() int { return op.runtime.device.memory.Limit }

// FreeMemory returns the part of MemoryLimit that Buffers have not taken.
func (op *Operation) FreeMemory() int { return op.runtime.device.memory.Pool.Lendable() }

// slack is room for the small arguments of a launch, such as a flag.
const slack = 16 << 10

// Admit waits for the operation's turn at its Buffers, and for the device memory that it will need at any one time. That may
// be overestimated: an operation that asks for more than there is runs alone, and fails only if it really needs more.
func (op *Operation) Admit(bytes int) error {
	rt := op.runtime
	if err := op.enter(); err != nil {
		return err
	}
	for i := range op.operands {
		if u := &op.operands[i]; u.OnDevice() && memory.StorageOf(u.Array).Closed() {
			return operand.ErrBufferClosed
		}
	}
	if op.kind != schedule.Call || bytes == 0 && !rt.config.Guard { // a transfer borrows once at most
		return nil
	}
	return rt.reserve(op.ctx, &op.loan, bytes)
}

// reserve promises a loan the memory for blocks of so many bytes in all.
func (rt *Runtime) reserve(ctx context.Context, loan *pool.Loan, bytes int) error {
	if bytes = min(bytes, math.MaxInt/2); rt.config.Guard { // the margins depend on the ranges
		bytes = math.MaxInt / 2
	}
	return rt.device.memory.Pool.Reserve(ctx, loan, bytes+bytes/8+slack) // the pool rounds up by an eighth
}

// enter waits for the operation's turn at its Buffers.
func (op *Operation) enter() error {
	if op.isJob { // it runs because its turn has come
		return nil
	}
	if err := op.runtime.scheduler.Enter(op.ctx, &op.ticket); err != nil {
		return err
	}
	op.admitted = true
	return op.ticket.Inherited()
}

// Commit is the last point at which the operation can be dropped. Unless its context has ended, all its steps will run.
func (op *Operation) Commit() error {
	err := op.ctx.Err()
	if err == nil && op.ctx.Done() != nil {
		op.ctx = context.WithoutCancel(op.ctx)
	}
	return err
}

// Scratch returns n elements on the device, whose contents are undefined. They last until End or Free.
func (op *Operation) Scratch(elem reflect.Type, n int, plan *pack.Plan) (operand.Array, error) {
	a, err := op.runtime.device.memory.NewScratch(op.ctx, &op.loan, elem, n, plan)
	if err == nil {
		op.scratch = append(op.scratch, a)
	}
	return a, err
}

// Mark returns a number for Free.
func (op *Operation) Mark() int { return len(op.scratch) }

// Free waits for the steps so far, and frees the scratch memory that has been taken since Mark returned mark.
func (op *Operation) Free(mark int) error {
	err := op.Wait()
	for _, a := range op.scratch[mark:] {
		memory.StorageOf(a).Close()
	}
	clear(op.scratch[mark:])
	op.scratch = op.scratch[:mark]
	return err
}

// Wait runs the launches that have been put off.
func (op *Operation) Wait() (err error) {
	if len(op.pending.Tasks) == 0 {
		return nil
	}
	op.runtime.scheduler.Run(&op.pending)
	for _, task := range op.pending.Tasks {
		err = cmp.Or(err, task.(*Call).end())
	}
	op.pending.Reset()
	return err
}

// Read is a step that fills dst from as many elements on the device.
func (op *Operation) Read(dst pack.View, src operand.Array) error {
	if err := op.Wait(); err != nil {
		return err
	}
	return op.runtime.device.mover.Read(dst, src)
}

// Initialize is a step that fills scratch memory from src.
func (op *Operation) Initialize(scratch operand.Array, src pack.View) error {
	return op.runtime.device.mover.Write(scratch, src, true)
}

// Copy is a step that copies between two arrays on the device, of one length and Go type.
func (op *Operation) Copy(dst, src operand.Array) error {
	if err := op.Wait(); err != nil {
		return err
	}
	return op.runtime.device.mover.Copy(op.ctx, &op.loan, dst, src)
}

// End waits for the steps, and frees the operation. It returns their failure or, failing that, the caller's.
func (op *Operation) End(failure error) error {
	rt := op.runtime
	failure = cmp.Or(op.Free(0), failure)
	if op.loan != (pool.Loan{}) {
		rt.device.memory.Pool.Settle(&op.loan)
	}
	if op.admitted {
		rt.scheduler.Leave(&op.ticket)
	}
	if op.kind == schedule.Call && LimitIn(failure) == 0 {
		rt.count(failure)
	}
	for i := range op.operands {
		op.operands[i].pinned.Release()
	}
	clear(op.operands)
	op.ticket.Reset()
	op.ctx, op.runtime, op.operands, op.admitted, op.isJob = nil, nil, op.operands[:0], false, false
	operations.Put(op)
	rt.leave()
	return failure
}

// Discard frees an operation that has not been admitted, and does not count it as a call.
func (op *Operation) Discard() {
	op.kind = schedule.Transfer
	_ = op.End(nil) // it has no steps to fail
}

// Call begins a step that launches a Builtin kernel. The methods below give it its arguments in order, and Launch ends it.
func (op *Operation) Call(k *Kernel) *Call {
	c := k.newCall(op.ctx)
	c.op = op
	return c
}

// Array adds an array.
func (c *Call) Array(a operand.Array, direction arg.Direction) *Call {
	c.bound.AddArray(a, direction)
	return c
}

// Split adds an array of which each work-group touches only its own run of so many elements.
func (c *Call) Split(a operand.Array, direction arg.Direction, perGroup int) *Call {
	c.bound.AddSplit(a, direction, perGroup)
	return c
}

// Ints adds integers.
func (c *Call) Ints(values ...int) *Call {
	for _, n := range values {
		c.bound.AddInt(n)
	}
	return c
}

// Values adds anything that oclrun.Run takes.
func (c *Call) Values(values ...any) *Call {
	for _, value := range values {
		c.bound.Add(value)
	}
	return c
}

// Bounded says that a work-item's time does not depend on the arguments, though the kernel has loops.
func (c *Call) Bounded() *Call {
	c.bounded = true
	return c
}

// Launch gives a step its range, and ends it. When it returns, any results in the host's memory are in place.
func (c *Call) Launch(size ocl.Range) error {
	op := c.op
	if c.finish(grid.Range(size).Open()); !c.admissible() {
		return c.end()
	}
	c.divide()
	w := c.Weigh()
	putOff := !w.Alone && !c.usesHost()
	if !putOff && len(op.pending.Tasks) == 0 {
		c.runAlone(w)
		return c.end()
	}
	for !op.pending.Add(c, w) {
		if err := op.Wait(); err != nil {
			c.err = schedule.ErrSkipped
			return cmp.Or(err, c.end())
		}
	}
	if putOff {
		return nil
	}
	return op.Wait()
}

func (c *Call) usesHost() bool {
	for i := range c.bound.Args {
		if c.bound.Args[i].Kind == match.Host {
			return true
		}
	}
	return false
}
