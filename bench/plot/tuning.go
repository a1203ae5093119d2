package plot

import (
	"errors"
	"fmt"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/oclrun/oclrun/bench"
)

// mostBars is as many as can be read.
const mostBars = 30

// Tuning draws a bar for the kernel time of each of a search's fastest configurations, up to thirty.
func Tuning(t bench.Tuning) (*Figure, error) {
	results := timed(t.Results(), func(bench.Result) bool { return true })
	if len(results) == 0 {
		return nil, errors.New("plot: none of the trials has a time")
	}
	shown := results[:min(len(results), mostBars)]
	title := fmt.Sprintf("Tuning: the fastest %d of %d trials", len(shown), len(t.Trials))
	if failures := len(t.Trials) - len(results); failures > 0 {
		title += fmt.Sprintf(", of which %d failed", failures)
	}
	p := newPlot(title, describe(shown[0], shown, true, traits[1:]...), "median kernel time", "")
	var names gonum.ConstantTicks
	var times plotter.XYLabels
	for i, r := range shown {
		row, median := float64(-i), float64(r.Kernel.Median)
		bar, err := plotter.NewBarChart(plotter.Values{median}, 10)
		if err != nil {
			return nil, err
		}
		if bar.Horizontal, bar.XMin, bar.LineStyle.Width, bar.Color = true, row, 0, colours[5]; i == 0 {
			bar.Color = colours[0]
		}
		p.Add(bar)
		names = append(names, gonum.Tick{Value: row, Label: printable(r.Name)})
		times.XYs = append(times.XYs, plotter.XY{X: median, Y: row})
		times.Labels = append(times.Labels, duration(r.Kernel.Median))
	}
	labels, err := plotter.NewLabels(times)
	if err != nil {
		return nil, err
	}
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font, labels.TextStyle[i].YAlign = sans(8), -0.4
	}
	labels.Offset.X = 3
	p.Add(labels)
	p.X.Tick.Marker, p.Y.Tick.Marker = gonum.TickerFunc(timeTicks), names
	p.Y.Min, p.Y.Max, p.Y.Tick.Length, p.Y.Width = p.Y.Min-0.5, p.Y.Max+0.5, 0, 0
	f := figureOf(p, 80+15*vg.Length(len(shown)), newLegend())
	for _, name := range names { // long names must leave room for the bars
		f.width = max(f.width, p.Y.Tick.Label.Width(name.Label)+plotWidth*2/3)
	}
	return f, nil
}

func timeTicks(lo, hi float64) []gonum.Tick {
	ticks := gonum.DefaultTicks{}.Ticks(lo, hi)
	for i, tick := range ticks {
		if tick.Value == 0 {
			ticks[i].Label = "0"
		} else if tick.Label != "" {
			ticks[i].Label = nanoseconds(tick.Value)
		}
	}
	return ticks
}
