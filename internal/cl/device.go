package cl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/trait"
)

var (
	getPlatformIDs  = declare("clGetPlatformIDs")
	getPlatformInfo = declare("clGetPlatformInfo")
	getDeviceIDs    = declare("clGetDeviceIDs")
	getDeviceInfo   = declare("clGetDeviceInfo")
)

// A Platform is one installed driver.
type Platform struct {
	Handle                         uintptr
	Name, Vendor, Version, Profile string
	Extensions                     []string
	Devices                        []*Device
}

// A Device holds what clGetDeviceInfo says. Sizes are in bytes.
type Device struct {
	Handle   uintptr
	Platform *Platform
	Traits   trait.Set
	Layer    Layer // makes the calls for the device and its objects

	Name, Vendor, Version, DriverVersion, LanguageVersion, Profile string
	Extensions                                                     []string

	CPU, GPU                                       bool
	Available, LittleEndian, UnifiedMemory, Images bool
	Double                                         bool

	ComputeUnits, ClockMHz, AddressBits int
	VectorBytes                         int // in one of its vector registers; 4 if it has none
	Capability                          int // NVIDIA's major compute capability, or 0
	MaxGroupSize                        int
	MaxGroupSizes                       [3]int

	GlobalMemory, GlobalCache, MaxAlloc           int
	LocalMemory, ConstantMemory, MaxParameterSize int
	BaseAlign                                     int

	MaxImage2D                        [2]int
	MaxImage3D                        [3]int
	MaxImageArray, MaxImageBufferSize int
}

// KnownTraits looks the device up in the table of traits.
func (d *Device) KnownTraits() trait.Set {
	return trait.Of(trait.Device{
		Platform: d.Platform.Name, Vendor: d.Vendor, Version: d.Version, DriverVersion: d.DriverVersion,
		CPU: d.CPU, GPU: d.GPU, UnifiedMemory: d.UnifiedMemory, Capability: d.Capability,
	})
}

// SharingUnit returns what the address and the size of host memory must be multiples of, for a device with SharedMemory to
// work on it in place. Intel's GPUs allocate a buffer for any other, and copy it, at every call.
func (d *Device) SharingUnit() int {
	if d.Traits.Has(trait.SharesCacheLines) {
		return 64
	}
	return 1
}

// setupMu keeps discovery and context creation serial: concurrent first calls of clGetDeviceIDs find no device on PoCL.
var (
	setupMu    sync.Mutex
	discovered atomic.Pointer[[]*Platform]
)

// setup brackets the calls in which a driver starts its threads and its compiler.
func setup() (done func()) {
	setupMu.Lock()
	restoreSignals, restoreStacks := keepSignals(), widenStacks()
	stopWatching := watchSignals()
	return func() {
		stopWatching()
		restoreStacks()
		restoreSignals()
		setupMu.Unlock()
	}
}

// Platforms loads the library and describes every platform and device, once. Callers must not change the result.
func Platforms() ([]*Platform, error) {
	if known := discovered.Load(); known != nil {
		return *known, nil
	}
	if err := load(); err != nil {
		return nil, err
	}
	defer setup()()
	if known := discovered.Load(); known != nil {
		return *known, nil
	}
	handles, err := handleList(nil, getPlatformIDs)
	if err != nil && !errors.Is(err, PlatformNotFound) {
		return nil, err
	}
	// One broken driver must not hide the others, so its failure is reported only if nothing else is found.
	var platforms []*Platform
	failures := []error{ErrNoDevice}
	for _, handle := range handles {
		p, err := describePlatform(handle)
		if err == nil && len(p.Devices) == 0 {
			err = fmt.Errorf("the driver %q is installed, but finds no device (a GPU's needs its card; Rusticl needs $RUSTICL_ENABLE "+
				"to name one, such as radeonsi, iris or llvmpipe; PoCL needs a cache folder that it can write: $POCL_CACHE_DIR or ~/.cache/pocl)", p.Name)
		}
		platforms, failures = append(platforms, p), append(failures, err)
	}
	if !slices.ContainsFunc(platforms, func(p *Platform) bool { return len(p.Devices) > 0 }) {
		return nil, errors.Join(failures...)
	}
	SetPlatforms(platforms)
	return platforms, nil
}

// SetPlatforms sets what Platforms returns. It is how the tests install their stand-in driver.
func SetPlatforms(platforms []*Platform) { discovered.Store(&platforms) }

