package bench

import (
	"flag"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) {
	if flag.Parse(); flag.Lookup("test.bench").Value.String() == "" {
		_ = flag.Set("test.benchtime", "5x") // for testing.Benchmark, which would take a second
	}
	ocltest.Main(m)
}

// The kernels are in one source, since each source costs a build.
const kernels = `
kernel void saxpy(global float *y, global const float *x, float a) {
	size_t i = get_global_id(0);
	y[i] += a * x[i];
}

kernel void twice(global uint *x) { *x *= 2; }

kernel void halve(global numeric *x) { x[get_global_id(0)] /= 2; }
`

const items = 64 // one size for most tests, since PoCL compiles for each

// quick takes a fixed number of samples, however slow the machine.
var quick = Sampling{MaxSamples: 4, Budget: time.Hour, Noise: 1e-12}

func kernel(t testing.TB, name string) *oclrun.Kernel {
	t.Helper()
	return ocltest.Must(ocltest.Default(t).Kernel(kernels, name))(t)
}

func ramp(n int, step float32) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = step * float32(i+1)
	}
	return x
}

// saxpy returns a verified case in which y is 1, 2, 3, ...
func saxpy(t testing.TB) (c Case, y []float32) {
	const n = items
	y = ramp(n, 1)
	return Case{
		Kernel: kernel(t, "saxpy"), Size: ocl.Dim(n), Args: []any{y, ramp(n, 2), 3}, Sampling: quick,
		Verify: func() error { return Near(y, ramp(n, 7), 0) },
	}, y
}
