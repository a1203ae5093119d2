package factor

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

//go:embed lu_held.cl
var luHeldCL string

// deepestUpdate is the most columns that LU and Cholesky factorize before they update all the others.
const deepestUpdate = 256

// LU factorizes a, which must be column-major, with partial pivoting. It leaves U in the upper triangle and L below it, and returns
// LAPACK's pivots, as int32. A zero pivot stays on U's diagonal. If a is wide, its further columns get L⁻¹·P applied to them.
func (s *Solver) LU(a compute.Matrix) compute.Array {
	k := min(a.Rows, a.Cols)
	pivots := s.NewArray(spec.Int32, max(k, 1))
	s.factorLU(a, pivots, 0, k, a.Cols)
	return pivots
}

// factorLU factorizes the columns from lo up to hi, and updates those up to end.
func (s *Solver) factorLU(a compute.Matrix, pivots compute.Array, lo, hi, end int) {
	mid, width := hi, s.panelFor(a.Rows-lo).width
	if hi-lo <= width {
		s.eliminate(a, pivots, lo, hi)
	} else {
		mid = lo + split(hi-lo, width, deepestUpdate)
		s.factorLU(a, pivots, lo, mid, mid)
	}
	u := a.Block(lo, mid, mid-lo, end-mid)
	s.SolveTriangle(u, a.Block(lo, lo, mid-lo, mid-lo), UnitLower)
	s.subtract(a.Block(mid, mid, a.Rows-mid, end-mid), a.Block(mid, lo, a.Rows-mid, mid-lo), u)
	if mid < hi {
		s.factorLU(a, pivots, mid, hi, end)
	}
}

// A panel says how a panel of LU is factorized.
type panel struct {
	variant
	width int
	// A work-item keeps so many rows and columns in its registers. With none, the panel stays in memory.
	rows, strip int
}

func (p panel) source() (string, error) {
	macros := p.defines()
	macros["ROWS"], macros["STRIP"] = p.rows, p.strip
	return compute.Join(macros, commonCL, pivotCL, luHeldCL), nil
}

func (s *Solver) panelFor(height int) panel {
	if !s.Tiled {
		return panel{width: panelWidth}
	}
	elements := 128 / compute.SizeOf(s.Kind)
	if s.Op.Traits.Has(trait.ManyRegisters) {
		elements *= 4
	}
	rows := grid.FloorPow2(2*compute.CeilDiv(height, compute.LargestGroup) - 1)
	if rows > min(elements/2, 32) {
		return panel{width: 8} // each column reads all those on its left
	}
	strip := min(elements/rows, panelWidth)
	return panel{s.variant(), min(8*strip, panelWidth), rows, strip}
}

// eliminate factorizes the columns from lo up to hi as one panel, and exchanges the rows of all the columns.
func (s *Solver) eliminate(a compute.Matrix, pivots compute.Array, lo, hi int) {
	p, exchanged := s.panelFor(a.Rows-lo), 0
	args := func(c compute.Call) compute.Call {
		return c.Matrix(corner(a, lo)).Ints(a.Rows-lo, hi-lo).Array(pivots).Ints(lo)
	}
	if p.rows == 0 {
		s.launch("eliminate", 1, args)
		exchanged = hi - lo
	} else if s.Err == nil {
		var k *engine.Kernel
		k, s.Err = compute.KernelFor(s.Op, p, panel.source, "eliminate_held")
		s.Launch(k, s.Groups(1), args)
	}
	s.exchange(a, exchanged, pivots, lo, hi-lo, 1)
}

// exchange applies count pivots from first on, step apart. It leaves out the gap columns from column first on.
func (s *Solver) exchange(a compute.Matrix, gap int, pivots compute.Array, first, count, step int) {
	share := 16
	if !s.Tiled {
		share = 128
	}
	s.launch("exchange", compute.CeilDiv(a.Cols-gap, share), func(c compute.Call) compute.Call {
		return pass(c, a).Ints(a.Cols-gap, share, first, gap).Array(pivots).Ints(first, count, step)
	})
}

// SolveLU sets b to A⁻¹·b, or to A⁻ᵀ·b. lu and pivots are A's factorization, in any layout.
func (s *Solver) SolveLU(b, lu compute.Matrix, pivots compute.Array, transposed bool) {
	if transposed {
		s.SolveTriangle(b, lu.T(), Lower)
		s.SolveTriangle(b, lu.T(), UnitUpper)
		s.exchange(b, 0, pivots, lu.Rows-1, lu.Rows, -1)
		return
	}
	s.exchange(b, 0, pivots, 0, lu.Rows, 1)
	s.SolveTriangle(b, lu, UnitLower)
	s.SolveTriangle(b, lu, Upper)
}
