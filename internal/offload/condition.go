package offload

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
)

// gonum estimates a condition number after every factorization. On the host, that would take longer than the factorization.

// Dgecon estimates the reciprocal of A's condition number, given its norm and the factorization of Dgetrf.
func (impl LAPACK) Dgecon(norm lapack.MatrixNorm, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	inverse, ok := impl.inverseNorm("Dgecon", norm, viewOf(n, n, a, lda), isPositive(anorm) && len(work) >= 4*n, work, iwork,
		func(s *solver[float64], x, lu compute.Matrix, transpose bool) {
			first, second := factor.UnitLower, factor.Upper
			if transpose {
				first, second = second, first
			}
			s.substitute(x, lu, first, transpose)
			s.substitute(x, lu, second, transpose)
		})
	if !ok {
		return impl.Implementation.Dgecon(norm, n, a, lda, anorm, work, iwork)
	}
	return 1 / inverse / anorm
}

// Dpocon is Dgecon for the factor of Dpotrf.
func (impl LAPACK) Dpocon(ul blas.Uplo, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	inverse, ok := impl.inverseNorm("Dpocon", lapack.MaxColumnSum, viewOf(n, n, a, lda), isPositive(anorm) && isTriangle(ul), work, iwork,
		func(s *solver[float64], x, t compute.Matrix, _ bool) { s.SolveCholesky(x, turned(t, ul == blas.Upper)) })
	if !ok {
		return impl.Implementation.Dpocon(ul, n, a, lda, anorm, work, iwork)
	}
	return 1 / inverse / anorm
}

// Dtrcon estimates the reciprocal of a triangle's condition number.
func (impl LAPACK) Dtrcon(norm lapack.MatrixNorm, ul blas.Uplo, diag blas.Diag, n int, a []float64, lda int, work []float64, iwork []int) float64 {
	inverse, ok := impl.inverseNorm("Dtrcon", norm, viewOf(n, n, a, lda), isTriangle(ul) && isDiagonal(diag), work, iwork,
		func(s *solver[float64], x, t compute.Matrix, transpose bool) {
			s.substitute(x, t, partOf(ul, diag), transpose)
		})
	if !ok {
		return impl.Implementation.Dtrcon(norm, ul, diag, n, a, lda, work, iwork)
	}
	return 1 / inverse / impl.Dlantr(norm, ul, diag, n, n, a, lda, work)
}

// inverseNorm runs gonum's estimator of the norm of A⁻¹. That asks, a few times, for a vector x to be set to A⁻¹·x or A⁻ᵀ·x,
// which divide does with the factors.
func (impl LAPACK) inverseNorm(routine string, norm lapack.MatrixNorm, factors view[float64], valid bool, work []float64, iwork []int,
	divide func(s *solver[float64], x, factors compute.Matrix, transpose bool)) (estimate float64, ok bool) {
	n := factors.rows
	valid = valid && (norm == lapack.MaxColumnSum || norm == lapack.MaxRowSum) && len(work) >= 3*n && len(iwork) >= n
	ok = solve(impl.Device, request{routine, n, 1, n, impl.Device.substitutionPays(n, 1), valid}, func(s *solver[float64]) {
		loaded, x, host := s.load(factors), s.NewMatrix(n, 1), viewOf(n, 1, make([]float64, n), 1)
		var asked int
		var state [3]int
		for s.Err == nil {
			if estimate, asked = impl.Dlacn2(n, work, host.data, iwork, estimate, asked, &state); asked == 0 {
				return
			}
			s.Copy(x, host.matrix())
			divide(s, x, loaded, (asked == 2) == (norm == lapack.MaxColumnSum))
			if s.Copy(host.matrix(), x); s.Err == nil && !isPositive(floats.Norm(host.data, 1)) {
				s.Err = errNotFinite
			}
		}
	}, factors)
	return estimate, ok
}

// isPositive reports whether x is above zero, and finite.
func isPositive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }
