package offload_test

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/offload"
	"github.com/oclrun/oclrun/num"
)

// A fallback would pass too, so the test also wants no operation to have failed, but those on singular or indefinite matrices.
func TestLAPACKPassesTestlapack(t *testing.T) {
	if ocltest.Simulated() {
		t.Skip("thousands of factorizations would take a simulator hours")
	}
	rt := ocltest.Default(t)
	impl := forcedLAPACK(rt)
	for name, suite := range map[string]func(*testing.T){
		"Dgetrf": func(t *testing.T) { testlapack.DgetrfTest(t, impl) },
		"Dgetrs": func(t *testing.T) { testlapack.DgetrsTest(t, impl) },
		"Dgetri": func(t *testing.T) { testlapack.DgetriTest(t, impl) },
		"Dgecon": func(t *testing.T) { testlapack.DgeconTest(t, impl) },
		"Dpotrf": func(t *testing.T) { testlapack.DpotrfTest(t, impl) },
		"Dpotrs": func(t *testing.T) { testlapack.DpotrsTest(t, impl) },
		"Dpotri": func(t *testing.T) { testlapack.DpotriTest(t, impl) },
		"Dpocon": func(t *testing.T) { testlapack.DpoconTest(t, impl) },
		"Dtrtrs": func(t *testing.T) { testlapack.DtrtrsTest(t, impl) },
		"Dtrtri": func(t *testing.T) { testlapack.DtrtriTest(t, impl) },
		"Dtrcon": func(t *testing.T) { testlapack.DtrconTest(t, impl) },
		"Dgeqrf": func(t *testing.T) { testlapack.DgeqrfTest(t, impl) },
		"Dgelqf": func(t *testing.T) { testlapack.DgelqfTest(t, impl) },
		"Dormqr": func(t *testing.T) { testlapack.DormqrTest(t, impl) },
		"Dormlq": func(t *testing.T) { testlapack.DormlqTest(t, impl) },
		"Dorgqr": func(t *testing.T) { testlapack.DorgqrTest(t, impl) },
		"Dorglq": func(t *testing.T) { testlapack.DorglqTest(t, impl) },
		"Dgels":  func(t *testing.T) { testlapack.DgelsTest(t, impl) },
	} {
		t.Run(name, func(t *testing.T) {
			before := rt.Stats()
			wantDevice(t, func() { suite(t) })
			after := rt.Stats()
			failures, calls := after.Failures-before.Failures, after.Calls-before.Calls
			if singular := map[string]int64{"Dtrtrs": calls / 3, "Dpotrf": calls / 2}[name]; failures > singular && ocltest.Doubles() {
				t.Errorf("%d of %d calls fell back to gonum", failures, calls)
			}
		})
	}
}

func normalDense(rows, cols int) *mat.Dense {
	r := rand.New(rand.NewPCG(1, 2))
	return ocltest.Dense(rows, cols, func(int, int) float64 { return r.NormFloat64() })
}

// The tallest panel does not fit in a GPU's registers. The zero column has no pivot.
func TestDgetrfPivotsAsGonumDoes(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		for _, size := range [][2]int{{40, 45}, {ocltest.Scale(8300, 4200), ocltest.Scale(37, 2)}} {
			m, n := size[0], size[1]
			got := normalDense(m, n)
			got.SetCol(n/2, make([]float64, m))
			want, pivots, wantPivots := mat.DenseCopyOf(got), make([]int, min(m, n)), make([]int, min(m, n))
			gonum.Implementation{}.Dgetrf(m, n, want.RawMatrix().Data, n, wantPivots)
			wantOnlyDevice(t, func(impl offload.LAPACK) {
				if impl.Dgetrf(m, n, got.RawMatrix().Data, n, pivots) {
					t.Errorf("%v: the matrix is taken for regular", size)
				}
			})
			if ocltest.WantEqual(t, pivots, wantPivots); !mat.EqualApprox(got, want, 1e-11) {
				t.Errorf("%v: the factors are not gonum's", size)
			}
		}
	})
}

