package offload

import (
	"slices"

	"gonum.org/v1/gonum/blas"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
)

// Dgetrf overwrites A with its LU factorization, and reports whether U's diagonal is free of zeros.
func (impl LAPACK) Dgetrf(m, n int, a []float64, lda int, ipiv []int) bool {
	k, matrix := min(m, n), viewOf(m, n, a, lda)
	var pivots []int32
	if !solve(impl.Device, request{"Dgetrf", m, n, k, impl.eliminationPays(m, n, k), len(ipiv) == k}, func(s *solver[float64]) {
		lu := s.NewMatrix(n, m).T()
		s.Copy(lu, matrix.matrix())
		pivots = make([]int32, k)
		s.Deliver(compute.ArrayOf(pivots), s.LU(lu))
		s.store(matrix, lu, factor.All)
	}, matrix) {
		return impl.Implementation.Dgetrf(m, n, a, lda, ipiv)
	}
	regular := true
	for i, row := range pivots {
		ipiv[i], regular = int(row), regular && a[i*lda+i] != 0
	}
	return regular
}

// Dgetrs sets B to op(A)⁻¹·B, given the factorization of Dgetrf.
func (impl LAPACK) Dgetrs(trans blas.Transpose, n, nrhs int, a []float64, lda int, ipiv []int, b []float64, ldb int) {
	lu, sides := viewOf(n, n, a, lda), viewOf(n, nrhs, b, ldb)
	r := request{"Dgetrs", n, nrhs, n, impl.Device.substitutionPays(n, nrhs), isTranspose(trans) && arePivots(ipiv, n)}
	if !solve(impl.Device, r, func(s *solver[float64]) {
		x := s.clone(sides)
		s.SolveLU(x, s.load(lu), s.loadPivots(ipiv), trans != blas.NoTrans)
		s.store(sides, x, factor.All)
	}, lu, sides) {
		impl.Implementation.Dgetrs(trans, n, nrhs, a, lda, ipiv, b, ldb)
	}
}

// Dgetri overwrites the factorization of Dgetrf with A⁻¹, and reports whether there is one.
func (impl LAPACK) Dgetri(n int, a []float64, lda int, ipiv []int, work []float64, lwork int) bool {
	lu := viewOf(n, n, a, lda)
	if lwork != -1 && impl.invert("Dgetri", lu, factor.All, arePivots(ipiv, n) && hasWork(work, lwork, n), func(s *solver[float64], x compute.Matrix) {
		s.SolveLU(x, s.load(lu), s.loadPivots(ipiv), false)
	}) {
		lwork = -1
	}
	return impl.Implementation.Dgetri(n, a, lda, ipiv, work, lwork)
}

func arePivots(ipiv []int, n int) bool {
	return len(ipiv) == n && !slices.ContainsFunc(ipiv, func(row int) bool { return row < 0 || row >= n })
}

func (s *solver[T]) loadPivots(ipiv []int) compute.Array {
	pivots := make([]int32, len(ipiv))
	for i, row := range ipiv {
		pivots[i] = int32(row)
	}
	return s.Resident(compute.ArrayOf(pivots))
}
