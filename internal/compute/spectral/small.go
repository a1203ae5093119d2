package spectral

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/spec"
)

// smallElements is the most that a small matrix has. Tests lower it, to try the kernels on small matrices too.
var smallElements = 8192

var errNoConvergence = errors.New("the iteration for a's values has not converged")

// IsSmall reports whether the host decomposes a in less time than the device's launches would take. Vectors make the host about
// four times slower, which a GPU soon gains by.
func IsSmall(d compute.Device, a compute.Matrix, vectors bool) bool {
	return a.Data.N <= smallElements && (min(a.Rows, a.Cols) <= 56 || !vectors || !d.IsGPU())
}

// SmallEigenSym is EigenSym by gonum, on the host.
func SmallEigenSym(op compute.Op, kind spec.Kind, values, vectors, a compute.Matrix) error {
	s, n, job := newSolver(op, kind, 0), a.Rows, lapack.EVNone
	if vectors.Rows > 0 {
		job = lapack.EVCompute
	}
	host, scale := s.fetchScaled(a, factor.Lower)
	found, work := make([]float64, n), make([]float64, 3*n)
	if s.Err == nil && !(gonum.Implementation{}).Dsyev(job, blas.Lower, n, host, n, found, work, len(work)) {
		s.Err = errNoConvergence
	}
	return s.deliver(values, found, scale, s.resultFrom(vectors, host))
}

// SmallSVD is the thin SVD by gonum, on the host.
func SmallSVD(op compute.Op, kind spec.Kind, u, values, vt, a compute.Matrix) error {
	s, m, n, k := newSolver(op, kind, 0), a.Rows, a.Cols, values.Cols
	jobFor := func(vectors compute.Matrix) lapack.SVDJob {
		if vectors.Rows > 0 {
			return lapack.SVDStore
		}
		return lapack.SVDNone
	}
	host, scale := s.fetchScaled(a, factor.All)
	found, left, right, work := make([]float64, k), make([]float64, u.Rows*k), make([]float64, k*vt.Cols), make([]float64, k*(k+5)+m+n)
	if s.Err == nil && !(gonum.Implementation{}).Dgesvd(jobFor(u), jobFor(vt), m, n, host, n, found, left, k, right, n, work, len(work)) {
		s.Err = errNoConvergence
	}
	return s.deliver(values, found, scale, s.resultFrom(u, left), s.resultFrom(vt, right))
}

// fetchScaled returns a part of a, row after row, scaled to about 1.
func (s solver) fetchScaled(a compute.Matrix, part factor.Part) (host []float64, scale float64) {
	host = make([]float64, a.Rows*a.Cols)
	s.receive(host, func(to compute.Array) {
		s.CopyPart(factor.Copy{To: compute.Matrix{Data: to, Rows: a.Rows, Cols: a.Cols}, From: a, Part: part})
	})
	scale = s.scaleFor(floats.Norm(host, math.Inf(1)))
	floats.Scale(scale, host)
	return host, scale
}
