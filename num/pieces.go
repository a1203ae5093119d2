package num

import (
	"iter"
	"math"
)

// A reduction or a histogram adds each piece of its source to one result, in order. So its launches cannot be Split, as those
// of Eval are, and it cuts host arrays itself.

// alignment is a number of elements at whose multiples any device can begin a slice of a Buffer.
const alignment = 1024

// pieces cuts n elements into ranges (lo, hi) of at most most, each within one grain or of whole grains.
func pieces(n, grain, most int) iter.Seq2[int, int] {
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

// hostBytes returns the device memory that a launch takes for each element of an array.
func (a array) hostBytes() int {
	if a.onDevice() {
		return 0
	}
	return sizeOf(a.kind)
}

// hostBytes is array.hostBytes for all the arrays of a source.
func (s *source) hostBytes() (bytes int) {
	for a := range s.arrays() {
		bytes += a.hostBytes()
	}
	return bytes
}

// reducePieceBytes is enough to hide the wait at the end of a piece of host arrays.
const reducePieceBytes = 128 << 20

// reducePiece returns the most elements of src that one launch takes. It does not depend on the memory that is free, since the
// result depends on the pieces.
func (op operation) reducePiece(src *source) int {
	each := src.hostBytes()
	if each == 0 {
		return math.MaxInt / 2
	}
	return max(min(reducePieceBytes, op.MaxAlloc, op.MemoryLimit()/8)/each/alignment, 1) * alignment
}

// apart returns s with copies of the arrays that are at risk of being written before they have been read. Within one
// launch the engine sees to that, but not from one piece to the next.
func (op operation) apart(s source, atRisk func(array) bool) (_ source, err error) {
	s = s.mapArrays(func(a array) array {
		switch original := a; {
		case err != nil || !atRisk(a):
		case !a.onDevice():
			a.data.Host = a.data.Host.Clone()
		default:
			if a, err = op.scratchLike(a); err == nil {
				err = op.Copy(a.data, original.data)
			}
		}
		return a
	})
	return s, err
}

// bytesApart returns the scratch memory that apart takes.
func (s *source) bytesApart(atRisk func(array) bool) (bytes int) {
	for a := range s.arrays() {
		if a.onDevice() && atRisk(a) {
			bytes += a.bytes()
		}
	}
	return bytes
}
