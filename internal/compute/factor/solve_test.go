package factor_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/num"
	"github.com/oclrun/oclrun/ocl"
)

func (p precision) solve(t *testing.T, a, b *mat.Dense) (*mat.Dense, error) {
	t.Helper()
	return p.call(t, a.RawMatrix().Cols, b.RawMatrix().Cols, func(dst num.Shaped, in []num.Shaped) error {
		return num.Solve(ocltest.Default(t), dst, in[0], in[1])
	}, p.round(a), p.round(b))
}

// wantSolved checks the backward error, by the measures of LAPACK's own tests, and returns the solution.
func (p precision) wantSolved(t *testing.T, name string, a, b *mat.Dense) *mat.Dense {
	t.Helper()
	m, n := a.Dims()
	name = fmt.Sprintf("%s %d×%d", name, m, n)
	x, err := p.solve(t, a, b)
	if err != nil {
		t.Errorf("%s: %v", name, err)
		return x
	}
	ax, size := product(a, x), norm(a)*norm(x)+norm(b)
	if m > n {
		p.wantSmall(t, name+": the residual's part along A", distance(product(a.T(), ax), product(a.T(), b)), norm(a)*size)
	} else {
		p.wantSmall(t, name+": the residual", distance(ax, b), size*(1+float64(n)/1000))
	}
	return x
}

func TestSolveShapes(t *testing.T) {
	shapes := [][3]int{{1, 1, 1}, {2, 2, 3}, {5, 1, 1}, {1, 4, 2}, {33, 33, 1}, {41, 7, 2}, {7, 41, 2}, {67, 67, ocltest.Scale(70, 1)}}
	if !ocltest.Simulated() {
		shapes = append(shapes, [][3]int{{64, 64, 1}, {301, 301, 2}, {333, 131, 37}, {131, 333, 1}, {4200, 33, 1}}...)
	}
	if ocltest.Real().Type == ocl.GPU { // each height of panel has a kernel of its own
		shapes = append(shapes, [][3]int{{4500, 4500, 2}, {70000, 70, 1}}...)
	}
	eachForm(t, func(t *testing.T, p precision) {
		for _, s := range shapes {
			a, b := random(s[0], s[1]), random(s[0], s[2])
			x := p.wantSolved(t, "random", a, b)
			if s[0] < s[1] {
				var shortest mat.Dense
				ocltest.Check(t, shortest.Solve(a, b))
				p.wantSmall(t, fmt.Sprint(s, ": the distance from the shortest solution"), distance(x, &shortest), 4*norm(x))
			}
		}
	})
}

// Where groups may wait for each other, QR takes one launch for a panel of any height.
func TestSolveWithGroupsThatWait(t *testing.T) {
	if ocltest.Simulated() || ocltest.Real().Type == ocl.GPU {
		t.Skip("Oclgrind takes the waits for races, and a GPU that allows them has them in the other tests")
	}
	ocltest.PoseAs(t, standin.Pose{With: trait.ManyThreads | trait.ForwardProgress})
	ocltest.Widest(double, single).wantSolved(t, "random", random(333, 131), random(333, 1))
}

func TestSolveHardMatrices(t *testing.T) {
	n := ocltest.Scale(90, 35)
	eachQuickForm(t, func(t *testing.T, p precision) {
		for _, s := range [][2]int{{n, n}, {2 * n, n}, {n, 2 * n}} {
			p.wantSolved(t, "ill-conditioned", illConditioned(s[0], s[1], 0.002/p.epsilon), random(s[0], 2))
		}
		p.wantSolved(t, "a permutation", ocltest.Dense(n, n, func(i, j int) float64 { return is(j == (i+n/2)%n) }), random(n, 1))
		// Partial pivoting doubles this one's last column at every step.
		p.wantSolved(t, "Wilkinson's", ocltest.Dense(n, n, func(i, j int) float64 { return is(i == j || j == n-1) - is(j < i) }), random(n, 1))
		p.wantSolved(t, "a zero right side", random(n, n), mat.NewDense(n, 1, nil))
	})
}

