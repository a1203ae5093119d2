package num

import (
	"testing"

	"gonum.org/v1/gonum/blas"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// The routines are tested in internal/offload. This sees that a large call reaches the device.
func TestBLAS32UsesTheDevice(t *testing.T) {
	rt, n := ocltest.Default(t), ocltest.Scale(256, 8)
	a, b, c := smallNumbers[float32](n*n), smallNumbers[float32](n*n), make([]float32, n*n)
	calls := rt.Stats().Calls
	BLAS32(rt).Sgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, b, n, 0, c, n)
	ocltest.WantEqual(t, c, plainProduct(a, b, n, n, n))
	ocltest.WantEqual(t, []int64{rt.Stats().Calls - calls}, []int64{int64(ocltest.Scale(1, 0))})
}
