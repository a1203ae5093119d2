package ocl_test

import (
	"fmt"
	"testing"

	"github.com/oclrun/oclrun/ocl"
)

func ExampleLocal() {
	tile := ocl.Local(256, ocl.Float32)
	fmt.Println(tile, tile.Len())
	fmt.Println(ocl.LocalPerItem(2, ocl.Numeric))
	// Output:
	// local float32[256] 256
	// local numeric[2] per work-item
}

func ExampleDim() {
	pixels := ocl.Dim(1920, 1080)
	fmt.Println(pixels.Group(16, 16).Pad())
	fmt.Println(pixels) // a Range never changes
	// Output:
	// Dim(1920, 1080).Group(16, 16).Pad()
	// Dim(1920, 1080)
}

func ExampleDevices() {
	devices, err := ocl.Devices()
	if err != nil {
		fmt.Println(err) // says how to install a driver
		return
	}
	fmt.Println(len(devices) > 0 && devices[0].MaxGroupSize > 0)
	// Output: true
}

var sink ocl.LocalSpec

func TestLocalAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { sink = ocl.Local(1<<40, ocl.Float64) }); n != 0 || sink.Len() != 1<<40 {
		t.Errorf("%v allocations for %v", n, sink)
	}
}

func TestDevicesAreDescribed(t *testing.T) {
	platforms, err := ocl.Platforms()
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range platforms {
		for j, d := range p.Devices {
			// The least that OpenCL 1.2 allows.
			if d.ID != fmt.Sprint(i, ":", j) || d.Platform != p.Name || d.Name == "" || d.Vendor == "" || d.Version[:7] != "OpenCL " ||
				d.DriverVersion == "" || d.Profile == "" || len(d.Extensions) == 0 || d.ComputeUnits < 1 || d.MaxGroupSizes[2] < 1 ||
				d.LocalMemory < 32<<10 || d.ConstantMemory < 64<<10 || d.MaxAlloc < 128<<20 || d.GlobalMemory < d.MaxAlloc ||
				d.MaxParameterSize < 1024 || d.AddressBits%32 != 0 || d.Images && d.MaxImage3D[2] < 2048 {
				t.Errorf("%#v", d)
			}
		}
	}
}
