package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/num"
)

func init() { suites["solve"], suites["solve-shapes"] = solveSuite, solveShapesSuite }

// A system is a job for Solve or, if it has no right sides, for Cholesky.
type system struct {
	rows, cols, sides int
	dtype             string
	host              bool // the operands and the result are in the host's memory, and not in Buffers
}

func (s system) String() string {
	place := map[bool]string{true: "host", false: "device"}[s.host]
	if s.sides == 0 {
		return fmt.Sprintf("Cholesky %d², %s on the %s", s.rows, s.dtype, place)
	}
	return fmt.Sprintf("Solve %d×%d for %d, %s on the %s", s.rows, s.cols, s.sides, s.dtype, place)
}

func (s system) forPython() []any { return []any{s.String(), s.rows, s.cols, s.sides, s.dtype, s.host} }

// withLAPACK runs f while gonum uses oclrun's LAPACK.
func (c *comparison) withLAPACK(f func() error) error {
	lapack64.Use(num.LAPACK(c.rt))
	defer lapack64.Use(gonum.Implementation{})
	return f()
}

// solveSuite times large systems in gonum's matrices: against gonum, which runs once, and on a GPU against CuPy.
func solveSuite(c *comparison) error {
	n := c.byDevice(c.size(12), min(c.size(12), 1500))
	equations, factor := system{n, n, 1, "float64", true}, system{n, n, 0, "float64", true}
	a, b := equations.operands()
	positive, _ := factor.operands()
	var x, l mat.Dense
	var cholesky mat.Cholesky
	timeVerified := func(job, contender string, reps int, solve func() error) error {
		x.Reset()
		if err := c.time(job, contender, reps, solve); err != nil {
			return err
		}
		return equations.verify(a, b, &x)
	}
	const byGonum = ", by Dense.Solve"
	err := c.withLAPACK(func() error {
		return errors.Join(
			timeVerified(equations.String(), "oclrun", 7, func() error { return num.Solve(c.rt, &x, a, b) }),
			timeVerified(equations.String()+byGonum, "oclrun's LAPACK", 3, func() error { return x.Solve(a, b) }),
			c.time(factor.String(), "oclrun", 7, func() error { return num.Cholesky(c.rt, &l, positive) }))
	})
	if err != nil {
		return err
	}
	start := time.Now()
	err = x.Solve(a, b)
	taken := time.Since(start)
	c.record(equations.String(), "gonum", taken)
	c.record(equations.String()+byGonum, "gonum", taken)
	if start = time.Now(); !cholesky.Factorize(mat.NewSymDense(n, positive.RawMatrix().Data)) {
		return errors.New("gonum finds no Cholesky factor")
	}
	c.record(factor.String(), "gonum", time.Since(start))
	return errors.Join(err, equations.verify(a, b, &x), factor.verify(positive, nil, &l),
		factor.verify(positive, nil, cholesky.RawU().T()), c.python("solve.py", []string{"cupy"}, "cupy", forPython(equations, factor)))
}

// solveShapesSuite times small, odd and tall systems in Buffers, and on a GPU CuPy and PyTorch beside them.
func solveShapesSuite(c *comparison) error {
	var systems []system
	for _, s := range [][3]int{{8, 8, 1}, {50, 50, 1}, {255, 255, 1}, {1001, 1001, 1}, {1001, 1001, 1001}, {4096, 4096, 1},
		{200, 10, 1}, {100_000, 20, 1}, {5001, 301, 3}, {8, 8, 0}, {50, 50, 0}, {255, 255, 0}, {1001, 1001, 0}, {4096, 4096, 0}} {
		shrunk := func(n int) int { return max(n>>c.shrink, min(n, 8)) }
		for _, dtype := range []string{"float64", "float32"} {
			systems = append(systems, system{shrunk(s[0]), shrunk(s[1]), shrunk(s[2]), dtype, false})
		}
	}
	if err := timeAll(c, systems); err != nil {
		return err
	}
	// CuPy fits by the SVD, and is always slower at that than PyTorch.
	square := slices.DeleteFunc(slices.Clone(systems), func(s system) bool { return s.rows != s.cols })
	return errors.Join(
		c.python("solve.py", []string{"cupy"}, "cupy", forPython(square...)),
		c.python("solve.py", []string{"torch"}, "torch", forPython(systems...)))
}

// operands returns random matrices. For Cholesky, a is positive definite and b is not used.
func (s system) operands() (a, b *mat.Dense) {
	random := seeded() // one in a hundred large matrices is singular in float32, and these are not
	a, b = randomMatrix(random, s.rows, s.cols), randomMatrix(random, s.rows, max(s.sides, 1))
	if s.sides == 0 {
		symmetrize(a)
		for i := range s.rows {
			a.Set(i, i, float64(s.rows))
		}
	}
	return a, b
}

func (s system) time(c *comparison) error {
	if s.dtype == "float32" {
		return timeSystem[float32](c, s)
	}
	return timeSystem[float64](c, s)
}

func timeSystem[T float](c *comparison, s system) error {
	a, b := s.operands()
	width, w := cmp.Or(s.sides, s.cols), &workspace{comparison: c}
	defer w.close()
	left, right, result := uploadMatrix[T](w, a), uploadMatrix[T](w, b), upload(w, make([]T, s.cols*width))
	dst := num.Matrix(result, s.cols, width)
	w.measure(s.String(), "oclrun", 11, func() error {
		if s.sides == 0 {
			return num.Cholesky(c.rt, dst, left)
		}
		return num.Solve(c.rt, dst, left, right)
	})
	x := downloadMatrix(w, result, s.cols, width)
	if w.err != nil {
		return w.err
	}
	return s.verify(a, b, x)
}

// verify checks the backward error of a result x, in one combination of its columns.
func (s system) verify(a, b *mat.Dense, x mat.Matrix) error {
	var miss mat.VecDense
	size := a.Norm(2)
	if s.sides == 0 {
		miss.SubVec(applied(x, x.T()), applied(a))
		size *= probe(s.cols).Norm(2)
	} else {
		var residual mat.VecDense
		residual.SubVec(applied(a, x), applied(b))
		miss.MulVec(a.T(), &residual) // which is 0 for a least-squares fit too
		size *= size*applied(x).Norm(2) + applied(b).Norm(2)
	}
	if relative := miss.Norm(2) / size; !(relative <= map[string]float64{"float32": 1e-6, "float64": 2e-15}[s.dtype]) {
		return fmt.Errorf("the result misses by %.2g of its size", relative)
	}
	return nil
}
