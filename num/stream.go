package num

import (
	"cmp"
	"iter"
	"math"
	"sync"

	"github.com/oclrun/oclrun/internal/trait"
)

const (
	// inFlight pieces go through a discrete GPU at once, so that one is fetched while another is sent.
	inFlight = 4
	// mapPieceBytes is what a piece takes of each array: enough to hide the wait at its end.
	mapPieceBytes = 32 << 20
)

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
	if a.onDevice() || a.data.Elem == nil {
		return 0
	}
	return sizeOf(a.kind)
}

// hostBytes is array.hostBytes for all the arrays of a source, and returns their number too.
func (s *source) hostBytes() (bytes, arrays int) {
	for a := range s.arrays() {
		bytes, arrays = bytes+a.hostBytes(), arrays+1
	}
	return bytes, arrays
}

// anyLength is the size of a piece if the arrays are all on the device.
const anyLength = math.MaxInt / 2 / inFlight

// pieceWithin returns how many elements, each of so many bytes, a launch can take with an amount of the device's memory.
func pieceWithin(bytes, each int) int {
	if each == 0 {
		return anyLength
	}
	return max(bytes/each/alignment, 1) * alignment
}

// mapPiece returns the most elements in a piece for inPieces. src may be nil, and dst the zero array.
func (op operation) mapPiece(src *source, dst array) int {
	each, arrays := src.hostBytes()
	if each += dst.hostBytes(); each == 0 {
		return anyLength
	}
	return pieceWithin(min(mapPieceBytes*(arrays+1), op.MaxAlloc, op.FreeMemory()/(2*inFlight)), each)
}

// inPieces calls work for each of the pieces, in any order, and stops at a failure.
func (op operation) inPieces(n, grain, most int, work func(lo, hi int) error) (err error) {
	if n <= most {
		return work(0, n)
	}
	workers := 1
	if op.Traits.Has(trait.Discrete) {
		workers = inFlight
	}
	// Each piece takes an outcome from the channel, and leaves its own.
	outcomes := make(chan error, workers)
	for range workers {
		outcomes <- nil
	}
	var wg sync.WaitGroup
	for lo, hi := range pieces(n, grain, most) {
		if err = <-outcomes; err != nil {
			break
		}
		wg.Go(func() { outcomes <- work(lo, hi) })
	}
	wg.Wait()
	for len(outcomes) > 0 {
		err = cmp.Or(err, <-outcomes)
	}
	return err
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
