package offload

import (
	"gonum.org/v1/gonum/blas"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
)

// A zero on a triangle's diagonal makes the device's result NaN or infinite, so gonum gets to report it.

// Dtrtrs sets B to op(A)⁻¹·B for a triangle A, and reports whether that has an inverse.
func (impl LAPACK) Dtrtrs(ul blas.Uplo, trans blas.Transpose, diag blas.Diag, n, nrhs int, a []float64, lda int, b []float64, ldb int) bool {
	return level3[float64](impl.Device).trsm("Dtrtrs", blas.Left, ul, trans, diag, n, nrhs, 1, a, lda, b, ldb) ||
		impl.Implementation.Dtrtrs(ul, trans, diag, n, nrhs, a, lda, b, ldb)
}

// Dtrtri overwrites a triangle with its inverse, and reports whether there is one.
func (impl LAPACK) Dtrtri(ul blas.Uplo, diag blas.Diag, n int, a []float64, lda int) bool {
	triangle, part := viewOf(n, n, a, lda), partOf(ul, diag)
	return impl.invert("Dtrtri", triangle, part, isTriangle(ul) && isDiagonal(diag), func(s *solver[float64], x compute.Matrix) {
		s.SolveTriangle(x, s.load(triangle), part)
	}) || impl.Implementation.Dtrtri(ul, diag, n, a, lda)
}

// invert overwrites a part of a with that of what divide makes of the identity.
func (impl LAPACK) invert(routine string, a view[float64], part factor.Part, valid bool, divide func(*solver[float64], compute.Matrix)) bool {
	n := a.rows
	return solve(impl.Device, request{routine, n, n, n, impl.eliminationPays(n, n, n), valid}, func(s *solver[float64]) {
		x := s.NewMatrix(n, n)
		s.Identity(x)
		divide(s, x)
		s.store(a, x, part)
	}, a)
}
