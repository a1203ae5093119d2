package ocltest

import (
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
)

// Devices that move data in each of the three ways.
var (
	Sharing = standin.Pose{With: trait.SharedMemory, Without: trait.Discrete | trait.SharesCacheLines}
	Copying = standin.Pose{Without: trait.SharedMemory | trait.Discrete}
	Staging = standin.Pose{With: trait.Discrete | trait.OneThreadAtATime, Without: trait.SharedMemory}
)

// Paths has those three by name.
var Paths = map[string]standin.Pose{"sharing": Sharing, "copying": Copying, "staging": Staging}

// NoDoubles is a device without double precision.
var NoDoubles = standin.Pose{Describe: func(d *cl.Device) { d.Double = false }}

// Poses are those that a whole suite can run in.
var Poses = map[string]standin.Pose{
	"sharing": Sharing, "copying": Copying, "staging": Staging, "no-doubles": NoDoubles,
	"amd": standin.AMD, "apple": standin.Apple, "intel": standin.Intel, "mali": standin.Mali, "clvk": standin.Clvk,
}

// OpenAs is Open on a device that has taken a pose.
func OpenAs(t testing.TB, config oclrun.Config, pose standin.Pose) *oclrun.Runtime {
	t.Helper()
	defer Must(pose.Install())(t)()
	return Open(t, config)
}

// PoseAs makes the device take a pose until the test ends, in the default runtime and in those that are opened. Such a test
// must not be parallel.
func PoseAs(t testing.TB, pose standin.Pose) {
	t.Helper()
	before := Default(t)
	t.Cleanup(Must(pose.Install())(t))
	oclrun.SetDefault(Open(t, oclrun.Config{}))
	t.Cleanup(func() { oclrun.SetDefault(before) })
}

// PoseAsGPU makes the device take the kernels for a GPU, or those for a CPU, until the test ends.
func PoseAsGPU(t testing.TB, gpu bool) {
	if gpu {
		PoseAs(t, standin.Pose{With: trait.ManyThreads})
	} else {
		PoseAs(t, standin.Pose{Without: trait.ManyThreads})
	}
}

// EachShape runs test with the kernels for a CPU, and with those for a GPU, whatever the device is. Each has a default runtime
// of its own, so test must ask for that itself: one that was opened before keeps its kernels.
func EachShape(t *testing.T, test func(t *testing.T)) {
	for _, name := range []string{"cpu", "gpu"} {
		t.Run(name, func(t *testing.T) {
			PoseAsGPU(t, name == "gpu")
			test(t)
		})
	}
}
