package num

import (
	"math"
	"slices"
	"sort"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
)

func binCounts(x []float32, edges []float64) []int {
	counts := make([]int, len(edges)-1)
	for _, v := range x {
		if v := float64(v); v >= edges[0] && v <= edges[len(counts)] {
			counts[sort.Search(len(counts), func(b int) bool { return edges[b] > v })-1]++
		}
	}
	return counts
}

func testHistogram(t *testing.T) {
	rt, inf := ocltest.Default(t), math.Inf(1)
	for _, edges := range [][]float64{
		floats.Span(make([]float64, 11), 0, 1), // which no float32 but the ends equals
		{-inf, -1e300, -1, 0, 0, 1e-30, 0.3, 1e300, inf},
		{0.5, 0.5},
		floats.Span(make([]float64, ocltest.Scale(600000, 9000)), -1, 0.7), // too many for local memory
	} {
		for _, n := range []int{0, 1, 300, ocltest.Scale(70001, 600)} {
			x, got := wildNumbers[float32](n), slices.Repeat([]int{-1}, len(edges)-1)
			for i := 0; i < n; i += 2 {
				x[i] = float32(i%202) / 200
			}
			ocltest.Check(t, HistogramEdges(rt, got, x, edges))
			ocltest.WantEqual(t, got, binCounts(x, edges))
		}
	}
}

func TestHistogramEdges(t *testing.T) {
	testHistogram(t)
	withScheme(t, "tiled", trait.ManyThreads, testHistogram)
}

// A GPU makes the edges of equal bins itself. The elements lie on them, and next to them.
func TestHistogramOfEqualBins(t *testing.T) {
	eachScheme(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		for _, c := range []struct {
			lo, hi float64
			bins   int
		}{{0, 1, 10}, {-0.7, 0.7, 7}, {-3.5, 40.25, 13}, {1000, 1000.001, 100}, {-4, 4, ocltest.Scale(100000, 300)}} {
			edges := append(grid.Tabulate(c.bins, func(b int) float64 { return c.lo + float64(b)*(c.hi-c.lo)/float64(c.bins) }), c.hi)
			x := grid.Tabulate(3*len(edges), func(i int) float32 {
				edge := float32(edges[i/3])
				return math.Nextafter32(edge, edge+float32(i%3-1))
			})
			counts := bufferWith(t, rt, slices.Repeat([]int{-1}, c.bins))
			ocltest.Check(t, Histogram(rt, counts, bufferWith(t, rt, x), c.lo, c.hi))
			ocltest.WantEqual(t, ocltest.Must(counts.Read())(t), binCounts(x, edges))
		}
		x := bufferWith(t, rt, []int{-3, -2, 0, 1, 2, 3, 4, 5})
		ocltest.Check(t, Histogram(rt, x, x, -2.5, 4.5))
		ocltest.WantEqual(t, ocltest.Must(x.Read())(t), []int{1, 0, 1, 0, 1, 1, 1, 1})
	})
}

func TestHistogramBeyondTheMemoryLimit(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{MemoryLimit: 32 << 10})
	x := numbersBelow[float64](2*5003, 97) // a column is copied to any device, and this one does not fit whole
	column, got := mat.NewDense(len(x)/2, 2, x).ColView(1), mat.NewVecDense(8, nil)
	if ocltest.Refused(t, Histogram(rt, got, column, 0, 100)) {
		return
	}
	values, weights := floats.Span(make([]float64, 97), 0, 96), make([]float64, 97)
	for i := range column.Len() {
		weights[int(column.AtVec(i))]++
	}
	ocltest.WantEqual(t, got.RawVector().Data, stat.Histogram(nil, floats.Span(make([]float64, 9), 0, 100), values, weights))
}

// These integers are too large for a float64 to tell apart.
func TestHistogramOfIntegers(t *testing.T) {
	rt := ocltest.Default(t)
	x := bufferWith(t, rt, []int64{math.MinInt64, 1<<60 - 1, 1 << 60, 1 << 61, 1<<61 + 1, math.MaxInt64})
	counts := bufferWith(t, rt, []int{9, 9})
	for _, c := range []struct {
		lo, hi float64
		want   []int
	}{{0, 1 << 61, []int{1, 2}}, {-1e30, 1e30, []int{1, 5}}, {0, 1 << 64, []int{5, 0}}, {1e30, 2e30, []int{0, 0}}} {
		ocltest.Check(t, Histogram(rt, counts, Expr("+x", Vars{"x": x}), c.lo, c.hi))
		ocltest.WantEqual(t, ocltest.Must(counts.Read())(t), c.want)
	}
}

func TestHistogramRefuses(t *testing.T) {
	rt, counts, x := ocltest.Default(t), []int{7, 7}, []float32{1}
	for _, r := range [][2]float64{{1, 1}, {2, 1}, {math.NaN(), 1}, {0, math.Inf(1)}} {
		ocltest.WantError(t, Histogram(rt, counts, x, r[0], r[1]), "equal bins")
	}
	ocltest.WantError(t, Histogram(rt, []int{}, x, 0, 1), "dst is empty")
	ocltest.WantError(t, HistogramEdges(rt, counts, x, []float64{0, 1}), "2 edges", "need 3")
	ocltest.WantError(t, HistogramEdges(rt, counts, x, []float64{0, 2, 1}), "edge 2", "ascending")
	ocltest.WantError(t, HistogramEdges(rt, counts, x, []float64{math.NaN(), 1, 2}), "edge 0")
	ocltest.WantEqual(t, counts, []int{7, 7})
}
