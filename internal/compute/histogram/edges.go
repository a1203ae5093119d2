package histogram

import (
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/spec"
)

// Bins are N bins from Lo to Hi. They are equal if there are no Edges.
type Bins struct {
	N      int
	Lo, Hi float64
	Edges  []float64
}

func (b Bins) edges() []float64 {
	if b.Edges != nil {
		return b.Edges
	}
	edges := make([]float64, b.N+1)
	for i := range b.N {
		edges[i] = min(b.Lo+float64(i)*(b.Hi-b.Lo)/float64(b.N), b.Hi)
	}
	edges[b.N] = b.Hi
	return edges
}

// arePlain reports whether the bins are equal, and a kernel can make their bounds: none is subnormal or beyond the kind's range.
func (b Bins) arePlain(kind spec.Kind) bool {
	isPlain := func(x float64) bool { return x == 0 || math.Abs(x) > 1e-20 && math.Abs(x) < math.MaxInt32 }
	isUnsigned := kind == spec.Uint32 || kind == spec.Uint64
	return b.Edges == nil && isPlain(b.Lo) && isPlain(b.Hi) && isPlain((b.Hi-b.Lo)/float64(b.N)) && (b.Lo >= 0 || !isUnsigned)
}

// binBounds returns edges as an array of a kind, rounded so that comparing with them is exact: each bin's least element, and
// then the greatest of the last. Bins above the kind's range are left out.
func binBounds(kind spec.Kind, edges []float64) compute.Array {
	switch kind {
	case spec.Float32:
		return compute.ArrayOf(float32Bounds(edges))
	case spec.Int32:
		return compute.ArrayOf(integerBounds[int32](edges, math.MinInt32, math.MaxInt32))
	case spec.Int64:
		return compute.ArrayOf(integerBounds[int64](edges, math.MinInt64, math.MaxInt64))
	case spec.Uint32:
		return compute.ArrayOf(integerBounds[uint32](edges, 0, math.MaxUint32))
	case spec.Uint64:
		return compute.ArrayOf(integerBounds[uint64](edges, 0, math.MaxUint64))
	}
	return compute.ArrayOf(edges)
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

func integerBounds[T int32 | int64 | uint32 | uint64](edges []float64, least, most T) (bounds []T) {
	beyond, top := float64(most)+1, math.Floor(edges[len(edges)-1]) // beyond is a power of two, so exact
	if top < float64(least) {
		return nil
	}
	for _, edge := range edges[:len(edges)-1] {
		if edge = math.Ceil(edge); edge < beyond {
			bounds = append(bounds, T(max(edge, float64(least))))
		}
	}
	if top < beyond {
		most = T(top)
	}
	return append(bounds, most)
}
