package compute

import (
	"iter"
	"math"
)

// Alignment is a number of elements at whose multiples any device can begin a slice of a Buffer.
const Alignment = 1024

// Pieces cuts n elements into ranges (lo, hi) of at most most, each within one grain or of whole grains.
func Pieces(n, grain, most int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < n; lo = hi {
			if hi = lo + most/grain*grain; grain > most {
				hi = min(lo+most, (lo/grain+1)*grain)
			}
			if !yield(lo, min(hi, n)) {
				return
			}
		}
	}
}

// HostBytes returns the device memory that a launch takes for each element of an array.
func (a Array) HostBytes() int {
	if a.OnDevice() {
		return 0
	}
	return SizeOf(a.Kind)
}

// HostBytes is [Array.HostBytes] for all the arrays of a source.
func (s *Source) HostBytes() (bytes int) {
	for a := range s.arrays() {
		bytes += a.HostBytes()
	}
	return bytes
}

// ReducePieceBytes is enough to hide the wait at the end of a piece of host arrays.
const ReducePieceBytes = 128 << 20

// ReducePiece returns the most elements of src that one launch takes. It does not depend on the memory that is free, since the
// result depends on the pieces.
func (op Op) ReducePiece(src *Source) int {
	each := src.HostBytes()
	if each == 0 {
		return math.MaxInt / 2
	}
	return max(min(ReducePieceBytes, op.MaxAlloc, op.MemoryLimit()/8)/each/Alignment, 1) * Alignment
}
