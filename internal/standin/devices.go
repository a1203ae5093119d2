package standin

import (
	"cmp"

	"github.com/oclrun/oclrun/internal/cl"
)

// Poses as GPUs that the project does not have. They follow those drivers' sources and public reports.
var (
	// AMD is a Radeon card. A kernel's limit is the device's, or else the group that it requires, up to 1024.
	AMD = Pose{
		Platform:    "AMD Accelerated Parallel Processing",
		Describe:    gpu{vendor: "Advanced Micro Devices, Inc.", group: 256, side: 1024, local: 64 << 10, double: true}.describe,
		KernelGroup: func(_, required int) int { return min(cmp.Or(required, 256), 1024) },
	}
	// Apple is the GPU of Apple Silicon.
	Apple = Pose{
		Platform: "Apple",
		Describe: gpu{vendor: "Apple", group: 256, side: 256, local: 32 << 10, unified: true}.describe,
		Quirk:    All(DropsFills, CountsTicks, FlushesSubnormals),
	}
	// Intel is the GPU in one of Intel's processors.
	Intel = Pose{
		Platform: "Intel(R) OpenCL Graphics",
		Describe: gpu{vendor: "Intel(R) Corporation", group: 256, side: 256, local: 64 << 10, unified: true, double: true}.describe,
		Quirk:    CopiesUnaligned,
	}
	// Mali is Arm's GPU, on which a kernel that needs many registers gets smaller groups. Its parameters stand for those.
	Mali = Pose{
		Platform: "ARM Platform",
		Describe: gpu{vendor: "ARM", group: 256, side: 256, local: 32 << 10, unified: true, double: true}.describe,
		KernelGroup: func(params, _ int) int {
			if params >= 6 {
				return 64
			}
			return 256
		},
	}
	// Clvk is OpenCL over Vulkan, on a card that has doubles.
	Clvk = Pose{
		Platform: "clvk",
		Describe: gpu{vendor: "Unknown vendor", group: 256, side: 256, local: 32 << 10, double: true}.describe,
		Quirk:    All(RefusesNull, SingleLiterals, ReportsProgramLocal, JoinsTypeNames),
	}
)

// A gpu is what such a device says of itself. It never claims more than the real one can do.
type gpu struct {
	vendor          string
	group, side     int // the most work-items in a group, and in one of its dimensions
	local           int // bytes
	unified, double bool
}

func (g gpu) describe(d *cl.Device) {
	d.Name, d.Vendor, d.CPU, d.GPU, d.UnifiedMemory = "stand-in on "+d.Name, g.vendor, false, true, g.unified
	d.Double, d.VectorBytes = d.Double && g.double, 4
	d.MaxGroupSize, d.LocalMemory = min(d.MaxGroupSize, g.group), min(d.LocalMemory, g.local)
	for i, side := range d.MaxGroupSizes {
		d.MaxGroupSizes[i] = min(side, g.side)
	}
}
