package match

import (
	"errors"
	"fmt"
	"image"
	"reflect"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// bindPointer binds a global or constant pointer.
func (p *param) bindPointer(a *move.Arg, value any, empty bool) error {
	if value == nil {
		a.Kind, a.Receive = move.Null, false
		return nil
	}
	var size int
	if buffer, ok := move.BufferOf(value); ok {
		if err := p.bindBuffer(a, buffer); err != nil {
			return err
		}
		size = buffer.Size(a.Data.Plan)
	} else {
		if err := p.bindHost(a, value); err != nil {
			return err
		}
		size = a.Data.Size()
	}
	a.Constant, a.Align, a.Elem = p.Space == spec.Constant, p.align, max(p.Type.Size, a.Data.Plan.DevSize)
	switch most := p.device.Context.Device.ConstantMemory; {
	case size%a.Elem != 0 && a.Data.Plan.Group > 1:
		return fmt.Errorf("%d numbers are not a whole number of %v; make the length a multiple of %d",
			size/a.Data.Plan.DevSize, p.Type, a.Data.Plan.Group)
	case size%a.Elem != 0:
		return fmt.Errorf("%d bytes are not a whole number of %v, which takes %d", size, p.Type, a.Elem)
	case size == 0 && a.Receive && !empty:
		return errors.New("it is empty, and the kernel may write to it; give it its length, pass nil for NULL, or wrap it in ocl.In")
	case a.Constant && size > most:
		return fmt.Errorf("it takes %d bytes, and the device's constant memory holds %d; declare it global const", size, most)
	}
	return nil
}

func (p *param) bindHost(a *move.Arg, value any) (err error) {
	a.Kind = move.Host
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the pointer is nil; for NULL, pass an untyped nil")
	}
	switch value := value.(type) {
	case arg.Raw:
		a.Data = pack.Data{View: pack.Slice(value), Plan: pack.Bytes}
		return nil
	case mat.Matrix:
		if a.Data.View, err = MatrixView(value, a.Receive); err == nil {
			a.Data.Plan, err = p.plan(reflect.TypeFor[float64]())
		}
		return err
	case image.Image:
		return errors.New("an image is for a parameter such as image2d_t; for a pointer, pass its Pix")
	}
	if v.Kind() != reflect.Slice && v.Kind() != reflect.Pointer {
		return p.suggest(errors.New("a pointer takes a slice, a Go pointer, a Buffer or a gonum matrix"))
	}
	elem := v.Type().Elem()
	if v.Kind() == reflect.Pointer && elem.Kind() == reflect.Slice {
		return errors.New("pass the slice itself, not a pointer to it; the kernel's writes arrive in its elements")
	}
	a.Data.View = pack.Of(v)
	if a.Data.Plan, err = p.plan(elem); err != nil && v.Kind() == reflect.Pointer && elem.Kind() == reflect.Array {
		if flat, flatErr := p.plan(elem.Elem()); flatErr == nil { // the array is not one element, but several
			a.Data.Plan, err = flat, nil
		}
	}
	if err == nil && a.Receive && a.Data.Plan.Narrow != nil {
		return fmt.Errorf("%w, or, if the kernel only reads it, wrap it in ocl.In", p.suggest(a.Data.Plan.Narrow))
	}
	return err
}

// MatrixView returns a matrix's elements in row-major order: its own memory, or, unless it is to be written, a copy.
func MatrixView(m mat.Matrix, written bool) (view pack.View, err error) {
	defer recoverInto(&err)
	ok := true
	switch m := m.(type) {
	case *mat.Dense:
		raw := m.RawMatrix()
		view, ok = pack.Rows(raw.Data, raw.Rows, raw.Cols, raw.Stride)
	case *mat.VecDense:
		raw := m.RawVector()
		view, ok = pack.Rows(raw.Data, raw.N, 1, raw.Inc)
	default:
		if written {
			return view, errors.New("only a *mat.Dense or a *mat.VecDense can be written; declare the parameter const, or wrap the matrix in ocl.In")
		}
		if rows, cols := m.Dims(); rows != 0 && cols != 0 {
			return MatrixView(mat.DenseCopyOf(m), false)
		}
	}
	if !ok {
		return view, errors.New("its shape and stride do not fit its data")
	}
	return view, nil
}

func (p *param) bindBuffer(a *move.Arg, b *move.Buffer) error {
	if err := b.Usable(); err != nil {
		return err
	}
	if b.Device() != p.device {
		return move.ErrOtherDevice
	}
	stored := b.Plan()
	plan, err := p.plan(b.Elem())
	switch {
	case err != nil:
		return err
	case p.Type.Kind == spec.Void && stored.Scalar != spec.Opaque:
		plan = stored
	case plan.Scalar != stored.Scalar: // other differences are of padding, or of a struct, which the call makes good
		return fmt.Errorf("it is stored as %v, and a Buffer is not converted to %v; make it with UploadAs(rt, data, %s)",
			TypeOf(stored.Scalar), p.Type.Scalar(), LocalTypeFor(p.Type.Scalar()))
	}
	a.Kind, a.Buffer, a.Data.Plan, a.Private = move.Resident, b, plan, a.Marker == arg.In && p.Writable
	return nil
}
