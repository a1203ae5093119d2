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
		return op.histogram(dst, src, func(n int) (histogram.Bins, error) { return equalBins(lo, hi, n) })
	})
}

// HistogramEdges sets element b of the array dst to the number of the source's elements x with edges[b] <= x < edges[b+1].
// The last bin includes its upper edge, as in NumPy. NaNs and elements outside the edges are not counted. There is one
// more edge than dst has elements; they must not descend, and may be infinite. The comparisons are exact for every type.
func HistogramEdges(rt *oclrun.Runtime, dst, src any, edges []float64) error {
	return do(rt, "HistogramEdges", func(op operation) error {
		return op.histogram(dst, src, func(n int) (histogram.Bins, error) { return binsWithEdges(edges, n) })
	})
}

func (op operation) histogram(dst, src any, binsFor func(n int) (histogram.Bins, error)) error {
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
	bins, err := binsFor(out.N)
	if err != nil {
		return err
	}
	counts, inDst, err := histogram.Count(op.Op, out, x, bins)
	if err == nil && compute.SizeOf(out.Kind) == 4 && !out.Kind.IsFloat() && x.N > math.MaxInt32 {
		err = op.checkCounts(out.Kind, counts)
	}
	if err != nil || inDst {
		return err
	}
	return compiled.Assign(op.Op, out, counts.AsSource())
}

// checkCounts returns an error if a count is too large for a kind of 32-bit integers.
func (op operation) checkCounts(kind spec.Kind, counts compute.Array) error {
	host := make([]int64, counts.N)
	err := op.Read(compute.ArrayOf(host).Data.Host, counts.Data)
	if most := slices.Max(host); most > math.MaxUint32 || kind == spec.Int32 && most > math.MaxInt32 {
		return fmt.Errorf("a bin has %d elements, and dst holds %v; use int64", most, match.TypeOf(kind))
	}
	return err
}

func equalBins(lo, hi float64, n int) (bins histogram.Bins, err error) {
	if !(lo < hi) || math.IsInf((hi-lo)*float64(n), 0) {
		return bins, fmt.Errorf("the range from %v to %v cannot be cut into equal bins; it must be finite, with lo below hi", lo, hi)
	}
	return histogram.Bins{N: n, Lo: lo, Hi: hi}, nil
}

func binsWithEdges(edges []float64, n int) (bins histogram.Bins, err error) {
	if len(edges) != n+1 {
		return bins, fmt.Errorf("there are %d edges, and the %d bins of dst need %d", len(edges), n, n+1)
	}
	for b, edge := range edges {
		if math.IsNaN(edge) || b > 0 && edge < edges[b-1] {
			return bins, fmt.Errorf("edge %d is %v; the edges must be numbers in ascending order", b, edge)
		}
	}
	return histogram.Bins{N: n, Lo: edges[0], Hi: edges[n], Edges: edges}, nil
}
