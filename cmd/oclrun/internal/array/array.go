// Package array holds the numbers that pass between the command's files and a kernel, and converts them without loss.
package array

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// An Array is a block of elements in row-major order. Their numbers are little-endian and packed: there is no padding,
// whatever Elem says of sizes and offsets.
type Array struct {
	Elem  *spec.Type // made of numbers and bools alone
	Shape []int      // none, for a single element
	Data  []byte
}

// New returns an array of zeros.
func New(elem *spec.Type, shape ...int) Array {
	return Array{elem, shape, make([]byte, Count(shape)*Size(elem))}
}

// Len returns the number of elements.
func (a Array) Len() int { return Count(a.Shape) }

// Element returns the bytes of element i.
func (a Array) Element(i int) []byte {
	size := len(a.Data) / a.Len()
	return a.Data[i*size : (i+1)*size]
}

// Row returns the part of a whose first index is i.
func (a Array) Row(i int) Array {
	size := len(a.Data) / a.Shape[0]
	return Array{a.Elem, a.Shape[1:], a.Data[i*size : (i+1)*size]}
}

// Number returns a field of element i.
func (a Array) Number(i int, f Field) Number {
	return Number{f.Kind, a.Element(i)[f.At:][:Scalar(f.Kind).Size]}
}

// Flat returns a with the lanes of its elements as further dimensions.
func (a Array) Flat() Array {
	for ; a.Elem.Elem != nil; a.Elem = a.Elem.Elem {
		a.Shape = append(slices.Clip(a.Shape), a.Elem.Len)
	}
	return a
}

// Count returns the number of elements in a shape. It saturates.
func Count(shape []int) int {
	n := 1
	for _, size := range shape {
		n = grid.Mul(n, size)
	}
	return n
}

var scalars = func() (types [spec.Float64 + 1]*spec.Type) {
	for kind := spec.Bool; kind <= spec.Float64; kind++ {
		types[kind] = spec.Builtin(kind.String())
	}
	return types
}()

// Scalar returns the type of a bool, integer or float kind.
func Scalar(kind spec.Kind) *spec.Type { return scalars[kind] }

// Repeat returns the type of n elems.
func Repeat(elem *spec.Type, n int) *spec.Type {
	return &spec.Type{Kind: spec.Array, Elem: elem, Len: n}
}

const complexName = "complex"

// Complex returns the type of a pair of floats that is one complex number.
func Complex(kind spec.Kind) *spec.Type {
	pair := Repeat(Scalar(kind), 2)
	pair.Name = complexName
	return pair
}

// IsComplex reports whether t is a type that Complex has returned.
func IsComplex(t *spec.Type) bool { return t.Kind == spec.Array && t.Name == complexName }

// Size returns the bytes of a packed t.
func Size(t *spec.Type) int {
	switch {
	case t.Elem != nil:
		return t.Len * Size(t.Elem)
	case t.Kind != spec.Struct:
		return t.Size
	}
	size := 0
	for _, m := range t.Members {
		size += Size(m.Type)
	}
	return size
}

// A Field is one number in an element.
type Field struct {
	Name string // such as "speed[2]"; "" if the element is the number
	Kind spec.Kind
	At   int // in bytes
}

// Fields lists the numbers in a t.
func Fields(t *spec.Type) []Field {
	var fields []Field
	at := 0
	var visit func(t *spec.Type, name string)
	visit = func(t *spec.Type, name string) {
		for i := range t.Len {
			visit(t.Elem, fmt.Sprintf("%s[%d]", name, i))
		}
		if name != "" && t.Kind == spec.Struct {
			name += "."
		}
		for _, m := range t.Members {
			visit(m.Type, name+m.Name)
		}
		if t.Elem == nil && t.Kind != spec.Struct {
			fields = append(fields, Field{name, t.Kind, at})
			at += t.Size
		}
	}
	visit(t, "")
	return fields
}

// Names returns the names of fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}
