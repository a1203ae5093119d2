package num

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// forceGPU makes isGPU say gpu until the test ends. Such a test must not be parallel.
func forceGPU(t testing.TB, gpu bool) {
	old := forcedGPU.Swap(&gpu)
	t.Cleanup(func() { forcedGPU.Store(old) })
}

// eachShape runs test with the kernels for a CPU, and with those for a GPU, whatever the device is.
func eachShape(t *testing.T, test func(t *testing.T)) {
	for _, name := range []string{"cpu", "gpu"} {
		t.Run(name, func(t *testing.T) {
			forceGPU(t, name == "gpu")
			test(t)
		})
	}
}
