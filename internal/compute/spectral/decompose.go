package spectral

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/spec"
)

// EigenSym admits the operation, and decomposes the symmetric matrix of which a has the lower triangle. values is one row, and
// vectors is empty if they are not wanted. Nothing is written until all is computed, and the values are known to fit.
func EigenSym(op compute.Op, kind spec.Kind, values, vectors, a compute.Matrix) error {
	n := a.Rows
	s := newSolver(op, kind, n*n+3*vectors.Rows*n)
	a = s.Load(a)
	scale, work := s.scaleFor(s.Largest(a, factor.Lower)), s.newPadded(n, n)
	s.CopyPart(factor.Copy{To: work, From: a, Part: factor.Lower, Factor: scale})
	s.CopyPart(factor.Copy{To: work, From: a.T(), Part: factor.Upper, Factor: scale, Keep: true})
	r := s.reduce(work, true)
	if s.Err != nil {
		return s.Err
	}
	diagonal, beside, shift := shiftedCholesky(r.diagonal, r.beside)
	found, _, right := s.conquer(diagonal, beside, false, vectors.Rows > 0, true)
	for i, root := range found {
		found[i] = root*root - shift
	}
	return s.deliver(values, found, scale, result{vectors, s.backRight(right, r)})
}

// SVD is EigenSym for a = u·diag(values)·vt. u may have any number of columns from the values' up to its rows, and vt likewise.
func SVD(op compute.Op, kind spec.Kind, u, values, vt, a compute.Matrix) error {
	v := vt.T()
	if a.Rows < a.Cols {
		a, u, v = a.T(), v, u
	}
	m, n := a.Rows, a.Cols
	s := newSolver(op, kind, 2*m*n+3*(u.Rows*u.Cols+v.Rows*v.Cols))
	a = s.Load(a)
	scale := s.scaleFor(s.Largest(a, factor.All))
	from, q := factor.Copy{From: a, Factor: scale}, factor.Reflectors{}
	// The reduction would pass over a tall matrix once for each column. QR does so once for each panel, and leaves a square.
	if m >= 2*n && m > 16*s.mostTeams() {
		from.To = s.NewMatrix(m, n)
		s.CopyPart(from)
		q = s.QR(from.To)
		from = factor.Copy{From: q.V.Block(0, 0, n, n), Part: factor.Upper}
	}
	from.To = s.newPadded(from.From.Rows, n)
	s.CopyPart(from)
	r := s.reduce(from.To, false)
	if s.Err != nil {
		return s.Err
	}
	found, left, right := s.conquer(r.diagonal, r.beside, u.Rows > 0, v.Rows > 0, false)
	return s.deliver(values, found, scale, result{u, s.backLeft(left, u, r, q)}, result{v, s.backRight(right, r)})
}

// scaleFor returns the power of two that brings a matrix's largest element near 1. It fails the pipeline unless that is finite.
func (s solver) scaleFor(largest float64) float64 {
	if s.Err == nil && !(largest <= math.MaxFloat64) {
		s.Err = fmt.Errorf("a %w", factor.ErrNotFinite)
	}
	widest := 1022 // the largest exponent for which both a power of two and its reciprocal are normal numbers
	if s.Kind == spec.Float32 {
		widest = 126
	}
	return math.Ldexp(1, -min(max(math.Ilogb(largest), -widest), widest))
}

// shiftedCholesky returns the upper bidiagonal B for which BᵀB is a tridiagonal matrix plus shift·I. The shift is near the least
// that will do, so it is no larger than the matrix's norm, and nor are the errors that it brings.
func shiftedCholesky(diagonal, beside []float64) (d, e []float64, shift float64) {
	n := len(diagonal)
	d, e = make([]float64, n), make([]float64, n-1)
	var largest float64
	for _, x := range slices.Concat(diagonal, beside) {
		largest = max(largest, math.Abs(x))
	}
	const steps = 256 // each a quarter of a doubling. The last is 4·largest, which makes the diagonal dominant.
	factorizes := func(step int) bool {
		shift = 4 * largest * math.Exp2(float64(step-steps)/4) * float64(min(step, 1))
		pivot := diagonal[0] + shift
		for i, x := range beside {
			if pivot < 0 || pivot == 0 && x != 0 {
				return false
			}
			if d[i], e[i] = math.Sqrt(pivot), 0; x != 0 {
				e[i] = x / d[i]
			}
			pivot = diagonal[i+1] + shift - e[i]*e[i]
		}
		d[n-1] = math.Sqrt(pivot)
		return pivot >= 0
	}
	factorizes(sort.Search(steps, factorizes))
	return d, e, shift
}

// backRight takes the right vectors of the reduced matrix back to those of the given one. There may be none.
func (s solver) backRight(vectors compute.Matrix, r reduction) compute.Matrix {
	if n := vectors.Rows; n > 0 {
		s.ApplyQ(vectors.Block(1, 0, n-1, n), r.right)
	}
	return vectors
}

// backLeft is backRight for left vectors of u's shape. If a QR factorization came before the reduction, q is its factor.
func (s solver) backLeft(vectors, u compute.Matrix, r reduction, q factor.Reflectors) compute.Matrix {
	if u.Rows == 0 {
		return vectors
	}
	if square := vectors; u.Rows > square.Rows {
		vectors = s.NewMatrix(u.Rows, u.Cols)
		s.Identity(vectors)
		s.Copy(vectors.Block(0, 0, square.Rows, square.Cols), square)
	}
	reduced := r.left.V.Rows
	s.ApplyQ(vectors.Block(0, 0, reduced, min(reduced, u.Cols)), r.left)
	s.ApplyQ(vectors, q)
	return vectors
}

// A result is vectors, and the caller's matrix for them. That is empty if they are not wanted.
type result struct{ to, from compute.Matrix }

// resultFrom returns the result whose elements are on the host, row after row.
func (s solver) resultFrom(to compute.Matrix, host []float64) result {
	return result{to, compute.Matrix{Data: s.arrayOf(host), Rows: to.Rows, Cols: to.Cols}}
}

// deliver undoes the scale and writes the results, unless a value is then not finite. The largest result must come first: if
// there is no memory for its trip to the host, none has been written.
func (s solver) deliver(to compute.Matrix, values []float64, scale float64, vectors ...result) error {
	for i := range values {
		switch values[i] /= scale; {
		case s.Err != nil:
		case math.IsNaN(values[i]):
			s.Err = errors.New("the device has computed NaN from finite numbers; try another device, or a newer driver")
		case math.IsInf(s.rounded(values[i]), 0):
			s.Err = fmt.Errorf("a value is too large for %v; divide the matrix by a number, and pass that", match.TypeOf(s.Kind))
		}
	}
	for _, r := range append(vectors, s.resultFrom(to, values)) {
		s.Copy(r.to, r.from)
	}
	return s.Err
}
