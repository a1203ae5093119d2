package offload

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/internal/compute/spectral"
	"github.com/oclrun/oclrun/spec"
)

// Dsyev sets w to the eigenvalues of a symmetric matrix, and may overwrite A with its eigenvectors.
func (impl LAPACK) Dsyev(jobz lapack.EVJob, uplo blas.Uplo, n int, a []float64, lda int, w, work []float64, lwork int) bool {
	matrix, wanted := viewOf(n, n, a, lda), jobz == lapack.EVCompute
	var vectors view[float64]
	if wanted {
		vectors = matrix
	}
	valid := (wanted || jobz == lapack.EVNone) && isTriangle(uplo) && hasWork(work, lwork, 3*n-1)
	done := lwork != -1 && decompose(impl.Device, request{"Dsyev", n, n, n, decompositionPays(n, n, wanted), valid},
		func(op compute.Op, to []compute.Matrix) error {
			return spectral.EigenSym(op, spec.Float64, to[0], to[1], turned(matrix.matrix(), uplo == blas.Upper))
		}, matrix, vectorOf(n, w), vectors)
	if done {
		lwork = -1
	}
	return impl.Implementation.Dsyev(jobz, uplo, n, a, lda, w, work, lwork) || done // its query returns false
}

// Dgesvd finds the singular values of A, and the vectors that the jobs ask for.
func (impl LAPACK) Dgesvd(jobU, jobVT lapack.SVDJob, m, n int, a []float64, lda int, s, u []float64, ldu int, vt []float64, ldvt int,
	work []float64, lwork int) bool {
	matrix, k := viewOf(m, n, a, lda), min(m, n)
	lefts, leftIsValid := vectorsFor(jobU, m, k)
	rights, rightIsValid := vectorsFor(jobVT, n, k)
	valid := leftIsValid && rightIsValid && min(ldu, ldvt) >= 1 && hasWork(work, lwork, max(3*k+max(m, n), 5*k))
	if lwork != -1 && decompose(impl.Device, request{"Dgesvd", m, n, k, decompositionPays(m, n, lefts+rights > 0), valid},
		func(op compute.Op, to []compute.Matrix) error {
			return spectral.SVD(op, spec.Float64, to[0], to[1], to[2], matrix.matrix())
		}, matrix, viewOf(m, lefts, u, ldu), vectorOf(k, s), viewOf(rights, n, vt, ldvt)) {
		lwork = -1
	}
	return impl.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
}

// vectorsFor returns how many singular vectors a job asks for, and whether gonum knows the job.
func vectorsFor(job lapack.SVDJob, all, thin int) (count int, isValid bool) {
	count, isValid = map[lapack.SVDJob]int{lapack.SVDAll: all, lapack.SVDStore: thin, lapack.SVDNone: 0}[job]
	return count, isValid
}

// decompositionPays is factorizationPays for a routine that takes gonum longer. Vectors double its time for a tall matrix, and
// take it several times as long for a square one.
func decompositionPays(m, n int, vectors bool) bool {
	long, k := max(m, n), min(m, n)
	if vectors {
		long = 2*long + 6*k
	}
	return factorizationPays(long, k, k)
}

// decompose is try for work that fills a matrix for each of the outputs. It gets an empty one for an output that has no elements.
func decompose(d Device, r request, work func(compute.Op, []compute.Matrix) error, a view[float64], outputs ...view[float64]) bool {
	isEmpty := func(v view[float64]) bool { return v.rows*v.cols == 0 }
	var held results[float64]
	done := try(d, r, func(op compute.Op) error {
		held = nil // of an attempt with larger groups
		to := make([]compute.Matrix, len(outputs))
		for i, v := range outputs {
			if !isEmpty(v) {
				to[i] = held.hold(v, factor.All)
			}
		}
		return work(op, to)
	}, append(slices.DeleteFunc(slices.Clone(outputs), isEmpty), a)...)
	return held.finish(done)
}
