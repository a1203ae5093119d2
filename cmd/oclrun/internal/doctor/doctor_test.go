package doctor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func runAs(t *testing.T, pose standin.Pose, name string) Result {
	ocltest.PoseAs(t, pose)
	return Checks[slices.IndexFunc(Checks, func(c Check) bool { return c.Name == name })].Run(ocltest.Default(t))
}

// rewriting returns a driver that changes a text in each source, to another of the same length.
func rewriting(text, to string) standin.Pose {
	return standin.Pose{Quirk: standin.On("clCreateProgramWithSource", func(c *cl.Call, next cl.Layer) cl.Status {
		source := standin.Text(&cl.Call{Args: cl.Pointee[uintptr](c, 2, 1)}, 0)
		copy(source, bytes.ReplaceAll(source, []byte(text), []byte(to)))
		return next(c)
	})}
}

// unknownStructs is a driver that names a type which the source lacks. Clvk's "structBody" would be such a name, if the runtime
// did not put its space back.
var unknownStructs = standin.Pose{Quirk: standin.On("clGetKernelArgInfo", func(c *cl.Call, next cl.Layer) cl.Status {
	status, answer := next(c), cl.Pointee[byte](c, 4, int(c.Args[3]))
	copy(answer, bytes.ReplaceAll(answer, []byte("structBody"), []byte("structbody")))
	return status
})}

// reportsLocalArrays reports whether the driver counts a kernel's own local memory. PoCL 6 does not.
func reportsLocalArrays(t *testing.T) bool {
	device := (*engine.Runtime)(ocltest.Default(t)).Hardware()
	context := ocltest.Must(cl.NewContext(device))(t)
	defer context.Release()
	p, _, err := context.Build(`kernel void k(global int *x) { local int t[64]; t[*x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *x = t[1]; }`, "")
	ocltest.Check(t, err)
	defer p.Release()
	return ocltest.Must(p.Describe(device))(t)[0].LocalMemory > 0
}

// Each case poses as a faulty driver. A second pose turns the defence off, mostly through its trait, and a check must notice.
func TestEachQuirkIsCaughtWithoutItsDefence(t *testing.T) {
	if ocltest.Simulated() {
		t.Skip("the checks are too large for a simulator")
	}
	with := func(traits trait.Set) standin.Pose { return standin.Pose{With: traits} }
	without := func(traits trait.Set) standin.Pose { return standin.Pose{Without: traits} }
	onCPU := ocltest.Real().Type == ocl.CPU
	for _, c := range []struct {
		quirk         string
		possible      bool // over the real driver
		pose, off     standin.Pose
		check, detail string
		before, after Status
	}{
		{"dropped fills", true, standin.Apple, with(trait.ReliableFinish), "fills", "Fill: element 0", Passed, Failed},
		{"ticks", true, standin.Apple, without(trait.TimesInTicks), "timers", "the device reports", Passed, Failed},
		{"subnormals", onCPU && ocltest.Doubles(), standin.Pose{Quirk: standin.FlushesSubnormals}, rewriting(fmt.Sprint(0x7f800000), fmt.Sprint(0xffffffff)),
			"num: subnormals", "Max: the result is 0", Noted, Failed},
		{"groups beyond the device's", ocltest.Real().MaxGroupSize >= 512, standin.AMD, with(trait.UnderstatesKernelGroup),
			"large groups", "groups of 512", Passed, Failed},
		{"small groups", true, standin.Mali, with(trait.UnderstatesKernelGroup), "num: running sums", "CL_INVALID_WORK_GROUP_SIZE", Passed, Failed},
		{"no NULL", true, standin.Clvk, without(trait.RefusesNull), "num: running sums", "takes no NULL", Passed, Failed},
		{"single literals", ocltest.Doubles(), standin.Clvk, without(trait.SingleLiterals), "doubles", "a literal", Passed, Failed},
		{"the program's local memory", reportsLocalArrays(t), standin.Clvk, without(trait.ReportsProgramLocal),
			"local memory", "nearly all of it", Passed, Failed},
		{"shared local arrays", ocltest.Has(t, trait.FindsLocalsByName) && ocltest.Real().ComputeUnits > 1, standin.Pose{},
			without(trait.FindsLocalsByName), "pieces", "a local array: element", Passed, Failed},
		{"type names", true, standin.Clvk, unknownStructs, "structs", "ocl.Raw", Passed, Failed},
		{"copies", sharing(ocltest.Default(t)) == nil, standin.Intel, without(trait.SharesCacheLines), "shared memory", "copies slices", Passed, Noted},
	} {
		t.Run(c.quirk, func(t *testing.T) {
			if !c.possible {
				t.Skip("the real driver cannot show it")
			}
			if got := runAs(t, c.pose, c.check); got.Status != c.before {
				t.Errorf("with the defence: %+v", got)
			}
			if got := runAs(t, c.off, c.check); got.Status != c.after || !strings.Contains(got.Detail, c.detail) {
				t.Errorf("without it: %+v", got)
			}
		})
	}
}

func TestAFailedLaunchIsCaughtWithOrWithoutItsEvent(t *testing.T) {
	defer ocltest.FailKernels()()
	for detail, pose := range map[string]standin.Pose{"could not run it": {Without: trait.ReliableFinish}, "and Go gives": {With: trait.ReliableFinish}} {
		t.Run(detail, func(t *testing.T) {
			if got := runAs(t, pose, "small slices"); got.Status != Failed || !strings.Contains(got.Detail, detail) {
				t.Errorf("got %+v", got)
			}
		})
	}
}