func is(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Scaling an equation, or an unknown, changes no more than it must.
func TestSolveIgnoresUnits(t *testing.T) {
	eachQuickForm(t, func(t *testing.T, p precision) {
		for _, m := range []int{20, 31} {
			a, b := random(m, 20), random(m, 1)
			want := p.wantSolved(t, "unscaled", a, b)
			one, varied := func(int) float64 { return 1 }, func(i int) float64 { return math.Pow(p.huge, float64(i%3-1)/4) }
			scales := [][2]func(int) float64{{one, varied}, {func(int) float64 { return p.huge }, one}, {func(int) float64 { return 1 / p.huge }, one}}
			if m == 20 {
				scales = append(scales, [2]func(int) float64{varied, one}, [2]func(int) float64{varied, varied})
			}
			for k, scale := range scales {
				row, col := scale[0], scale[1]
				x, err := p.solve(t, ocltest.Dense(m, 20, func(i, j int) float64 { return row(i) * a.At(i, j) * col(j) }),
					ocltest.Dense(m, 1, func(i, _ int) float64 { return row(i) * b.At(i, 0) }))
				ocltest.Check(t, err)
				got := ocltest.Dense(20, 1, func(j, _ int) float64 { return x.At(j, 0) * col(j) })
				p.wantSmall(t, fmt.Sprintf("%d rows, scaling %d: the change", m, k), distance(got, want), mat.Cond(a, 2)*norm(want))
			}
		}
	})
}

func TestSolveFindsSingularMatrices(t *testing.T) {
	n := ocltest.Scale(70, 12)
	eachQuickForm(t, func(t *testing.T, p precision) {
		cases := map[string]*mat.Dense{"zero": mat.NewDense(1, 1, nil), "1 to 9": mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}),
			"Hilbert's": ocltest.Dense(20, 20, func(i, j int) float64 { return 1 / float64(i+j+1) })}
		for _, s := range [][2]int{{4, 4}, {n, n}, {2 * n, n}, {n, 2 * n}} {
			m, n, k := s[0], s[1], min(s[0], s[1])
			r := random(m, n)
			cases[fmt.Sprint(s, " with a zero row and column")] = ocltest.Dense(m, n, func(i, j int) float64 { return r.At(i, j) * is(i != 2 && j != 1) })
			cases[fmt.Sprint(s, " with a row and column twice")] = ocltest.Dense(m, n, func(i, j int) float64 { return r.At(max(i, 1), max(j, 1)) })
			cases[fmt.Sprint(s, " of one rank less")] = product(random(m, k-1), random(k-1, n))
			cases[fmt.Sprint(s, " of rank 2")] = product(random(m, 2), random(2, n))
		}
		for name, a := range cases {
			if _, err := p.solve(t, a, random(a.RawMatrix().Rows, 1)); !errors.Is(err, num.ErrSingular) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	})
}

func TestSolveRefusesWhatIsNotFinite(t *testing.T) {
	eachQuickForm(t, func(t *testing.T, p precision) {
		for _, s := range [][2]int{{1, 1}, {35, 35}, {9, 4}, {4, 9}} {
			for k, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
				a, b := random(s[0], s[1]), random(s[0], 2)
				a.Set(k*(s[0]-1)/2, (2-k)*(s[1]-1)/2, bad)
				_, err := p.solve(t, a, b)
				ocltest.WantError(t, err, "num.Solve: a holds NaN or an infinity")
				b.Set(k*(s[0]-1)/2, k%2, bad)
				_, err = p.solve(t, random(s[0], s[1]), b)
				ocltest.WantError(t, err, "num.Solve: b holds NaN or an infinity")
			}
		}
		_, err := p.solve(t, mat.NewDense(1, 1, []float64{1 / p.huge}), mat.NewDense(1, 1, []float64{p.huge}))
		ocltest.WantError(t, err, "too large for its type")
	})
}
