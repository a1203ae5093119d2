package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/spec"
)

// Value writes v into dst, which is zeroed and as large as t, a scalar or a vector. One value can be judged by what
// it is, so the rules are freer than for a slice: 3 serves a float, and 1e6 an int.
func Value(dst []byte, t *spec.Type, v reflect.Value) error {
	if t.Kind != spec.Vector {
		return scalar(dst, t, v)
	}
	if goRank(v.Type()) == 0 {
		return fmt.Errorf("%v takes an array such as %s", t, t.GoType())
	}
	if _, n := lanesOf(v.Type()); n != t.Len {
		return fmt.Errorf("%v has %d lanes, not %d; pass a %s", t, t.Len, n, t.GoType())
	}
	if v.CanComplex() {
		if !t.Elem.Kind.IsFloat() {
			return fmt.Errorf("a complex number serves only a vector of floats; pass a %s", t.GoType())
		}
		return errors.Join(putFloat(dst, t.Elem.Kind, real(v.Complex())), putFloat(dst[t.Elem.Size:], t.Elem.Kind, imag(v.Complex())))
	}
	for i := range t.Len {
		if err := scalar(dst[i*t.Elem.Size:], t.Elem, v.Index(i)); err != nil {
			return fmt.Errorf("lane %d: %w", i, err)
		}
	}
	return nil
}

func scalar(dst []byte, t *spec.Type, v reflect.Value) error {
	if v.Type() == halfType {
		v = reflect.ValueOf(float16.Float16(v.Uint()).Float32())
	}
	if !t.Kind.IsFloat() {
		return putInteger(dst, t, v)
	}
	switch {
	case v.CanFloat():
		return putFloat(dst, t.Kind, v.Float())
	case v.CanInt():
		return putFloat(dst, t.Kind, float64(v.Int()))
	case v.CanUint():
		return putFloat(dst, t.Kind, float64(v.Uint()))
	}
	return fmt.Errorf("%v takes one Go float or integer", t)
}

func putFloat(dst []byte, kind spec.Kind, x float64) error {
	infinite := false
	switch kind {
	case spec.Float16:
		h := toHalf(x)
		binary.LittleEndian.PutUint16(dst, h.Bits())
		infinite = h.IsInf(0)
	case spec.Float32:
		binary.LittleEndian.PutUint32(dst, math.Float32bits(float32(x)))
		infinite = math.IsInf(float64(float32(x)), 0)
	default:
		binary.LittleEndian.PutUint64(dst, math.Float64bits(x))
	}
	if infinite && !math.IsInf(x, 0) {
		return fmt.Errorf("%v would become infinite as a %v; scale it, or use a wider type on the device", x, kind)
	}
	return nil
}

func putInteger(dst []byte, t *spec.Type, v reflect.Value) error {
	var bits uint64
	negative, fits := false, true
	switch {
	case v.CanInt():
		bits, negative = uint64(v.Int()), v.Int() < 0
	case v.CanUint():
		bits = v.Uint()
	case v.Kind() == reflect.Bool:
		if v.Bool() {
			bits = 1
		}
	case !v.CanFloat():
		return fmt.Errorf("%v takes one Go integer, whole float or bool", t)
	case v.Float() != math.Trunc(v.Float()):
		return fmt.Errorf("%v is not a whole number; round it, or make the parameter a float", v.Float())
	case v.Float() < 0:
		bits, negative, fits = uint64(int64(v.Float())), true, v.Float() >= math.MinInt64
	default:
		bits, fits = uint64(v.Float()), v.Float() < 1<<64
	}
	least, most := int64(0), uint64(math.MaxUint64)>>(64-8*t.Size)
	if isSigned(t.Kind) {
		most /= 2
		least = -int64(most) - 1
	}
	if !fits || negative && int64(bits) < least || !negative && bits > most {
		return fmt.Errorf("%v is out of range; %v takes %d to %d", v, t, least, most)
	}
	for i := range t.Size {
		dst[i] = byte(bits >> (8 * i))
	}
	return nil
}
