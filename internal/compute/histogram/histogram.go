// Package histogram has the kernel that counts elements in bins.
package histogram

import (
	_ "embed"
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed histogram.cl
var histogramCL string

// A program is all that the text of the kernel depends on.
type program struct {
	loader string
	kind   spec.Kind
	tiled  bool
}

func (g program) Text() string {
	return compute.Join(compute.Unaligned(compute.Defines{"SERIAL": !g.tiled, "DISTANCE": compute.Wrapping(g.kind)}), g.loader, histogramCL)
}

// Count adds the elements of x to the counts of their bins. A launch takes no more than most of them.
func Count(op compute.Op, counts []uint64, x compute.Source, edges []float64, most int) error {
	bounds, bins := binBounds(x.Kind, edges)
	if bins == 0 {
		return nil
	}
	p := &compute.Pipeline{Scheme: op.Scheme(), Op: op}
	k := compute.KernelOf(p, program{op.Text(&x, "SRC"), x.Kind, p.Tiled}, "histogram")
	own := bins
	if 4*bins > op.LocalMemory-1024 { // drivers keep a little for themselves
		own = 0
	}
	scale := min(float64(bins)/(edges[bins]-edges[0]), math.MaxFloat32)
	for lo, hi := range compute.Pieces(x.N, x.Grain(), most) {
		piece := x.Slice(lo, hi)
		runs := min(8*op.ComputeUnits, compute.CeilDiv(piece.N, max(4*own, 1<<13)))
		span, some := compute.CeilDiv(piece.N, runs*compute.LargestGroup)*compute.LargestGroup, make([]uint32, bins)
		p.Launch(k, p.Groups(compute.CeilDiv(piece.N, span)), func(c compute.Call) compute.Call {
			return c.Values(some, ocl.Local(max(own, 1), ocl.Uint32), own, bounds, bins, scale).Ints(piece.N, span).Source(&piece)
		})
		if p.Err != nil {
			break
		}
		for b, count := range some {
			counts[b] += uint64(count)
		}
	}
	return p.Err
}

// binBounds returns edges as a slice of a kind, rounded so that comparing with them is exact: each bin's least element, and
// then the greatest of the last. Bins above the kind's range are left out.
func binBounds(kind spec.Kind, edges []float64) (bounds any, bins int) {
	switch kind {
	case spec.Float32:
		return float32Bounds(edges), len(edges) - 1
	case spec.Int32:
		return integerBounds[int32](edges, math.MinInt32, math.MaxInt32)
	case spec.Int64:
		return integerBounds[int64](edges, math.MinInt64, math.MaxInt64)
	case spec.Uint32:
		return integerBounds[uint32](edges, 0, math.MaxUint32)
	case spec.Uint64:
		return integerBounds[uint64](edges, 0, math.MaxUint64)
	}
	return edges, len(edges) - 1
}

func float32Bounds(edges []float64) []float32 {
	bounds, last := make([]float32, len(edges)), len(edges)-1
	for b, edge := range edges {
		switch bounds[b] = float32(edge); {
		case b < last && float64(bounds[b]) < edge:
			bounds[b] = math.Nextafter32(bounds[b], float32(math.Inf(1)))
		case b == last && float64(bounds[b]) > edge:
			bounds[b] = math.Nextafter32(bounds[b], float32(math.Inf(-1)))
		}
	}
	return bounds
}

func integerBounds[T int32 | int64 | uint32 | uint64](edges []float64, least, most T) (bounds []T, bins int) {
	beyond, top := float64(most)+1, math.Floor(edges[len(edges)-1]) // beyond is a power of two, so exact
	if top < float64(least) {
		return nil, 0
	}
	for _, edge := range edges[:len(edges)-1] {
		if edge = math.Ceil(edge); edge < beyond {
			bounds = append(bounds, T(max(edge, float64(least))))
		}
	}
	if top < beyond {
		most = T(top)
	}
	return append(bounds, most), len(bounds)
}
