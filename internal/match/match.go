// Package match checks Go values against a kernel's parameters, and turns them into the arguments of a call.
// It changes nothing of the caller's and moves no data. Each refusal says what would work.
package match

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// A Signature matches arguments for one kernel. It is safe for concurrent use.
type Signature struct {
	device *move.Device
	params []param
}

type param struct {
	*build.Param
	device *move.Device
	align  int      // that the kernel may assume of a pointer
	plans  sync.Map // of fit, by Go element type: the match of a type is worked out once
	latest atomic.Pointer[fit]
}

type fit struct {
	elem reflect.Type
	plan *pack.Plan
	err  error
}

// New returns the signature of k, for calls on device.
func New(device *move.Device, k *build.Kernel) *Signature {
	s := &Signature{device: device, params: make([]param, len(k.Params))}
	for i := range s.params {
		p := &s.params[i]
		p.Param, p.device, p.align = &k.Params[i], device, max(k.Align, k.Params[i].Type.Align)
	}
	return s
}

// Plan returns how a slice of elem serves the pointer parameter at index.
func (s *Signature) Plan(index int, elem reflect.Type) (*pack.Plan, error) {
	return s.params[index].plan(elem)
}

func (p *param) plan(elem reflect.Type) (*pack.Plan, error) {
	if f := p.latest.Load(); f != nil && f.elem == elem {
		return f.plan, f.err
	}
	known, ok := p.plans.Load(elem)
	if !ok {
		f, pair := &fit{elem: elem}, pack.Fit
		if p.Space == spec.Private {
			pair = pack.Exact
		}
		if f.plan, f.err = pair(elem, p.Type); f.err != nil {
			f.err = p.suggest(f.err)
		}
		known, _ = p.plans.LoadOrStore(elem, f)
	}
	f := known.(*fit)
	p.latest.Store(f)
	return f.plan, f.err
}

// suggest adds to a refusal what would fit.
func (p *param) suggest(why error) error {
	if goType := p.GoType(); goType != "ocl.Arg" {
		return fmt.Errorf("%w; pass a %s", why, goType)
	}
	if p.Type.Size == 0 {
		return fmt.Errorf("%w; pass its bytes with ocl.Raw", why)
	}
	return fmt.Errorf("%w; pass the %d bytes of each %s with ocl.Raw", why, p.Type.Size, p.Type.Name)
}

// Bind sets the arguments of c, which has one for each parameter. empty says that the range has no work-items.
func (s *Signature) Bind(c *move.Call, args []any, empty bool) error {
	if n := len(s.params); len(args) < n {
		return arg.Errorf(len(args), "it has no argument: the kernel has %d parameters, and the call gives %d", n, len(args))
	} else if len(args) > n {
		return arg.Errorf(n, "the kernel has %d parameters, and the call gives %d arguments; pass one for each", n, len(args))
	}
	for i, value := range args {
		c.Args[i].Index = i
		if err := s.params[i].bind(c, &c.Args[i], value, empty); err != nil {
			return arg.Blame(i, err)
		}
	}
	return s.separate(c.Args)
}

func (p *param) bind(c *move.Call, a *move.Arg, value any, empty bool) (err error) {
	defer recoverInto(&err) // a Matrix or an Image has methods of the caller's
	for {
		marked, ok := value.(ocl.Arg)
		if !ok {
			break
		}
		marker := arg.Marker(marked)
		if marker.Direction() != arg.Declared && a.Marker != arg.Declared && a.Marker != marker.Direction() {
			return errors.New("it is wrapped in both ocl.In and ocl.Out; to send it and read it back, pass it bare")
		}
		if marker.Direction() == arg.Declared && marker.Value() == nil {
			return errors.New("the zero ocl.Arg is no argument; make one with ocl.In, ocl.Out or ocl.Raw")
		}
		value, a.Marker = marker.Value(), max(a.Marker, marker.Direction())
	}
	a.Got = reflect.TypeOf(value)
	a.Receive = p.Writable && a.Marker != arg.In
	local, isLocal := value.(ocl.LocalSpec)
	switch {
	case p.Space == spec.Local && (!isLocal || a.Marker != arg.Declared):
		return fmt.Errorf("local memory takes ocl.Local(n, %s)", LocalTypeFor(p.Type))
	case p.Space == spec.Local:
		a.Kind, a.LocalSpec = move.Local, arg.Local(local)
		return nil
	case isLocal:
		return p.suggest(errors.New("a local spec is only for a pointer that is declared local"))
	case a.Marker >= arg.Out && !p.Writable:
		return errors.New("ocl.Out is for what the kernel writes, and it cannot write this parameter; pass the value bare")
	case p.Type.Kind == spec.Image:
		return p.bindImage(a, value)
	case p.Type.Kind == spec.Sampler:
		return bindSampler(a, value)
	case p.Space == spec.Private:
		return p.bindValue(c, a, value)
	}
	return p.bindPointer(a, value, empty)
}

func recoverInto(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("one of its methods panicked: %v", r)
	}
}

func (p *param) bindValue(c *move.Call, a *move.Arg, value any) error {
	a.Kind = move.Value
	t := p.Type
	if raw, ok := value.(arg.Raw); ok {
		if len(raw) == 0 || t.Size != 0 && len(raw) != t.Size {
			return fmt.Errorf("%v takes %d bytes, not %d", t, t.Size, len(raw))
		}
		a.Bytes = c.Room(len(raw))
		copy(a.Bytes, raw)
		return nil
	}
	if value == nil {
		return p.suggest(errors.New("the parameter is not a pointer"))
	}
	a.Bytes = c.Room(t.Size)
	if t.Kind != spec.Struct && t.Kind != spec.Opaque {
		return pack.Value(a.Bytes, t, reflect.ValueOf(value))
	}
	if kind := a.Got.Kind(); kind == reflect.Pointer || kind == reflect.Slice {
		return p.suggest(errors.New("the parameter is one value, not a pointer"))
	}
	plan, err := p.plan(a.Got)
	if err != nil {
		return err
	}
	addressable := reflect.New(a.Got)
	addressable.Elem().Set(reflect.ValueOf(value))
	a.Data = pack.Data{View: pack.Of(addressable), Plan: plan}
	return (*pack.Sender)(&a.Data).Visit(a.Bytes, 0)
}
