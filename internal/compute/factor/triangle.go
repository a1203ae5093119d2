package factor

import (
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
)

// A triangle is a part of a square matrix.
type triangle struct {
	compute.Matrix
	part Part
	// If there is a tau, its elements from first on stand for the reciprocals of the diagonal.
	tau   compute.Array
	first int
}

func (t triangle) isLower() bool { return t.part == Lower || t.part == UnitLower }

// diagonalBlock returns the rows and columns from lo up to hi.
func (t triangle) diagonalBlock(lo, hi int) triangle {
	return triangle{t.Block(lo, lo, hi-lo, hi-lo), t.part, t.tau, t.first + lo}
}

// SolveTriangle sets b to T⁻¹·b, where T is a triangle of the square matrix t. For b·T⁻¹, pass the transposes of all three.
func (s *Solver) SolveTriangle(b, t compute.Matrix, part Part) {
	s.substitute(b, triangle{Matrix: t, part: part})
}

func (s *Solver) substitute(b compute.Matrix, t triangle) {
	n := t.Rows
	if n <= triangleSide {
		s.substituteSmall(b, t)
		return
	}
	h := split(n, triangleSide, math.MaxInt)
	top, bottom := rowsOf(b, 0, h), rowsOf(b, h, n)
	if t.isLower() {
		s.substitute(top, t.diagonalBlock(0, h))
		s.subtract(bottom, t.Block(h, 0, n-h, h), top)
		s.substitute(bottom, t.diagonalBlock(h, n))
	} else {
		s.substitute(bottom, t.diagonalBlock(h, n))
		s.subtract(top, t.Block(0, h, h, n-h), bottom)
		s.substitute(top, t.diagonalBlock(0, h))
	}
}

func (s *Solver) substituteSmall(b compute.Matrix, t triangle) {
	strip, diagonal := 32, compute.Flag(t.part.isUnit()) // triangle.cl's STRIP, and STORED or ONES
	if s.Tiled {
		strip = 16
	}
	if t.tau.N > 0 {
		diagonal = 2 // RECIPROCALS
	}
	start, step := 0, 1
	if !t.isLower() {
		start, step = t.Rows-1, -1
	}
	s.launch("substitute", grid.CeilDiv(b.Cols, strip)*min(t.Rows, 1), func(c compute.Call) compute.Call {
		down, right := b.Steps()
		c.Array(b.Data).Ints(b.Offset+start*down, step*down, right)
		down, right = t.Steps()
		c.Array(t.Data).Ints(t.Offset+start*(down+right), step*down, step*right)
		return c.Ints(t.Rows, b.Cols, diagonal).Array(t.tau).Ints(t.first+start, step)
	})
}
