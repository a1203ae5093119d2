package transfer

import (
	"context"
	"math/bits"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
)

// The methods in this file work on Buffers at which the caller has its turn. Each returns when its result is in place.

// spanOf returns where a Buffer's elements are in one of its forms.
func spanOf(b operand.Array, form *memory.Form) span {
	return span{form.Mem(), form.Plan.Size(b.Start, b.Elem), form.Plan.Size(b.Len, b.Elem)}
}

func formOf(b operand.Array) *memory.Form { return memory.StorageOf(b).Current() }

// formToWrite returns the current form of a Buffer, and frees the copies that a write makes stale.
func formToWrite(b operand.Array) *memory.Form {
	form := formOf(b)
	memory.StorageOf(b).Keep(form)
	return form
}

// Locate returns where the elements of a Buffer are, in bytes, for a caller's own code to change them.
func Locate(b operand.Array) (mem cl.Mem, offset, size int) {
	at := spanOf(b, formToWrite(b))
	return at.mem, at.offset, at.size
}

// Read fills dst, which has as many elements as the Buffer, of the same Go type.
func (m *Mover) Read(dst pack.View, b operand.Array) error {
	form, pinned := formOf(b), memory.HoldPinned(dst)
	defer pinned.Release()
	at, data := spanOf(b, form), &pack.Data{View: dst, Plan: form.Plan}
	return m.with(func(w *Worker) error {
		if data.Plan.ReadChecks {
			if err := w.inspect(at, data.Grain(), (*pack.Checker)(data)); err != nil {
				return err
			}
		}
		return w.download(at, data, pinned != nil, false)
	})
}

// Write is the reverse of Read. If a value does not fit, nothing is written. To see to that takes a second pass over src,
// which is left out if the Buffer is fresh: if its contents do not matter yet.
func (m *Mover) Write(b operand.Array, src pack.View, fresh bool) error {
	form, pinned := formToWrite(b), memory.HoldPinned(src)
	defer pinned.Release()
	data := &pack.Data{View: src, Plan: form.Plan}
	if !fresh {
		if err := data.Validate(); err != nil {
			return err
		}
	}
	return m.with(func(w *Worker) error { return w.upload(spanOf(b, form), data, pinned != nil) })
}

// Zero clears a Buffer.
func (m *Mover) Zero(b operand.Array) error {
	return m.with(func(w *Worker) error { return w.zero(spanOf(b, formToWrite(b))) })
}

// Fill sets every element of a Buffer to the one in value.
func (m *Mover) Fill(b operand.Array, value pack.View) error {
	form := formToWrite(b)
	at := spanOf(b, form)
	return m.with(func(w *Worker) error {
		one, err := w.packed(&pack.Data{View: value, Plan: form.Plan})
		if err != nil || at.size == 0 {
			return err
		}
		if len(one) <= len(w.pattern) && bits.OnesCount(uint(len(one))) == 1 {
			return w.fill(at, one)
		}
		// OpenCL fills with no other size of pattern, so one element is doubled until the Buffer is full.
		err = w.Queue.Write(at.mem, at.offset, one, nil)
		for done := len(one); done < at.size && err == nil; done *= 2 {
			err = w.copy(span{at.mem, at.offset + done, min(done, at.size-done)}, at)
		}
		return err
	})
}

// Copy sets the elements of dst to those of src, which has as many of the same Go type. If they overlap, it borrows a block.
func (m *Mover) Copy(ctx context.Context, loan *pool.Loan, dst, src operand.Array) error {
	toForm, fromForm := formToWrite(dst), formOf(src)
	to, from := spanOf(dst, toForm), spanOf(src, fromForm)
	switch {
	case dst.Same(&src):
		return nil
	case toForm.Plan.Layout != fromForm.Plan.Layout:
		return m.convert(dst, toForm, src, fromForm)
	case !dst.Overlaps(&src):
		return m.with(func(w *Worker) error { return w.copy(to, from) })
	}
	block := []pool.Block{{Size: to.size}}
	if err := m.memory.Pool.Borrow(ctx, loan, block, false); err != nil {
		return err
	}
	defer m.memory.Pool.Return(loan, block...)
	return m.with(func(w *Worker) error {
		between := span{block[0].Mem, 0, to.size}
		if err := w.copy(between, from); err != nil {
			return err
		}
		return w.copy(to, between)
	})
}

// convert copies elements between two layouts, by way of their Go form. If a value does not fit, nothing is written.
func (m *Mover) convert(dst operand.Array, to *memory.Form, src operand.Array, from *memory.Form) error {
	data := &pack.Data{View: pack.Slice(make([]byte, src.Len*int(src.Elem.Size()))), Plan: from.Plan}
	if err := m.with(func(w *Worker) error { return w.download(spanOf(src, from), data, false, false) }); err != nil {
		return err
	}
	data.Plan = to.Plan
	if err := data.Validate(); err != nil {
		return err
	}
	return m.with(func(w *Worker) error { return w.upload(spanOf(dst, to), data, false) })
}
