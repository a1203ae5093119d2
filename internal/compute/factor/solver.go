// Package factor factorizes matrices and solves equations: LU, Cholesky, QR and triangular systems.
//
// Each algorithm cuts its matrix in two, again and again, so that nearly all the work is products. Only narrow panels and small
// triangles have kernels of their own. The host waits for no result before the last step.
package factor

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/matmul"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

// HouseholderCL has the reflectors, which package spectral uses too.
//
//go:embed householder.cl
var HouseholderCL string

var (
	//go:embed common.cl
	commonCL string
	//go:embed copy.cl
	copyCL string
	//go:embed triangle.cl
	triangleCL string
	//go:embed qr.cl
	qrCL string
	//go:embed pivot.cl
	pivotCL string
	//go:embed lu.cl
	luCL string
	//go:embed cholesky.cl
	choleskyCL string
	//go:embed solve.cl
	solveCL string
)

const (
	panelWidth   = 32   // the columns that a kernel of LU or QR factorizes
	triangleSide = 64   // of the largest triangle that a kernel solves or factorizes
	tileSide     = 32   // of the squares that are copied
	span         = 256  // the elements of a line that one group measures
	chunk        = 1024 // the elements of a flat array that one group fills
	rowsBelow    = 32   // that a group of Cholesky on a GPU takes besides a triangle
)

// A Solver adds steps to a pipeline, on matrices of one floating Kind. The matrices must be its own, or come from Load, unless a
// method says otherwise. They may be blocks and transposes.
type Solver struct {
	*matmul.Multiplier
	Kind spec.Kind

	vectors, gram, products, sums compute.Array // scratch memory, which grows as it is needed

	counts  compute.Array // of the tasks that QR's groups have taken and done, where they wait for each other
	counted uint32        // what each of those will be when the steps so far have run
}

// New returns a Solver that has no scratch memory yet.
func New(p *compute.Pipeline, kind spec.Kind) *Solver {
	return &Solver{Multiplier: &matmul.Multiplier{Pipeline: p}, Kind: kind}
}

// Scratch returns the bytes that a Solver needs for matrices of so many elements, with their padding and its own tables.
func Scratch(d compute.Device, kind spec.Kind, elements int) int {
	perUnit := 2 << 20 // what products take
	if d.TakesTiles() {
		perUnit = 256 << 10
	}
	return (elements+elements/4)*compute.SizeOf(kind) + d.ComputeUnits*perUnit
}

// A variant is all that the source of the kernels depends on.
type variant struct {
	kind                         spec.Kind
	tiled, ptx, redux, simulated bool
}

func (v variant) defines() compute.Defines {
	return compute.Unaligned(compute.Defines{
		"T": v.kind, "DOUBLE": v.kind == spec.Float64, "TILED": v.tiled, "PTX": v.ptx, "REDUX": v.redux, "SIMULATED": v.simulated,
		"PANEL": panelWidth, "SIDE": triangleSide, "TILE": tileSide, "SPAN": span, "BELOW": rowsBelow, "CHUNK": chunk, "PROBES": numProbes,
	})
}

// Text implements compute.Program.
func (v variant) Text() string {
	return compute.Join(v.defines(), commonCL, copyCL, triangleCL, HouseholderCL, qrCL, pivotCL, luCL, choleskyCL, solveCL)
}

func (s *Solver) variant() variant {
	return variant{s.Kind, s.Tiled, s.PTX, s.PTX && s.Op.Capability >= 8, s.Op.Traits.Has(trait.Simulated)}
}

// launch runs so many groups of the named kernel.
func (s *Solver) launch(name string, groups int, args func(compute.Call) compute.Call) {
	if groups > 0 {
		s.Launch(compute.KernelOf(s.Pipeline, s.variant(), name), s.Groups(groups), args)
	}
}

// pass passes common.cl's MATRIX.
func pass(c compute.Call, m compute.Matrix) compute.Call {
	down, right := m.Steps()
	return c.Array(m.Data).Ints(m.Offset, down, right)
}

// NewMatrix returns a row-major matrix of undefined elements, whose rows are aligned as products like them.
func (s *Solver) NewMatrix(rows, cols int) compute.Matrix {
	return s.matrixIn(new(compute.Array), rows, cols)
}

// matrixIn is NewMatrix in memory that is used again and again. It replaces that if it is too short.
func (s *Solver) matrixIn(room *compute.Array, rows, cols int) compute.Matrix {
	pitch, line := cols, 64/compute.SizeOf(s.Kind)
	if cols > 2*line {
		pitch = grid.RoundUp(cols, line)
	}
	if pitch%(32*line) == 0 { // a column would fall into few sets of a cache
		pitch += 2 * line
	}
	if n := max(rows*pitch, 1); n > room.N {
		*room = s.NewArray(s.Kind, grid.RoundUp(max(n, 2*room.N), line)) // products take whole vectors
	}
	return compute.Matrix{Data: *room, Rows: rows, Cols: cols, Stride: pitch}
}

// Load returns an operand where the kernels can read it, as the Solver's Kind. That may be the caller's own memory.
func (s *Solver) Load(m compute.Matrix) compute.Matrix {
	if m.Data.Kind == s.Kind {
		m.Data = s.Resident(m.Data)
		return m
	}
	return s.Clone(m)
}

// Clone returns a row-major copy of a matrix, which may be an operand.
func (s *Solver) Clone(m compute.Matrix) compute.Matrix {
	c := s.NewMatrix(m.Rows, m.Cols)
	c.Name = m.Name
	s.Copy(c, m)
	return c
}

// subtract takes a·b from c.
func (s *Solver) subtract(c, a, b compute.Matrix) {
	s.Multiply(matmul.Product{Kind: s.Kind, A: a, B: b, C: c, Alpha: -1, Beta: 1})
}

// product sets c to a·b.
func (s *Solver) product(c, a, b compute.Matrix) {
	s.Multiply(matmul.Product{Kind: s.Kind, A: a, B: b, C: c, Alpha: 1})
}

// split returns the first of two parts of n: about half, in whole units, and no more than most.
func split(n, unit, most int) int { return min(grid.RoundUp(n/2, unit), most) }

// rowsOf returns m's rows from lo up to hi.
func rowsOf(m compute.Matrix, lo, hi int) compute.Matrix { return m.Block(lo, 0, hi-lo, m.Cols) }

// colsOf returns m's columns from lo up to hi.
func colsOf(m compute.Matrix, lo, hi int) compute.Matrix { return m.Block(0, lo, m.Rows, hi-lo) }

// corner returns what is left of m without its first k rows and columns.
func corner(m compute.Matrix, k int) compute.Matrix { return m.Block(k, k, m.Rows-k, m.Cols-k) }
