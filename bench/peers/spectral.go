package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["spectral"], suites["spectral-shapes"] = spectralSuite, spectralShapesSuite }

//go:embed programs/spectral.py
var spectralScript string

// A decomposition is a job for EigenSym or SVD.
type decomposition struct {
	function   string
	rows, cols int
	kind       string
	vectors    bool
}

func (d decomposition) String() string {
	return fmt.Sprintf("%s %d×%d, %s%s", d.function, d.rows, d.cols, d.kind, map[bool]string{false: ", values only"}[d.vectors])
}

// spectralSuite times large decompositions of Buffers, and on a GPU cuSOLVER's beside them.
func spectralSuite(c *comparison) error {
	n := spectralSide(c)
	return timeDecompositions(c, []decomposition{{"EigenSym", n, n, "float64", true}, {"SVD", n, n, "float64", true}})
}

// spectralSide returns the rows of a large matrix.
func spectralSide(c *comparison) int {
	if c.onGPU() {
		return c.size(11)
	}
	return min(c.size(10), 1000)
}

// spectralShapesSuite is spectralSuite for both types, and for small, odd, tall and wide matrices.
func spectralShapesSuite(c *comparison) error {
	n := spectralSide(c)
	var jobs []decomposition
	for _, f := range []string{"EigenSym", "SVD"} {
		for _, side := range []int{8, 32, 48, 57, 128, 256, n/2 - 23} {
			jobs = append(jobs, decomposition{f, side, side, "float64", true}, decomposition{f, side, side, "float32", true})
		}
		jobs = append(jobs, decomposition{f, n / 2, n / 2, "float64", false})
	}
	for _, shape := range [][2]int{{50 * n, 64}, {50 * n, 8}, {1000, 16}, {2*n + 1, n / 4}, {n / 8, 2 * n}} {
		jobs = append(jobs, decomposition{"SVD", shape[0], shape[1], "float64", true})
	}
	return timeDecompositions(c, jobs)
}

func timeDecompositions(c *comparison, jobs []decomposition) error {
	var args []string
	for _, d := range jobs {
		timeJob := timeDecomposition[float64]
		if d.kind == "float32" {
			timeJob = timeDecomposition[float32]
		}
		if err := timeJob(c, d); err != nil {
			return fmt.Errorf("%v: %w", d, err)
		}
		args = append(args, d.String(), d.function, strconv.Itoa(d.rows), strconv.Itoa(d.cols), d.kind, strconv.FormatBool(d.vectors))
	}
	if !c.onGPU() {
		return nil
	}
	return errors.Join(c.python("cupy", spectralScript, append([]string{"cupy"}, args...)...),
		c.python("torch", spectralScript, append([]string{"torch"}, args...)...))
}

// input returns a random matrix, which is symmetric for EigenSym, and whose elements are exact in the job's type.
func (d decomposition) input() *mat.Dense {
	a := mat.NewDense(d.rows, d.cols, nil)
	for i := range d.rows {
		for j := range d.cols {
			x := rand.Float64() - 0.5
			if d.function == "EigenSym" && j < i {
				x = a.At(j, i)
			} else if d.kind == "float32" {
				x = float64(float32(x))
			}
			a.Set(i, j, x)
		}
	}
	return a
}

func timeDecomposition[T float32 | float64](c *comparison, d decomposition) error {
	a, k := d.input(), min(d.rows, d.cols)
	var buffers [4]*oclrun.Buffer[T] // a, values, u and vt
	for i, host := range [][]T{floatsAs[T](a.RawMatrix().Data), make([]T, k), make([]T, d.rows*k), make([]T, k*d.cols)} {
		b, err := oclrun.Upload(c.rt, host)
		if err != nil {
			return err
		}
		defer b.Close()
		buffers[i] = b
	}
	var u, vt any
	if d.vectors {
		u, vt = buffers[2], buffers[3]
	}
	err := c.time(d.String(), "oclrun", 5, func() error {
		if d.function == "SVD" {
			return num.SVD(c.rt, u, buffers[1], vt, num.Matrix(buffers[0], d.rows, d.cols))
		}
		return num.EigenSym(c.rt, buffers[1], u, num.Matrix(buffers[0], d.rows, d.cols))
	})
	var results [3][]float64
	for i, b := range buffers[1:] {
		host, readErr := b.Read()
		results[i], err = floatsAs[float64](host), errors.Join(err, readErr)
	}
	if err != nil {
		return err
	}
	return d.verify(a, results[0], mat.NewDense(d.rows, k, results[1]), mat.NewDense(k, d.cols, results[2]))
}

func floatsAs[To, From float32 | float64](from []From) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}

// verify checks the values' norm, and that the factors do to a random vector what a does. EigenSym's vt is not used.
func (d decomposition) verify(a *mat.Dense, values []float64, u, vt mat.Matrix) error {
	tolerance := map[string]float64{"float32": 1e-4, "float64": 1e-12}[d.kind]
	if err := bench.Near([]float64{floats.Norm(values, 2)}, []float64{a.Norm(2)}, tolerance); err != nil || !d.vectors {
		return err
	}
	if d.function == "EigenSym" {
		vt = u.T()
	}
	x := mat.NewVecDense(d.cols, nil)
	for i := range d.cols {
		x.SetVec(i, math.Sin(float64(i*i+1)))
	}
	var got, want, inner mat.VecDense
	inner.MulVec(vt, x)
	floats.Mul(inner.RawVector().Data, values)
	got.MulVec(u, &inner)
	want.MulVec(a, x)
	return bench.Near(got.RawVector().Data, want.RawVector().Data, tolerance)
}