// handleList calls a function that counts handles when given no room, and lists them when given some.
func handleList(d *Device, fn *function, args ...uintptr) ([]uintptr, error) {
	f := begin(d)
	defer f.end()
	var n uint32
	if err := f.call(fn, append(args, 0, 0, ref(f, &n))...); err != nil || n == 0 {
		return nil, err
	}
	handles := make([]uintptr, n)
	if err := f.call(fn, append(args, uintptr(n), ref(f, &handles[0]), 0)...); err != nil {
		return nil, err
	}
	return handles, nil
}

func describePlatform(handle uintptr) (*Platform, error) {
	q := query(nil, getPlatformInfo, handle)
	p := &Platform{
		Handle:     handle,
		Profile:    q.text(0x0900),
		Version:    q.text(0x0901),
		Name:       q.text(0x0902),
		Vendor:     q.text(0x0903),
		Extensions: strings.Fields(q.text(0x0904)),
	}
	const allTypes = 0xFFFFFFFF
	handles, err := handleList(nil, getDeviceIDs, handle, allTypes)
	if errors.Is(err, DeviceNotFound) {
		err = nil
	}
	if err = errors.Join(q.err, err); err != nil {
		return p, err
	}
	for _, handle := range handles {
		if d, failure := describeDevice(p, handle); failure == nil {
			p.Devices = append(p.Devices, d)
		} else { // as one of OpenCL 1.1 does, which must not hide the others
			err = errors.Join(err, failure)
		}
	}
	return p, err
}

// describeDevice asks by number; the numbers are the CL_DEVICE_* constants that the fields are named after.
func describeDevice(p *Platform, handle uintptr) (*Device, error) {
	const cpu, gpu = 1 << 1, 1 << 2
	q := query(nil, getDeviceInfo, handle)
	kind := q.size(0x1000)
	d := &Device{
		Handle:             handle,
		Platform:           p,
		CPU:                kind&cpu != 0,
		GPU:                kind&(cpu|gpu) == gpu, // Oclgrind claims to be both
		ComputeUnits:       q.uint(0x1002),
		MaxGroupSize:       q.size(0x1004),
		MaxGroupSizes:      [3]int{1, 1, 1},
		ClockMHz:           q.uint(0x100C),
		AddressBits:        q.uint(0x100D),
		MaxAlloc:           q.size(0x1010),
		MaxImage2D:         [2]int{q.size(0x1011), q.size(0x1012)},
		MaxImage3D:         [3]int{q.size(0x1013), q.size(0x1014), q.size(0x1015)},
		Images:             q.flag(0x1016),
		MaxParameterSize:   q.size(0x1017),
		BaseAlign:          max(q.uint(0x1019)/8, 128), // reported in bits; 128 bytes is the widest type
		GlobalCache:        q.size(0x101E),
		GlobalMemory:       q.size(0x101F),
		ConstantMemory:     q.size(0x1020),
		LocalMemory:        q.size(0x1023),
		LittleEndian:       q.flag(0x1026),
		Available:          q.flag(0x1027) && q.flag(0x1028), // and has a compiler
		Name:               strings.TrimSpace(q.text(0x102B)),
		Vendor:             q.text(0x102C),
		DriverVersion:      q.text(0x102D),
		Profile:            q.text(0x102E),
		Version:            strings.TrimSpace(q.text(0x102F)),
		Extensions:         strings.Fields(q.text(0x1030)),
		UnifiedMemory:      q.flag(0x1035),
		VectorBytes:        4 * q.uint(0x103A), // NATIVE_VECTOR_WIDTH_FLOAT
		LanguageVersion:    strings.TrimSpace(q.text(0x103D)),
		MaxImageBufferSize: q.size(0x1040),
		MaxImageArray:      q.size(0x1041),
	}
	copy(d.MaxGroupSizes[:], list[int](q, 0x1005))
	d.Double = slices.Contains(d.Extensions, "cl_khr_fp64")
	if slices.Contains(d.Extensions, "cl_nv_device_attribute_query") {
		d.Capability = q.uint(0x4000)
	}
	if d.Traits, d.Layer = d.KnownTraits(), Direct; d.Traits.Has(trait.NotThreadSafe) {
		d.Layer = serially
	}
	if q.err == nil && d.Traits.Has(trait.TooOld) {
		return d, fmt.Errorf("the driver %q is installed, but its version %s gives wrong results; install a later one", p.Name, d.DriverVersion)
	}
	return d, q.err
}
