package offload_test

import (
	"flag"
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/offload"
	"github.com/oclrun/oclrun/num"
)

var everyWorkspace = flag.Bool("dgesvd.all", false, "give the device Dgesvd's calls with every size of workspace, not only the least")

// leastWorkspace leaves to gonum the calls with more than the least workspace. DgesvdTest repeats each case with three sizes of
// it, which are all the same to the device.
type leastWorkspace struct{ offload.LAPACK }

func (impl leastWorkspace) Dgesvd(jobU, jobVT lapack.SVDJob, m, n int, a []float64, lda int, s, u []float64, ldu int, vt []float64, ldvt int,
	work []float64, lwork int) bool {
	if k := min(m, n); lwork > max(3*k+max(m, n), 5*k) && !*everyWorkspace {
		return impl.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
	}
	return impl.LAPACK.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
}

func TestDecompositionsPassTestlapack(t *testing.T) {
	if ocltest.Simulated() {
		t.Skip("thousands of decompositions would take a simulator hours")
	}
	t.Run("Dsyev", func(t *testing.T) { wantOnlyDevice(t, func(impl offload.LAPACK) { testlapack.DsyevTest(t, impl) }) })
	t.Run("Dgesvd", func(t *testing.T) {
		wantOnlyDevice(t, func(impl offload.LAPACK) { testlapack.DgesvdTest(t, leastWorkspace{impl}, 1e-13) })
	})
}

func TestPrincipalComponentsUseTheDevice(t *testing.T) {
	data, impl := smallDense(ocltest.Scale(400, 9), ocltest.Scale(100, 4)), num.LAPACK(ocltest.Default(t))
	if ocltest.Simulated() {
		impl = forcedLAPACK(ocltest.Default(t))
	}
	variances := func() []float64 {
		var pc stat.PC
		if !pc.PrincipalComponents(data, nil) {
			t.Fatal("the analysis has failed")
		}
		return pc.VarsTo(nil)
	}
	want := variances()
	defer lapack64.Use(gonum.Implementation{})
	lapack64.Use(impl)
	wantDevice(t, func() {
		if got := variances(); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("the variances are %v, and gonum's are %v", got, want)
		}
	})
}

// gonum must find the matrix as the caller left it.
func TestDecompositionsFallBack(t *testing.T) {
	closed := ocltest.Open(t, oclrun.Config{})
	ocltest.Check(t, closed.Close())
	a, values, work := []float64{2, 1, math.NaN(), 2}, make([]float64, 2), make([]float64, 10)
	if !forcedLAPACK(closed).Dsyev(lapack.EVCompute, blas.Upper, 2, a, 2, values, work, len(work)) || !floats.EqualApprox(values, []float64{1, 3}, 1e-14) {
		t.Errorf("the eigenvalues are %v", values)
	}
	defer func() {
		if got := recover(); got != "lapack: insufficient declared workspace length" {
			t.Errorf("too little workspace makes the panic %v", got)
		}
	}()
	forcedLAPACK(ocltest.Default(t)).Dgesvd(lapack.SVDNone, lapack.SVDNone, 2, 2, a, 2, values, nil, 1, nil, 1, work, 9)
}
