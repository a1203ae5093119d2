package offload

import (
	"gonum.org/v1/gonum/blas"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
)

// The upper factor is the transpose of the lower, so each routine here serves both.

// Dpotrf overwrites a triangle of A with its Cholesky factor, and reports whether there is one. If there is none, gonum runs
// instead, so that A is left as gonum leaves it.
func (impl LAPACK) Dpotrf(ul blas.Uplo, n int, a []float64, lda int) bool {
	matrix := viewOf(n, n, a, lda)
	return solve(impl.Device, request{"Dpotrf", n, n, n, impl.eliminationPays(n, n/2, n), isTriangle(ul)}, func(s *solver[float64]) {
		var l compute.Matrix
		l, s.Err = s.CholeskyOf(s.lower(matrix, ul), 0)
		s.store(matrix, turned(l, ul == blas.Upper), partOf(ul, blas.NonUnit))
	}, matrix) || impl.Implementation.Dpotrf(ul, n, a, lda)
}

// Dpotrs sets B to A⁻¹·B, given the factor of Dpotrf.
func (impl LAPACK) Dpotrs(ul blas.Uplo, n, nrhs int, a []float64, lda int, b []float64, ldb int) {
	matrix, sides := viewOf(n, n, a, lda), viewOf(n, nrhs, b, ldb)
	if !solve(impl.Device, request{"Dpotrs", n, nrhs, n, impl.Device.substitutionPays(n, nrhs), isTriangle(ul)}, func(s *solver[float64]) {
		x := s.clone(sides)
		s.SolveCholesky(x, s.lower(matrix, ul))
		s.store(sides, x, factor.All)
	}, matrix, sides) {
		impl.Implementation.Dpotrs(ul, n, nrhs, a, lda, b, ldb)
	}
}

// Dpotri overwrites the factor of Dpotrf with the same triangle of A⁻¹, and reports whether there is one.
func (impl LAPACK) Dpotri(ul blas.Uplo, n int, a []float64, lda int) bool {
	matrix := viewOf(n, n, a, lda)
	return impl.invert("Dpotri", matrix, partOf(ul, blas.NonUnit), isTriangle(ul), func(s *solver[float64], x compute.Matrix) {
		s.SolveCholesky(x, s.lower(matrix, ul))
	}) || impl.Implementation.Dpotri(ul, n, a, lda)
}

// lower loads a matrix, turned so that the named triangle is the lower.
func (s *solver[T]) lower(v view[T], ul blas.Uplo) compute.Matrix {
	return turned(s.load(v), ul == blas.Upper)
}
