package factor_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

// cholesky passes a with NaN above its diagonal, which must not be read.
func (p precision) cholesky(t *testing.T, a *mat.Dense) (*mat.Dense, error) {
	t.Helper()
	n, _ := p.round(a).Dims()
	return p.call(t, n, n, func(dst num.Shaped, in []num.Shaped) error { return num.Cholesky(ocltest.Default(t), dst, in[0]) },
		ocltest.Dense(n, n, func(i, j int) float64 {
			if j > i {
				return math.NaN()
			}
			return a.At(i, j)
		}))
}

// gram returns a symmetric matrix of the given rank, which is positive definite if that is n or more.
func gram(n, rank int) *mat.Dense { return product(random(n, rank), random(n, rank).T()) }

func TestCholesky(t *testing.T) {
	eachForm(t, func(t *testing.T, p precision) {
		n := ocltest.Scale(90, 20)
		q, base := orthonormal(n, n), gram(n, 2*n)
		scale := func(i int) float64 { return math.Pow(p.huge, float64(i%3-1)/2) }
		cases := []*mat.Dense{product(q, graded(n, 0.002/p.epsilon), q.T()), ocltest.Dense(n, n, func(i, j int) float64 { return scale(i) * base.At(i, j) * scale(j) })}
		for _, n := range []int{1, 2, 17, 64, 67, ocltest.Scale(333, 3)} {
			cases = append(cases, gram(n, n+3))
		}
		for k, a := range cases {
			l, err := p.cholesky(t, a)
			ocltest.Check(t, err)
			// Each element's error is small beside the diagonal in its row and column, whatever the others' scale.
			n, back, worst := a.RawMatrix().Rows, product(l, l.T()), 0.0
			for i := range n {
				for j := range i + 1 {
					worst = max(worst, math.Abs(back.At(i, j)-a.At(i, j))/math.Sqrt(a.At(i, i))/math.Sqrt(a.At(j, j)))
					if j < i && l.At(j, i) != 0 || l.At(i, i) <= 0 {
						t.Fatalf("case %d: row %d has the diagonal %v, and %v above it", k, i, l.At(i, i), l.At(j, i))
					}
				}
			}
			p.wantSmall(t, fmt.Sprintf("case %d: the error in L·Lᵀ", k), worst, 1+math.Sqrt(float64(n))/4)
		}
	})
}

func TestCholeskyRefuses(t *testing.T) {
	eachQuickForm(t, func(t *testing.T, p precision) {
		n := ocltest.Scale(150, 67)
		for _, row := range []int{0, 30, n - 1} {
			a := gram(n, 2*n)
			a.Set(row, row, -a.At(row, row)*is(row != 30))
			_, err := p.cholesky(t, a)
			ocltest.WantError(t, err, "not positive definite", fmt.Sprintf("row %d ", row))
			a = gram(n, 2*n)
			a.Set(row, row, math.Inf(1))
			_, err = p.cholesky(t, a)
			ocltest.WantError(t, err, "a holds NaN or an infinity")
			a = gram(n, 2*n)
			a.Set(row, row/2, math.NaN())
			_, err = p.cholesky(t, a)
			ocltest.WantError(t, err, "a holds NaN or an infinity")
		}
		for k, a := range []*mat.Dense{mat.NewDense(1, 1, nil), mat.NewDense(2, 2, []float64{1, 2, 2, 1}), mat.NewDense(2, 2, []float64{2, 2, 2, 2}), gram(n, n/2)} {
			if _, err := p.cholesky(t, a); !errors.Is(err, num.ErrNotPositiveDefinite) {
				t.Errorf("case %d: got %v", k, err)
			}
		}
	})
}
