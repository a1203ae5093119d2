package spectral_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/compute/spectral"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

type float interface{ float32 | float64 }

// eachVariant runs a test with the kernels for a CPU, with those for a GPU, and as a caller would, which leaves small matrices
// to the host. Kernels take seconds to build, so each form gets one type.
func eachVariant(t *testing.T, single, double func(*testing.T)) {
	widest := ocltest.Widest(double, single)
	for name, v := range map[string]struct {
		pose standin.Pose
		test func(*testing.T)
	}{"cpu": {standin.Pose{Without: trait.ManyThreads}, widest}, "gpu": {standin.Pose{With: trait.ManyThreads}, single}} {
		t.Run(name, func(t *testing.T) {
			ocltest.PoseAs(t, v.pose)
			spectral.NothingIsSmall(t)
			v.test(t)
		})
	}
	t.Run("as it is", widest)
}

// onGPU reports whether the device is a GPU with memory of its own, on which large matrices take little time.
func onGPU() bool {
	return ocltest.Real().Type == ocl.GPU && !ocltest.Real().UnifiedMemory && !ocltest.Simulated()
}

// isEmulated reports whether the kernels are for another kind of device, and so are slow.
func isEmulated(t *testing.T) bool { return ocltest.Has(t, trait.ManyThreads) != onGPU() }

// limits returns a type's precision, and the exponent of its largest number.
func limits[T float]() (epsilon float64, widest int) {
	if _, isSingle := any(T(0)).(float32); isSingle {
		return 0x1p-23, 127
	}
	return 0x1p-52, 1023
}

func convert[To, From float](from []From) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}

func dense[T float](rows, cols int, data []T) *mat.Dense {
	return mat.NewDense(rows, cols, convert[float64](data))
}

func random(rows, cols int) *mat.Dense {
	r := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	return ocltest.Dense(rows, cols, func(int, int) float64 { return r.NormFloat64() })
}

func orthonormal(rows, cols int) mat.Matrix {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(random(rows, cols))
	qr.QTo(&q)
	return q.Slice(0, rows, 0, cols)
}

// compose returns u·diag(values)·vt.
func compose(u mat.Matrix, values []float64, vt mat.Matrix) *mat.Dense {
	rows, cols := u.Dims()
	var product mat.Dense
	product.Mul(ocltest.Dense(rows, cols, func(i, j int) float64 { return u.At(i, j) * values[j] }), vt)
	return &product
}

// withValues makes matrices whose value i of k is given. Square ones are symmetric.
func withValues(value func(i, k float64) float64) func(m, n int) *mat.Dense {
	return func(m, n int) *mat.Dense {
		k := min(m, n)
		values := make([]float64, k)
		for i := range values {
			values[i] = value(float64(i), float64(k))
		}
		return compose(orthonormal(m, k), values, orthonormal(n, k).T())
	}
}

func withElements(element func(i, j, n, random float64) float64) func(m, n int) *mat.Dense {
	return func(m, n int) *mat.Dense {
		r := random(m, n)
		return ocltest.Dense(m, n, func(i, j int) float64 { return element(float64(i), float64(j), float64(max(m, n)), r.At(i, j)) })
	}
}

func when(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// families are the kinds of matrix that have broken such solvers. EigenSym sees the lower triangles.
func families(epsilon float64) map[string]func(m, n int) *mat.Dense {
	return map[string]func(m, n int) *mat.Dense{
		"random":          random,
		"ill-conditioned": withValues(func(i, k float64) float64 { return math.Pow(epsilon, 1.5*i/k) }),
		"indefinite":      withValues(func(i, k float64) float64 { return math.Pow(epsilon, i/k) * math.Cos(math.Pi*i) }),
		"low rank":        withValues(func(i, k float64) float64 { return when(i < k/3, 1+i) }),
		"clustered":       withValues(func(i, _ float64) float64 { return 1 + math.Mod(i, 3) + i*epsilon }),
		"nearly equal":    withValues(func(i, _ float64) float64 { return -1 - i*math.Sqrt(epsilon) }),
		"one large":       withValues(func(i, _ float64) float64 { return epsilon + when(i == 0, 1) }),
		"zero":            withElements(func(_, _, _, _ float64) float64 { return 0 }),
		"ones":            withElements(func(_, _, _, _ float64) float64 { return 1 }),
		"identity":        withElements(func(i, j, _, _ float64) float64 { return when(i == j, 1) }),
		"diagonal":        withElements(func(i, j, _, r float64) float64 { return when(i == j, math.Round(r)) }),
		"sparse":          withElements(func(_, _, _, r float64) float64 { return when(math.Abs(r) > 2.2, r) }),
		"shift":           withElements(func(i, j, _, _ float64) float64 { return when(math.Abs(i-j) == 1, 1) }),
		"hilbert":         withElements(func(i, j, _, _ float64) float64 { return 1 / (i + j + 1) }),
		"graded":          withElements(func(i, j, n, r float64) float64 { return r * math.Pow(epsilon, 10*(i+j)/n) }),
		"graded upward":   withElements(func(i, j, n, r float64) float64 { return r * math.Pow(epsilon, 4*(2*n-2-i-j)/n) }),
		"rough bidiagonal": withElements(func(i, j, _, r float64) float64 {
			return when(i == j || math.Abs(i-j) == 1, math.Pow(epsilon, math.Abs(r)))
		}),
		"glued wilkinson": withElements(func(i, j, _, _ float64) float64 {
			glue := 1 - when(math.Mod(max(i, j), 21) == 0, 1-math.Sqrt(epsilon))
			return when(i == j, math.Abs(10-math.Mod(i, 21))) + when(math.Abs(i-j) == 1, glue)
		}),
	}
}

// distance returns the largest difference between the elements of two matrices, or NaN.
func distance(a, b mat.Matrix) (most float64) {
	rows, cols := a.Dims()
	for i := range rows * cols {
		most = max(most, math.Abs(a.At(i/cols, i%cols)-b.At(i/cols, i%cols)))
	}
	return most
}

// skew returns how far the columns of q are from orthonormal.
func skew(q mat.Matrix) float64 {
	var gram mat.Dense
	gram.Mul(q.T(), q)
	_, n := q.Dims()
	return distance(&gram, ocltest.Dense(n, n, func(i, j int) float64 { return when(i == j, 1) }))
}
