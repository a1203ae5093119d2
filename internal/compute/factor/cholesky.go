package factor

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/matmul"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// ErrNotPositiveDefinite is for a matrix that has no Cholesky factor.
var ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")

// Cholesky admits the operation, and sets dst to the lower factor of a's lower triangle.
func Cholesky(op compute.Op, kind spec.Kind, dst, a compute.Matrix) error {
	s := New(op.NewPipeline(0, Scratch(op.Device, kind, a.Data.N)), kind)
	// Where the exact pivot is zero, rounding leaves a few times epsilon, of either sign.
	l, err := s.CholeskyOf(s.Load(a), 4*compute.Epsilon(kind))
	if err != nil {
		return err
	}
	s.CopyPart(Copy{To: dst, From: l, Part: Lower})
	return s.Err
}

// CholeskyOf returns a matrix whose lower triangle is the factor of a's, and waits for it. Each pivot must exceed tolerance
// times the element that it began as.
func (s *Solver) CholeskyOf(a compute.Matrix, tolerance float64) (compute.Matrix, error) {
	n := a.Rows
	l := s.NewMatrix(n, n).T()
	s.CopyPart(Copy{To: l, From: a, Part: Lower, Keep: true})
	s.factorCholesky(l, a, tolerance)
	if s.Tiled {
		s.launchCholesky(grid.CeilDiv(n, triangleSide), l, a, tolerance)
	}
	// Whatever is not finite in a row spreads to its diagonal.
	diagonal := make([]float64, n)
	s.Copy(compute.Matrix{Data: compute.ArrayOf(diagonal), Rows: 1, Cols: n},
		compute.Matrix{Data: l.Data, Rows: n, Cols: 1, Stride: l.Pitch() + 1}.T())
	failed := slices.IndexFunc(diagonal, func(x float64) bool { return !(x <= math.MaxFloat64) })
	if failed < 0 {
		return l, s.Err
	}
	if err := s.checkFinite(a, Lower); err != nil {
		return l, err
	}
	return l, fmt.Errorf("%w: the pivot of row %d is negative, or zero to working precision; "+
		"add a small number to the diagonal, or use Solve or EigenSym", ErrNotPositiveDefinite, failed)
}

// factorCholesky factorizes the columns of a, which may be taller than it is wide. On a GPU, it leaves the triangles along the
// diagonal updated, but not yet factorized.
func (s *Solver) factorCholesky(a, original compute.Matrix, tolerance float64) {
	n := a.Cols
	switch {
	case n <= triangleSide && s.Tiled:
		s.launchCholesky(grid.CeilDiv(a.Rows-n, rowsBelow), a, original, tolerance)
		return
	case n <= triangleSide:
		s.launchCholesky(1, a, original, tolerance)
		s.SolveTriangle(rowsOf(a, n, a.Rows).T(), rowsOf(a, 0, n), Lower)
		return
	}
	h := split(n, triangleSide, deepestUpdate)
	s.factorCholesky(colsOf(a, 0, h), original, tolerance)
	below := a.Block(h, 0, a.Rows-h, h)
	s.Multiply(matmul.Product{Kind: s.Kind, A: below, B: rowsOf(below, 0, n-h).T(), C: corner(a, h), Alpha: -1, Beta: 1, Lower: true})
	s.factorCholesky(corner(a, h), corner(original, h), tolerance)
}

func (s *Solver) launchCholesky(groups int, a, original compute.Matrix, tolerance float64) {
	s.launch("cholesky", groups, func(c compute.Call) compute.Call {
		return pass(pass(c, a).Ints(a.Rows, a.Cols), original).Values(tolerance)
	})
}

// SolveCholesky sets b to A⁻¹·b. The lower triangle of l is A's factor.
func (s *Solver) SolveCholesky(b, l compute.Matrix) {
	s.SolveTriangle(b, l, Lower)
	s.SolveTriangle(b, l.T(), Upper)
}
