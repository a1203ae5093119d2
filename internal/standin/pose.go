// Package standin is a driver for tests that stands over a real one. It can pose as another device, and make calls or
// commands fail. The kernels really run.
package standin

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trait"
)

// A Pose is how a stand-in differs from the device below it. The zero value changes nothing.
type Pose struct {
	// Platform, if set, renames the platform. The device then has the traits that the table gives to what it says of itself,
	// and the faults of the driver below it.
	Platform string
	// Describe changes what the device says of itself. The stand-in refuses buffers beyond the new limit, and doubles if it
	// has lost them.
	Describe func(*cl.Device)
	// KernelGroup returns a kernel's limit on its groups, which the stand-in reports and enforces. required is the number of
	// work-items in its reqd_work_group_size, or 0. Without this function, the limit is the device's.
	KernelGroup func(params, required int) int
	// With and Without are traits to add and to take away.
	With, Without trait.Set
	// Quirk changes what the driver does.
	Quirk Quirk
}

// Over returns a stand-in for each of the platforms' devices.
func (p Pose) Over(platforms []*cl.Platform) (posed []*cl.Platform) {
	for _, below := range platforms {
		platform := *below
		platform.Name, platform.Devices = cmp.Or(p.Platform, below.Name), nil
		for _, d := range below.Devices {
			platform.Devices = append(platform.Devices, p.device(&platform, d))
		}
		posed = append(posed, &platform)
	}
	return posed
}

func (p Pose) device(platform *cl.Platform, below *cl.Device) *cl.Device {
	d := *below
	d.Platform, d.Extensions = platform, slices.Clone(d.Extensions)
	if p.Describe != nil {
		p.Describe(&d)
		d.Layer = enforce(&d, below)
	}
	if p.Platform != "" {
		d.Traits = d.KnownTraits() | below.Traits&trait.Faults
	}
	if p.KernelGroup == nil && d.MaxGroupSize < below.MaxGroupSize {
		p.KernelGroup = func(int, int) int { return d.MaxGroupSize }
	}
	if p.KernelGroup != nil { // whatever the driver below says of kernels, the stand-in tells the truth
		d.Layer, d.Traits = limitGroups(below, p.KernelGroup)(d.Layer), d.Traits&^trait.UnderstatesKernelGroup
	}
	if p.Quirk != nil {
		d.Layer = p.Quirk(d.Layer)
	}
	d.Traits = d.Traits&^p.Without | p.With
	return &d
}

// Install makes the pose's devices the only ones that the process finds, until restore is called. Runtimes that are open keep theirs.
func (p Pose) Install() (restore func(), err error) {
	platforms, err := cl.Platforms()
	if err != nil {
		return nil, err
	}
	cl.SetPlatforms(p.Over(platforms))
	return func() { cl.SetPlatforms(platforms) }, nil
}

// The statuses that a driver refuses with.
const (
	invalidWorkGroupSize cl.Status = -54
	invalidBufferSize    cl.Status = -61
)

// noDoubles goes before a source, and makes any use of the type an error.
const noDoubles = `#undef cl_khr_fp64
#undef __opencl_c_fp64
#define double no_double
#define double2 no_double
#define double3 no_double
#define double4 no_double
#define double8 no_double
#define double16 no_double
#line 1
`

// enforce returns a layer that holds calls to the limits of d.
func enforce(d, below *cl.Device) cl.Layer {
	return func(c *cl.Call) cl.Status {
		switch c.Name {
		case "clCreateBuffer":
			if int(c.Args[2]) > d.MaxAlloc {
				return invalidBufferSize
			}
		case "clCreateProgramWithSource":
			if !d.Double && below.Double {
				return prepend(c, noDoubles, below.Layer)
			}
		}
		return below.Layer(c)
	}
}

// prepend passes on a call of clCreateProgramWithSource with another string before its own.
func prepend(c *cl.Call, text string, next cl.Layer) cl.Status {
	var pinner runtime.Pinner // the driver is given addresses
	defer pinner.Unpin()
	first := append([]byte(text), 0)
	strings := append([]uintptr{address(&pinner, &first[0])}, cl.Pointee[uintptr](c, 2, int(c.Args[1]))...)
	c.Args[1], c.Args[2] = uintptr(len(strings)), address(&pinner, &strings[0])
	return next(c)
}
