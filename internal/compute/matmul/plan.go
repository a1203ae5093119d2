package matmul

import (
	_ "embed"
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

var (
	//go:embed matmul_gpu.cl
	matmulGPUCL string
	//go:embed matmul_cpu.cl
	matmulCPUCL string
	//go:embed matmul_mma.cl
	matmulMMACL string
)

// isAligned reports whether every row in memory is whole vectors of a GPU.
func (p *Plan) isAligned() bool {
	sizes := 0
	for _, x := range [...]*compute.Matrix{&p.A, &p.B, &p.C} {
		sizes |= x.Offset | x.Pitch() | x.Width()
	}
	return sizes*compute.SizeOf(p.Kind)%compute.GPUVector == 0
}

func (p *Plan) forGPU(d compute.Device, t tiling) {
	m, n, k := p.dims()
	p.kernel, p.text, p.tiling = "multiply", matmulGPUCL, t
	p.aAlongK, p.bAlongK, p.aligned = !p.A.Transposed, p.B.Transposed, p.isAligned()
	tiles, items := t.tiles(m, n), t.m/t.rows*t.n/t.cols
	if t.byWarps {
		p.text, items = matmulMMACL, 32*items
	} else {
		p.inside = !p.aligned && m >= t.m && n >= t.n
	}
	const sums = 1 << 14 // that keep a compute unit busy
	most := d.ComputeUnits * sums / (tiles * t.m * t.n)
	if t.byWarps { // whose loads are under way further ahead
		most = min(most, 4*d.ComputeUnits/tiles)
	}
	if 2*tiles > d.ComputeUnits && k < 16*t.m { // adding up the parts would take longer than they save
		most = 1
	}
	depth, parts := cutDepth(k, most, 128, t.k)
	p.size, p.parts = ocl.Dim(tiles*items, parts), parts
	p.setSizes(m, n, k, depth)
}

// cpuTiling fills the 16 vector registers of SSE and AVX, or the 32 of AVX-512.
func cpuTiling(kind spec.Kind, vectorBytes int) tiling {
	t := tiling{m: 528, n: 1024 / compute.SizeOf(kind), k: 256, rows: 6, cols: 2 * vectorBytes / compute.SizeOf(kind), vectorBytes: vectorBytes}
	if vectorBytes == 64 {
		t.rows, t.n = 12, 2*t.n
	}
	return t
}

func (p *Plan) forCPU(d compute.Device, t tiling) {
	m, n, k := p.dims()
	// Waking a core takes as long as some hundred thousand multiplications.
	cores := int(min(float64(d.ComputeUnits), 1+float64(m*n)*float64(k)/(1<<18)))
	depth, parts := k, 1
	if m*n <= 1<<16 && k > max(m, n) {
		depth, parts = cutDepth(k, cores, t.k, 1)
	}
	height, width := t.shareOut(m, n, cores/parts)
	workers := min(cores, grid.CeilDiv(m, height)*grid.CeilDiv(n, width)*parts)
	room := func(lines int) int { return grid.RoundUp(lines*min(depth, t.k), 32) } // whole cache lines and vectors
	aRoom, bRoom := room(height), room(min(width, t.n))
	p.kernel, p.text, p.tiling = "multiply", matmulCPUCL, t
	p.size, p.parts, p.workspace = ocl.Dim(workers), parts, workers*(aRoom+bRoom)
	p.setSizes(m, n, k, depth, compute.Flag(!p.A.Transposed), compute.Flag(p.B.Transposed), height, width, aRoom, bRoom)
}

// shareOut returns the size of tile, in whole panels, with which the busiest of the cores ends first.
func (t tiling) shareOut(m, n, cores int) (height, width int) {
	const copying = 16 // multiplications that could be done while an element is copied into its block
	least, fewest := math.MaxInt, grid.CeilDiv(m, t.m)
	for down := fewest; down < fewest+cores; down++ {
		across := grid.RoundUp(down, cores) / down // as many as give no core a further tile
		h, w := grid.RoundUp(grid.CeilDiv(m, down), t.rows), grid.RoundUp(grid.CeilDiv(n, across), t.cols)
		if cost := grid.CeilDiv(grid.CeilDiv(m, h)*grid.CeilDiv(n, w), cores) * (h*w + copying*(h+w)); cost < least {
			least, height, width = cost, h, w
		}
	}
	return height, width
}
