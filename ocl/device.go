package ocl

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
)

// A Platform is an installed OpenCL driver.
type Platform struct {
	Name, Vendor, Version, Profile string
	Extensions                     []string
	Devices                        []Device
}

// A DeviceType is "gpu", "cpu" or "accelerator".
type DeviceType string

// The types of device.
const (
	GPU         DeviceType = "gpu"
	CPU         DeviceType = "cpu"
	Accelerator DeviceType = "accelerator"
)

// A Device describes something that runs kernels. Memory sizes are in bytes.
type Device struct {
	ID       string // the platform's position and the device's, as in "1:0"
	Name     string
	Type     DeviceType
	Platform string // the platform's name

	Vendor          string
	Version         string // of OpenCL
	DriverVersion   string
	LanguageVersion string // of OpenCL C
	Profile         string
	Extensions      []string

	Available     bool // it can build and run kernels now
	Double        bool // it has double precision
	Images        bool
	UnifiedMemory bool // it uses the host's memory

	ComputeUnits int
	ClockMHz     int
	AddressBits  int

	MaxGroupSize  int    // work-items in a work-group
	MaxGroupSizes [3]int // the same, by dimension

	GlobalMemory     int64
	GlobalCache      int64
	MaxAlloc         int64 // of one buffer
	LocalMemory      int64 // of one work-group
	ConstantMemory   int64 // of one constant argument
	MaxParameterSize int64 // of all by-value arguments together

	MaxImage2D [2]int // width and height, in pixels
	MaxImage3D [3]int
}

// String returns the device's ID, name, type and platform.
func (d Device) String() string {
	return fmt.Sprintf("%s %s (%s, %s)", d.ID, d.Name, d.Type, d.Platform)
}

// Platforms lists the installed drivers and their devices. If there is no device at all, the error is ErrNoDevice.
func Platforms() ([]Platform, error) {
	found, err := cl.Platforms()
	if err != nil {
		return nil, err
	}
	platforms := make([]Platform, len(found))
	for i, p := range found {
		platforms[i] = Platform{
			Name: p.Name, Vendor: p.Vendor, Version: p.Version, Profile: p.Profile,
			Extensions: slices.Clone(p.Extensions),
		}
		for j, d := range p.Devices {
			platforms[i].Devices = append(platforms[i].Devices, describe(fmt.Sprintf("%d:%d", i, j), d))
		}
	}
	return platforms, nil
}

// Devices lists the devices of all platforms, in the order of their IDs. If there is none, the error is ErrNoDevice.
func Devices() ([]Device, error) {
	platforms, err := Platforms()
	var devices []Device
	for _, p := range platforms {
		devices = append(devices, p.Devices...)
	}
	return devices, err
}

func describe(id string, d *cl.Device) Device {
	kind := Accelerator
	if d.GPU {
		kind = GPU
	} else if d.CPU {
		kind = CPU
	}
	return Device{
		ID: id, Name: d.Name, Type: kind, Platform: d.Platform.Name,
		Vendor: d.Vendor, Version: d.Version, DriverVersion: d.DriverVersion, LanguageVersion: d.LanguageVersion,
		Profile: d.Profile, Extensions: slices.Clone(d.Extensions),
		Available: d.Available && d.LittleEndian, Double: d.Double, Images: d.Images, UnifiedMemory: d.UnifiedMemory,
		ComputeUnits: d.ComputeUnits, ClockMHz: d.ClockMHz, AddressBits: d.AddressBits,
		MaxGroupSize: d.MaxGroupSize, MaxGroupSizes: d.MaxGroupSizes,
		GlobalMemory: int64(d.GlobalMemory), GlobalCache: int64(d.GlobalCache), MaxAlloc: int64(d.MaxAlloc),
		LocalMemory: int64(d.LocalMemory), ConstantMemory: int64(d.ConstantMemory),
		MaxParameterSize: int64(d.MaxParameterSize),
		MaxImage2D:       d.MaxImage2D, MaxImage3D: d.MaxImage3D,
	}
}
