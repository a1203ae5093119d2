// Package num does numeric work on an OpenCL device with no kernel to write: scripts, expressions and reductions, sorting, linear
// algebra and Fourier transforms.
//
//	err := num.Eval(rt, y, "exp(-0.5*x*x) / sqrt(2*M_PI)", num.Vars{"x": x})
//	positive, err := num.Sum[int](rt, num.Expr("x > 0", num.Vars{"x": x}))
//	err = num.Do(ctx, rt, "m[c] = mean[r](table[r,c])", num.Vars{"table": table, "m": m})
//
// A function takes the runtime first, then its destination, if it has one. An array is a slice, an *oclrun.Buffer, or a
// gonum vector or matrix, whose elements count in row-major order. It holds float32, float64, or integers of 32 or 64
// bits, and may have any length, zero included. A Buffer stays on the device, and counts as the type that it is stored
// as. A source is an array or an [Expression], which is computed as it is read and never stored. A source may also hold bools,
// and integers of 8 or 16 bits. Scripts and [Eval] also store those, and they, [Sum], [Dot] and [Norm] take complex numbers.
//
// Every function returns when its result is in place, and is safe for concurrent use: it holds its Buffers from start to
// end, and waits for the memory that it needs.
package num

// Number is the types that all the package's functions compute with.
type Number interface {
	~float32 | ~float64 | ~int32 | ~int64 | ~int | ~uint32 | ~uint64 | ~uint
}

// ordered is the types of a least or a greatest element, and summable those of a sum.
type (
	ordered interface {
		Number | ~int8 | ~int16 | ~uint8 | ~uint16
	}
	summable interface {
		ordered | ~complex64 | ~complex128
	}
)
