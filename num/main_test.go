package num

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// poseAsGPU makes the device take the kernels for a GPU, or those for a CPU, until the test ends.
func poseAsGPU(t testing.TB, gpu bool) {
	if gpu {
		ocltest.PoseAs(t, standin.Pose{With: trait.ManyThreads})
	} else {
		ocltest.PoseAs(t, standin.Pose{Without: trait.ManyThreads})
	}
}

// eachShape runs test with the kernels for a CPU, and with those for a GPU, whatever the device is.
func eachShape(t *testing.T, test func(t *testing.T)) {
	for _, name := range []string{"cpu", "gpu"} {
		t.Run(name, func(t *testing.T) {
			poseAsGPU(t, name == "gpu")
			test(t)
		})
	}
}
