// Package spec describes what a kernel asks for: its parameters, their types and layouts as the device's compiler
// sees them, and the Go types that fit. It is plain data, and never calls a driver.
package spec

import (
	"slices"
	"strconv"
	"strings"
)

// A Kind is the class of an OpenCL C type, with typedefs resolved.
type Kind uint8

// The kinds of type.
const (
	Opaque Kind = iota // a union, or anything else whose parts are unknown: it takes ocl.Raw
	Void
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float16
	Float32
	Float64
	Vector
	Array
	Struct
	Image
	Sampler
)

var kinds = [...]struct {
	c, goType string
	size      int
}{
	Opaque:  {"opaque", "", 0},
	Void:    {"void", "byte", 1},
	Bool:    {"bool", "bool", 1},
	Int8:    {"char", "int8", 1},
	Int16:   {"short", "int16", 2},
	Int32:   {"int", "int32", 4},
	Int64:   {"long", "int64", 8},
	Uint8:   {"uchar", "uint8", 1},
	Uint16:  {"ushort", "uint16", 2},
	Uint32:  {"uint", "uint32", 4},
	Uint64:  {"ulong", "uint64", 8},
	Float16: {"half", "float32", 2},
	Float32: {"float", "float32", 4},
	Float64: {"double", "float64", 8},
	Vector:  {"vector", "", 0},
	Array:   {"array", "", 0},
	Struct:  {"struct", "", 0},
	Image:   {"image", "image.Image", 0},
	Sampler: {"sampler_t", "ocl.Sampler", 0},
}

// String returns the kind's name in OpenCL C, such as "uint".
func (k Kind) String() string {
	if int(k) >= len(kinds) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kinds[k].c
}

// IsInteger reports whether k is one of Int8 to Uint64.
func (k Kind) IsInteger() bool { return Int8 <= k && k <= Uint64 }

// IsFloat reports whether k is Float16, Float32 or Float64.
func (k Kind) IsFloat() bool { return Float16 <= k && k <= Float64 }

// A Type is an OpenCL C type.
type Type struct {
	Name    string // as the source spells it, which may be a typedef
	Kind    Kind
	Size    int // in bytes, padding included; 1 for Void, and 0 where it is not known
	Align   int
	Elem    *Type    // of a Vector or an Array
	Len     int      // lanes of a Vector, elements of an Array
	Members []Member // of a Struct
	Enum    bool     // an integer that the source declares as an enum
}

// A Member is a part of a struct.
type Member struct {
	Name   string
	Offset int // in bytes
	Type   *Type
}

// Builtin returns the scalar, vector or void type that OpenCL C calls name, or nil.
func Builtin(name string) *Type {
	base := strings.TrimRight(name, "0123456789")
	for k := Void; k <= Float64; k++ {
		if kinds[k].c != base {
			continue
		}
		scalar := &Type{Name: base, Kind: k, Size: kinds[k].size, Align: kinds[k].size}
		if base == name {
			return scalar
		}
		if suffix := name[len(base):]; k > Bool && slices.Contains([]string{"2", "3", "4", "8", "16"}, suffix) {
			lanes, _ := strconv.Atoi(suffix)
			size := (lanes + lanes%2) * scalar.Size // three lanes take the room of four
			return &Type{Name: name, Kind: Vector, Size: size, Align: size, Elem: scalar, Len: lanes}
		}
	}
	return nil
}

// String returns the type with its typedef resolved: "float4" for a typedef of float4. A struct, like any other type
// that has no built-in name, keeps its own.
func (t *Type) String() string {
	switch t.Kind {
	case Vector:
		return t.Elem.String() + strconv.Itoa(t.Len)
	case Array:
		dims := ""
		for ; t.Kind == Array; t = t.Elem {
			dims += "[" + strconv.Itoa(t.Len) + "]"
		}
		return t.String() + dims
	case Struct, Opaque, Image:
		return t.Name
	}
	return t.Kind.String()
}

// Scalar returns the type of the lanes or elements of a vector or array, however nested, and any other type itself.
func (t *Type) Scalar() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}
