package factor_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// eachShape runs test with the kernels for a CPU, and with those for a GPU, whatever the device is.
func eachShape(t *testing.T, test func(t *testing.T)) {
	t.Run("cpu", func(t *testing.T) { ocltest.PoseAs(t, standin.Pose{Without: trait.ManyThreads}); test(t) })
	t.Run("gpu", func(t *testing.T) { ocltest.PoseAs(t, standin.Pose{With: trait.ManyThreads}); test(t) })
}

func random(rows, cols int) *mat.Dense {
	r := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return float64(float32(r.NormFloat64())) }, m)
	return m
}

func TestQR(t *testing.T) {
	if !ocltest.Doubles() {
		return
	}
	eachShape(t, func(t *testing.T) {
		rt := (*engine.Runtime)(ocltest.Default(t))
		for _, size := range [][2]int{{1, 1}, {5, 3}, {3, 5}, {70, 70}, {300, 150}, {4200, 33}} {
			m, n, k := size[0], size[1], min(size[0], size[1])
			a, q, r, back := random(m, n), mat.NewDense(m, k, nil), mat.NewDense(k, n, nil), mat.NewDense(m, n, nil)
			host := func(d *mat.Dense) compute.Matrix {
				return compute.Matrix{Data: compute.ArrayOf(d.RawMatrix().Data), Rows: d.RawMatrix().Rows, Cols: d.RawMatrix().Cols}
			}
			op := compute.Op{Operation: ocltest.Must(rt.NewOperation(context.Background()))(t), Device: compute.Device{Device: rt.Hardware()}}
			s := factor.New(op.NewPipeline(0, 1<<24), spec.Float64)
			work, thin, upper := s.Clone(host(a)), s.NewMatrix(m, k), s.NewMatrix(n, m).T()
			largest := s.Largest(work, factor.All)
			reflectors := s.QR(work)
			s.FormQ(thin, reflectors)
			s.Copy(host(q), thin)
			s.CopyPart(factor.Copy{To: host(r), From: work.Block(0, 0, k, n), Part: factor.Upper})
			s.CopyPart(factor.Copy{To: upper, From: work, Part: factor.Upper})
			s.ApplyQ(upper, reflectors)
			s.Copy(host(back), upper)
			ocltest.Check(t, op.End(s.Err))
			var product mat.Dense
			product.Mul(q, r)
			if !mat.EqualApprox(&product, a, 1e-12) || !mat.EqualApprox(back, a, 1e-12) || math.Abs(largest-max(mat.Max(a), -mat.Min(a))) > 1e-5 {
				t.Errorf("%v: Q·R is not A", size)
			}
		}
	})
}
