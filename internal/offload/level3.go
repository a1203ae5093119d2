package offload

import (
	"gonum.org/v1/gonum/blas"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/internal/compute/matmul"
)

// level3 has BLAS's routines for either precision. Each takes its name, and reports whether the device has done it.
type level3[T float] Device

// productPays reports whether the device beats gonum at a product: it must be worth a launch, and do enough with each
// element to be worth moving it. An element of the result costs most, since it is added to C too.
func productPays(m, n, k int) bool {
	work := float64(m) * float64(n) * float64(k)
	return work >= 1<<19 && work >= 3*float64(m*k+k*n)+12*float64(m*n)
}

// scaled returns the request for alpha times a product. With an alpha of zero, a BLAS does not read the factors.
func (l level3[T]) scaled(routine string, m, n, k int, alpha T, valid bool) request {
	if alpha == 0 {
		k = 0
	}
	return request{routine, m, n, k, productPays(m, n, k), valid}
}

func (l level3[T]) gemm(routine string, tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T,
	c []T, ldc int) bool {
	left, right, dst := factorOf(tA, m, k, a, lda), factorOf(tB, k, n, b, ldb), viewOf(m, n, c, ldc)
	return try(Device(l), l.scaled(routine, m, n, k, alpha, isTranspose(tA) && isTranspose(tB)), func(op compute.Op) error {
		return update(op, alpha, turned(left.matrix(), tA != blas.NoTrans), turned(right.matrix(), tB != blas.NoTrans), beta, dst)
	}, left, right, dst)
}

func (l level3[T]) symm(routine string, side blas.Side, ul blas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T,
	c []T, ldc int) bool {
	k := orderOn(side, m, n)
	half, other, dst := viewOf(k, k, a, lda), viewOf(m, n, b, ldb), viewOf(m, n, c, ldc)
	return try(Device(l), l.scaled(routine, m, n, k, alpha, isSide(side) && isTriangle(ul)), func(op compute.Op) error {
		full := borrow[T](k, k)
		defer full.release()
		half.eachIn(partOf(ul, blas.NonUnit), func(i, j int) { full.data[i*k+j], full.data[j*k+i] = a[i*lda+j], a[i*lda+j] })
		if side == blas.Right {
			return update(op, alpha, other.matrix(), full.matrix(), beta, dst)
		}
		return update(op, alpha, full.matrix(), other.matrix(), beta, dst)
	}, half, other, dst)
}

func (l level3[T]) syrk(routine string, ul blas.Uplo, t blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	left, dst := factorOf(t, n, k, a, lda), viewOf(n, n, c, ldc)
	return try(Device(l), l.scaled(routine, n, n, k, alpha, isTranspose(t) && isTriangle(ul)), func(op compute.Op) error {
		a := turned(left.matrix(), t != blas.NoTrans)
		return withProduct(op, a, a.T(), func(p view[T]) { dst.update(partOf(ul, blas.NonUnit), alpha, p, beta) })
	}, left, dst)
}

// syr2k needs one product, as the other is its transpose.
func (l level3[T]) syr2k(routine string, ul blas.Uplo, t blas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T,
	c []T, ldc int) bool {
	left, right, dst, part := factorOf(t, n, k, a, lda), factorOf(t, n, k, b, ldb), viewOf(n, n, c, ldc), partOf(ul, blas.NonUnit)
	return try(Device(l), l.scaled(routine, n, n, k, alpha, isTranspose(t) && isTriangle(ul)), func(op compute.Op) error {
		return withProduct(op, turned(left.matrix(), t != blas.NoTrans), turned(right.matrix(), t == blas.NoTrans), func(p view[T]) {
			p.eachIn(part, func(i, j int) { p.data[i*n+j] += p.data[j*n+i] })
			dst.update(part, alpha, p, beta)
		})
	}, left, right, dst)
}

// substitutionPays reports whether the device beats gonum at a triangle of n rows. A GPU does so on a few columns too.
func (d Device) substitutionPays(n, cols int) bool {
	if d.isGPU() {
		cols += 11
	}
	return n >= 32 && float64(n)*float64(n)*float64(cols+1) >= 1<<22
}

func (l level3[T]) trsm(routine string, side blas.Side, ul blas.Uplo, t blas.Transpose, d blas.Diag, m, n int, alpha T, a []T, lda int,
	b []T, ldb int) bool {
	k := orderOn(side, m, n)
	triangle, dst := viewOf(k, k, a, lda), viewOf(m, n, b, ldb)
	r := l.scaled(routine, m, n, k, alpha, isSide(side) && isTriangle(ul) && isTranspose(t) && isDiagonal(d))
	r.pays = Device(l).substitutionPays(k, m+n-k)
	return solve(Device(l), r, func(s *solver[T]) {
		x := s.NewMatrix(m, n)
		s.CopyPart(factor.Copy{To: x, From: dst.matrix(), Factor: float64(alpha)})
		s.substitute(turned(x, side == blas.Right), s.load(triangle), partOf(ul, d), (t != blas.NoTrans) != (side == blas.Right))
		s.store(dst, x, factor.All)
	}, triangle, dst)
}

// substitute solves with a triangle of t, or with its transpose.
func (s *solver[T]) substitute(b, t compute.Matrix, part factor.Part, transpose bool) {
	if transpose {
		t, part = t.T(), part.T()
	}
	s.SolveTriangle(b, t, part)
}

// orderOn returns the rows of a square matrix that multiplies an m×n one on the given side.
func orderOn(side blas.Side, m, n int) int {
	if side == blas.Right {
		return n
	}
	return m
}

// update sets c to alpha·a·b + beta·c. If it fails, gonum can still do so.
func update[T float](op compute.Op, alpha T, a, b compute.Matrix, beta T, c view[T]) error {
	if alpha == 1 && beta == 0 {
		return multiply(op, c.matrix(), a, b)
	}
	return withProduct(op, a, b, func(p view[T]) { c.update(factor.All, alpha, p, beta) })
}

// withProduct hands use a·b in memory of its own, unless the device fails. So a failure, however late, leaves C whole
// for gonum; nor need C be sent.
func withProduct[T float](op compute.Op, a, b compute.Matrix, use func(view[T])) error {
	p := borrow[T](a.Rows, b.Cols)
	defer p.release()
	err := multiply(op, p.matrix(), a, b)
	if err == nil {
		use(*p)
	}
	return err
}

// multiply admits the operation. The product is in place when it returns, as c is in the host's memory.
func multiply(op compute.Op, c, a, b compute.Matrix) error {
	plan := matmul.Product{Kind: c.Data.Kind, A: a, B: b, C: c, Alpha: 1}.Plan(op.Device)
	return plan.Run(op)
}
