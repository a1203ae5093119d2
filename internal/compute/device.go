package compute

import (
	"cmp"
	"errors"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// Fitting calls work, and again with smaller groups for as long as it meets a limit. No limit is remembered for the next
// operation, whose sums would otherwise depend on what had been run before it.
func (d Device) Fitting(work func(Device) error) error {
	for {
		err := work(d)
		limit := int(engine.LimitIn(err))
		if limit == 0 || limit >= d.GroupSize() {
			return err
		}
		d.groupLimit = limit
	}
}

// GPUVector is the bytes of a GPU's widest load.
const GPUVector = 16

// RegisterBytes returns the size of the vectors that the matrix kernels compute with.
func (d Device) RegisterBytes() int {
	if d.TakesTiles() {
		return GPUVector
	}
	return min(max(d.VectorBytes, 16), 64)
}

// A Device is what the choice of kernels and of their ranges depends on.
type Device struct {
	*cl.Device
	groupLimit int // that a kernel has been found to have, or 0
}

var errNoDouble = errors.New("the device has no double precision; use float32, or a Buffer from UploadAs(rt, data, ocl.Float32)")

// CheckKind returns an error if the device lacks a type.
func (d Device) CheckKind(k spec.Kind) error {
	if k == spec.Float64 && !d.Double {
		return errNoDouble
	}
	return nil
}

// WidestFloat returns double if the device has it, and otherwise float.
func (d Device) WidestFloat() spec.Kind { return engine.Numeric(d.Double) }

// IsGPU reports whether kernels should be shaped for a GPU (many work-items that read side by side, and local memory) and
// not for a CPU (few work-items, each with a long run of vectors).
func (d Device) IsGPU() bool { return d.Traits.Has(trait.ManyThreads) }

// LargestGroup is the most work-items in a group of any kernel, and GROUP in groupscan.cl.
const LargestGroup = 256

// GroupSize returns the work-items in a group of a kernel that is shaped for a GPU: a power of two.
func (d Device) GroupSize() int {
	return grid.FloorPow2(min(cmp.Or(d.groupLimit, LargestGroup), d.MaxGroupSize, d.MaxGroupSizes[0]))
}

// TakesTiles is IsGPU for the kernels that need groups of LargestGroup. Those for CPUs run anywhere.
func (d Device) TakesTiles() bool { return d.IsGPU() && d.GroupSize() == LargestGroup }

// EachOf returns the range for a kernel that tests its index against n. Its groups are the same for any n, since PoCL
// compiles a kernel anew for each size of group.
func (d Device) EachOf(n int) ocl.Range { return ocl.Dim(n).Group(d.GroupSize()).Pad() }
