package factor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/spec"
)

// ErrSingular is for equations whose solution is not determined.
var ErrSingular = errors.New("the matrix is singular, or lacks full rank, to working precision")

var errOverflow = errors.New("the solution is too large for its type; scale b down")

// numProbes is the number of known solutions that are solved for beside the caller's, to see whether any digits come back.
const numProbes = 4

// A system is equations whose matrix has been scaled and factorized. That matrix is the caller's or, if that is wide, its transpose.
type system struct {
	*Solver
	a          compute.Matrix // before the scaling
	rows, cols scaling
	probes     compute.Matrix // of the scaled matrix

	factors  compute.Matrix
	solve    func(b compute.Matrix) // sets b's first rows to the solution for the scaled matrix
	solution compute.Matrix         // the caller's
	misses   compute.Matrix         // what was found for the probes
}

// Solve admits the operation, and sets dst to the x for which a·x is b: the closest if a is tall, and the shortest if it is wide.
func Solve(op compute.Op, kind spec.Kind, dst, a, b compute.Matrix) error {
	long := max(a.Rows, a.Cols)
	s := New(op.NewPipeline(0, Scratch(op.Device, kind, a.Data.N+long*(b.Cols+numProbes+blockOfReflectors))), kind)
	if a.Rows == 0 {
		s.Zero(dst)
		return s.Err
	}
	a, b = s.Load(a), s.Load(b)
	e := system{Solver: s, a: a, probes: s.newProbes(min(a.Rows, a.Cols))}
	err := e.run(b)
	if err != nil { // NaN in an operand ends up in the results, so only now need it be looked for
		return cmp.Or(s.checkFinite(a, All), s.checkFinite(b, All), err)
	}
	s.Copy(dst, e.solution)
	return s.Err
}

// newProbes returns numbers of either sign, between 1/2 and 1 in size. They are the same each time.
func (s *Solver) newProbes(n int) compute.Matrix {
	if s.Kind == spec.Float32 {
		return s.Load(probesOf[float32](n))
	}
	return s.Load(probesOf[float64](n))
}

func probesOf[T float32 | float64](n int) compute.Matrix {
	source, values := rand.NewPCG(1, 2), make([]T, n*numProbes)
	for i := range values {
		x := float64(int64(source.Uint64())) * 0x1p-64
		values[i] = T(x + math.Copysign(0.5, x))
	}
	return compute.Matrix{Data: compute.ArrayOf(values), Rows: n, Cols: numProbes}
}

func (e *system) run(b compute.Matrix) error {
	square := e.a.Rows == e.a.Cols
	if square {
		e.byLU(b)
	} else {
		e.byQR(b)
	}
	miss, finite := e.measure()
	// With pivots no larger than 2 to begin with, random matrices leave U below n. Partial pivoting can double it at each step.
	if square && !e.isClearlySmall(miss) && e.Largest(e.factors, Upper) > float64(4*e.a.Rows) {
		e.byQR(b)
		miss, finite = e.measure()
	}
	switch {
	case !e.isClearlySmall(miss) && !e.shrinks(miss):
		return fmt.Errorf("%w; remove the rows or columns that depend on others, or use SVD", ErrSingular)
	case !finite:
		return errOverflow
	}
	return nil
}

// byLU scales the rows and then the columns, and eliminates with the right sides in the same matrix.
func (e *system) byLU(b compute.Matrix) {
	n := e.a.Rows
	e.rows = e.columnScaling(e.a.T(), All, scaling{})
	e.cols = e.columnScaling(e.a, All, e.rows)
	all := e.NewMatrix(n+numProbes+b.Cols, n).T()
	lu, sides := colsOf(all, 0, n), colsOf(all, n, all.Cols)
	e.prepare(lu, sides, b)
	pivots := e.LU(all)
	e.SolveTriangle(sides, lu, Upper)
	e.solve = func(b compute.Matrix) { e.SolveLU(b, lu, pivots, false) }
	e.finish(sides)
}

