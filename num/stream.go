package num

import (
	"cmp"
	"iter"
	"math"
	"reflect"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/move"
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

// hostBytes returns the device memory that a call takes for each element of the arrays.
func hostBytes(arrays []array) (bytes int) {
	for _, a := range arrays {
		if !a.onDevice() {
			bytes += sizeOf(a.kind)
		}
	}
	return bytes
}

// pieceWithin returns how many elements of the arrays a call can take with so many bytes of the device's memory.
func pieceWithin(bytes int, arrays []array) int {
	each := hostBytes(arrays)
	if each == 0 {
		return math.MaxInt / 2
	}
	return max(bytes/each/alignment, 1) * alignment
}

// mapPiece returns the most elements in a piece for inPieces.
func mapPiece(rt *oclrun.Runtime, arrays []array) int {
	device := moverOf(rt)
	stats, _ := device.Stats()
	return pieceWithin(min(mapPieceBytes*len(arrays), hardware(rt).MaxAlloc, (device.Limit-stats.Live)/(2*inFlight)), arrays)
}

// inPieces calls work for each of the pieces, in any order, and stops at a failure.
func inPieces(rt *oclrun.Runtime, n, grain, most int, work func(lo, hi int) error) (err error) {
	if n <= most {
		return work(0, n)
	}
	workers := 1
	if moverOf(rt).Strategy == move.Staging {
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

// apartFrom returns s with copies of the arrays that are at risk of being written before they have been read. Within one
// call the runtime sees to that, but not from one piece to the next.
func (s source) apartFrom(rt *oclrun.Runtime, atRisk func(array) bool, copies *scratch) (source, error) {
	return s.mapArrays(s.shape, s.base, func(a array) (array, error) {
		switch {
		case !atRisk(a):
			return a, nil
		case a.flat.IsValid():
			a.flat = reflect.AppendSlice(reflect.Zero(a.flat.Type()), a.flat)
			return a, nil
		case !a.onDevice():
			return generalArray(mat.DenseCopyOf(a.arg().(*mat.Dense)).RawMatrix()), nil
		}
		b, err := copies.takeLike(rt, a)
		if err != nil {
			return a, err
		}
		return b, b.buffer.CopyFrom(a.buffer)
	})
}
