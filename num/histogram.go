package num

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/compiled"
	"github.com/oclrun/oclrun/internal/compute/histogram"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/spec"
)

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
	if out.N == 0 && x.N == 0 {
		return nil
	} else if out.N == 0 {
		return errors.New("dst is empty; give it an element for each bin")
	}
	edges, err := edgesFor(out.N)
	if err != nil {
		return err
	}
	counts := make([]uint64, out.N)
	most := min(op.ReducePiece(&x), 1<<30) // for the kernel's counters
	const binBytes = 32                    // of its edge, its counter, its count and its element of dst
	if err := op.Admit(op.Copies(most) + binBytes*out.N); err != nil {
		return err
	}
	if err := histogram.Count(op.Op, counts, x, edges, most); err != nil {
		return err
	}
	if most := slices.Max(counts); out.Kind == spec.Int32 && most > math.MaxInt32 || out.Kind == spec.Uint32 && most > math.MaxUint32 {
		return fmt.Errorf("a bin has %d elements, and dst holds %v; use int64", most, match.TypeOf(out.Kind))
	}
	return compiled.Assign(op.Op, out, compute.ArrayOf(counts).AsSource())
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
