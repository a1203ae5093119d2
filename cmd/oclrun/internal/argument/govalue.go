package argument

import (
	"encoding/binary"
	"reflect"
	"strconv"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// isRaw reports whether only bytes can stand for a type: void, or a union, or a struct with one in it.
func isRaw(t *spec.Type) bool { return t.Kind == spec.Void || t.GoType() == "" }

// elementOf returns the type in which a t is read and printed.
func elementOf(t *spec.Type) *spec.Type {
	switch {
	case !isRaw(t):
		return t
	case t.Size <= 1:
		return array.Scalar(spec.Uint8)
	}
	return array.Repeat(array.Scalar(spec.Uint8), t.Size)
}

func marked(memory any, t *spec.Type) any {
	if isRaw(t) {
		return ocl.Raw(memory.([]byte))
	}
	return memory
}

var goScalars = [...]any{
	spec.Bool: false,
	spec.Int8: int8(0), spec.Int16: int16(0), spec.Int32: int32(0), spec.Int64: int64(0),
	spec.Uint8: uint8(0), spec.Uint16: uint16(0), spec.Uint32: uint32(0), spec.Uint64: uint64(0),
	spec.Float16: float16.Float16(0), spec.Float32: float32(0), spec.Float64: float64(0),
}

// goType returns a type that the library passes for a t with no conversion of its numbers.
func goType(t *spec.Type) reflect.Type {
	switch {
	case array.IsComplex(t) && t.Elem.Kind == spec.Float32:
		return reflect.TypeFor[complex64]()
	case array.IsComplex(t):
		return reflect.TypeFor[complex128]()
	case t.Elem != nil:
		return reflect.ArrayOf(t.Len, goType(t.Elem))
	case t.Kind != spec.Struct:
		return reflect.TypeOf(goScalars[t.Kind])
	}
	fields := make([]reflect.StructField, len(t.Members))
	for i, m := range t.Members {
		// A name that no member has, so that the library pairs them by position.
		fields[i] = reflect.StructField{Name: "Ω" + strconv.Itoa(i), Type: goType(m.Type)}
	}
	return reflect.StructOf(fields)
}

// toGo returns a slice of a's elements.
func toGo(a array.Array, raw bool) (any, error) {
	if raw {
		return a.Data, nil
	}
	if a.Elem.Kind == spec.Vector && a.Elem.Len != 3 {
		a = a.Flat() // which encoding/binary copies without reflection
	}
	slice := reflect.MakeSlice(reflect.SliceOf(goType(a.Elem)), a.Len(), a.Len()).Interface()
	_, err := binary.Decode(a.Data, binary.LittleEndian, slice)
	return slice, err
}

// oneToGo returns a's only element.
func oneToGo(a array.Array) (any, error) {
	value := reflect.New(goType(a.Elem))
	_, err := binary.Decode(a.Data, binary.LittleEndian, value.Interface())
	return value.Elem().Interface(), err
}

// fromGo is the reverse of toGo.
func fromGo(layout array.Array, slice any) (a array.Array, err error) {
	layout.Data, err = binary.Append(nil, binary.LittleEndian, slice)
	return layout, err
}
