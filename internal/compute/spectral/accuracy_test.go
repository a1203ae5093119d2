package spectral_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/compute/spectral"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/num"
	"github.com/oclrun/oclrun/ocl"
)

// A trial is a matrix in the type T, times a power of two.
type trial[T float] struct {
	name       string
	rows, cols int
	data       []T
	exponent   int
}

func newTrial[T float](name string, a *mat.Dense, exponent int) trial[T] {
	rows, cols := a.Dims()
	data := make([]T, rows*cols)
	for i, x := range a.RawMatrix().Data {
		data[i] = T(math.Ldexp(x, exponent))
	}
	return trial[T]{fmt.Sprintf("%s %d×%d", name, rows, cols), rows, cols, data, exponent}
}

func (c trial[T]) unscaled(x []T) []float64 {
	wide := convert[float64](x)
	for i := range wide {
		wide[i] = math.Ldexp(wide[i], -c.exponent)
	}
	return wide
}

// check holds the errors, each in units of its scale, to a bound that grows as √n. LAPACK's own tests allow 30·n.
func (c trial[T]) check(t *testing.T, what string, got, scale float64) {
	t.Helper()
	epsilon, _ := limits[T]()
	if bound := (16 + 8*math.Sqrt(float64(max(c.rows, c.cols)))) * epsilon * scale; !(got <= bound) {
		t.Errorf("%s: %s is %.3g, and may be %.3g", c.name, what, got, bound)
	}
}

// checkValues compares the values that were found alone with those that came with vectors.
func (c trial[T]) checkValues(t *testing.T, alone, values []T) {
	t.Helper()
	got, want := c.unscaled(alone), c.unscaled(values)
	c.check(t, "the error of the values alone", floats.Distance(got, want, math.Inf(1)), floats.Norm(want, math.Inf(1)))
}

func (c trial[T]) eigenSym(t *testing.T) {
	t.Helper()
	rt, n, before := ocltest.Default(t), c.rows, slices.Clone(c.data)
	values, alone, vectors := make([]T, n), make([]T, n), make([]T, n*n)
	ocltest.Check(t, num.EigenSym(rt, values, vectors, num.Matrix(c.data, n, n)))
	ocltest.Check(t, num.EigenSym(rt, alone, nil, num.Matrix(c.data, n, n)))
	c.checkValues(t, alone, values)
	ocltest.WantEqual(t, c.data, before)
	if !slices.IsSorted(values) {
		t.Errorf("%s: the values are not ascending", c.name)
	}
	lower, v, found := c.unscaled(c.data), dense(n, n, vectors), c.unscaled(values)
	a := ocltest.Dense(n, n, func(i, j int) float64 { return lower[max(i, j)*n+min(i, j)] })
	c.check(t, "the residual", distance(compose(v, found, v.T()), a), max(-found[0], found[n-1]))
	c.check(t, "the vectors' skew", skew(v), 1)
}

func (c trial[T]) svd(t *testing.T) {
	t.Helper()
	rt, m, n, k, before := ocltest.Default(t), c.rows, c.cols, min(c.rows, c.cols), slices.Clone(c.data)
	values, alone, u, vt := make([]T, k), make([]T, k), make([]T, m*k), make([]T, k*n)
	ocltest.Check(t, num.SVD(rt, u, values, vt, num.Matrix(c.data, m, n)))
	ocltest.Check(t, num.SVD(rt, nil, alone, nil, num.Matrix(c.data, m, n)))
	c.checkValues(t, alone, values)
	ocltest.WantEqual(t, c.data, before)
	if slices.Reverse(alone); !slices.IsSorted(alone) || alone[0] < 0 {
		t.Errorf("%s: the values are not descending, or one is negative", c.name)
	}
	found := c.unscaled(values)
	c.check(t, "the residual", distance(compose(dense(m, k, u), found, dense(k, n, vt)), mat.NewDense(m, n, c.unscaled(c.data))), found[0])
	c.check(t, "u's skew", skew(dense(m, k, u)), 1)
	c.check(t, "vt's skew", skew(dense(k, n, vt).T()), 1)
}

func (c trial[T]) run(t *testing.T) {
	t.Helper()
	if c.svd(t); c.rows == c.cols {
		c.eigenSym(t)
	}
}

// A small residual with orthonormal vectors proves the values too.
func TestHardMatrices(t *testing.T) { eachVariant(t, hardMatrices[float32], hardMatrices[float64]) }

func hardMatrices[T float](t *testing.T) {
	sizes := [][2]int{{3, 3}, {45, 45}, {13, 30}}
	switch {
	case ocltest.Simulated():
		newTrial[T]("identity", families(0)["identity"](5, 5), 0).run(t)
		return
	case isEmulated(t):
		sizes = [][2]int{{23, 23}}
	case onGPU():
		sizes = append(sizes, [2]int{301, 301})
	}
	epsilon, _ := limits[T]()
	for name, family := range families(epsilon) {
		for _, size := range sizes {
			newTrial[T](name, family(size[0], size[1]), 0).run(t)
		}
	}
}

func TestShapes(t *testing.T) { eachVariant(t, shapes[float32], shapes[float64]) }

func shapes[T float](t *testing.T) {
	sizes := [][2]int{{1, 1}, {2, 2}, {1, 7}, {7, 1}, {2, 3}, {8, 8}, {9, 9}, {35, 10}}
	switch {
	case ocltest.Simulated():
		sizes = [][2]int{{1, 1}, {9, 9}, {3, 18}}
	case isEmulated(t):
		sizes = append(sizes, [][2]int{{37, 37}, {6, 90}}...)
	case !onGPU():
		sizes = append(sizes, [][2]int{{65, 65}, {40, 333}, {5000, 3}, {520, 520}, {270, 130}}...)
	default:
		sizes = append(sizes, [][2]int{{65, 65}, {40, 333}, {5000, 3}, {1025, 1025}, {2300, 700}, {150, 20000}}...)
	}
	for _, size := range sizes {
		newTrial[T]("random", random(size[0], size[1]), 0).run(t)
	}
}

// A CPU's teams are threads, and so can wait for each other as those of NVIDIA's GPUs do. Elsewhere the device is as it is.
func TestTeamsThatWait(t *testing.T) {
	if ocltest.Real().Type == ocl.CPU && !ocltest.Simulated() {
		ocltest.PoseAs(t, standin.Pose{With: trait.ManyThreads | trait.ForwardProgress})
	}
	spectral.NothingIsSmall(t)
	rt, n := ocltest.Default(t), ocltest.Scale(21, 3)
	if onGPU() {
		n = 1100
	}
	c := newTrial[float32]("random", random(n, n), 0)
	c.run(t)

	// Calls that compete for the device must not wait for each other for ever, and a race would show in the last bits.
	var all sync.WaitGroup
	var found [6][]float32
	for i := range found {
		found[i] = make([]float32, 2*n)
		all.Go(func() {
			a := num.Matrix(c.data, n, n)
			if err := errors.Join(num.EigenSym(rt, found[i][:n], nil, a), num.SVD(rt, nil, found[i][n:], nil, a)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	for _, values := range found[1:] {
		ocltest.WantEqual(t, values, found[0])
	}
}

func TestScales(t *testing.T) { eachVariant(t, scales[float32], scales[float64]) }

func scales[T float](t *testing.T) {
	_, widest := limits[T]()
	for _, exponent := range []int{widest - 4, -widest + 16, widest / 2, -widest / 2}[:ocltest.Scale(4, 1)] {
		newTrial[T](fmt.Sprint("random times 2^", exponent), random(6, 6), exponent).run(t)
	}
}
