package pick

import (
	"errors"
	"testing"

	"github.com/oclrun/oclrun/ocl"
)

func TestBest(t *testing.T) {
	devices := []ocl.Device{
		{ID: "0:0", Name: "Simulator", Type: ocl.CPU, Platform: "Oclgrind", Available: true, ComputeUnits: 99, ClockMHz: 1},
		{ID: "1:0", Name: "A CPU with GPU in its name", Type: ocl.CPU, Version: "OpenCL 3.0 PoCL", Available: true},
		{ID: "2:0", Name: "Integrated", Type: ocl.GPU, UnifiedMemory: true, Available: true, ComputeUnits: 96, ClockMHz: 1000},
		{ID: "3:0", Name: "Small", Vendor: "Maker", Type: ocl.GPU, Available: true, ComputeUnits: 10, ClockMHz: 1000},
		{ID: "3:1", Name: "Large", Vendor: "Maker", Type: ocl.GPU, Available: true, ComputeUnits: 20, ClockMHz: 1000},
		{ID: "3:2", Name: "Busy", Type: ocl.GPU, ComputeUnits: 30, ClockMHz: 1000},
	}
	for _, c := range []struct {
		among    int
		want, id string
	}{
		{6, "", "3:1"}, {3, "", "2:0"}, {2, "", "1:0"}, {1, "", "0:0"},
		{6, " CPU", "1:0"}, {6, "3:0", "3:0"}, {6, "integ", "2:0"}, {6, "maker", "3:1"}, {6, "pocl", "1:0"},
		{2, "gpu", ""}, {6, "busy", ""}, {6, "9:9", ""},
	} {
		got, err := Best(devices[:c.among], c.want)
		if got.ID != c.id || errors.Is(err, ocl.ErrNoDevice) != (c.id == "") {
			t.Errorf("%q among %d: got %q, %v; want %q", c.want, c.among, got.ID, err, c.id)
		}
	}
}
