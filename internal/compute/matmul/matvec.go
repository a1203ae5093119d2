package matmul

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed matvec.cl
var matvecCL string

// matvecStrip is the most results that a work-item computes on a CPU.
const matvecStrip = 1024

// matVec plans a product whose B is one column.
func (p *Plan) matVec(d compute.Device) {
	_, right := p.A.Steps()
	xStep, _ := p.B.Steps()
	m, k, alongK, units := p.A.Rows, p.A.Cols, right == 1, d.ComputeUnits
	p.text, p.tiling, p.group = matvecCL, tiling{m: matvecStrip, vectorBytes: d.RegisterBytes()}, d.GroupSize()
	var depth, share int
	if d.TakesTiles() {
		share = matvecLanes(m, k, alongK)
		groups := grid.CeilDiv(m, compute.LargestGroup/share)
		depth, p.parts = cutDepth(k, min(8*units/groups, 4*units), 32*share, 8*share)
		p.kernel, p.size = "matvec_gpu", ocl.Dim(groups*compute.LargestGroup, p.parts)
	} else {
		if share = matvecStrip; alongK {
			share = min(grid.CeilDiv(m, 4*units), share)
		}
		share = min(grid.RoundUp(grid.CeilDiv(m, grid.CeilDiv(m, share)), 4), matvecStrip)
		strips := grid.CeilDiv(m, share)
		depth, p.parts = cutDepth(k, 4*units/strips, grid.CeilDiv(1<<16, share), 1)
		p.kernel, p.size = "matvec_cpu", ocl.Dim(strips, p.parts)
	}
	p.setSizes(xStep, m, k, depth, compute.Flag(alongK), share)
}

// matvecLanes returns how many work-items share one of m results on a GPU.
func matvecLanes(m, k int, alongK bool) int {
	if alongK {
		return min(grid.FloorPow2(max(k/64, min(k/8, 32))), compute.LargestGroup) // at least eight elements for each
	}
	// Up to 64 results lie side by side in a group, and more only if k is too short for the lanes that this leaves.
	return min(compute.LargestGroup/grid.FloorPow2(min(2*m-1, 64)), grid.FloorPow2(k/8))
}
