package factor

import (
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// blockOfReflectors is the most reflectors that are applied at once.
const blockOfReflectors = 128

// Reflectors are the orthogonal matrix Q = H₀·H₁·…, as LAPACK stores it. Hⱼ is I - τ·v·vᵀ, where τ is Tau[First+j], and v is
// column j of V with 1 on the diagonal and zeros above it, whatever is stored there. V has no more columns than rows.
type Reflectors struct {
	V     compute.Matrix
	Tau   compute.Array
	First int
}

// part returns the reflectors from lo up to hi, without the rows that they leave alone.
func (q Reflectors) part(lo, hi int) Reflectors {
	return Reflectors{q.V.Block(lo, lo, q.V.Rows-lo, hi-lo), q.Tau, q.First + lo}
}

// QR factorizes a, which must be row-major. It leaves R in the upper triangle, and Q's vectors below it.
//
// The largest element must be near 1. Squares are summed as they are, so what remains of a column counts as zero once its norm is
// below 1e-146, or 3e-16 in float32.
func (s *Solver) QR(a compute.Matrix) Reflectors { return s.partialQR(a, min(a.Rows, a.Cols)) }

// partialQR factorizes a's first k columns, and applies Qᵀ to the others.
func (s *Solver) partialQR(a compute.Matrix, k int) Reflectors {
	q := Reflectors{V: colsOf(a, 0, k), Tau: s.NewArray(s.Kind, max(k, 1))}
	s.reserve(q, a.Cols)
	s.factorQR(a, q)
	return q
}

// QROf is QR for a matrix of any layout and scale, which it leaves as it is. It returns the factors in a new one.
func (s *Solver) QROf(a compute.Matrix) (factors compute.Matrix, q Reflectors) {
	factors, cols := s.NewMatrix(a.Rows, a.Cols), s.columnScaling(a, All, scaling{})
	s.CopyPart(Copy{To: factors, From: a, cols: cols})
	q = s.QR(factors)
	r := rowsOf(factors, 0, q.V.Cols)
	s.CopyPart(Copy{To: r, From: r, Part: Upper, Keep: true, cols: scaling{cols.sizes, 1}})
	return factors, q
}

// LeastSquares sets the first rows of b to the x that brings A·x closest to b. q is from QR of A, which is not wide.
func (s *Solver) LeastSquares(b compute.Matrix, q Reflectors) {
	n := q.V.Cols
	s.ApplyQT(b, q)
	s.SolveTriangle(rowsOf(b, 0, n), rowsOf(q.V, 0, n), Upper)
}

// LeastNorm sets b to the shortest x for which Aᵀ·x is b's first rows. q is from QR of A, which is not wide.
func (s *Solver) LeastNorm(b compute.Matrix, q Reflectors) {
	n := q.V.Cols
	s.SolveTriangle(rowsOf(b, 0, n), rowsOf(q.V, 0, n).T(), Lower)
	s.Zero(rowsOf(b, n, b.Rows))
	s.ApplyQ(b, q)
}

// factorQR finds q, whose V is a's first columns.
func (s *Solver) factorQR(a compute.Matrix, q Reflectors) {
	n := q.V.Cols
	if a.Cols <= panelWidth {
		s.reflectPanel(a, q)
		return
	}
	h := n
	if n > panelWidth {
		h = split(n, panelWidth, blockOfReflectors)
	}
	s.factorQR(colsOf(a, 0, h), q.part(0, h))
	s.ApplyQT(colsOf(a, h, a.Cols), q.part(0, h))
	if h < n {
		s.factorQR(corner(a, h), q.part(h, n))
	}
}

// reflectPanel takes one launch if the panel is short enough for one group, or groups may wait for each other. Otherwise it takes
// one for each reflector.
func (s *Solver) reflectPanel(a compute.Matrix, q Reflectors) {
	oneGroupRows, leastShare, mostGroups := 4096, 2048, s.Op.ComputeUnits
	if s.Tiled {
		oneGroupRows, leastShare, mostGroups = 256, 64, 2*mostGroups
	}
	// A launch has so many rounds of groups, and a group takes so many steps.
	share, rounds, steps := max(a.Rows, 1), 1, q.V.Cols+1
	if a.Rows > oneGroupRows {
		share, steps = grid.RoundUp(max(grid.CeilDiv(a.Rows, mostGroups), leastShare), 64), 1
		if s.Lookback {
			rounds = q.V.Cols + 1
		}
	}
	if rounds > 1 && s.counts.N == 0 {
		s.counts = s.NewArray(spec.Uint32, 64)
		s.clear(s.counts)
	}
	groups, table := grid.CeilDiv(a.Rows, share), s.matrixIn(&s.sums, 2*(mostGroups+1), panelWidth)
	for j := -1; j < q.V.Cols; j += rounds * steps {
		s.launch("reflect", rounds*groups, func(c compute.Call) compute.Call {
			c.Matrix(a).Ints(a.Rows, a.Cols, share).Array(q.Tau).Ints(q.First).Array(table.Data)
			return c.Ints(groups, j, steps).Array(s.counts).Values(s.counted)
		})
	}
	if rounds > 1 {
		s.counted += uint32(rounds * groups)
	}
}

// ApplyQ sets c to Q·c. For c·Qᵀ, pass c's transpose.
func (s *Solver) ApplyQ(c compute.Matrix, q Reflectors) {
	s.reserve(q, c.Cols)
	for lo := lastBlock(q); lo >= 0; lo -= blockOfReflectors {
		s.reflect(rowsOf(c, lo, c.Rows), q.block(lo), Upper)
	}
}

// ApplyQT sets c to Qᵀ·c. For c·Q, pass c's transpose.
func (s *Solver) ApplyQT(c compute.Matrix, q Reflectors) {
	s.reserve(q, c.Cols)
	for lo := 0; lo < q.V.Cols; lo += blockOfReflectors {
		s.reflect(rowsOf(c, lo, c.Rows), q.block(lo), Lower)
	}
}

// FormQ sets c to the first columns of Q. It must have a column for each reflector, or more, and may not overlap them.
func (s *Solver) FormQ(c compute.Matrix, q Reflectors) {
	s.reserve(q, c.Cols)
	s.Identity(c)
	for lo := lastBlock(q); lo >= 0; lo -= blockOfReflectors {
		s.reflect(corner(c, lo), q.block(lo), Upper)
	}
}

// reserve takes the memory for q's largest block at once, since scratch memory that is outgrown is not freed before the end.
func (s *Solver) reserve(q Reflectors, cols int) {
	k := min(q.V.Cols, blockOfReflectors)
	s.matrixIn(&s.vectors, q.V.Rows, k)
	s.matrixIn(&s.gram, k, k)
	s.matrixIn(&s.products, k, cols)
}

func lastBlock(q Reflectors) int {
	return grid.RoundUp(q.V.Cols, blockOfReflectors) - blockOfReflectors
}

func (q Reflectors) block(lo int) Reflectors { return q.part(lo, min(lo+blockOfReflectors, q.V.Cols)) }

// reflect applies one block, which is I - V·T·Vᵀ. T is never formed: its inverse is the upper triangle of Vᵀ·V, with 1/τ on the
// diagonal. The lower triangle gives the block's transpose.
func (s *Solver) reflect(c compute.Matrix, q Reflectors, part Part) {
	if c.Cols == 0 {
		return
	}
	k := q.V.Cols
	v, gram, w := s.matrixIn(&s.vectors, c.Rows, k), s.matrixIn(&s.gram, k, k), s.matrixIn(&s.products, k, c.Cols)
	s.CopyPart(Copy{To: v, From: q.V, Part: UnitLower})
	s.product(gram, v.T(), v)
	s.product(w, v.T(), c)
	s.substitute(w, triangle{gram, part, q.Tau, q.First})
	s.subtract(c, v, w)
}
