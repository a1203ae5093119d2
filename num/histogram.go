package num

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed histogram.cl
var histogramCL string

// Histogram cuts the range from lo to hi into as many equal bins as the array dst has elements, and sets each to the
// number of the source's elements in its bin. It is [HistogramEdges] with the edges lo + b*(hi-lo)/len(dst).
func Histogram(rt *oclrun.Runtime, dst, src any, lo, hi float64) error {
	return do(rt, "Histogram", func(op operation) error {
		return op.histogram(dst, src, func(bins int) ([]float64, error) { return equalEdges(lo, hi, bins) })
	})
}

// HistogramEdges sets element b of the array dst to the number of the source's elements x with edges[b] <= x < edges[b+1].
// The last bin includes its upper edge, as in NumPy. NaNs and elements outside the edges are not counted. There is one
// more edge than dst has elements; they must not descend, and may be infinite. The comparisons are exact for every type.
func HistogramEdges(rt *oclrun.Runtime, dst, src any, edges []float64) error {
	return do(rt, "HistogramEdges", func(op operation) error {
		return op.histogram(dst, src, func(bins int) ([]float64, error) { return edges, checkEdges(edges, bins) })
	})
}

func (op operation) histogram(dst, src any, edgesFor func(bins int) ([]float64, error)) error {
	out, err := op.output("dst", dst)
	if err != nil {
		return err
	}
	x, err := op.source("src", src, target{})
	if err != nil {
		return err
	}
	if out.n == 0 && x.n == 0 {
		return nil
	} else if out.n == 0 {
		return errors.New("dst is empty; give it an element for each bin")
	}
	edges, err := edgesFor(out.n)
	if err != nil {
		return err
	}
	counts := make([]uint64, out.n)
	most := min(op.reducePiece(&x), 1<<30) // for the kernel's counters
	const binBytes = 32                    // of its edge, its counter, its count and its element of dst
	if err := op.Admit(op.Copies(most) + binBytes*out.n); err != nil {
		return err
	}
	if err := op.countBins(counts, x, edges, most); err != nil {
		return err
	}
	if most := slices.Max(counts); out.kind == spec.Int32 && most > math.MaxInt32 || out.kind == spec.Uint32 && most > math.MaxUint32 {
		return fmt.Errorf("a bin has %d elements, and dst holds %v; use int64", most, match.TypeOf(out.kind))
	}
	return op.assign(out, arrayOf(counts).source())
}

func equalEdges(lo, hi float64, bins int) ([]float64, error) {
	if !(lo < hi) || math.IsInf((hi-lo)*float64(bins), 0) {
		return nil, fmt.Errorf("the range from %v to %v cannot be cut into equal bins; it must be finite, with lo below hi", lo, hi)
	}
	edges := make([]float64, bins+1)
	for b := range bins {
		edges[b] = min(lo+float64(b)*(hi-lo)/float64(bins), hi)
	}
	edges[bins] = hi
	return edges, nil
}

func checkEdges(edges []float64, bins int) error {
	if len(edges) != bins+1 {
		return fmt.Errorf("there are %d edges, and the %d bins of dst need %d", len(edges), bins, bins+1)
	}
	for b, edge := range edges {
		if math.IsNaN(edge) || b > 0 && edge < edges[b-1] {
			return fmt.Errorf("edge %d is %v; the edges must be numbers in ascending order", b, edge)
		}
	}
	return nil
}

// countBins adds the elements of x to their bins, the most at a time.
func (op operation) countBins(counts []uint64, x source, edges []float64, most int) error {
	bounds, bins := binBounds(x.kind, edges)
	if bins == 0 {
		return nil
	}
	p := &pipeline{scheme: op.scheme(), op: op}
	k := p.kernel("histogram", defines{"SERIAL": !p.tiled, "DISTANCE": wrapping(x.kind)}, op.text(&x, "SRC"), histogramCL)
	own := bins
	if 4*bins > op.LocalMemory-1024 { // drivers keep a little for themselves
		own = 0
	}
	scale := min(float64(bins)/(edges[bins]-edges[0]), math.MaxFloat32)
	for lo, hi := range pieces(x.n, x.grain(), most) {
		piece := x.slice(lo, hi)
		runs := min(8*op.ComputeUnits, ceilDiv(piece.n, max(4*own, 1<<13)))
		span, some := ceilDiv(piece.n, runs*largestGroup)*largestGroup, make([]uint32, bins)
		p.launch(k, p.groups(ceilDiv(piece.n, span)), func(c call) call {
			return c.values(some, ocl.Local(max(own, 1), ocl.Uint32), own, bounds, bins, scale).ints(piece.n, span).source(&piece)
		})
		if p.err != nil {
			break
		}
		for b, count := range some {
			counts[b] += uint64(count)
		}
	}
	return p.err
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
