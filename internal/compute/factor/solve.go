package factor

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// ErrSingular is for equations whose solution is not determined.
var ErrSingular = errors.New("the matrix is singular, or lacks full rank, to working precision")

var errOverflow = errors.New("the solution is too large for its type; scale b down")

// numProbes is the number of known solutions that are solved for beside the caller's, to see whether any digits come back.
const numProbes = 4

// A matrix whose probes are all found to within smallMiss is taken for regular. A singular one misses a probe by about 1, and by
// less than t with a chance of about t.
const smallMiss = 1.0 / 64

// A system is equations whose matrix has been scaled and factorized. A wide matrix is transposed first.
type system struct {
	*Solver
	a          compute.Matrix // before the scaling
	rows, cols scaling

	factors compute.Matrix
	solve   func(b compute.Matrix) // sets b's first rows to the solution for the scaled matrix
	found   compute.Matrix         // the probes' columns, and then those of the caller's solution
	miss    float64                // the most that a probe is missed by
	finite  bool                   // the solution is finite
}

// Solve admits the operation, and sets dst to the x for which a·x is b: the closest if a is tall, the shortest if it is wide.
func Solve(op compute.Op, kind spec.Kind, dst, a, b compute.Matrix) error {
	long := max(a.Rows, a.Cols)
	s := New(op.NewPipeline(0, Scratch(op.Device, kind, a.Data.N+long*(b.Cols+numProbes+blockOfReflectors))), kind)
	if a.Rows == 0 {
		s.Zero(dst)
		return s.Err
	}
	a, b = s.Load(a), s.Load(b)
	e := system{Solver: s, a: a}
	err := e.run(b)
	if err != nil { // NaN in an operand ends up in the results, so only now need it be looked for
		return cmp.Or(s.checkFinite(a, All), s.checkFinite(b, All), err)
	}
	s.Copy(dst, colsOf(e.found, numProbes, e.found.Cols))
	return s.Err
}

func (e *system) run(b compute.Matrix) error {
	square := e.a.Rows == e.a.Cols
	if square {
		e.byLU(b)
	}
	// Partial pivoting can double U's elements at each step. They begin below 2, and for random matrices stay below n. If they
	// have grown far more, and the probes have suffered, QR is tried instead.
	if !square || e.miss > math.Sqrt(compute.Epsilon(e.Kind)) && e.Largest(e.factors, Upper) > float64(4*e.a.Rows) {
		e.byQR(b)
	}
	switch {
	case e.miss > smallMiss && !e.shrinks():
		return fmt.Errorf("%w; remove the rows or columns that depend on others, or use SVD", ErrSingular)
	case !e.finite:
		return errOverflow
	}
	return nil
}

// byLU scales the rows and then the columns.
func (e *system) byLU(b compute.Matrix) {
	n := e.a.Rows
	e.rows = e.columnScaling(e.a.T(), All, scaling{})
	e.cols = e.columnScaling(e.a, All, e.rows)
	all := e.NewMatrix(n+numProbes+b.Cols, n).T()
	e.prepare(all, b)
	pivots := e.LU(all)
	e.solve = func(b compute.Matrix) { e.SolveLU(b, e.factors, pivots, false) }
	e.SolveTriangle(e.found, e.factors, Upper)
	e.findMisses(e.cols)
}

// byQR scales only the columns, as scaling the rows would change what is closest.
func (e *system) byQR(b compute.Matrix) {
	wide := e.a.Rows < e.a.Cols
	if wide {
		e.a = e.a.T()
	}
	n := e.a.Cols
	e.rows, e.cols = scaling{}, e.columnScaling(e.a, All, scaling{})
	all := e.NewMatrix(e.a.Rows, n+numProbes+b.Cols)
	carried := b
	if wide { // the transpose's right sides are solved for afterwards
		carried = colsOf(b, 0, 0)
	}
	e.prepare(all, carried)
	sides := colsOf(e.found, 0, numProbes+carried.Cols)
	q := e.partialQR(colsOf(all, 0, n+sides.Cols), n)
	e.solve = func(b compute.Matrix) { e.LeastSquares(b, q) }
	e.SolveTriangle(rowsOf(sides, 0, n), rowsOf(q.V, 0, n), Upper)
	if !wide {
		e.found = rowsOf(e.found, 0, n)
		e.findMisses(e.cols)
		return
	}
	solution := colsOf(e.found, numProbes, e.found.Cols)
	e.CopyPart(Copy{To: rowsOf(solution, 0, n), From: b, rows: e.cols})
	e.LeastNorm(solution, q)
	e.findMisses(scaling{})
}

// prepare puts side by side the scaled matrix, the right sides of the probes, and b. The factorization then carries those along.
func (e *system) prepare(all, b compute.Matrix) {
	n := e.a.Cols
	e.factors, e.found = colsOf(all, 0, n), colsOf(all, n, all.Cols)
	probes := e.NewMatrix(n, numProbes)
	e.launch("make_probes", grid.CeilDiv(n*numProbes, chunk), func(c compute.Call) compute.Call { return c.Array(probes.Data).Ints(n) })
	e.CopyPart(Copy{To: e.factors, From: e.a, rows: e.rows, cols: e.cols})
	e.product(colsOf(e.found, 0, numProbes), e.factors, probes)
	e.CopyPart(Copy{To: colsOf(e.found, numProbes, numProbes+b.Cols), From: b, rows: e.rows})
}

// findMisses scales the rows of the solution, and replaces the probes' columns with their errors. It sets miss and finite.
func (e *system) findMisses(rows scaling) {
	x := e.found
	sizes := make([]uint32, 2*tilesOf(x))
	e.launch("find_misses", tilesOf(x), func(c compute.Call) compute.Call {
		return pass(c.Output(compute.ArrayOf(sizes)), x).Ints(x.Rows, x.Cols, e.a.Cols).Array(rows.sizes).Ints(rows.power)
	})
	var most [2]uint32
	for i, size := range sizes {
		most[i%2] = max(most[i%2], size)
	}
	e.miss, e.finite = e.valueOf(most[0]), !math.IsInf(e.valueOf(most[1]), 0)
}

// shrinks settles a doubtful case by solving for the misses themselves. Those of a singular matrix are null vectors, and are
// missed whole again. Those of a regular one are found, as in iterative refinement.
func (e *system) shrinks() bool {
	if e.miss > 0.5 {
		return false
	}
	misses := e.found.Block(0, 0, e.a.Cols, numProbes)
	sides, unscaled := e.NewMatrix(e.a.Rows, numProbes), e.NewMatrix(e.a.Cols, numProbes)
	e.CopyPart(Copy{To: unscaled, From: misses, rows: e.cols})
	e.product(sides, e.a, unscaled)
	e.CopyPart(Copy{To: sides, From: sides, rows: e.rows})
	e.solve(sides)
	again := rowsOf(sides, 0, e.a.Cols)
	e.CopyPart(Copy{To: again, From: misses, Factor: -1, add: true})
	return e.Largest(again, All) < e.miss/4
}
