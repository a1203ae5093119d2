package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/internal/transfer"
)

func (rt *Runtime) checkOwner(s operand.Storage) error {
	if s.(*memory.Storage).Owner() != rt.device.memory {
		return errors.New("the Buffer belongs to another runtime; Read it, and Upload it to this one")
	}
	return nil
}

// NewBuffer returns n elements on the device, laid out by plan. They are those of data or, if that is nil, zeros.
func (rt *Runtime) NewBuffer(elem reflect.Type, n int, plan *pack.Plan, data *pack.View) (operand.Array, error) {
	if err := rt.enter(); err != nil {
		return operand.Array{}, err
	}
	defer rt.leave()
	return rt.newBuffer(elem, n, plan, data)
}

func (rt *Runtime) newBuffer(elem reflect.Type, n int, plan *pack.Plan, data *pack.View) (b operand.Array, err error) {
	if n < 0 {
		return b, fmt.Errorf("the length %d is negative", n)
	}
	if b, err = rt.device.memory.NewBuffer(elem, n, plan); err != nil {
		return b, err
	}
	if data == nil {
		err = rt.device.mover.Zero(b)
	} else {
		err = rt.device.mover.Write(b, *data, true)
	}
	if err != nil {
		memory.StorageOf(b).Close()
	}
	return b, err
}

// PlanOutput checks that the call's kernel follows the convention of R's oclRun, and returns how its output is laid out.
func (c *Call) PlanOutput(out match.Output) (*pack.Plan, error) {
	return c.kernel.signature.Output(out)
}

// Runtime returns the runtime that the call is on.
func (c *Call) Runtime() *Runtime { return c.runtime }

// transfer does work in its turn at Buffers, of which it writes the first so many and reads the others.
func (rt *Runtime) transfer(kind schedule.Kind, buffers []operand.Array, written int, work func(*Operation) error) (err error) {
	if err := rt.enter(); err != nil {
		return err
	}
	op := rt.newOperation(context.Background(), kind)
	defer func() { err = op.End(err) }() // also if work is a caller's function, and panics
	for i, b := range buffers {
		if err := op.Use(b, i < written); err != nil {
			return err
		}
	}
	if err := op.Admit(0); err != nil {
		return err
	}
	return work(op)
}

// Read fills dst, which has as many elements as the Buffer, of the same Go type. If peek is set, an earlier job's failure is
// reported to the next caller too.
func (rt *Runtime) Read(dst pack.View, b operand.Array, peek bool) error {
	kind, pinned := schedule.Transfer, memory.HoldPinned(dst)
	defer pinned.Release()
	if peek {
		kind = schedule.Peek
	}
	return rt.transfer(kind, []operand.Array{b}, 0, func(op *Operation) error { return op.Read(dst, b) })
}

// Write is the reverse of Read. If a value does not fit, nothing is written.
func (rt *Runtime) Write(b operand.Array, src pack.View) error {
	defer memory.HoldPinned(src).Release()
	return rt.transfer(schedule.Transfer, []operand.Array{b}, 1, func(*Operation) error { return rt.device.mover.Write(b, src, false) })
}

// Fill sets every element of a Buffer to the one in value.
func (rt *Runtime) Fill(b operand.Array, value pack.View) error {
	return rt.transfer(schedule.Transfer, []operand.Array{b}, 1, func(*Operation) error { return rt.device.mover.Fill(b, value) })
}

// Copy sets the elements of dst to those of src, which has the same Go type and may overlap it.
func (rt *Runtime) Copy(dst, src operand.Array) error {
	return rt.transfer(schedule.Transfer, []operand.Array{dst, src}, 1, func(op *Operation) error {
		if dst.Len != src.Len {
			return fmt.Errorf("the source has %d elements and the destination %d; Slice the longer", src.Len, dst.Len)
		}
		return op.Copy(dst, src)
	})
}

// CloseBuffer waits for the work on a Buffer, and reports the failure of an earlier job. If the Buffer owns its memory, it frees that.
func (rt *Runtime) CloseBuffer(b operand.Array, owner bool) error {
	if !rt.device.gate.Enter() { // even if the device is lost
		return nil
	}
	kind := schedule.Peek
	if owner {
		kind = schedule.Transfer
	}
	op := rt.newOperation(context.Background(), kind)
	err := errors.Join(op.Use(b, true), op.enter())
	if owner {
		memory.StorageOf(b).Close()
	}
	return op.End(err)
}

// A Span is where a Buffer's elements are, in bytes.
type Span struct {
	Mem          cl.Mem
	Offset, Size int
}

// Lend gives a caller's own function the context, a queue and the Buffers, and waits for what it enqueues.
func (rt *Runtime) Lend(buffers []operand.Array, use func(cl.Context, *cl.Queue, []Span) error) error {
	return rt.transfer(schedule.Transfer, buffers, len(buffers), func(*Operation) error {
		spans := make([]Span, len(buffers))
		for i, b := range buffers {
			spans[i].Mem, spans[i].Offset, spans[i].Size = transfer.Locate(b)
		}
		return rt.device.mover.Lend(func(q *cl.Queue) error { return use(rt.device.context, q, spans) })
	})
}

// NewPinned returns size zeroed bytes that the device transfers without staging.
func (rt *Runtime) NewPinned(size int) (*memory.Pinned, error) {
	if err := rt.enter(); err != nil {
		return nil, err
	}
	defer rt.leave()
	return rt.device.memory.NewPinned(size)
}
