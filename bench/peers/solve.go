package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["solve"], suites["solve-shapes"] = solveSuite, solveShapesSuite }

//go:embed programs/solve.py
var solveScript string

// A system is a job for Solve or, if it has no right sides, for Cholesky.
type system struct {
	rows, cols, sides int
	kind              string
	host              bool // the operands and the result are in the host's memory, and not in Buffers
}

func (s system) String() string {
	place := map[bool]string{true: "host", false: "device"}[s.host]
	if s.sides == 0 {
		return fmt.Sprintf("Cholesky %d², %s on the %s", s.rows, s.kind, place)
	}
	return fmt.Sprintf("Solve %d×%d for %d, %s on the %s", s.rows, s.cols, s.sides, s.kind, place)
}

// solveSuite times large systems in gonum's matrices: against gonum, which runs once, and on a GPU against CuPy.
func solveSuite(c *comparison) error {
	n := c.size(12)
	if !c.onGPU() {
		n = min(n, 1500)
	}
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
	const unchanged = ", by Dense.Solve"
	lapack64.Use(num.LAPACK(c.rt))
	err := errors.Join(
		timeVerified(equations.String(), "oclrun", 7, func() error { return num.Solve(c.rt, &x, a, b) }),
		timeVerified(equations.String()+unchanged, "oclrun's LAPACK", 3, func() error { return x.Solve(a, b) }),
		c.time(factor.String(), "oclrun", 7, func() error { return num.Cholesky(c.rt, &l, positive) }))
	if lapack64.Use(gonum.Implementation{}); err != nil {
		return err
	}
	start := time.Now()
	err = x.Solve(a, b)
	taken := time.Since(start)
	c.record(equations.String(), "gonum", taken)
	c.record(equations.String()+unchanged, "gonum", taken)
	if start = time.Now(); !cholesky.Factorize(mat.NewSymDense(n, positive.RawMatrix().Data)) {
		return errors.New("gonum finds no Cholesky factor")
	}
	c.record(factor.String(), "gonum", time.Since(start))
	return errors.Join(err, equations.verify(a, b, &x), factor.verify(positive, nil, &l), factor.verify(positive, nil, cholesky.RawU().T()),
		c.solveInPython("cupy", equations, factor))
}

// solveShapesSuite times small, odd and tall systems in Buffers, and on a GPU CuPy and PyTorch beside them.
func solveShapesSuite(c *comparison) error {
	var systems []system
	for _, s := range [][3]int{{8, 8, 1}, {50, 50, 1}, {255, 255, 1}, {1001, 1001, 1}, {1001, 1001, 1001}, {4096, 4096, 1},
		{200, 10, 1}, {100_000, 20, 1}, {5001, 301, 3}, {8, 8, 0}, {50, 50, 0}, {255, 255, 0}, {1001, 1001, 0}, {4096, 4096, 0}} {
		shrunk := func(n int) int { return max(n>>c.shrink, min(n, 8)) }
		systems = append(systems, system{shrunk(s[0]), shrunk(s[1]), shrunk(s[2]), "float64", false},
			system{shrunk(s[0]), shrunk(s[1]), shrunk(s[2]), "float32", false})
	}
	for _, s := range systems {
		timeJob := timeSystem[float64]
		if s.kind == "float32" {
			timeJob = timeSystem[float32]
		}
		if err := timeJob(c, s); err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
	}
	// CuPy fits by the SVD, and is always slower at that than PyTorch.
	square := slices.DeleteFunc(slices.Clone(systems), func(s system) bool { return s.rows != s.cols })
	return errors.Join(c.solveInPython("cupy", square...), c.solveInPython("torch", systems...))
}

func (c *comparison) solveInPython(module string, systems ...system) error {
	if !c.onGPU() {
		return nil
	}
	args := []string{module}
	for _, s := range systems {
		args = append(args, s.String(), strconv.Itoa(s.rows), strconv.Itoa(s.cols), strconv.Itoa(s.sides), s.kind, strconv.FormatBool(s.host))
	}
	return c.python(module, solveScript, args...)
}

// operands returns random matrices. For Cholesky, a is positive definite and b is not used.
func (s system) operands() (a, b *mat.Dense) {
	source := rand.New(rand.NewPCG(1, 2)) // one in a hundred large matrices is singular in float32
	random := func(cols int) *mat.Dense {
		values := make([]float64, s.rows*cols)
		for i := range values {
			values[i] = source.Float64() - 0.5
		}
		return mat.NewDense(s.rows, cols, values)
	}
	a, b = random(s.cols), random(max(s.sides, 1))
	for i := 0; i < s.rows && s.sides == 0; i++ {
		a.Set(i, i, float64(s.rows))
		for j := range i {
			a.Set(i, j, a.At(j, i))
		}
	}
	return a, b
}

func timeSystem[T float32 | float64](c *comparison, s system) error {
	a, b := s.operands()
	x := mat.NewDense(s.cols, cmp.Or(s.sides, s.cols), nil)
	var buffers [3]*oclrun.Buffer[T]
	var shaped [3]num.Shaped
	for i, m := range []*mat.Dense{a, b, x} {
		raw := m.RawMatrix()
		buffer, err := oclrun.Upload(c.rt, floatsAs[T](raw.Data))
		if err != nil {
			return err
		}
		defer buffer.Close()
		buffers[i], shaped[i] = buffer, num.Matrix(buffer, raw.Rows, raw.Cols)
	}
	err := c.time(s.String(), "oclrun", 11, func() error {
		if s.sides == 0 {
			return num.Cholesky(c.rt, shaped[2], shaped[0])
		}
		return num.Solve(c.rt, shaped[2], shaped[0], shaped[1])
	})
	if err != nil {
		return err
	}
	got, err := buffers[2].Read()
	copy(x.RawMatrix().Data, floatsAs[float64](got))
	return errors.Join(err, s.verify(a, b, x))
}

// verify checks the backward error of a result x, in one combination of its columns.
func (s system) verify(a, b *mat.Dense, x mat.Matrix) error {
	times := func(m mat.Matrix, v *mat.VecDense) *mat.VecDense {
		var product mat.VecDense
		product.MulVec(m, v)
		return &product
	}
	v := mat.NewVecDense(cmp.Or(s.sides, s.cols), nil)
	for i := range v.Len() {
		v.SetVec(i, math.Sin(float64(i*i+1)))
	}
	var miss mat.VecDense
	size := a.Norm(2)
	if s.sides == 0 {
		miss.SubVec(times(x, times(x.T(), v)), times(a, v))
		size *= v.Norm(2)
	} else {
		miss.SubVec(times(a, times(x, v)), times(b, v))
		miss = *times(a.T(), &miss)
		size *= size*times(x, v).Norm(2) + times(b, v).Norm(2)
	}
	if relative := miss.Norm(2) / size; !(relative <= map[string]float64{"float32": 1e-6, "float64": 2e-15}[s.kind]) {
		return fmt.Errorf("the result misses by %.2g of its size", relative)
	}
	return nil
}
