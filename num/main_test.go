package num

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// inDouble returns a test that tries call on an array of float64. Where the device has double precision test follows, and
// elsewhere the call must be refused.
func inDouble(test func(*testing.T), call func(rt *oclrun.Runtime, x []float64) error) func(*testing.T) {
	return func(t *testing.T) {
		if !ocltest.Refused(t, call(ocltest.Default(t), []float64{1})) {
			test(t)
		}
	}
}

// withScheme runs test with the kernels that the traits choose, whatever the device is. Unlike PoseAsGPU, it takes away the
// traits that only NVIDIA's GPUs have.
func withScheme(t *testing.T, name string, traits trait.Set, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		ocltest.PoseAs(t, standin.Pose{With: traits, Without: trait.ManyThreads | trait.PTX | trait.ForwardProgress})
		test(t)
	})
}

// eachScheme runs test with the kernels for a CPU and with those for any GPU. On a real GPU it also runs the device's own.
func eachScheme(t *testing.T, test func(t *testing.T)) {
	withScheme(t, "serial", 0, test)
	withScheme(t, "tiled", trait.ManyThreads, test)
	if ocltest.Real().Type == ocl.GPU {
		t.Run("own", test)
	}
}
