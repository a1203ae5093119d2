package memory

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/pool"
	"github.com/oclrun/oclrun/internal/schedule"
)

// A Storage is the device memory behind a Buffer and its slices, or an operation's scratch memory.
//
// A Go struct has no layout on the device until a kernel gives it one. So a Storage holds its elements in one Form, and may
// have copies in others for kernels that only read them. A write makes the form that it was done in the only one.
type Storage struct {
	Line schedule.Resource

	*forms
	owner      *Allocator
	elem       reflect.Type
	len        int
	converting sync.Mutex // held while a copy is made or dropped
	closed     atomic.Bool
	cleanup    runtime.Cleanup
}

// A Form is a Storage's elements in one layout.
type Form struct {
	Plan  *pack.Plan
	Parts Parts

	block pool.Block
	loan  *pool.Loan // of scratch memory; nil for a Buffer's
}

// Mem returns the buffer that holds the form. It does not exist if there are no elements.
func (f *Form) Mem() cl.Mem { return f.block.Mem }

func (f *Form) release(a *Allocator) {
	if f.Parts.Release(); f.block.Size > 0 {
		a.Pool.Return(f.loan, f.block)
	}
}

// forms are what must be freed when a Storage is closed or dropped. They are apart from it so as not to keep it alive.
type forms struct {
	current atomic.Pointer[Form]
	copies  atomic.Pointer[[]*Form] // nil if there are none
}

func (f *forms) others() []*Form {
	if copies := f.copies.Load(); copies != nil {
		return *copies
	}
	return nil
}

// keepOnly frees all forms but one, which may be nil.
func (f *forms) keepOnly(a *Allocator, kept *Form) {
	for _, form := range f.others() {
		if form != kept {
			form.release(a)
		}
	}
	if current := f.current.Load(); current != kept {
		current.release(a)
	}
	if f.copies.Store(nil); kept != nil {
		f.current.Store(kept)
	}
}

func (a *Allocator) newArray(elem reflect.Type, n int, form *Form) operand.Array {
	s := &Storage{forms: new(forms), owner: a, elem: elem, len: n}
	s.current.Store(form)
	return operand.Array{Elem: elem, Len: n, Storage: s}
}

// NewBuffer returns n elements, laid out by plan, that stay until they are closed or dropped. Their contents are undefined.
func (a *Allocator) NewBuffer(elem reflect.Type, n int, plan *pack.Plan) (operand.Array, error) {
	a.mu.Lock()
	above := a.collectAbove
	a.mu.Unlock()
	if a.Pool.Stats().Live > above {
		a.collect()
	}
	a.Making.Add(1)
	block, err := a.take(context.Background(), plan.Size(n, elem))
	a.Making.Add(-1)
	if err != nil {
		return operand.Array{}, err
	}
	array := a.newArray(elem, n, &Form{Plan: plan, block: block})
	s := StorageOf(array)
	s.cleanup = runtime.AddCleanup(s, a.free, s.forms)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.storages[s.forms] = weak.Make(s)
	return array, nil
}

// NewScratch is NewBuffer for memory that is part of a loan, and must be closed.
func (a *Allocator) NewScratch(ctx context.Context, loan *pool.Loan, elem reflect.Type, n int, plan *pack.Plan) (operand.Array, error) {
	block := []pool.Block{{Size: plan.Size(n, elem)}}
	if n > 0 {
		if err := a.Pool.Borrow(ctx, loan, block, true); err != nil {
			return operand.Array{}, err
		}
	}
	return a.newArray(elem, n, &Form{Plan: plan, block: block[0], loan: loan}), nil
}

// StorageOf returns the Storage of an array that is on a device.
func StorageOf(array operand.Array) *Storage { return array.Storage.(*Storage) }

// Owner returns the Allocator that made s.
func (s *Storage) Owner() *Allocator { return s.owner }

// Len implements operand.Storage.
func (s *Storage) Len() int { return s.len }

// Plan implements operand.Storage.
func (s *Storage) Plan() *pack.Plan { return s.Current().Plan }

// Usable implements operand.Storage.
func (s *Storage) Usable() error {
	switch {
	case s.Closed():
		return operand.ErrBufferClosed
	case s.owner.open.Closed():
		return ErrRuntimeClosed
	}
	return nil
}

// Closed reports whether Close has been called.
func (s *Storage) Closed() bool { return s.closed.Load() }

// Close frees the memory. The caller has the Storage to itself.
func (s *Storage) Close() {
	s.closed.Store(true)
	if s.Current().loan != nil {
		s.keepOnly(s.owner, nil)
		return
	}
	s.cleanup.Stop()
	s.owner.free(s.forms)
}

// Current returns the form that holds the elements' true values.
func (s *Storage) Current() *Form { return s.current.Load() }

// HasCopies reports whether there are other forms than the current one.
func (s *Storage) HasCopies() bool { return s.copies.Load() != nil }

// FormFor returns the form that plan describes. If there is none, it makes a copy, which convert fills from the current form.
func (s *Storage) FormFor(ctx context.Context, plan *pack.Plan, convert func(to, from *Form) error) (*Form, error) {
	s.converting.Lock()
	form := s.find(plan)
	if s.converting.Unlock(); form != nil {
		return form, nil
	}
	// The lock is not held during this wait, since the call that has the memory may need it.
	block, err := s.owner.take(ctx, plan.Size(s.len, s.elem))
	s.converting.Lock()
	defer s.converting.Unlock()
	form = &Form{Plan: plan, block: block}
	found := s.find(plan) // another reader may have made one meanwhile
	if err == nil && found == nil {
		if err = convert(form, s.Current()); err == nil {
			copies := append(slices.Clip(s.others()), form)
			s.copies.Store(&copies)
			return form, nil
		}
	}
	if block.Mem.Exists() {
		form.release(s.owner)
	}
	if found != nil {
		return found, nil
	}
	return nil, err
}

// find returns the form that plan describes, or nil.
func (s *Storage) find(plan *pack.Plan) *Form {
	if current := s.Current(); current.Plan.Layout == plan.Layout {
		return current
	}
	for _, form := range s.others() {
		if form.Plan.Layout == plan.Layout {
			return form
		}
	}
	return nil
}

// Keep makes one of the forms the current one, and frees the others. The caller has the Storage to itself.
func (s *Storage) Keep(form *Form) {
	if s.HasCopies() {
		s.converting.Lock() // the pieces of one call may come here together
		defer s.converting.Unlock()
		s.keepOnly(s.owner, form)
	}
}
