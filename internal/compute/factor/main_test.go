package factor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/num"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// A precision is the type that a test computes in. Its matrices are float64 either way.
type precision struct {
	single  bool
	epsilon float64
	huge    float64 // its square is out of range
}

var single, double = precision{true, 0x1p-23, 0x1p100}, precision{false, 0x1p-52, 0x1p900}

// eachForm runs test with the kernels for a GPU, and with those for a CPU, whatever the device is. Then it runs the device's own
// in float32.
func eachForm(t *testing.T, test func(*testing.T, precision)) {
	t.Run("gpu", func(t *testing.T) {
		ocltest.PoseAs(t, standin.Pose{With: trait.ManyThreads})
		test(t, ocltest.Widest(double, single))
	})
	otherForms(t, test)
}

// eachQuickForm is eachForm for a test of many cases, which would take Oclgrind minutes with a GPU's kernels.
func eachQuickForm(t *testing.T, test func(*testing.T, precision)) {
	if ocltest.Simulated() {
		otherForms(t, test)
	} else {
		eachForm(t, test)
	}
}

func otherForms(t *testing.T, test func(*testing.T, precision)) {
	t.Run("cpu", func(t *testing.T) {
		ocltest.PoseAs(t, standin.Pose{Without: trait.ManyThreads})
		test(t, ocltest.Widest(double, single))
	})
	if ocltest.Doubles() {
		t.Run("float32", func(t *testing.T) { test(t, single) })
	}
}

// round returns m with the elements that the precision has.
func (p precision) round(m *mat.Dense) *mat.Dense {
	if p.single {
		m.Apply(func(_, _ int, x float64) float64 { return float64(float32(x)) }, m)
	}
	return m
}

// operand returns a matrix without gaps in the precision, and a function that copies it back.
func (p precision) operand(m *mat.Dense) (shaped num.Shaped, copyBack func()) {
	raw := m.RawMatrix()
	if !p.single {
		return num.Matrix(raw.Data, raw.Rows, raw.Cols), func() {}
	}
	narrow := make([]float32, len(raw.Data))
	for i, x := range raw.Data {
		narrow[i] = float32(x)
	}
	return num.Matrix(narrow, raw.Rows, raw.Cols), func() {
		for i, x := range narrow {
			raw.Data[i] = float64(x)
		}
	}
}

// call returns the rows×cols result of f. It checks that f leaves its inputs as they were, and after an error its dst too.
func (p precision) call(t *testing.T, rows, cols int, f func(dst num.Shaped, in []num.Shaped) error, inputs ...*mat.Dense) (*mat.Dense, error) {
	t.Helper()
	var in []num.Shaped
	for _, m := range inputs {
		given := mat.DenseCopyOf(m)
		shaped, copyBack := p.operand(given)
		in = append(in, shaped)
		defer func() {
			if copyBack(); !floats.Same(given.RawMatrix().Data, mat.DenseCopyOf(m).RawMatrix().Data) {
				t.Error("an input has changed")
			}
		}()
	}
	result := random(rows, cols)
	dst, copyBack := p.operand(result)
	err := f(dst, in)
	if copyBack(); err != nil && !mat.Equal(result, random(rows, cols)) {
		t.Errorf("dst has changed, with the error %v", err)
	}
	return result, err
}

// random returns normal numbers that are exact in float32, and the same for a shape each time.
func random(rows, cols int) *mat.Dense {
	r := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	return single.round(ocltest.Dense(rows, cols, func(int, int) float64 { return r.NormFloat64() }))
}

func product(factors ...mat.Matrix) *mat.Dense {
	var m mat.Dense
	m.Product(factors...)
	return &m
}

// orthonormal returns cols orthonormal columns.
func orthonormal(rows, cols int) mat.Matrix {
	var svd mat.SVD
	var u mat.Dense
	svd.Factorize(random(rows, cols), mat.SVDThinU)
	svd.UTo(&u)
	return &u
}

// graded returns n singular values, which fall evenly in their logarithm from 1 to 1/condition.
func graded(n int, condition float64) *mat.DiagDense {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Pow(condition, -float64(i)/float64(max(n-1, 1)))
	}
	return mat.NewDiagDense(n, values)
}

// illConditioned returns a matrix with the given condition number.
func illConditioned(rows, cols int, condition float64) *mat.Dense {
	k := min(rows, cols)
	return product(orthonormal(rows, k), graded(k, condition), orthonormal(k, k), orthonormal(cols, k).T())
}

// distance returns the norm of a - b.
func distance(a, b mat.Matrix) float64 {
	var d mat.Dense
	d.Sub(a, b)
	return norm(&d)
}

func norm(m mat.Matrix) float64 { return mat.Norm(m, 2) }

// wantSmall fails unless an error is at most a few units in the last place of a size. NaN is not.
func (p precision) wantSmall(t *testing.T, what string, miss, size float64) {
	t.Helper()
	if units := miss / size / p.epsilon; miss != 0 && !(units <= 4) {
		t.Errorf("%s is %.3g times epsilon", what, units)
	}
}
