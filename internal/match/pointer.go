package match

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// bindPointer binds a global or constant pointer.
func (p *param) bindPointer(a *Arg, value any) error {
	if value == nil {
		a.Kind, a.Receive, a.split = Null, false, false
		return nil
	}
	if raw, ok := value.(arg.Raw); ok {
		return p.bindAs(a, operand.Slice(raw), pack.Bytes)
	}
	array, _, err := operand.Of(value, a.Receive)
	_, isImage := value.(image.Image)
	switch {
	case err == nil:
		return p.bindArray(a, array)
	case errors.Is(err, operand.ErrNilPointer):
		return fmt.Errorf("%w; for NULL, pass an untyped nil", err)
	case errors.Is(err, operand.ErrReadOnlyMatrix):
		return fmt.Errorf("%w; declare the parameter const, or wrap the matrix in ocl.In", err)
	case !errors.Is(err, operand.ErrNotArray):
		return err
	case isImage:
		return errors.New("an image is for a parameter such as image2d_t; for a pointer, pass its Pix")
	case a.Got.Kind() != reflect.Pointer:
		return p.suggest(errors.New("a pointer takes a slice, a Go pointer, a Buffer or a gonum matrix"))
	}
	return p.bindGoPointer(a, reflect.ValueOf(value))
}

// bindGoPointer binds what v points to: one element or, if it is an array that cannot be one, several.
func (p *param) bindGoPointer(a *Arg, v reflect.Value) error {
	array := operand.Array{Elem: v.Type().Elem(), Len: 1, Host: pack.Of(v)}
	switch array.Elem.Kind() {
	case reflect.Slice:
		return errors.New("pass the slice itself, not a pointer to it; the kernel's writes arrive in its elements")
	case reflect.Array:
		if _, err := p.plan(array.Elem); err == nil {
			break
		}
		if _, err := p.plan(array.Elem.Elem()); err == nil {
			array.Elem, array.Len = array.Elem.Elem(), array.Elem.Len()
		}
	}
	return p.bindArray(a, array)
}

func (p *param) bindArray(a *Arg, array operand.Array) error {
	typed := p
	if a.asBytes {
		typed = p.untyped
	}
	if array.OnDevice() {
		return p.bindBuffer(a, array, typed.fit(array.Elem), typed.Type)
	}
	plan, err := typed.plan(array.Elem)
	if err != nil {
		return err
	}
	if a.Receive && plan.Narrow != nil {
		return fmt.Errorf("%w, or, if the kernel only reads it, wrap it in ocl.In", p.suggest(plan.Narrow))
	}
	return p.bindAs(a, array, plan)
}

// bindBuffer binds a Buffer, whose numbers must already be stored as those of t.
func (p *param) bindBuffer(a *Arg, array operand.Array, f *fit, t *spec.Type) error {
	switch stored := array.Storage.Plan(); {
	case f.err != nil:
		return cmp.Or(f.cast, f.err)
	case t.Kind == spec.Void && stored.Scalar != spec.Opaque:
		return p.bindAs(a, array, stored)
	case f.plan.Scalar == stored.Scalar: // other differences are of padding, or of a struct, which the call makes good
		return p.bindAs(a, array, f.plan)
	case f.cast != nil:
		return f.cast
	default:
		storage := TypeOf(stored.Scalar).String()
		if stored.Scalar == spec.Bool { // which has no ocl.Type
			storage = "bool"
		}
		return fmt.Errorf("it is stored as %v, and a Buffer is not converted to %v; make it with UploadAs(rt, data, %s)",
			storage, t.Scalar(), LocalTypeFor(t.Scalar()))
	}
}

// checkCasts refuses numbers that would change size on their way to a pointer which the kernel casts: to their own
// type, or, if it is a pointer to bytes that is never used as one, to anything wider.
func (p *param) checkCasts(elem reflect.Type) error {
	declared := p.Type.Scalar()
	if !declared.Kind.IsInteger() && !declared.Kind.IsFloat() {
		return nil
	}
	passed, size := spec.Builtin(pack.ScalarKind(elem).String()), int(elem.Size())
	if passed != nil {
		size = passed.Size
	}
	onlyWider := declared.Size == 1 && !slices.Contains(p.Accessed, spec.Int8) && !slices.Contains(p.Accessed, spec.Uint8)
	for _, kind := range p.Accessed {
		used := spec.Builtin(kind.String())
		isPassed := used != nil && passed != nil && used.Size == size && kind.IsFloat() == passed.Kind.IsFloat()
		switch {
		case size == declared.Size || !isPassed && !onlyWider:
		case used == nil:
			return fmt.Errorf("the kernel casts it to another type, so converting to %v would be wrong; pass that type's data in ocl.AsBytes", declared)
		default:
			return fmt.Errorf("the kernel casts it to %v, so converting to %v would be wrong; pass a []%s in ocl.AsBytes", used, declared, goTypeOf(used))
		}
	}
	return nil
}

// goTypeOf names the Go type that has the same bytes as a number.
func goTypeOf(t *spec.Type) string {
	if t.Kind == spec.Float16 {
		return "float16.Float16"
	}
	return t.GoType()
}

// bindAs binds an array that plan gives its form on the device.
func (p *param) bindAs(a *Arg, array operand.Array, plan *pack.Plan) error {
	a.Kind, a.Array, a.Plan, a.Size = Host, array, plan, plan.Size(array.Len, array.Elem)
	if array.OnDevice() {
		a.Kind, a.Private = Resident, a.Direction == arg.In && p.Writable
	}
	a.Constant, a.Align, a.Elem = p.Space == spec.Constant, p.align, max(p.Type.Size, plan.DevSize)
	if a.asBytes { // the Go elements need not line up with the kernel's
		a.Elem = max(p.Type.Size, 1)
	}
	switch most := p.device.ConstantMemory; {
	case a.Size%a.Elem != 0 && plan.Group > 1 && !a.asBytes:
		return fmt.Errorf("%d numbers are not a whole number of %v; make the length a multiple of %d", a.Size/plan.DevSize, p.Type, plan.Group)
	case a.Size%a.Elem != 0:
		return fmt.Errorf("%d bytes are not a whole number of %v, which takes %d", a.Size, p.Type, a.Elem)
	case a.Constant && a.Size > most:
		return fmt.Errorf("it takes %d bytes, and the device's constant memory holds %d; declare it global const", a.Size, most)
	}
	return nil
}
