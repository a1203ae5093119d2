package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["spectral"], suites["spectral-shapes"] = spectralSuite, spectralShapesSuite }

// A decomposition is a job for EigenSym or SVD.
type decomposition struct {
	function   string
	rows, cols int
	dtype      string
	vectors    bool
}

func (d decomposition) String() string {
	name := fmt.Sprintf("%s %d×%d, %s", d.function, d.rows, d.cols, d.dtype)
	if !d.vectors {
		name += ", values only"
	}
	return name
}

func (d decomposition) forPython() []any {
	return []any{d.String(), d.function, d.rows, d.cols, d.dtype, d.vectors}
}

// spectralSuite times large decompositions of Buffers, and on a GPU cuSOLVER's beside them.
func spectralSuite(c *comparison) error {
	n := spectralSide(c)
	return timeDecompositions(c, []decomposition{{"EigenSym", n, n, "float64", true}, {"SVD", n, n, "float64", true}})
}

// spectralSide returns the rows of a large matrix.
func spectralSide(c *comparison) int { return c.byDevice(c.size(11), min(c.size(10), 1000)) }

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
	if err := timeAll(c, jobs); err != nil {
		return err
	}
	return errors.Join(
		c.python("spectral.py", []string{"cupy"}, "cupy", forPython(jobs...)),
		c.python("spectral.py", []string{"torch"}, "torch", forPython(jobs...)))
}

// input returns a random matrix, which is symmetric for EigenSym.
func (d decomposition) input() *mat.Dense {
	a := randomMatrix(seeded(), d.rows, d.cols)
	if d.function == "EigenSym" {
		symmetrize(a)
	}
	return a
}

func (d decomposition) time(c *comparison) error {
	if d.dtype == "float32" {
		return timeDecomposition[float32](c, d)
	}
	return timeDecomposition[float64](c, d)
}

func timeDecomposition[T float](c *comparison, d decomposition) error {
	a, k, w := d.input(), min(d.rows, d.cols), &workspace{comparison: c}
	defer w.close()
	src, values := uploadMatrix[T](w, a), upload(w, make([]T, k))
	left, right := upload(w, make([]T, d.rows*k)), upload(w, make([]T, k*d.cols))
	var u, vt any
	if d.vectors {
		u, vt = left, right
	}
	w.measure(d.String(), "oclrun", 5, func() error {
		if d.function == "SVD" {
			return num.SVD(c.rt, u, values, vt, src)
		}
		return num.EigenSym(c.rt, values, u, src)
	})
	gotValues, gotU, gotVT := download(w, values), downloadMatrix(w, left, d.rows, k), downloadMatrix(w, right, k, d.cols)
	if w.err != nil {
		return w.err
	}
	return d.verify(a, floatsAs[float64](gotValues), gotU, gotVT)
}

// verify checks the values' norm, and that the factors do to a vector what a does. EigenSym's vt is not used.
func (d decomposition) verify(a *mat.Dense, values []float64, u, vt mat.Matrix) error {
	tolerance := map[string]float64{"float32": 1e-4, "float64": 1e-12}[d.dtype]
	if err := verifyClose("the values' norm", floats.Norm(values, 2), a.Norm(2), tolerance); err != nil || !d.vectors {
		return err
	}
	if d.function == "EigenSym" {
		vt = u.T()
	}
	got := applied(u, mat.NewDiagDense(len(values), values), vt)
	return bench.Near(got.RawVector().Data, applied(a).RawVector().Data, tolerance)
}
