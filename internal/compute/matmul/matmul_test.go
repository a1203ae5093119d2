package matmul

import (
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// A trial is a product whose three matrices are blocks of larger ones, with a margin on each side.
type trial struct {
	m, n, k     int
	ta, tb, tc  bool // which are transposed
	margin      int
	alpha, beta float64
	lower       bool
}

func block[T float32 | float64](t *testing.T, rows, cols, margin int, transposed bool) (compute.Matrix, []T) {
	whole := compute.Matrix{Rows: rows + 2*margin, Cols: cols + 2*margin, Transposed: transposed}
	data := smallNumbers[T](whole.Rows * whole.Cols)
	whole.Data = arrayOf[T](t, data)
	return whole.Block(margin, margin, rows, cols), data
}

// check compares a product with plain Go's, and sees that nothing around it has changed.
func check[T float32 | float64](t *testing.T, plan func(Product, compute.Device) Plan, trials ...trial) {
	t.Helper()
	for _, c := range trials {
		p := Product{Kind: compute.KindFor[T](), Alpha: c.alpha, Beta: c.beta, Lower: c.lower}
		var a, b, got []T
		p.A, a = block[T](t, c.m, c.k, c.margin, c.ta)
		p.B, b = block[T](t, c.k, c.n, c.margin, c.tb)
		p.C, got = block[T](t, c.m, c.n, c.margin, c.tc)
		var planned Plan
		want := slices.Clone(got)
		ocltest.Check(t, device(t).Fitting(func(d compute.Device) error {
			planned = plan(p, d)
			return run(t, d, &planned)
		}))
		for e := range c.m * c.n {
			i, j, sum := e/c.n, e%c.n, T(0)
			for d := range c.k {
				sum += a[place(p.A, i, d)] * b[place(p.B, d, j)]
			}
			if at := place(p.C, i, j); !c.lower || j <= i || got[at] != want[at] {
				want[at] = T(c.alpha)*sum + T(c.beta)*want[at]
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v %+v with %+v: the result is wrong", p.Kind, c, planned.tiling)
		}
	}
}

// updates read each factor in both ways, aligned and not, with several tiles of up to so many rows and columns.
func updates(side int) []trial {
	return []trial{
		{m: side + 4, n: side + 8, k: 44, margin: 4, alpha: -1, beta: 1},
		{m: 2*side + 4, n: 2*side + 4, k: 8, margin: 4, alpha: -1, beta: 1, lower: true},
		{m: 4, n: 8, k: 1204, alpha: 0.5, beta: 2}, // k is cut
		{m: side + 3, n: 5, k: 19, ta: true, tb: true, margin: 1, alpha: 3},
		{m: side + 2, n: side + 1, k: 21, margin: 1, alpha: 1, beta: 1},
		{m: side + 1, n: side + 1, k: 1, tc: true, margin: 3, alpha: 1, beta: -0.25, lower: true},
	}
}

func TestUpdatesOfBlocks(t *testing.T) {
	ocltest.Widest(check[float64], check[float32])(t, Product.Plan, append(updates(ocltest.Scale(64, 8)),
		trial{m: 9, n: 1, k: 300, margin: 2, alpha: 2, beta: 1}, trial{m: 1, n: 7, k: 5, margin: 1, alpha: -1},
		trial{m: 3, n: 4, margin: 1, alpha: 1, beta: 3})...)
}

// Small tiles let a small product cross them all, with the widest registers that a CPU may have.
func TestCPUTiles(t *testing.T) {
	tiny := cpuTiling(ocltest.Widest(spec.Float64, spec.Float32), 64)
	tiny.m, tiny.n, tiny.k = tiny.rows, tiny.cols, 4
	ocltest.Widest(check[float64], check[float32])(t, func(p Product, d compute.Device) Plan {
		plan := p.upright()
		plan.forCPU(d, tiny)
		return plan
	}, updates(ocltest.Scale(32, 16))...)
}

func TestGPUTiles(t *testing.T) {
	testGPUTiles[float32](t)
	if ocltest.Real().Type == ocl.GPU && device(t).Double { // a CPU is slow to build them
		testGPUTiles[float64](t)
	}
}

func testGPUTiles[T float32 | float64](t *testing.T) {
	for _, tiles := range tilingsFor(device(t).Traits, compute.KindFor[T]()) {
		trials := updates(tiles.m)
		if ocltest.Real().Type == ocl.GPU {
			trials = append(trials, trial{m: 9*tiles.m + 2, n: 3 * tiles.n, k: 100, tb: true, alpha: 1}, trial{m: 77, n: 33, k: 131, ta: true, alpha: 1})
		} else if ocltest.Simulated() {
			trials = slices.Delete(trials, 1, 3)
		}
		check[T](t, func(p Product, d compute.Device) Plan {
			if d.GroupSize() < compute.LargestGroup { // the driver has too few registers for it
				return p.Plan(d)
			}
			plan := p.upright()
			plan.forGPU(d, tiles.tiling)
			return plan
		}, trials...)
	}
}

func TestGPUTiling(t *testing.T) {
	const hopper = trait.ManyRegisters | trait.PTX | trait.MatrixDoubles
	for _, c := range []struct {
		traits     trait.Set
		kind       spec.Kind
		m, n, side int
		byWarps    bool
	}{
		{hopper, spec.Float32, 4096, 4096, 128, false}, {hopper, spec.Float32, 1000, 1000, 64, false}, {hopper, spec.Float32, 256, 256, 32, false},
		{hopper, spec.Float32, 1 << 20, 16, 32, false}, {hopper, spec.Float64, 2048, 2048, 128, true}, {hopper, spec.Int64, 4096, 4096, 64, false},
		{hopper, spec.Float32, 4097, 4097, 64, false}, {hopper &^ trait.PTX, spec.Float64, 2048, 2048, 128, false}, {0, spec.Float32, 4096, 4096, 64, false},
	} {
		d := compute.Device{Device: &cl.Device{ComputeUnits: 132, Traits: c.traits}}
		if got := gpuTiling(d, c.kind, c.m, c.n, c.n%4 == 0); got.m != c.side || got.byWarps != c.byWarps {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestShareOutKeepsTheCoresBusy(t *testing.T) {
	blocks := cpuTiling(spec.Float64, 32)
	for _, cores := range []int{1, 2, 6, 7, 16, 96} {
		for _, s := range [][2]int{{1024, 1024}, {100000, 8}, {6, 100000}, {3000, 700}} {
			height, width := blocks.shareOut(s[0], s[1], cores)
			busiest := grid.CeilDiv(grid.CeilDiv(s[0], height)*grid.CeilDiv(s[1], width), cores) * height * width
			if height > blocks.m || 4*busiest*cores > 5*s[0]*s[1] {
				t.Errorf("%v on %d cores: tiles of %d×%d", s, cores, height, width)
			}
		}
	}
}
