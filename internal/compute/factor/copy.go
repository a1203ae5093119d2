package factor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// ErrNotFinite is for a matrix that holds NaN or an infinity.
var ErrNotFinite = errors.New("holds NaN or an infinity; replace or remove those elements")

// A Part is the elements of a matrix between two diagonals.
type Part uint8

// The parts. A unit triangle has ones on its diagonal, whatever is stored there.
const (
	All Part = iota
	Lower
	Upper
	UnitLower
	UnitUpper
	nothing  // no element
	identity // no element, but ones on the diagonal
)

// T returns the same elements in the transpose.
func (p Part) T() Part {
	return [...]Part{All, Upper, Lower, UnitUpper, UnitLower, nothing, identity}[p]
}

func (p Part) isUnit() bool { return p == UnitLower || p == UnitUpper || p == identity }

// band returns the least and the greatest j-i of the elements that are stored.
func (p Part) band(m compute.Matrix) (lo, hi int) {
	return [...]int{-m.Rows, -m.Rows, 0, -m.Rows, 1, 1, 1}[p], [...]int{m.Cols, 0, m.Cols, -1, m.Cols, 0, 0}[p]
}

// A scaling multiplies each row, or each column, by a power of two. The zero value changes nothing.
type scaling struct {
	sizes compute.Array // the largest magnitude in each line, as copy.cl has it
	power int           // -1 brings those to between 1 and 2, and 1 undoes that
}

// A Copy sets a part of To to that of From, which has its shape. Either may be an operand. They may be one block,
// and may not overlap otherwise.
type Copy struct {
	To, From compute.Matrix
	Part     Part
	Keep     bool    // the rest of To stays as it is; otherwise it becomes zero
	Factor   float64 // multiplies the elements, unless it is 0

	add        bool // the part is added to To's
	rows, cols scaling
}

// Copy sets to to from.
func (s *Solver) Copy(to, from compute.Matrix) { s.CopyPart(Copy{To: to, From: from}) }

// Zero sets m to zero.
func (s *Solver) Zero(m compute.Matrix) { s.CopyPart(Copy{To: m, Part: nothing}) }

// Identity sets m to zero, with ones on its diagonal.
func (s *Solver) Identity(m compute.Matrix) { s.CopyPart(Copy{To: m, Part: identity}) }

// CopyPart carries out c.
func (s *Solver) CopyPart(c Copy) {
	if c.To.Transposed {
		c.To, c.From, c.Part, c.rows, c.cols = c.To.T(), c.From.T(), c.Part.T(), c.cols, c.rows
	}
	to := c.To
	s.launch("copy", tilesOf(to), func(call compute.Call) compute.Call {
		if to.Rows*to.Cols == to.Data.N && !c.Keep && !c.add {
			call.Output(to.Data)
		} else {
			call.Array(to.Data)
		}
		lo, hi := c.Part.band(to)
		pass(call.Ints(to.Offset, to.Pitch()), c.From).Ints(to.Rows, to.Cols, lo, hi)
		call.Ints(compute.Flag(c.Keep), compute.Flag(c.add), compute.Flag(c.Part.isUnit()))
		return call.Values(cmp.Or(c.Factor, 1)).Array(c.rows.sizes).Ints(c.rows.power).Array(c.cols.sizes).Ints(c.cols.power)
	})
}

func tilesOf(m compute.Matrix) int {
	return grid.CeilDiv(m.Rows, tileSide) * grid.CeilDiv(m.Cols, tileSide)
}

// clear sets 32-bit words to zero.
func (s *Solver) clear(words compute.Array) {
	s.launch("clear", grid.CeilDiv(words.N, chunk), func(c compute.Call) compute.Call { return c.Array(words).Ints(words.N) })
}

// columnScaling returns the scaling that evens out the columns of a part of m, once its rows have been scaled.
func (s *Solver) columnScaling(m compute.Matrix, part Part, rows scaling) scaling {
	sizes, lines := s.NewArray(spec.Uint32, max(m.Cols, 1)), span
	if s.Tiled {
		lines = tileSide
	}
	groups, ofColumns := grid.CeilDiv(m.Rows, span)*grid.CeilDiv(m.Cols, lines), !m.Transposed
	if m.Rows > span || groups == 0 {
		s.clear(sizes)
	}
	if m.Transposed {
		m, part = m.T(), part.T()
	}
	s.launch("measure", groups, func(c compute.Call) compute.Call {
		lo, hi := part.band(m)
		return c.Array(sizes).Matrix(m).Ints(m.Rows, m.Cols, lo, hi, compute.Flag(ofColumns)).Array(rows.sizes).Ints(rows.power)
	})
	return scaling{sizes, -1}
}

// Largest waits for the steps so far, and returns the largest absolute value in a part of m, rounded down to 6 digits. It is
// +Inf if the part holds NaN or an infinity, or the pipeline has failed.
func (s *Solver) Largest(m compute.Matrix, part Part) float64 {
	if m.Rows < m.Cols {
		m, part = m.T(), part.T()
	}
	sizes := make([]uint32, max(m.Cols, 1))
	s.Deliver(compute.ArrayOf(sizes), s.columnScaling(m, part, scaling{}).sizes)
	return s.valueOf(slices.Max(sizes))
}

// valueOf returns the number that one of copy.cl's magnitudes stands for. That is +Inf for NaN, and if the pipeline has failed.
func (s *Solver) valueOf(magnitude uint32) float64 {
	switch {
	case s.Err != nil:
		return math.Inf(1)
	case s.Kind == spec.Float32:
		return float64(math.Float32frombits(min(magnitude, 0x7f80_0000)))
	}
	return math.Float64frombits(uint64(min(magnitude, 0x7ff0_0000)) << 32)
}

// checkFinite returns the pipeline's failure, or ErrNotFinite if a part of the operand m has NaN or an infinity.
func (s *Solver) checkFinite(m compute.Matrix, part Part) error {
	if math.IsInf(s.Largest(m, part), 0) && s.Err == nil {
		return fmt.Errorf("%s %w", m.Name, ErrNotFinite)
	}
	return s.Err
}
