// Package match checks Go values and a range against a kernel's signature, and binds them into a call. It changes nothing
// of the caller's, moves no data and needs no device. Each refusal says what would work.
package match

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// A Device is what a signature must know of the device that its kernel was built for.
type Device struct {
	*cl.Device
	// ImageFormats lists the formats that the device has for such images.
	ImageFormats func(cl.MemFlags, cl.ImageType) ([]cl.ImageFormat, error)
}

// A Signature matches arguments for one kernel. It is safe for concurrent use.
type Signature struct {
	kernel    *build.Kernel
	device    Device
	numeric   spec.Kind
	limits    grid.Limits
	params    []param
	usesLocal bool // the kernel takes local memory, or has some that suits only certain groups
}

type param struct {
	*build.Param
	device  Device
	untyped *param   // the same pointer as a void*, which converts nothing
	align   int      // that the kernel may assume of a pointer
	plans   sync.Map // of fit, by Go element type: the match of a type is worked out once
	latest  atomic.Pointer[fit]
}

type fit struct {
	elem reflect.Type
	plan *pack.Plan
	err  error
	// cast is set if the kernel casts the pointer to a type that shows converted numbers to be the wrong ones.
	cast error
}

var void = build.Param{Param: spec.Param{Space: spec.Global, Type: spec.Builtin("void")}}

// New returns the signature of k, which was built with the given meaning of numeric.
func New(k *build.Kernel, device Device, numeric spec.Kind) *Signature {
	s := &Signature{kernel: k, device: device, numeric: numeric, limits: limitsOf(k, device.Device), params: make([]param, len(k.Params))}
	s.usesLocal = k.NeedsGroup || slices.ContainsFunc(k.Params, func(p build.Param) bool { return p.Space == spec.Local })
	for i := range s.params {
		p := &s.params[i]
		p.Param, p.device, p.align = &k.Params[i], device, max(k.Align, k.Params[i].Type.Align)
		if p.Space == spec.Global || p.Space == spec.Constant {
			p.untyped = &param{Param: &void}
		}
	}
	return s
}

func limitsOf(k *build.Kernel, d *cl.Device) grid.Limits {
	limits := grid.Limits{
		MaxGroup: k.MaxGroupSize, MaxGroups: d.MaxGroupSizes, SafeGroup: k.MaxGroupSize,
		MaxIndex: math.MaxInt, MaxOffset: math.MaxInt, ComputeUnits: d.ComputeUnits,
		FewShapes: d.Traits.Has(trait.CompilesEachShape), Splittable: !k.SeesGroups,
	}
	if d.Traits.Has(trait.UnderstatesKernelGroup) {
		limits.MaxGroup = d.MaxGroupSize
	}
	if d.Traits.Has(trait.SmallKernelGroups) && !k.SeesGroups { // on Mali, the kernel for its pieces may have a lower limit
		limits.SafeGroup = min(limits.SafeGroup, 64)
	}
	if d.Traits.Has(trait.SignedOffset) {
		limits.MaxOffset = math.MaxInt32 - d.MaxGroupSize
	}
	if d.AddressBits < 64 {
		limits.MaxIndex = math.MaxUint32
	}
	return limits
}

// plan returns how the elements of a slice serve p.
func (p *param) plan(elem reflect.Type) (*pack.Plan, error) {
	f := p.fit(elem)
	return f.plan, cmp.Or(f.cast, f.err)
}

func (p *param) fit(elem reflect.Type) *fit {
	if f := p.latest.Load(); f != nil && f.elem == elem {
		return f
	}
	known, ok := p.plans.Load(elem)
	if !ok {
		f, pair := &fit{elem: elem, cast: p.checkCasts(elem)}, pack.Fit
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
	return f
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

func (p *param) bind(c *Call, a *Arg, value any) error {
	for {
		marked, ok := value.(ocl.Arg)
		if !ok {
			break
		}
		marker := arg.Marker(marked)
		if marker.Direction() != arg.Declared && a.Direction != arg.Declared && a.Direction != marker.Direction() {
			return errors.New("it is wrapped in both ocl.In and ocl.Out; to send it and read it back, pass it bare")
		}
		if marker.Direction() == arg.Declared && marker.Value() == nil && !marker.AsBytes() && !marker.Split() {
			return errors.New("the zero ocl.Arg is no argument; make one with ocl.In, ocl.Out or ocl.Raw")
		}
		value, a.Direction = marker.Value(), max(a.Direction, marker.Direction())
		a.asBytes, a.split = a.asBytes || marker.AsBytes(), a.split || marker.Split()
	}
	a.Got = reflect.TypeOf(value)
	a.Receive = p.Writable && a.Direction != arg.In
	c.split = c.split || a.split
	local, isLocal := value.(ocl.LocalSpec)
	switch {
	case a.split && p.untyped == nil:
		return errors.New("ocl.Split is only for a global or constant pointer; pass the value bare")
	case a.asBytes && p.untyped == nil:
		return errors.New("ocl.AsBytes is only for a global or constant pointer; pass the value bare")
	case p.Space == spec.Local && (!isLocal || a.Direction != arg.Declared):
		return fmt.Errorf("local memory takes ocl.Local(n, %s)", LocalTypeFor(p.Type))
	case p.Space == spec.Local:
		a.Kind, a.local = Local, arg.Local(local)
		return nil
	case isLocal:
		return p.suggest(errors.New("a local spec is only for a pointer that is declared local"))
	case a.Direction >= arg.Out && !p.Writable:
		return errors.New("ocl.Out is for what the kernel writes, and it cannot write this parameter; pass the value bare")
	case p.Type.Kind == spec.Image:
		return p.bindImage(a, value)
	case p.Type.Kind == spec.Sampler:
		return bindSampler(a, value)
	case p.Space == spec.Private:
		return p.bindValue(c, a, value)
	}
	return p.bindPointer(a, value)
}

func (p *param) bindValue(c *Call, a *Arg, value any) error {
	a.Kind = Value
	t := p.Type
	if raw, ok := value.(arg.Raw); ok {
		if len(raw) == 0 || t.Size != 0 && len(raw) != t.Size {
			return fmt.Errorf("%v takes %d bytes, not %d", t, t.Size, len(raw))
		}
		a.Bytes = c.room(len(raw))
		copy(a.Bytes, raw)
		return nil
	}
	if value == nil {
		return p.suggest(errors.New("the parameter is not a pointer"))
	}
	a.Bytes = c.room(t.Size)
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
	return (&pack.Sender{View: pack.Of(addressable), Plan: plan}).Visit(a.Bytes, 0)
}