// byQR scales only the columns, as scaling the rows would change what is closest.
func (e *system) byQR(b compute.Matrix) {
	wide := e.a.Rows < e.a.Cols
	if wide {
		e.a = e.a.T()
	}
	e.rows, e.cols = scaling{}, e.columnScaling(e.a, All, scaling{})
	qr, sides := e.NewMatrix(e.a.Rows, e.a.Cols), e.NewMatrix(e.a.Rows, numProbes+b.Cols)
	if !wide {
		e.prepare(qr, sides, b)
		q := e.QR(qr)
		e.solve = func(b compute.Matrix) { e.LeastSquares(b, q) }
		e.solve(sides)
		e.finish(rowsOf(sides, 0, qr.Cols))
		return
	}
	probes := colsOf(sides, 0, numProbes)
	e.prepare(qr, probes, colsOf(b, 0, 0))
	q := e.QR(qr)
	e.solve = func(b compute.Matrix) { e.LeastSquares(b, q) }
	e.solve(probes)
	e.misses, e.solution = rowsOf(probes, 0, qr.Cols), colsOf(sides, numProbes, sides.Cols)
	e.CopyPart(Copy{To: rowsOf(e.solution, 0, qr.Cols), From: b, rows: e.cols})
	e.LeastNorm(e.solution, q)
}

// prepare sets factors to the scaled matrix, and sides to the right sides of the probes and then to b.
func (e *system) prepare(factors, sides, b compute.Matrix) {
	e.factors = factors
	e.CopyPart(Copy{To: factors, From: e.a, rows: e.rows, cols: e.cols})
	e.product(colsOf(sides, 0, numProbes), factors, e.probes)
	e.CopyPart(Copy{To: colsOf(sides, numProbes, sides.Cols), From: b, rows: e.rows})
}

// finish takes the solutions for the scaled matrix.
func (e *system) finish(x compute.Matrix) {
	e.misses, e.solution = colsOf(x, 0, numProbes), colsOf(x, numProbes, x.Cols)
	e.CopyPart(Copy{To: e.solution, From: e.solution, rows: e.cols})
}

// measure takes the probes from what was found for them. It returns the largest difference, and whether the solution is finite.
func (e *system) measure() (miss float64, finite bool) {
	e.CopyPart(Copy{To: e.misses, From: e.probes, Factor: -1, add: true})
	// The two lie side by side, so one wait serves both. A wide system has fewer rows of misses, with Qᵀ's leavings below them.
	both := e.misses.Block(0, 0, e.solution.Rows, numProbes+e.solution.Cols)
	e.Zero(both.Block(e.misses.Rows, 0, both.Rows-e.misses.Rows, numProbes))
	largest := e.largestInColumns(both, All)
	return slices.Max(largest[:numProbes]), !isInfinite(slices.Max(largest[numProbes:]))
}

// isClearlySmall reports whether a miss rules out a singular matrix. That would lose a probe's part along its null vector, whose
// elements are about 1/√n or more.
func (e *system) isClearlySmall(miss float64) bool {
	return miss < min(math.Sqrt(e.epsilon()), 1/(32*math.Sqrt(float64(e.a.Cols))))
}

// shrinks settles a doubtful case by solving for the misses themselves. Those of a singular matrix are null vectors, and are missed
// whole again. Those of a regular one are found, as in iterative refinement.
func (e *system) shrinks(miss float64) bool {
	if miss > 0.5 {
		return false
	}
	sides, unscaled := e.NewMatrix(e.a.Rows, numProbes), e.NewMatrix(e.a.Cols, numProbes)
	e.CopyPart(Copy{To: unscaled, From: e.misses, rows: e.cols})
	e.product(sides, e.a, unscaled)
	e.CopyPart(Copy{To: sides, From: sides, rows: e.rows})
	e.solve(sides)
	again := rowsOf(sides, 0, e.a.Cols)
	e.CopyPart(Copy{To: again, From: e.misses, Factor: -1, add: true})
	return e.Largest(again, All) < miss/4
}
