package matmul

import (
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

// A tiling is how a product's kernel cuts up its work.
type tiling struct {
	m, n, k     int // of a tile
	rows, cols  int // of the sums that a work-item keeps in registers
	vectorBytes int
	byWarps     bool // the sums are a warp's, for the matrix instruction
}

func (t tiling) tiles(m, n int) int { return grid.CeilDiv(m, t.m) * grid.CeilDiv(n, t.n) }

// A choice is a GPU's tiling, with its times on an H200. A compute unit that gets t tiles takes first + each·t nanoseconds for a
// step along k. The times are fitted to BenchmarkTilings. For float64 without the matrix instruction, only the ratio between
// the two tilings holds.
type choice struct {
	tiling
	each, first float64
}

var (
	// anyTilings suit any GPU and any type.
	anyTilings = []choice{{tiling: tiling{64, 64, 8, 8, 4, 16, false}}}
	// The largest of these need the 255 registers that NVIDIA gives a work-item.
	nvidiaTilings = map[spec.Kind][]choice{
		spec.Float32: {
			{tiling{128, 128, 8, 16, 8, 16, false}, 82, 12},
			{tiling{64, 64, 16, 8, 4, 16, false}, 24.5, 10},
			{tiling{32, 32, 16, 4, 4, 16, false}, 8, 14},
		},
		spec.Float64: {{tiling{128, 128, 8, 8, 8, 16, false}, 170, 30}, {tiling{64, 64, 8, 8, 4, 16, false}, 51, 10}},
	}
	matrixTilings = []choice{
		{tiling{128, 64, 8, 64, 32, 16, true}, 39.5, 16},
		{tiling{64, 64, 8, 32, 32, 16, true}, 21, 14},
		{tiling{32, 32, 16, 16, 16, 16, true}, 9.5, 16},
	}
)

func tilingsFor(traits trait.Set, kind spec.Kind) []choice {
	switch {
	case kind == spec.Float64 && traits.Has(trait.MatrixDoubles|trait.PTX):
		return matrixTilings
	case kind.IsFloat() && traits.Has(trait.ManyRegisters):
		return nvidiaTilings[kind]
	}
	return anyTilings
}

// gpuTiling returns the tiling with which the busiest compute unit ends first.
func gpuTiling(d compute.Device, kind spec.Kind, m, n int, aligned bool) (best tiling) {
	least := math.Inf(1)
	for _, c := range tilingsFor(d.Traits, kind) {
		// So many sums leave no registers for the further loads that unaligned rows take.
		if !aligned && !c.byWarps && c.rows*c.cols*compute.SizeOf(kind) >= 512 {
			c.each *= 1.5
		}
		if time := c.first + c.each*float64(grid.CeilDiv(c.tiles(m, n), d.ComputeUnits)); time < least {
			best, least = c.tiling, time
		}
	}
	return best
}
