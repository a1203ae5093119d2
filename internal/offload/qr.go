package offload

import (
	"gonum.org/v1/gonum/blas"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
)

// An LQ factorization is the QR factorization of the transpose, so each routine here serves both.

// Dgeqrf overwrites A with its QR factorization.
func (impl LAPACK) Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if lwork != -1 && impl.factorQR("Dgeqrf", false, viewOf(m, n, a, lda), tau, hasWork(work, lwork, n)) {
		lwork = -1
	}
	impl.Implementation.Dgeqrf(m, n, a, lda, tau, work, lwork)
}

// Dgelqf overwrites A with its LQ factorization.
func (impl LAPACK) Dgelqf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if lwork != -1 && impl.factorQR("Dgelqf", true, viewOf(m, n, a, lda), tau, hasWork(work, lwork, m)) {
		lwork = -1
	}
	impl.Implementation.Dgelqf(m, n, a, lda, tau, work, lwork)
}

func (impl LAPACK) factorQR(routine string, lq bool, a view[float64], tau []float64, valid bool) bool {
	m, n, k := a.rows, a.cols, min(a.rows, a.cols)
	r := request{routine, m, n, k, impl.reflectionPays(m, n, k), valid && len(tau) == k}
	return solve(impl.Device, r, func(s *solver[float64]) {
		factors, q := s.QROf(turned(s.load(a), lq))
		s.store(a, turned(factors, lq), factor.All)
		s.store(vectorOf(k, tau), compute.Matrix{Data: q.Tau, Rows: 1, Cols: k}, factor.All)
	}, a, vectorOf(k, tau))
}

// Dormqr multiplies C by the Q of Dgeqrf, or by its transpose.
func (impl LAPACK) Dormqr(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int, tau, c []float64, ldc int,
	work []float64, lwork int) {
	order := orderOn(side, m, n)
	if lwork != -1 && impl.applyQ("Dormqr", false, side, trans, viewOf(order, k, a, lda), tau, viewOf(m, n, c, ldc),
		len(tau) == k && hasWork(work, lwork, m+n-order)) {
		lwork = -1
	}
	impl.Implementation.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
}

// Dormlq multiplies C by the Q of Dgelqf, or by its transpose.
func (impl LAPACK) Dormlq(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int, tau, c []float64, ldc int,
	work []float64, lwork int) {
	order := orderOn(side, m, n)
	if lwork != -1 && impl.applyQ("Dormlq", true, side, trans, viewOf(k, order, a, lda), tau, viewOf(m, n, c, ldc),
		hasWork(work, lwork, m+n-order)) {
		lwork = -1
	}
	impl.Implementation.Dormlq(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
}

func (impl LAPACK) applyQ(routine string, lq bool, side blas.Side, trans blas.Transpose, a view[float64], tau []float64,
	c view[float64], valid bool) bool {
	order := orderOn(side, c.rows, c.cols)
	k := a.rows + a.cols - order
	valid = valid && isSide(side) && (trans == blas.NoTrans || trans == blas.Trans) && k <= order
	// gonum spends about as long on a block's triangle as on 32 columns of C.
	r := request{routine, c.rows, c.cols, k, impl.reflectionPays(order, c.rows+c.cols-order+32, k), valid}
	return solve(impl.Device, r, func(s *solver[float64]) {
		q, x := s.reflectors(lq, a, vectorOf(k, tau)), s.clone(c)
		if right := side == blas.Right; (trans == blas.Trans) != right != lq {
			s.ApplyQT(turned(x, right), q)
		} else {
			s.ApplyQ(turned(x, right), q)
		}
		s.store(c, x, factor.All)
	}, a, vectorOf(k, tau), c)
}

func (s *solver[T]) reflectors(lq bool, a, tau view[T]) factor.Reflectors {
	v := turned(s.load(a), lq)
	return factor.Reflectors{V: v.Block(0, 0, v.Rows, tau.cols), Tau: s.load(tau).Data}
}

// Dorgqr overwrites A with the first columns of the Q of Dgeqrf.
func (impl LAPACK) Dorgqr(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	if lwork != -1 && impl.formQ("Dorgqr", false, k, viewOf(m, n, a, lda), tau, k <= n && n <= m && len(tau) == k && hasWork(work, lwork, n)) {
		lwork = -1
	}
	impl.Implementation.Dorgqr(m, n, k, a, lda, tau, work, lwork)
}

// Dorglq overwrites A with the first rows of the Q of Dgelqf.
func (impl LAPACK) Dorglq(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	if lwork != -1 && impl.formQ("Dorglq", true, k, viewOf(m, n, a, lda), tau, k <= m && m <= n && hasWork(work, lwork, m)) {
		lwork = -1
	}
	impl.Implementation.Dorglq(m, n, k, a, lda, tau, work, lwork)
}

func (impl LAPACK) formQ(routine string, lq bool, k int, a view[float64], tau []float64, valid bool) bool {
	return solve(impl.Device, request{routine, a.rows, a.cols, k, impl.reflectionPays(a.rows, a.cols, k), valid}, func(s *solver[float64]) {
		q := s.NewMatrix(a.rows, a.cols)
		s.FormQ(turned(q, lq), s.reflectors(lq, a, vectorOf(k, tau)))
		s.store(a, q, factor.All)
	}, a, vectorOf(k, tau))
}

// Dgels solves op(A)·X = B by least squares, or for the least norm, and overwrites A with its QR or LQ factorization. If A lacks
// full rank exactly, the result is not finite, and gonum gets to say so.
func (impl LAPACK) Dgels(trans blas.Transpose, m, n, nrhs int, a []float64, lda int, b []float64, ldb int, work []float64, lwork int) bool {
	long, k, lq := max(m, n), min(m, n), m < n
	matrix, sides := viewOf(m, n, a, lda), viewOf(long, nrhs, b, ldb)
	r := request{"Dgels", m, n, nrhs, impl.reflectionPays(long, k+nrhs, k), isTranspose(trans) && hasWork(work, lwork, k+max(k, nrhs))}
	if lwork != -1 && solve(impl.Device, r, func(s *solver[float64]) {
		factors, q := s.QROf(turned(s.load(matrix), lq))
		x := s.clone(sides)
		if (trans != blas.NoTrans) == lq {
			s.LeastSquares(x, q)
		} else {
			s.LeastNorm(x, q)
		}
		s.store(matrix, turned(factors, lq), factor.All)
		s.store(sides, x, factor.All)
	}, matrix, sides) {
		lwork = -1
	}
	return impl.Implementation.Dgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork)
}
