package num

// This file describes the values in Vars to the compiler of scripts, and finds the memories that they lie in.

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/compiled"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

// A binding is the value of one of a script's names.
type binding struct {
	name    string
	value   any
	data    operand.Array
	written bool
	// rowAxis is the axis that steps from one row of a gonum view to the next, or -1 if a Shaped has given it other axes.
	rowAxis int
}

func (x *execution) bind(s *parsedScript, vars Vars) error {
	x.variables, x.bindings, x.Numbers = zeroed(x.variables, len(s.Names)), zeroed(x.bindings, len(s.Names)), zeroed(x.Numbers, len(s.Names))
	for i, name := range s.Names {
		value, found := vars[name]
		if !found {
			continue
		}
		if meaning := expr.Reserved(name); meaning != "" && name != expr.Index {
			return reservedError(name, meaning)
		}
		v, b := &x.variables[i], &x.bindings[i]
		b.name, b.value, b.written, x.Numbers[i] = name, value, s.written[i], value
		if err := x.describe(v, b, value, s.written[i]); err != nil {
			return err
		}
		if v.Single = v.Single && !s.isExpression; !s.structural[i] {
			v.Value, v.Known = 0, false
		}
		if v.Class != script.Number {
			if err := x.addMemory(i, s.written[i]); err != nil {
				return err
			}
		}
	}
	for i := range x.variables {
		if err := x.locate(&x.variables[i], &x.bindings[i]); err != nil {
			return err
		}
	}
	return nil
}

