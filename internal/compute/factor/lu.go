package factor

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

//go:embed lu_held.cl
var luHeldCL string

// deepestUpdate is the most columns that LU and Cholesky factorize before they update all the others.
const deepestUpdate = 256

// LU factorizes a, which must be column-major, with partial pivoting. It leaves U in the upper triangle and L below it, and
// returns LAPACK's pivots, as int32. A zero pivot stays on U's diagonal. A wide a's further columns are multiplied by L⁻¹·P.
func (s *Solver) LU(a compute.Matrix) compute.Array {
	k := min(a.Rows, a.Cols)
	e := elimination{Solver: s, a: a, pivots: s.NewArray(spec.Int32, max(k, 1))}
	for e.right < k {
		lo, hi := e.right, min(e.right+deepestUpdate, k)
		if e.left, e.right = lo, hi; hi == k {
			e.right = a.Cols
		}
		e.factor(lo, hi, e.right)
		s.exchange(a, lo, e.right-lo, e.pivots, lo, hi-lo, 1)
		e.update(lo, hi, e.right, a.Cols)
	}
	return e.pivots
}

// An elimination is an LU factorization, at work on the columns from left up to right. The rows of the others are exchanged when
// those are finished.
type elimination struct {
	*Solver
	a           compute.Matrix
	pivots      compute.Array
	left, right int
}

// factor factorizes the columns from lo up to hi, and updates those up to end.
func (e *elimination) factor(lo, hi, end int) {
	mid, width := hi, e.panelFor(e.a.Rows-lo).width
	if hi-lo <= width {
		e.eliminate(lo, hi)
	} else {
		mid = lo + split(hi-lo, width, hi-lo)
		e.factor(lo, mid, mid)
	}
	e.update(lo, mid, mid, end)
	if mid < hi {
		e.factor(mid, hi, end)
	}
}

// update applies the steps from lo up to hi to the columns from left up to right.
func (e *elimination) update(lo, hi, left, right int) {
	columns, l := colsOf(e.a, left, right), colsOf(e.a, lo, hi)
	e.SolveTriangle(rowsOf(columns, lo, hi), rowsOf(l, lo, hi), UnitLower)
	e.subtract(rowsOf(columns, hi, l.Rows), rowsOf(l, hi, l.Rows), rowsOf(columns, lo, hi))
}

// A panel says how a panel of LU is factorized.
type panel struct {
	variant
	width int
	// A work-item keeps so many rows and columns in its registers. With none, the panel stays in memory.
	rows, strip int
}

// Text implements compute.Program.
func (p panel) Text() string {
	macros := p.defines()
	macros["ROWS"], macros["STRIP"] = p.rows, p.strip
	return compute.Join(macros, commonCL, pivotCL, luHeldCL)
}

// panelFor returns how to factorize a panel of so many rows: in a GPU's registers if a strip fits there, and otherwise in memory.
func (s *Solver) panelFor(height int) panel {
	if !s.Tiled {
		return panel{width: panelWidth}
	}
	elements := 128 / compute.SizeOf(s.Kind) // that a work-item can hold
	if s.Op.Traits.Has(trait.ManyRegisters) {
		elements *= 4
	}
	rows := grid.FloorPow2(2*grid.CeilDiv(height, compute.LargestGroup) - 1)
	if rows > min(elements/2, 32) {
		return panel{width: 8} // each column reads all those on its left
	}
	strip := min(elements/rows, panelWidth)
	return panel{s.variant(), min(8*strip, panelWidth), rows, strip}
}

// eliminate factorizes the columns from lo up to hi as one panel.
func (e *elimination) eliminate(lo, hi int) {
	p, exchanged := e.panelFor(e.a.Rows-lo), 0
	args := func(c compute.Call) compute.Call {
		return c.Matrix(corner(e.a, lo)).Ints(e.a.Rows-lo, hi-lo).Array(e.pivots).Ints(lo)
	}
	if p.rows == 0 {
		e.launch("eliminate", 1, args)
		exchanged = hi - lo
	} else {
		e.Launch(compute.KernelOf(e.Pipeline, p, "eliminate_held"), e.Groups(1), args)
	}
	e.exchange(colsOf(e.a, e.left, e.right), lo-e.left, exchanged, e.pivots, lo, hi-lo, 1)
}

// exchange applies count pivots from first on, step apart. It leaves out the gap columns from gapAt on.
func (s *Solver) exchange(a compute.Matrix, gapAt, gap int, pivots compute.Array, first, count, step int) {
	share := 16
	if !s.Tiled {
		share = 128
	}
	s.launch("exchange", grid.CeilDiv(a.Cols-gap, share), func(c compute.Call) compute.Call {
		return pass(c, a).Ints(a.Cols-gap, share, gapAt, gap).Array(pivots).Ints(first, count, step)
	})
}

// SolveLU sets b to A⁻¹·b, or to A⁻ᵀ·b. lu and pivots are A's factorization, in any layout.
func (s *Solver) SolveLU(b, lu compute.Matrix, pivots compute.Array, transposed bool) {
	if transposed {
		s.SolveTriangle(b, lu.T(), Lower)
		s.SolveTriangle(b, lu.T(), UnitUpper)
		s.exchange(b, 0, 0, pivots, lu.Rows-1, lu.Rows, -1)
		return
	}
	s.exchange(b, 0, 0, pivots, 0, lu.Rows, 1)
	s.SolveTriangle(b, lu, UnitLower)
	s.SolveTriangle(b, lu, Upper)
}
