package standin_test

import (
	"errors"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

const one = `kernel void one(global int *x) { *x = 1; }`

func TestPoseIsEnforcedAsADriverWould(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, standin.Pose{Describe: func(d *cl.Device) { d.MaxGroupSize, d.MaxAlloc, d.Double = 4, 1<<20, false }})
	_, err := rt.Kernel(`kernel void k(global double *x) {}`, "")
	ocltest.WantError(t, err, "no_double")

	context := ocltest.Must(cl.NewContext((*engine.Runtime)(rt).Hardware()))(t)
	defer context.Release()
	_, err = context.NewBuffer(cl.ReadWrite, 1<<20+1)
	ocltest.WantError(t, err, "CL_INVALID_BUFFER_SIZE")
	ocltest.WantError(t, oclrun.Run(ocltest.Must(rt.Kernel(one, ""))(t), ocl.Dim(8).Group(8), new(int32)), "group")
	if ocltest.Default(t).Device().MaxGroupSize == 4 {
		t.Error("the pose has changed the device below it")
	}
}

func TestOnlyTheEventTellsOfAFailedCommand(t *testing.T) {
	defer ocltest.FailKernels()()
	for _, pose := range []standin.Pose{{With: trait.ReliableFinish}, {Without: trait.ReliableFinish}} {
		var x int32
		err := oclrun.Run(ocltest.Must(ocltest.OpenAs(t, oclrun.Config{}, pose).Kernel(one, ""))(t), 1, &x)
		if told := errors.Is(err, cl.OutOfResources); told != (pose.With == 0) || x != 0 {
			t.Errorf("%+v: got %d and %v", pose, x, err)
		}
	}
}
