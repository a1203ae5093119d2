package spectral

import (
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
)

// The vectors of reduce.cl's State, in its order. The counts of phases.cl take one more, and the teams' sums follow.
const (
	diagonalAt = iota
	besideAt
	leftTausAt
	rightTausAt
	stateVectors = 13
)

// A reduction is a matrix as left·B·rightᵀ, where B is upper bidiagonal. If the matrix is symmetric, B is tridiagonal and left is
// right, whose reflectors leave the first row alone.
type reduction struct {
	diagonal, beside []float64
	left, right      factor.Reflectors
}

// newPadded returns a matrix of zeros, with the margins that reduce.cl needs.
func (s solver) newPadded(rows, cols int) compute.Matrix {
	whole := s.NewMatrix(grid.RoundUp(rows, 16), grid.RoundUp(cols, 16))
	s.Zero(whole)
	return whole.Block(0, 0, rows, cols)
}

func (s solver) reducer(symmetric bool) program {
	p := program{text: &reduceCL, kind: s.Kind, team: 1, lanes: 8, rows: 8, symmetric: symmetric}
	if s.Tiled {
		p.team, p.lanes, p.rows = compute.LargestGroup, compute.GPUVector/compute.SizeOf(s.Kind), 4
		p.waits, p.ptx = s.Op.Traits.Has(trait.ForwardProgress), s.PTX
	}
	return p
}

// mostTeams returns the teams that keep the device busy in a sweep.
func (s solver) mostTeams() int {
	if s.Tiled {
		return 2 * s.Op.ComputeUnits
	}
	return s.Op.ComputeUnits
}

// A stretch is the phases from first up to end, which one launch runs with so many teams. most bounds the tasks of a sweep.
type stretch struct{ first, end, teams, most int }

// stretchFrom plans the launch that begins with a phase of the reduction of an m×n matrix.
func (p program) stretchFrom(phase, m, n, most int) stretch {
	const (
		longest   = 512     // phases in a launch, so that the teams dwindle with the matrix
		perLaunch = 1 << 31 // elements that they pass over, since a GPU that drives a display ends a kernel that takes seconds
		fewest    = 1 << 17 // elements that repay waking a CPU's other cores
	)
	top := phase / 2 / p.rows * p.rows
	sweeps, pivots, area := min(most, grid.CeilDiv(m-top, p.rows)), 1, float64(m-top)*float64(n-top)
	if p.team > 1 {
		pivots = grid.CeilDiv(n-top, p.team/16)
	}
	switch {
	case p.waits:
		return stretch{phase, min(phase+1+int(min(perLaunch/area, longest)), 2*n), max(sweeps, pivots), most}
	case phase%2 == 1:
		return stretch{phase, phase + 1, pivots, most}
	case p.team == 1 && area <= float64(int(fewest)<<compute.Flag(p.symmetric)):
		return stretch{phase, 2 * n, 1, 1}
	}
	return stretch{phase, phase + 1, sweeps, most}
}

// reduce overwrites a with its reflectors. It must come from newPadded, be no wider than tall, and be scaled to about 1.
func (s solver) reduce(a compute.Matrix, symmetric bool) reduction {
	m, n, p := a.Rows, a.Cols, s.reducer(symmetric)
	span, most := grid.RoundUp(m, 64), min(s.mostTeams(), grid.CeilDiv(m, p.rows))
	vectors := s.NewArray(s.Kind, stateVectors*span+most*a.Pitch())
	s.Zero(compute.Matrix{Data: vectors, Rows: stateVectors, Cols: span})
	for next := (stretch{}); next.end < 2*n && s.Err == nil; {
		next = p.stretchFrom(next.end, m, n, most)
		s.launch(p, "reduce", next.teams, func(c compute.Call) compute.Call {
			return c.Array(a.Data).Ints(a.Pitch(), m, n).Array(vectors).Ints(span, next.first, next.end, next.most)
		})
	}
	host := make([]float64, besideAt*span+n)
	s.fetch(host, vectors)
	return reduction{
		diagonal: host[diagonalAt*span:][:n],
		beside:   host[besideAt*span:][1:n],
		left:     factor.Reflectors{V: a, Tau: vectors, First: leftTausAt * span},
		right:    factor.Reflectors{V: a.Block(0, 1, n-1, n-1).T(), Tau: vectors, First: rightTausAt*span + 1},
	}
}
