package num

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/offload"
)

// BLAS returns an implementation for blas64.Use that computes large products (Dgemm, Dsymm, Dsyrk and Dsyr2k) and triangular
// solves (Dtrsm) on the device, in float64, and so speeds up gonum's Mul. For its factorizations, add [LAPACK].
//
// gonum's own implementation does the rest: the other routines, calls too small to repay the trip, and those that the
// device cannot do because it lacks double precision or memory, or rt is closed. It also gets the calls with invalid
// arguments, at which it panics. The runtime's Logger is told of each call of those five routines that it gets, and why.
func BLAS(rt *oclrun.Runtime) blas.Float64 { return offload.BLAS{Device: offloadTo(rt)} }

// BLAS32 is [BLAS] for blas32.Use. It computes in float32, and so also serves a device without double precision.
func BLAS32(rt *oclrun.Runtime) blas.Float32 { return offload.BLAS{Device: offloadTo(rt)} }

// LAPACK returns an implementation for lapack64.Use that does large factorizations on the device, in float64: LU, Cholesky, QR and
// LQ, with their solves, inverses and condition numbers, and symmetric eigenvalues and the SVD. So it speeds up gonum's Solve and
// Inverse, the types of those factorizations, and what is built on them.
//
// gonum's own implementation does the rest, as with [BLAS], and any call whose result would hold NaN or an infinity. The runtime's
// Logger is told of each call that is left to it, and why. A call takes up to two copies of its operands on the device, and one
// of its results on the host.
func LAPACK(rt *oclrun.Runtime) lapack.Float64 { return offload.LAPACK{Device: offloadTo(rt)} }

func offloadTo(rt *oclrun.Runtime) offload.Device {
	return offload.Device{Runtime: (*engine.Runtime)(rt)}
}
