package offload_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/offload"
	"github.com/oclrun/oclrun/num"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func forced(rt *oclrun.Runtime) offload.Device {
	return offload.Device{Runtime: (*engine.Runtime)(rt), Always: true}
}

func forcedBLAS(rt *oclrun.Runtime) offload.BLAS { return offload.BLAS{Device: forced(rt)} }

func forcedLAPACK(rt *oclrun.Runtime) offload.LAPACK { return offload.LAPACK{Device: forced(rt)} }

// smallNumbers returns whole numbers, whose products are exact.
func smallNumbers[T float32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(rand.IntN(17) - 8)
	}
	return s
}

func smallDense(rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, smallNumbers[float64](rows*cols))
}

func gonumProduct(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

// launchesIn returns how many kernels f launches.
func launchesIn(f func()) int {
	var count atomic.Int64
	defer ocltest.Faults.FailCalls(func(call string) cl.Status {
		if call == "clEnqueueNDRangeKernel" {
			count.Add(1)
		}
		return cl.Success
	})()
	f()
	return int(count.Load())
}

// wantDevice ends the test unless f launches kernels where the device has double precision, and leaves all to gonum elsewhere.
func wantDevice(t *testing.T, f func()) {
	t.Helper()
	if n := launchesIn(f); (n > 0) != ocltest.Doubles() {
		t.Fatalf("%d launches; the device has double precision: %v", n, ocltest.Doubles())
	}
}

// blasCall is the arguments of any of the routines. The matrices are square, so that every transpose fits.
type blasCall struct {
	ta, tb        blas.Transpose
	side          blas.Side
	ul            blas.Uplo
	m, n, k       int
	alpha, beta   float64
	a, b, c       []float64
	lda, ldb, ldc int
}

func newBLASCall() blasCall {
	return blasCall{ta: blas.NoTrans, tb: blas.NoTrans, side: blas.Left, ul: blas.Upper, m: 6, n: 10, k: 4, alpha: 2, beta: 3,
		a: smallNumbers[float64](110), b: smallNumbers[float64](120), c: smallNumbers[float64](130), lda: 11, ldb: 12, ldc: 13}
}

var blasRoutines = map[string]func(blas.Float64, blasCall){
	"Dgemm": func(i blas.Float64, c blasCall) {
		i.Dgemm(c.ta, c.tb, c.m, c.n, c.k, c.alpha, c.a, c.lda, c.b, c.ldb, c.beta, c.c, c.ldc)
	},
	"Dsymm": func(i blas.Float64, c blasCall) {
		i.Dsymm(c.side, c.ul, c.m, c.n, c.alpha, c.a, c.lda, c.b, c.ldb, c.beta, c.c, c.ldc)
	},
	"Dsyrk": func(i blas.Float64, c blasCall) {
		i.Dsyrk(c.ul, c.ta, c.n, c.k, c.alpha, c.a, c.lda, c.beta, c.c, c.ldc)
	},
	"Dsyr2k": func(i blas.Float64, c blasCall) {
		i.Dsyr2k(c.ul, c.ta, c.n, c.k, c.alpha, c.a, c.lda, c.b, c.ldb, c.beta, c.c, c.ldc)
	},
}

// wantAsGonum checks that each routine leaves the same bits in all of C as gonum's does, or panics with the same value.
func wantAsGonum(t *testing.T, impl blas.Float64, call blasCall) {
	t.Helper()
	for name, routine := range blasRoutines {
		try := func(impl blas.Float64) (c []float64, panicked any) {
			defer func() { panicked = recover() }()
			own := call
			own.c = slices.Clone(call.c)
			c = own.c
			routine(impl, own)
			return c, nil
		}
		got, gotPanic := try(impl)
		want, wantPanic := try(gonum.Implementation{})
		if gotPanic != wantPanic || slices.Compare(got, want) != 0 {
			t.Fatalf("%s of %+v:\ngot  %v, panic %v\nwant %v, panic %v", name, call, got, gotPanic, want, wantPanic)
		}
	}
}

func TestBLASPassesTestblas(t *testing.T) {
	impl := forcedBLAS(ocltest.Default(t))
	for name, suite := range map[string]func(*testing.T){
		"Dgemm":  func(t *testing.T) { testblas.TestDgemm(t, impl) },
		"Dsymm":  func(t *testing.T) { testblas.DsymmTest(t, impl) },
		"Dsyrk":  func(t *testing.T) { testblas.DsyrkTest(t, impl) },
		"Dtrsm":  func(t *testing.T) { testblas.DtrsmTest(t, impl) },
		"Dsyr2k": func(t *testing.T) { testblas.Dsyr2kTest(t, impl) },
	} {
		t.Run(name, func(t *testing.T) { wantDevice(t, func() { suite(t) }) })
	}
}

func TestBLASOnViews(t *testing.T) {
	impl := forcedBLAS(ocltest.Default(t))
	for _, vary := range []func(*blasCall){
		func(*blasCall) {},
		func(c *blasCall) { c.ta, c.ul, c.side, c.beta = blas.ConjTrans, blas.Lower, blas.Right, 1 },
		func(c *blasCall) { c.tb, c.ul, c.alpha, c.beta, c.c[14] = blas.Trans, blas.Lower, 1, 0, math.NaN() },
		func(c *blasCall) { c.ta, c.side, c.beta, c.c[14] = blas.Trans, blas.Right, 0, math.NaN() },
	} {
		call := newBLASCall()
		vary(&call)
		if n := launchesIn(func() { wantAsGonum(t, impl, call) }); n != ocltest.Widest(len(blasRoutines), 0) {
			t.Fatalf("%d launches, want one for each routine, or none without double precision", n)
		}
	}
}

func TestBLASLeavesOddCallsToGonum(t *testing.T) {
	impl := forcedBLAS(ocltest.Default(t))
	for _, vary := range []func(*blasCall){
		func(c *blasCall) { c.ta = 0 }, func(c *blasCall) { c.tb = 0 }, func(c *blasCall) { c.side = 0 },
		func(c *blasCall) { c.ul = blas.All }, func(c *blasCall) { c.n = -1 }, func(c *blasCall) { c.k = 0 },
		func(c *blasCall) { c.lda = 3 }, func(c *blasCall) { c.ldb = 3 }, func(c *blasCall) { c.m, c.ldc = 1, 9 },
		func(c *blasCall) { c.a = c.a[:9] }, func(c *blasCall) { c.b = c.b[:9] }, func(c *blasCall) { c.c = c.c[:74] },
		func(c *blasCall) { c.alpha, c.a[0] = 0, math.NaN() },
	} {
		call := newBLASCall()
		vary(&call)
		wantAsGonum(t, impl, call)
	}
}

func TestBLASFallsBack(t *testing.T) {
	rt, closed := ocltest.Default(t), ocltest.Open(t, oclrun.Config{})
	ocltest.Check(t, closed.Close())
	wantAsGonum(t, forcedBLAS(closed), newBLASCall())
	wantAsGonum(t, forcedBLAS(nil), newBLASCall())

	for _, failing := range []string{"clEnqueueNDRangeKernel", "clEnqueueReadBuffer"} {
		var failures atomic.Int64
		restore := ocltest.Faults.FailCalls(func(call string) cl.Status {
			if call != failing {
				return cl.Success
			}
			failures.Add(1)
			return cl.OutOfHostMemory
		})
		t.Cleanup(restore)
		wantAsGonum(t, forcedBLAS(rt), newBLASCall())
		if restore(); (failures.Load() > 0) != ocltest.Doubles() {
			t.Errorf("%s was called %d times", failing, failures.Load())
		}
	}

	rt = ocltest.OpenAs(t, oclrun.Config{}, ocltest.NoDoubles)
	if n := launchesIn(func() { wantAsGonum(t, forcedBLAS(rt), newBLASCall()) }); n != 0 {
		t.Errorf("%d launches on a device without double precision", n)
	}
}

func TestBLASTakesOnlyLargeProducts(t *testing.T) {
	defer blas64.Use(blas64.Implementation())
	for _, c := range []struct {
		m, n, k int
		device  bool
	}{{30, 30, 30, false}, {2000, 2, 300, false}, {800, 800, 2, false}, {ocltest.Scale(128, 8), 128, 128, ocltest.Doubles() && !ocltest.Simulated()}} {
		blas64.Use(gonum.Implementation{})
		a, b := smallDense(c.m, c.k), smallDense(c.k, c.n)
		want := gonumProduct(a, b)
		blas64.Use(num.BLAS(ocltest.Default(t)))
		var got mat.Dense
		if n := launchesIn(func() { got.Mul(a, b) }); (n > 0) != c.device {
			t.Errorf("%+v: %d launches", c, n)
		}
		ocltest.WantEqual(t, got.RawMatrix().Data, want.RawMatrix().Data)
	}
}

// LAPACK passes views of one matrix as A, B and C.
func TestBLASUnderLAPACK(t *testing.T) {
	n := ocltest.Scale(200, 70)
	a, want := smallDense(n, n), smallDense(n, 2)
	for i := range n {
		a.Set(i, i, 1000)
	}
	b := gonumProduct(a, want)
	defer blas64.Use(blas64.Implementation())
	blas64.Use(forcedBLAS(ocltest.Default(t)))
	var got mat.Dense
	wantDevice(t, func() { ocltest.Check(t, got.Solve(a, b)) })
	if !mat.EqualApprox(&got, want, 1e-12) {
		t.Fatalf("the solution is\n%v", mat.Formatted(&got, mat.Excerpt(3)))
	}
}
