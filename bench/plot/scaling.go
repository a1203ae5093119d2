package plot

import (
	"errors"

	"gonum.org/v1/plot/plotter"

	"github.com/oclrun/oclrun/bench"
)

// Scaling plots time against size, on logarithmic axes: the kernel and the whole call, for each name, device and
// precision. A bar shows the interval of each kernel time. Results that failed are left out.
func Scaling(results []bench.Result) (*Figure, error) {
	results = timed(results, func(r bench.Result) bool { return r.N > 0 })
	if len(results) == 0 {
		return nil, errors.New("plot: none of the results has a time and a size")
	}
	title, subtitle := titles("Scaling", results)
	p, key, calls := newPlot(title, subtitle, "size (n)", "median time"), newLegend(), false
	for i, s := range split(results, traits...) {
		var kernel intervals
		var call plotter.XYs
		for _, r := range s.results {
			kernel = append(kernel, interval{float64(r.N), r.Kernel})
			if r.Call.Median > 0 {
				call = append(call, plotter.XY{X: float64(r.N), Y: float64(r.Call.Median)})
			}
		}
		line, points, err := plotter.NewLinePoints(kernel)
		bars, barsErr := plotter.NewYErrorBars(kernel)
		if err := errors.Join(err, barsErr); err != nil {
			return nil, err
		}
		style := glyph(i)
		line.LineStyle, points.GlyphStyle, bars.Color = stroke(style.Color, 0), style, style.Color
		if p.Add(line, bars, points); s.label != "" {
			key.add(s.label, line, points)
		}
		if len(call) > 0 {
			style.Radius, calls = 1.8, true
			p.Add(&plotter.Line{XYs: call, LineStyle: stroke(style.Color, 1)}, &plotter.Scatter{XYs: call, GlyphStyle: style})
		}
	}
	if calls {
		key.add("the kernel", &plotter.Line{LineStyle: stroke(grey, 0)})
		key.add("the whole call, with its transfers", &plotter.Line{LineStyle: stroke(grey, 1)})
	}
	logAxis(&p.X, count)
	logAxis(&p.Y, nanoseconds)
	return figureOf(p, plotHeight, key), nil
}

type interval struct {
	x float64
	bench.Timing
}

// intervals are points with error bars.
type intervals []interval

func (s intervals) Len() int                    { return len(s) }
func (s intervals) XY(i int) (float64, float64) { return s[i].x, float64(s[i].Median) }

// YError leaves out an end that is not positive, which a logarithmic axis has no place for.
func (s intervals) YError(i int) (below, above float64) {
	t := s[i].Timing
	if 0 < t.Low && t.Low < t.Median {
		below = float64(t.Median - t.Low)
	}
	return below, float64(max(t.High-t.Median, 0))
}
