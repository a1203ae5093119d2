package pack

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/spec"
)

// A run is a row of numbers in memory, stride bytes apart. It is untyped because the Go type is known only at run
// time; a Plan guarantees that the memory holds no pointers.
type run struct {
	at     unsafe.Pointer
	stride int
}

func (r run) skip(n int) run { return run{unsafe.Add(r.at, n*r.stride), r.stride} }

func nth[T any](r run, i int) *T { return (*T)(unsafe.Add(r.at, i*r.stride)) }

// A loop converts n numbers. It returns the index of the first that does not fit, or -1.
type loop func(dst, src run, n int) (bad int)

func sizeOf(k spec.Kind) int {
	switch k {
	case spec.Int16, spec.Uint16, spec.Float16:
		return 2
	case spec.Int32, spec.Uint32, spec.Float32:
		return 4
	case spec.Int64, spec.Uint64, spec.Float64:
		return 8
	}
	return 1
}

func isSigned(k spec.Kind) bool { return spec.Int8 <= k && k <= spec.Int64 }

// holds reports whether every value of kind from is within the range of kind to.
func holds(to, from spec.Kind) bool {
	switch {
	case from == to || from == spec.Bool:
		return true
	case to == spec.Bool || isSigned(from) && !isSigned(to):
		return false
	}
	return sizeOf(to) > sizeOf(from)
}

func loopFor(from, to spec.Kind) loop {
	switch {
	case from == to:
		return [...]loop{1: move[uint8], 2: move[uint16], 4: move[uint32], 8: move[uint64]}[sizeOf(to)]
	case from == spec.Float64 && to == spec.Float32:
		return narrow
	case from == spec.Float32 && to == spec.Float64:
		return widen
	case from == spec.Float32:
		return toHalves[float32]
	case from == spec.Float64:
		return toHalves[float64]
	case to == spec.Float32:
		return fromHalves[float32]
	case to == spec.Float64:
		return fromHalves[float64]
	}
	return [...]func(spec.Kind) loop{
		spec.Bool: loopFrom[uint8],
		spec.Int8: loopFrom[int8], spec.Int16: loopFrom[int16], spec.Int32: loopFrom[int32], spec.Int64: loopFrom[int64],
		spec.Uint8: loopFrom[uint8], spec.Uint16: loopFrom[uint16], spec.Uint32: loopFrom[uint32], spec.Uint64: loopFrom[uint64],
	}[from](to)
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func loopFrom[S integer](to spec.Kind) loop {
	return [...]loop{
		spec.Bool: toBools[S],
		spec.Int8: resize[S, int8], spec.Int16: resize[S, int16], spec.Int32: resize[S, int32], spec.Int64: resize[S, int64],
		spec.Uint8: resize[S, uint8], spec.Uint16: resize[S, uint16], spec.Uint32: resize[S, uint32], spec.Uint64: resize[S, uint64],
	}[to]
}

func move[T integer](dst, src run, n int) int {
	if size := int(unsafe.Sizeof(T(0))); dst.stride == size && src.stride == size {
		copy(unsafe.Slice((*byte)(dst.at), n*size), unsafe.Slice((*byte)(src.at), n*size))
		return -1
	}
	for i := range n {
		*nth[T](dst, i) = *nth[T](src, i)
	}
	return -1
}

func resize[S, D integer](dst, src run, n int) int {
	for i := range n {
		s := *nth[S](src, i)
		d := D(s)
		if S(d) != s || (s < 0) != (d < 0) {
			return i
		}
		*nth[D](dst, i) = d
	}
	return -1
}

func toBools[S integer](dst, src run, n int) int {
	for i := range n {
		s := *nth[S](src, i)
		if s != 0 && s != 1 {
			return i
		}
		*nth[bool](dst, i) = s == 1
	}
	return -1
}

// toFlags reads integers into Go bools. As in C, any value but zero is true.
func toFlags[S integer](dst, src run, n int) int {
	for i := range n {
		*nth[bool](dst, i) = *nth[S](src, i) != 0
	}
	return -1
}

var flagLoops = [...]loop{1: toFlags[uint8], 2: toFlags[uint16], 4: toFlags[uint32], 8: toFlags[uint64]}

func narrow(dst, src run, n int) int {
	const infinity = 0x7F800000 << 1 // without the sign
	for i := narrowMany(dst, src, n); i < n; i++ {
		s := *nth[float64](src, i)
		d := float32(s)
		if math.Float32bits(d)<<1 == infinity && !math.IsInf(s, 0) {
			return i
		}
		*nth[float32](dst, i) = d
	}
	return -1
}

func widen(dst, src run, n int) int {
	for i := widenMany(dst, src, n); i < n; i++ {
		*nth[float64](dst, i) = float64(*nth[float32](src, i))
	}
	return -1
}

func toHalves[S float32 | float64](dst, src run, n int) int {
	for i := range n {
		s := float64(*nth[S](src, i))
		h := toHalf(s)
		if h.IsInf(0) && !math.IsInf(s, 0) {
			return i
		}
		*nth[float16.Float16](dst, i) = h
	}
	return -1
}

// toHalf rounds x once. On the way it rounds to the float32 with an odd last bit, which never makes a false tie.
func toHalf(x float64) float16.Float16 {
	f := float32(x)
	b := math.Float32bits(f)
	if rounded := math.Abs(float64(f)); b&1 == 0 && rounded < math.Abs(x) {
		b++
	} else if b&1 == 0 && rounded > math.Abs(x) {
		b--
	}
	return float16.Fromfloat32(math.Float32frombits(b))
}

func fromHalves[D float32 | float64](dst, src run, n int) int {
	for i := range n {
		*nth[D](dst, i) = D(nth[float16.Float16](src, i).Float32())
	}
	return -1
}

func swapBytes(dst, src run, n int) int {
	for i := range n {
		*nth[uint16](dst, i) = bits.ReverseBytes16(*nth[uint16](src, i))
	}
	return -1
}
