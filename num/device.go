package num

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/bridge"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// checkOpen returns an error unless rt is open.
func checkOpen(rt *oclrun.Runtime) error {
	device, err := bridge.Device(rt)
	if err == nil && device.Closed() {
		return fmt.Errorf("the runtime is %w", oclrun.ErrClosed)
	}
	return err
}

func checkKind(rt *oclrun.Runtime, k spec.Kind) error {
	if k == spec.Float64 && !hardware(rt).Double {
		return errors.New("the device has no double precision; use float32, or a Buffer from UploadAs(rt, data, ocl.Float32)")
	}
	return nil
}

func widestFloat(rt *oclrun.Runtime) spec.Kind {
	if hardware(rt).Double {
		return spec.Float64
	}
	return spec.Float32
}

// moverOf returns the device of a runtime that has been checked.
func moverOf(rt *oclrun.Runtime) *move.Device {
	device, _ := bridge.Device(rt)
	return device
}

// hardware describes the device of a runtime that has been checked. Unlike rt.Device, it copies nothing.
func hardware(rt *oclrun.Runtime) *cl.Device { return moverOf(rt).Context.Device }

// forcedGPU is the tests' way to run the kernels of either shape on any device.
var forcedGPU atomic.Pointer[bool]

// isGPU reports whether the kernels for a checked runtime should be shaped for a GPU (many work-items that read side by
// side, and local memory) and not for a CPU (few work-items, each with a long run of vectors).
func isGPU(rt *oclrun.Runtime) bool {
	if forced := forcedGPU.Load(); forced != nil {
		return *forced
	}
	return !hardware(rt).CPU
}

// largestGroup is the most work-items in a group of any kernel, and GROUP in groupscan.cl.
const largestGroup = 256

// groupSize returns the work-items in a group of a kernel that is shaped for a GPU: a power of two.
func groupSize(rt *oclrun.Runtime) int {
	return grid.FloorPow2(min(largestGroup, hardware(rt).MaxGroupSize, hardware(rt).MaxGroupSizes[0]))
}

// takesTiles is isGPU for the kernels that need groups of largestGroup. Those for CPUs run anywhere.
func takesTiles(rt *oclrun.Runtime) bool { return isGPU(rt) && groupSize(rt) == largestGroup }

// eachOf returns the range for a kernel that tests its index against n. Its groups are the same for any n, since PoCL
// compiles a kernel anew for each size of group.
func eachOf(rt *oclrun.Runtime, n int) ocl.Range { return ocl.Dim(n).Group(groupSize(rt)).Pad() }
