package plot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/oclrun/oclrun/bench"
)

// Roofline plots each result's rate against its operations per byte, under the roof that the device's peak bandwidth
// and arithmetic make. A point just under the slope is bound by memory, and one just under the level by arithmetic.
// It takes the results whose Case had both Bytes and Flops. Within a series, a larger mark is a larger size.
func Roofline(results []bench.Result) (*Figure, error) {
	results = timed(results, func(r bench.Result) bool {
		return positive(r.Bytes, r.Flops, intensity(r), r.GFLOPS(), r.Peak.GBps, r.Peak.GFLOPS, ridge(r))
	})
	if len(results) == 0 {
		return nil, errors.New("plot: a roofline needs a measured result whose Case has both Bytes and Flops")
	}
	title, subtitle := titles("Roofline", results)
	p, key := newPlot(title, subtitle, "operations per byte", "GFLOP/s"), newLegend()
	left, right := math.Inf(1), 0.0
	for _, r := range results {
		left, right = min(left, intensity(r)/2, ridge(r)/4), max(right, intensity(r)*2, ridge(r)*4)
	}
	for i, s := range split(results, device, precision) {
		r := s.results[0]
		roof := &plotter.Line{LineStyle: stroke(grey, i), XYs: plotter.XYs{
			{X: left, Y: left * r.Peak.GBps}, {X: ridge(r), Y: r.Peak.GFLOPS}, {X: right, Y: r.Peak.GFLOPS},
		}}
		p.Add(roof)
		key.add(fmt.Sprintf("%s: %s GB/s, %s GFLOP/s", strings.TrimSuffix("peak, "+s.label, ", "),
			number(r.Peak.GBps), number(r.Peak.GFLOPS)), roof)
	}
	for i, s := range split(results, traits...) {
		var mark *plotter.Scatter
		for j, r := range s.results {
			mark = &plotter.Scatter{XYs: plotter.XYs{{X: intensity(r), Y: r.GFLOPS()}}, GlyphStyle: glyph(i)}
			mark.Radius = 1.5 + 2.5*vg.Length(j+1)/vg.Length(len(s.results))
			p.Add(mark)
		}
		key.add(cmp.Or(s.label, printable(s.results[0].Name))+sizes(s.results), mark)
	}
	logAxis(&p.X, number)
	logAxis(&p.Y, number)
	p.X.Min, p.X.Max = left, right
	return figureOf(p, plotHeight, key), nil
}

func intensity(r bench.Result) float64 { return r.Flops / r.Bytes }

// ridge is the intensity at which a device's two peaks meet.
func ridge(r bench.Result) float64 { return r.Peak.GFLOPS / r.Peak.GBps }

func positive(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !(x > 0) || math.IsInf(x, 1) })
}

func sizes(results []bench.Result) string {
	least, most := results[0].N, results[len(results)-1].N
	if least == most {
		return fmt.Sprintf(", n = %d", least)
	}
	return fmt.Sprintf(", n = %d to %d", least, most)
}
