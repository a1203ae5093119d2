package histogram

import (
	"iter"

	"github.com/oclrun/oclrun/internal/compute"
)

// All groups add to one table, which the engine's pieces do not allow. So a histogram cuts its host arrays itself.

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

// pieceBytes is enough to hide the wait at the end of a piece.
const pieceBytes = 128 << 20

// pieceOf returns the most elements of x that one launch takes.
func pieceOf(op compute.Op, x *compute.Source) int {
	const most = 1 << 30 // for the work-groups' counters
	each := x.HostBytes()
	if each == 0 {
		return most
	}
	return max(min(pieceBytes, op.MaxAlloc, op.MemoryLimit()/8)/each/compute.Alignment, 1) * compute.Alignment
}
