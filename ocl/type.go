// Package ocl holds the nouns of oclrun: element types, local memory, argument markers, ranges, images, platforms,
// devices and OpenCL's status codes. The verbs are in package oclrun.
package ocl

import "strconv"

// A Type is an element type, for local memory or for the storage of a Buffer. The zero Type is not valid.
type Type uint8

// The element types. R's clLocal modes "byte", "numeric", "single", "double" and "integer" are Byte, Numeric, Float32,
// Float64 and Int32.
const (
	Byte    Type = iota + 1 // untyped bytes
	Numeric                 // Float32 or Float64, by the precision
	Auto                    // the parameter's own element type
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
)

var typeNames = [...]string{
	Byte: "byte", Numeric: "numeric", Auto: "auto",
	Int8: "int8", Int16: "int16", Int32: "int32", Int64: "int64",
	Uint8: "uint8", Uint16: "uint16", Uint32: "uint32", Uint64: "uint64",
	Float16: "float16", Float32: "float32", Float64: "float64",
}

// String returns the type's name in lower case, such as "float32".
func (t Type) String() string {
	if t < Byte || t > Float64 {
		return "Type(" + strconv.Itoa(int(t)) + ")"
	}
	return typeNames[t]
}