// zeroed returns n zeros, in old's memory if that has room.
func zeroed[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

func isNumber(k reflect.Kind) bool {
	return reflect.Bool <= k && k <= reflect.Complex128 && k != reflect.Uintptr
}

// describe fills in all of v but its place in a memory.
func (x *execution) describe(v *script.Variable, b *binding, value any, written bool) error {
	switch wrapper := value.(type) {
	case Shaped:
		return x.describeShaped(v, b, wrapper, written)
	case mat.Transpose:
		err := x.describe(v, b, wrapper.Matrix, written)
		b.transpose(v)
		return err
	}
	r := reflect.ValueOf(value)
	switch to := reflect.Indirect(r); {
	case isNumber(r.Kind()):
		describeNumber(v, r)
		return nil
	case isNumber(to.Kind()):
		v.Class, v.Kind, v.Complex = script.Pointer, pack.ScalarKind(to.Type()), compute.IsComplex(to.Type())
		if b.data = (operand.Array{Elem: to.Type(), Len: 1, Host: pack.Of(r)}); v.Kind.IsFloat() {
			v.Kind = min(max(v.Kind, spec.Float32), x.Op.WidestFloat())
		}
		return nil
	case r.Kind() == reflect.Pointer && to.Kind() == reflect.Slice:
		err := x.describeArray(v, b, to.Interface(), written)
		if written && to.Len() == 0 {
			v.Class, v.Rank = script.Unsized, 0
		}
		return err
	}
	return x.describeArray(v, b, value, written)
}

func describeNumber(v *script.Variable, r reflect.Value) {
	v.Class, v.Kind, v.Complex = script.Number, pack.ScalarKind(r.Type()), compute.IsComplex(r.Type())
	switch {
	case v.Kind == spec.Float16:
		v.Kind = spec.Float32
	case r.CanInt():
		v.Value, v.Known = r.Int(), true
	case r.CanUint():
		v.Value, v.Known = int64(r.Uint()), r.Uint() <= math.MaxInt64
	}
}

func (x *execution) describeArray(v *script.Variable, b *binding, value any, written bool) error {
	a, dims, err := operation{x.Op}.describe(value, written)
	if err != nil {
		return variableError(b.name, b.value, err)
	}
	b.data, v.Kind = a.Data, a.Kind
	v.Class, v.Complex, v.Rank, v.Dims[0], v.Strides[0] = script.Array, compute.IsComplex(b.data.Elem), 1, b.data.Len, 1
	isGonum := operand.IsGonum(value)
	if v.Flat, v.Single = !isGonum, b.data.OnDevice() && b.data.Len == 1; isGonum && !isVector(value) {
		v.Rank, v.Dims[0], v.Dims[1], v.Strides[0], v.Strides[1] = 2, dims.Rows, dims.Cols, dims.Cols, 1
	}
	if written && isEmptyGonum(b.value) {
		v.Class = script.Unsized
	}
	return nil
}

func (x *execution) describeShaped(v *script.Variable, b *binding, s Shaped, written bool) error {
	err := x.describeArray(v, b, s.data, written)
	if err == nil {
		err = s.check(b.name, b.data.Len)
	}
	if err != nil {
		return err
	}
	v.Rank, v.Dims, v.Flat, v.Single, b.rowAxis = s.axes, s.dims, false, false, -1
	for axis, step := s.axes-1, 1; axis >= 0; axis-- {
		v.Strides[axis], step = step, step*s.dims[axis]
	}
	if s.transposed {
		b.transpose(v)
	}
	return nil
}

func (b *binding) transpose(v *script.Variable) {
	slices.Reverse(v.Dims[:v.Rank])
	slices.Reverse(v.Strides[:v.Rank])
	if b.rowAxis >= 0 {
		b.rowAxis = v.Rank - 1 - b.rowAxis
	}
}

// addMemory gives a variable a memory: all of a Buffer, or some of the host's. Those that overlap in the host's memory
// get one that spans them all, so that each statement sees what the earlier ones wrote.
func (x *execution) addMemory(variable int, written bool) error {
	v, b := &x.variables[variable], &x.bindings[variable]
	m := compiled.Memory{Array: compute.Array{Kind: v.Kind, Data: b.data}, Name: b.name, Written: written, Pointer: v.Class == script.Pointer}
	shares := x.Op.Traits.Has(trait.SharedMemory)
	if m.OnDevice() {
		m.Data.Start, m.Data.Len = 0, m.Data.Storage.Len()
	} else if shares && !written && m.Grain() > 1 && b.rowAxis >= 0 { // a view is read in place, gaps and all
		span(&m, m.Data.Host)
	}
	v.Memory = len(x.Memories)
	for other := 0; other < len(x.Memories); other++ {
		o := &x.Memories[other]
		same := m.Data.Len > 0 && m.Data.Same(&o.Data)
		if matters := shares || m.Written || o.Written; !same && (!matters || !m.Data.Overlaps(&o.Data)) {
			continue
		}
		if m.Kind != o.Kind || m.Data.Elem.Size() != o.Data.Elem.Size() {
			return fmt.Errorf("%s and %s overlap, and hold different types; pass separate memory", o.Name, b.name)
		}
		if !same {
			span(&m, m.Data.Host, o.Data.Host)
		}
		m.Written, m.Pointer, *o = m.Written || o.Written, m.Pointer && o.Pointer, compiled.Memory{}
		for i := range x.variables[:variable] {
			if x.variables[i].Memory == other {
				x.variables[i].Memory = v.Memory
			}
		}
		other = -1 // the larger span may overlap one that has been passed
	}
	m.N = m.Data.Len
	x.Memories = append(x.Memories, m)
	return nil
}

func span(m *compiled.Memory, views ...pack.View) {
	m.Data.Host = pack.Span(views...)
	m.Data.Len = m.Data.Host.Size() / int(m.Data.Elem.Size())
}

// locate says where a variable is in its memory.
func (x *execution) locate(v *script.Variable, b *binding) error {
	if v.Class == script.Absent || v.Class == script.Number {
		v.Memory = 0
		return nil
	}
	m, size := &x.Memories[v.Memory], int(b.data.Elem.Size())
	v.Offset, v.Whole = b.data.Start, m.Data.Same(&b.data)
	if v.Whole || m.OnDevice() {
		return nil
	}
	if v.Offset = b.data.Host.After(m.Data.Host) / size; b.data.Host.RowBytes() > 0 && b.rowAxis < 0 {
		return fmt.Errorf("%s is a view with gaps that has been given another shape, and it overlaps another variable; pass the view itself", b.name)
	} else if b.data.Host.RowBytes() > 0 {
		v.Strides[b.rowAxis], x.gaps = b.data.Host.Stride()/size, append(x.gaps, v.Memory)
	}
	return nil
}

func (x *execution) checkNumbers() error {
	for i := range x.Plan.Steps {
		for _, n := range x.Plan.Steps[i].Numbers {
			if err := checkFits(x.bindings[n.Variable].name, x.Number(n), n.Kind); err != nil {
				return err
			}
		}
	}
	return nil
}

// sizeResults gives the empty variables the shapes that the script calls for.
func (x *execution) sizeResults() error {
	for i, v := range x.Plan.Sized {
		b, n := &x.bindings[i], grid.Product(v.Dims[:v.Rank])
		if n == 0 {
			continue
		}
		if err := checkHostSize(b.name, n, b.data.Elem); err != nil {
			return err
		}
		sized := b.value
		if operand.IsGonum(sized) {
			x.undo = append(x.undo, resize(sized, v.Dims[0], n/v.Dims[0]).Reset)
		} else {
			slice := reflect.ValueOf(sized).Elem()
			empty := reflect.ValueOf(slice.Interface())
			slice.Set(reflect.MakeSlice(slice.Type(), n, n))
			sized, x.undo = slice.Interface(), append(x.undo, func() { slice.Set(empty) })
		}
		m := &x.Memories[v.Memory]
		m.Data, _, _ = operand.Of(sized, true) // it has been an operand while it was empty
		m.N = n
	}
	return nil
}

// maxSized is the most bytes that a script allocates for a result. Go ends the program if it cannot have them, so a mistaken
// shape must not get that far.
const maxSized = min(1<<35, math.MaxInt)

func checkHostSize(name string, n int, elem reflect.Type) error {
	if bytes := float64(n) * float64(elem.Size()); bytes > maxSized {
		return fmt.Errorf("%s would take %.0f bytes, which is too many to allocate for an empty variable; pass it with its size", name, bytes)
	}
	return nil
}