// wantOnlyDevice is wantDevice, and also fails if a routine has fallen back to gonum, whose answer would pass too.
func wantOnlyDevice(t *testing.T, f func(offload.LAPACK)) {
	t.Helper()
	rt := ocltest.Default(t)
	before := rt.Stats().Failures
	wantDevice(t, func() { f(forcedLAPACK(rt)) })
	if n := rt.Stats().Failures - before; n > 0 && ocltest.Doubles() {
		t.Errorf("%d calls fell back to gonum", n)
	}
}

func TestGonumProgramsGetTheSameAnswers(t *testing.T) {
	n := ocltest.Scale(70, 9)
	tall := normalDense(2*n, n)
	var gram mat.SymDense
	gram.SymOuterK(1, tall.T())
	program := func() (results []float64) {
		var x [5]mat.Dense
		var cholesky mat.Cholesky
		var qr mat.QR
		square, b := tall.Slice(0, n, 0, n), tall.Slice(n, 2*n, 1, 3)
		if qr.Factorize(tall); !cholesky.Factorize(&gram) {
			t.Fatal("there is no Cholesky factor")
		}
		qr.QTo(&x[0])
		ocltest.Check(t, errors.Join(x[1].Solve(square, b), x[2].Inverse(square), x[3].Solve(tall.T(), b), cholesky.SolveTo(&x[4], b)))
		for _, m := range x {
			results = append(results, m.RawMatrix().Data...)
		}
		return append(results, mat.Det(square), mat.Cond(square, 1), cholesky.Cond(), qr.Cond())
	}
	want := program()
	defer lapack64.Use(gonum.Implementation{})
	wantOnlyDevice(t, func(impl offload.LAPACK) {
		if lapack64.Use(impl); !floats.EqualApprox(program(), want, 1e-10) {
			t.Error("the results are not gonum's")
		}
	})
}

func TestLAPACKLogsWhatItLeavesToGonum(t *testing.T) {
	var log strings.Builder
	rt := ocltest.Open(t, oclrun.Config{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	onDevice := func(reason string) string { return ocltest.Widest(reason, "no double precision") }
	for _, c := range []struct {
		impl   lapack.Float64
		a      []float64
		reason string
	}{
		{num.LAPACK(rt), []float64{4, 2, 2, 5}, "too little work"},
		{forcedLAPACK(rt), []float64{4, 2, 2}, "arguments are not valid"},
		{forcedLAPACK(rt), []float64{4, 4, 4, 1}, onDevice("not positive definite")},
		{forcedLAPACK(rt), []float64{4, 2, 2, math.Inf(1)}, onDevice("NaN or an infinity")},
	} {
		outcome := func(impl lapack.Float64) (text string) {
			a, ok := slices.Clone(c.a), false
			defer func() { text = fmt.Sprint(a, ok, recover()) }()
			ok = impl.Dpotrf(blas.Upper, 2, a, 2)
			return ""
		}
		log.Reset()
		ocltest.WantText(t, outcome(c.impl), outcome(gonum.Implementation{}))
		if !strings.Contains(log.String(), `fallback" routine=Dpotrf m=2 n=2`) || !strings.Contains(log.String(), c.reason) {
			t.Errorf("want a fallback for %q in\n%s", c.reason, &log)
		}
	}
}

func TestLAPACKTakesOnlyLargeProblems(t *testing.T) {
	for n, device := range map[int]bool{100: false, ocltest.Scale(420, 10): ocltest.Doubles() && !ocltest.Simulated()} {
		a := normalDense(n, n).RawMatrix().Data
		if launches := launchesIn(func() { num.LAPACK(ocltest.Default(t)).Dgetrf(n, n, a, n, make([]int, n)) }); (launches > 0) != device {
			t.Errorf("%d rows: %d launches", n, launches)
		}
	}
}

func TestDlangeIsGonums(t *testing.T) {
	impl := num.LAPACK(ocltest.Default(t))
	testlapack.DlangeTest(t, impl.(offload.LAPACK))
	for _, row := range []int{0, 999} {
		a := normalDense(1000, 401).RawMatrix().Data
		a[row*401] = 1000
		if got, want := impl.Dlange(lapack.MaxRowSum, 1000, 400, a, 401, nil), floats.Norm(a[row*401:][:400], 1); math.Abs(got-want) > 1e-9 {
			t.Errorf("the norm is %v, and row %d adds up to %v", got, row, want)
		}
	}
}
