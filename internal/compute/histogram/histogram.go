// Package histogram has the kernels that count elements in bins.
package histogram

import (
	_ "embed"
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

var (
	//go:embed edges.cl
	edgesCL string
	//go:embed histogram.cl
	histogramCL string
)

// A program is all that the text of the kernels depends on.
type program struct {
	loader string
	kind   spec.Kind
	tiled  bool
	equal  bool // the device can make the bounds of equal bins. That saves a GPU a transfer.
}

func (g program) Text() string {
	return compute.Join(compute.Unaligned(compute.Defines{
		"SERIAL": !g.tiled, "EQUAL_BINS": g.equal,
		"FLOATING": g.kind.IsFloat(), "SINGLE": g.kind == spec.Float32, "DISTANCE": compute.Wrapping(g.kind),
	}), g.loader, edgesCL, histogramCL)
}

// Count admits the operation, and returns the number of x's elements in each bin, as int64s on the device. They are in dst if
// that can take them as they are counted, and otherwise in scratch memory.
func Count(op compute.Op, dst compute.Array, x compute.Source, bins Bins) (counts compute.Array, inDst bool, err error) {
	const binBytes = 24 // of its bound, its count and its element of dst
	most := pieceOf(op, &x)
	p := &compute.Pipeline{Scheme: op.Scheme(), Op: op, Err: op.Admit(op.Copies(most) + binBytes*bins.N)}
	g := program{op.Text(&x, "SRC"), x.Kind, p.Tiled, p.Tiled && op.Double}
	count := compute.KernelOf(p, g, "histogram")

	// If no launch needs a copy, none can run out of memory once dst has been cleared.
	counts, inDst = dst, dst.Kind == spec.Int64 && op.Copies(math.MaxInt) == 0 && !x.Reads(dst.Overlaps) && x.N <= most
	if !inDst {
		counts = p.NewArray(spec.Int64, bins.N)
	}
	bounds := g.prepare(p, counts, bins)
	used, own := bounds.N-1, bounds.N-1 // the bins that an element can fall in, and those that a group counts in local memory
	if 4*own > op.LocalMemory-1024 {    // drivers keep a little for themselves
		own = 0
	}
	scale, shortest := min(float64(bins.N)/(bins.Hi-bins.Lo), math.MaxFloat32), 1<<13
	if p.Tiled {
		shortest = 2 * compute.LargestGroup
	}
	for lo, hi := range pieces(x.N, x.Grain(), most) {
		if p.Err != nil || used < 1 {
			break
		}
		piece := x.Slice(lo, hi)
		runs := min(8*op.ComputeUnits, grid.CeilDiv(piece.N, max(2*own, shortest)))
		span := grid.CeilDiv(piece.N, runs*compute.LargestGroup) * compute.LargestGroup
		p.Launch(count, p.Groups(grid.CeilDiv(piece.N, span)), func(c compute.Call) compute.Call {
			c.Array(counts).Values(ocl.Local(max(own, 1), ocl.Uint32), own)
			return c.Array(bounds).Values(used, scale).Ints(piece.N, span).Source(&piece)
		})
	}
	return counts, inDst, p.Err
}

// prepare clears the counts, and returns the bounds of the bins on the device.
func (g program) prepare(p *compute.Pipeline, counts compute.Array, bins Bins) compute.Array {
	if g.equal && bins.arePlain(g.kind) {
		bounds := p.NewArray(g.kind, bins.N+1)
		p.Launch(compute.KernelOf(p, g, "histogram_equal"), p.Op.EachOf(bounds.N), func(c compute.Call) compute.Call {
			return c.Array(counts).Ints(bins.N).Array(bounds).Values(bins.Lo, bins.Hi)
		})
		return bounds
	}
	bounds := binBounds(g.kind, bins.edges())
	if bounds.N > 0 {
		bounds = p.Resident(bounds)
	}
	p.Launch(compute.KernelOf(p, g, "histogram_clear"), p.Op.EachOf(bins.N), func(c compute.Call) compute.Call { return c.Array(counts).Ints(bins.N) })
	return bounds
}
