package num

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/matmul"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/spec"
)

// BLAS returns an implementation for blas64.Use that computes large products (Dgemm, Dsymm, Dsyrk and Dsyr2k) on the
// device, in float64, and so speeds up gonum's Mul and much of its LAPACK.
//
// gonum's own implementation does the rest: the other routines, products too small to repay the trip, and those that the
// device cannot do because it lacks double precision or memory, or rt is closed. It also gets the calls with invalid
// arguments, at which it panics. The runtime's Logger is told of each product that it gets, and why.
func BLAS(rt *oclrun.Runtime) blas.Float64 { return deviceBLAS{rt: rt, pays: productPays} }

type deviceBLAS struct {
	gonum.Implementation
	rt   *oclrun.Runtime
	pays func(m, n, k int) bool
}

// productPays reports whether the device beats gonum at a product: it must be worth a launch, and do enough with each
// element to be worth moving it. One of the result costs most, being added to C too. BenchmarkBLAS shows the crossings.
func productPays(m, n, k int) bool {
	work := float64(m) * float64(n) * float64(k)
	return work >= 1<<19 && work >= 3*float64(m*k+k*n)+12*float64(m*n)
}

// Dgemm sets C to alpha·op(A)·op(B) + beta·C.
func (d deviceBLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int,
	beta float64, c []float64, ldc int) {
	if !d.try("Dgemm", m, n, k, alpha, func() error {
		left, leftOK := blasMatrix(tA, m, k, a, lda)
		right, rightOK := blasMatrix(tB, k, n, b, ldb)
		if !leftOK || !rightOK {
			return errArguments
		}
		return d.update(alpha, left, right, beta, c, ldc)
	}) {
		d.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsymm sets C to alpha·A·B + beta·C or, on the right side, alpha·B·A + beta·C. One triangle gives the symmetric A.
func (d deviceBLAS) Dsymm(side blas.Side, ul blas.Uplo, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int,
	beta float64, c []float64, ldc int) {
	k := m
	if side == blas.Right {
		k = n
	}
	if !d.try("Dsymm", m, n, k, alpha, func() error {
		right, ok := blasMatrix(blas.NoTrans, m, n, b, ldb)
		if !ok || side != blas.Left && side != blas.Right || !isTriangle(ul) || !blasFits(k, k, a, lda) {
			return errArguments
		}
		full := borrowFloats(k * k)
		defer spareFloats.Put(full)
		mirror(*full, ul, k, a, lda)
		left, _ := blasMatrix(blas.NoTrans, k, k, *full, k)
		if side == blas.Right {
			left, right = right, left
		}
		return d.update(alpha, left, right, beta, c, ldc)
	}) {
		d.Implementation.Dsymm(side, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsyrk sets one triangle of C to that of alpha·op(A)·op(A)ᵀ + beta·C.
func (d deviceBLAS) Dsyrk(ul blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64,
	c []float64, ldc int) {
	if !d.try("Dsyrk", n, n, k, alpha, func() error {
		left, ok := blasMatrix(t, n, k, a, lda)
		if !ok || !isTriangle(ul) || !blasFits(n, n, c, ldc) {
			return errArguments
		}
		return d.withProduct(left, left.T(), func(p []float64) { d.addProduct(ul, n, n, alpha, p, beta, c, ldc) })
	}) {
		d.Implementation.Dsyrk(ul, t, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Dsyr2k sets one triangle of C to that of alpha·(P + Pᵀ) + beta·C, where P is op(A)·op(B)ᵀ.
func (d deviceBLAS) Dsyr2k(ul blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int,
	beta float64, c []float64, ldc int) {
	if !d.try("Dsyr2k", n, n, k, alpha, func() error {
		left, leftOK := blasMatrix(t, n, k, a, lda)
		right, rightOK := blasMatrix(t, n, k, b, ldb)
		if !leftOK || !rightOK || !isTriangle(ul) || !blasFits(n, n, c, ldc) {
			return errArguments
		}
		return d.withProduct(left, right.T(), func(p []float64) {
			eachInTriangle(ul, n, func(i, j int) { p[i*n+j] += p[j*n+i] })
			d.addProduct(ul, n, n, alpha, p, beta, c, ldc)
		})
	}) {
		d.Implementation.Dsyr2k(ul, t, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

var (
	errArguments = errors.New("its arguments are not valid")
	errTooSmall  = errors.New("it is too little work to repay the trip to the device")
)

// try has the device compute a product, if that pays. If it returns false, gonum must.
func (d deviceBLAS) try(routine string, m, n, k int, alpha float64, compute func() error) bool {
	err := errTooSmall
	if min(m, n, k) > 0 && alpha != 0 && d.pays(m, n, k) { // with an alpha of zero, a BLAS does not read the factors
		err = compute()
	}
	if rt, ctx := (*engine.Runtime)(d.rt), context.Background(); err != nil && rt.Logs(ctx) {
		rt.Log(ctx, "fallback", nil, slog.String("routine", routine), slog.Int("m", m), slog.Int("n", n), slog.Int("k", k), slog.Any("reason", err))
	}
	return err == nil
}

// update sets c to alpha·a·b + beta·c. If it fails, gonum can still do so.
func (d deviceBLAS) update(alpha float64, a, b compute.Matrix, beta float64, c []float64, ldc int) error {
	dst, ok := blasMatrix(blas.NoTrans, a.Rows, b.Cols, c, ldc)
	switch {
	case !ok:
		return errArguments
	case alpha == 1 && beta == 0:
		return d.multiply(dst.Data, a, b)
	}
	return d.withProduct(a, b, func(p []float64) { d.addProduct(blas.All, a.Rows, b.Cols, alpha, p, beta, c, ldc) })
}

// withProduct hands use a·b in memory of its own, unless the device fails. So a failure, however late, leaves C whole
// for gonum; nor need C be sent.
func (d deviceBLAS) withProduct(a, b compute.Matrix, use func([]float64)) error {
	p := borrowFloats(a.Rows * b.Cols)
	defer spareFloats.Put(p)
	err := d.multiply(compute.ArrayOf(*p), a, b)
	if err == nil {
		use(*p)
	}
	return err
}

func (d deviceBLAS) multiply(c compute.Array, a, b compute.Matrix) error {
	return do(d.rt, "BLAS", func(op operation) error {
		if err := errors.Join(op.CheckKind(spec.Float64), op.Use(a.Data.Data, false), op.Use(b.Data.Data, false), op.Use(c.Data, true)); err != nil {
			return err
		}
		plan := matmul.Product{Kind: spec.Float64, A: a, B: b, C: compute.Matrix{Data: c, Rows: a.Rows, Cols: b.Cols}, Alpha: 1}.Plan(op.Device)
		return plan.Run(op.Op)
	})
}

// addProduct sets a triangle of the m×n matrix c, or all of it, to alpha·p + beta·c.
func (d deviceBLAS) addProduct(ul blas.Uplo, m, n int, alpha float64, p []float64, beta float64, c []float64, ldc int) {
	for i := range m {
		lo, hi := triangleRow(ul, i, n)
		row := c[i*ldc+lo : i*ldc+hi]
		if beta == 0 {
			clear(row) // which may hold NaN
		} else if beta != 1 {
			d.Dscal(len(row), beta, row, 1)
		}
		d.Daxpy(len(row), alpha, p[i*n+lo:], 1, row, 1)
	}
}

// blasMatrix returns op(A), which is rows×cols, and whether the arguments describe one.
func blasMatrix(t blas.Transpose, rows, cols int, a []float64, lda int) (compute.Matrix, bool) {
	if t == blas.Trans || t == blas.ConjTrans {
		m, ok := blasMatrix(blas.NoTrans, cols, rows, a, lda)
		return m.T(), ok
	}
	data, ok := operand.General(blas64.General{Rows: rows, Cols: cols, Stride: lda, Data: a})
	return compute.Matrix{Data: compute.Array{Shape: compute.Shape{N: data.Len}, Kind: spec.Float64, Data: data}, Rows: rows, Cols: cols}, ok && t == blas.NoTrans && lda >= cols
}

func blasFits(rows, cols int, a []float64, lda int) bool {
	_, ok := blasMatrix(blas.NoTrans, rows, cols, a, lda)
	return ok
}

func isTriangle(ul blas.Uplo) bool { return ul == blas.Upper || ul == blas.Lower }

// triangleRow returns the columns, of n, that a triangle or the whole has in row i.
func triangleRow(ul blas.Uplo, i, n int) (lo, hi int) {
	switch ul {
	case blas.Upper:
		return i, n
	case blas.Lower:
		return 0, i + 1
	}
	return 0, n
}

// eachInTriangle visits a triangle in strips of columns, which keeps the elements across the diagonal in the cache too.
func eachInTriangle(ul blas.Uplo, n int, visit func(i, j int)) {
	const strip = 8
	for left := 0; left < n; left += strip {
		for i := range n {
			lo, hi := triangleRow(ul, i, n)
			for j := max(lo, left); j < min(hi, left+strip); j++ {
				visit(i, j)
			}
		}
	}
}

// mirror sets full to the symmetric matrix of which a holds one triangle.
func mirror(full []float64, ul blas.Uplo, n int, a []float64, lda int) {
	eachInTriangle(ul, n, func(i, j int) { full[i*n+j], full[j*n+i] = a[i*lda+j], a[i*lda+j] })
}

// spareFloats saves a factorization, which asks for a product at every step, from touching fresh pages each time.
var spareFloats = sync.Pool{New: func() any { return new([]float64) }}

func borrowFloats(n int) *[]float64 {
	s := spareFloats.Get().(*[]float64)
	if cap(*s) < n {
		*s = make([]float64, n)
	}
	*s = (*s)[:n]
	return s
}
