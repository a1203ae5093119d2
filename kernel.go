package oclrun

import (
	"math"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/spec"
)

// A Kernel is a built kernel, ready for Run. Any number of goroutines may run it at once.
type Kernel struct {
	program   *Program
	info      *build.Kernel
	signature *match.Signature
	handle    *move.Kernel
	limits    grid.Limits
}

func newKernel(p *Program, info *build.Kernel) *Kernel {
	device := p.runtime.device.Context.Device
	k := &Kernel{
		program: p, info: info, signature: match.New(p.runtime.device, info),
		// The closure must not refer to p, or the collector could never free the program.
		handle: p.handle.AddKernel(info.Symbol, info.Placeholder, func(c *move.Call) error { return explain(info, c.Args, c.Err) }),
		limits: grid.Limits{
			MaxGroup: info.MaxGroupSize, MaxGroups: device.MaxGroupSizes, SafeGroup: info.MaxGroupSize,
			MaxIndex: math.MaxInt, MaxOffset: math.MaxInt, ComputeUnits: device.ComputeUnits,
			FewShapes: device.CPU, Splittable: !info.SeesGroups,
		},
	}
	k.handle.Prints = info.Prints
	if device.GPU { // NVIDIA reports 256 for kernels that run with 1024, so a caller may ask for more
		k.limits.MaxGroup = device.MaxGroupSize
	}
	if strings.Contains(device.Vendor, "NVIDIA") { // which adds the offset to the local id as a signed 32-bit number
		k.limits.MaxOffset = math.MaxInt32 - device.MaxGroupSize
	}
	if device.AddressBits < 64 {
		k.limits.MaxIndex = math.MaxUint32
	}
	return k
}

func (k *Kernel) isZero() bool { return k == nil || k.info == nil }

// Name returns the kernel's name.
func (k *Kernel) Name() string {
	if k.isZero() {
		return ""
	}
	return k.info.Name
}

// Params describes the kernel's parameters, with their types as the device's compiler lays them out. The result is
// the caller's own copy.
func (k *Kernel) Params() []spec.Param {
	if k.isZero() {
		return nil
	}
	copies := map[*spec.Type]*spec.Type{}
	params := make([]spec.Param, len(k.info.Params))
	for i, p := range k.info.Params {
		params[i] = p.Param
		params[i].Type = copyType(p.Type, copies)
	}
	return params
}

func copyType(t *spec.Type, copies map[*spec.Type]*spec.Type) *spec.Type {
	if t == nil || copies[t] != nil {
		return copies[t]
	}
	c := *t
	c.Elem, c.Members = copyType(t.Elem, copies), slices.Clone(t.Members)
	for i, m := range c.Members {
		c.Members[i].Type = copyType(m.Type, copies)
	}
	copies[t] = &c
	return &c
}

// KernelLimits are what the driver says of a built kernel.
type KernelLimits struct {
	// MaxGroupSize is the number of work-items in a group that the kernel is sure to run with. A GPU may take more.
	MaxGroupSize int
	// RequiredGroup is the kernel's reqd_work_group_size, or zeros.
	RequiredGroup [3]int
	// LocalMemory is the number of bytes of local memory that the kernel declares in its body.
	LocalMemory int64
}

// Limits returns the kernel's limits.
func (k *Kernel) Limits() KernelLimits {
	if k.isZero() {
		return KernelLimits{}
	}
	limits := KernelLimits{MaxGroupSize: k.info.MaxGroupSize, RequiredGroup: k.info.RequiredGroup}
	if k.info.OwnLocal {
		limits.LocalMemory = int64(k.info.LocalBase)
	}
	return limits
}

// Runtime returns the runtime that built the kernel.
func (k *Kernel) Runtime() *Runtime {
	if k.isZero() {
		return nil
	}
	return k.program.runtime
}

// Precision returns the precision that the kernel was built with: Single or Double.
func (k *Kernel) Precision() Precision {
	if k.isZero() {
		return 0
	}
	return k.program.precision
}

// Warnings returns what the compiler had to say about the kernel's source.
func (k *Kernel) Warnings() string {
	if k.isZero() {
		return ""
	}
	return k.program.warnings
}
