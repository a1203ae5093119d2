package offload

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

// LAPACK implements lapack.Float64.
//
// A routine that takes a workspace needs none on the device. When it has succeeded, it calls gonum's with an lwork of -1, which
// only reports the best size in work[0].
type LAPACK struct {
	gonum.Implementation
	Device Device
}

// Dlange returns a norm of A. gonum finds the greatest sum of a row before each LU, which on one core takes as long as the LU
// does on the device. Here the host's cores share the rows.
func (impl LAPACK) Dlange(norm lapack.MatrixNorm, m, n int, a []float64, lda int, work []float64) (greatest float64) {
	matrix := viewOf(m, n, a, lda)
	if norm != lapack.MaxRowSum || min(m, n) <= 0 || !matrix.isValid() {
		return impl.Implementation.Dlange(norm, m, n, a, lda, work)
	}
	var mu sync.Mutex
	matrix.inBands(func(lo, hi int) {
		sum := impl.Implementation.Dlange(norm, hi-lo, n, a[lo*lda:], lda, nil)
		mu.Lock()
		defer mu.Unlock()
		greatest = math.Max(greatest, sum)
	})
	return greatest
}

// factorizationPays reports whether the device beats gonum at k steps that each update an m×n matrix.
func factorizationPays(m, n, k int) bool { return k >= 8 && float64(m)*float64(n)*float64(k) >= 1<<22 }

// reflectionPays is factorizationPays for QR. A CPU gains only by its products, and a narrow matrix has none.
func (impl LAPACK) reflectionPays(m, n, k int) bool {
	return factorizationPays(m, n, k) && (impl.Device.isGPU() || min(m, n) >= 64 && factorizationPays(m/4, n, k))
}

// eliminationPays is factorizationPays for LU, Cholesky and inverses, at which gonum is faster than at QR.
func (impl LAPACK) eliminationPays(m, n, k int) bool {
	if impl.Device.isGPU() {
		return factorizationPays(m, n, k/2)
	}
	return factorizationPays(m/8, n, k/2)
}

// hasWork reports whether a routine's workspace has the least size that gonum asks for.
func hasWork(work []float64, lwork, least int) bool {
	return lwork >= max(least, 1) && len(work) >= lwork
}
