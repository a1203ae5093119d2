package plot

import (
	"image/color"
	"math"
	"strconv"
	"strings"
	"time"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The colours are Okabe and Ito's, which the colour-blind can tell apart. With five shapes, 35 series look different.
var (
	colours = []color.RGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
		{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
	}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}
	dashes = [][]vg.Length{nil, {5, 3}, {1.5, 2}, {7, 2, 1.5, 2}}
	grey   = color.Gray{Y: 90}
)

func glyph(i int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colours[i%len(colours)], Shape: shapes[i%len(shapes)], Radius: 3}
}

func stroke(c color.Color, pattern int) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: 1.3, Dashes: dashes[pattern%len(dashes)]}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newPlot(title, subtitle, x, y string) *gonum.Plot {
	p := gonum.New()
	p.Title.Text, p.Title.TextStyle.Font, p.Title.Padding = strings.TrimSpace(title+"\n"+subtitle), sans(11), 8
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*gonum.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Label.Padding = sans(10), sans(9), 5
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	return p
}

// logAxis makes an axis logarithmic, with room around its data, which must have been added.
func logAxis(axis *gonum.Axis, label func(float64) string) {
	axis.Scale, axis.Min, axis.Max = gonum.LogScale{}, axis.Min/1.3, axis.Max*1.3
	axis.Tick.Marker = gonum.TickerFunc(func(lo, hi float64) []gonum.Tick { return logTicks(lo, hi, label) })
}

// logTicks labels the powers of ten, and more the shorter the axis is; gonum's would leave one within a decade bare.
func logTicks(lo, hi float64, label func(float64) string) (ticks []gonum.Tick) {
	for power := math.Floor(math.Log10(lo)); power <= math.Log10(hi); power++ {
		for digit := 1; digit < 10; digit++ {
			tick := gonum.Tick{Value: float64(digit) * math.Pow(10, power)}
			if digit == 1 || hi/lo < 300 && (digit == 2 || digit == 5) || hi/lo < 6 {
				tick.Label = label(tick.Value)
			}
			if lo <= tick.Value && tick.Value <= hi {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// number writes three significant digits, without an exponent.
func number(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func scaled(x float64, units ...string) string {
	for x >= 999.5 && len(units) > 1 {
		x, units = x/1000, units[1:]
	}
	return number(x) + units[0]
}

func count(x float64) string          { return scaled(x, "", "k", "M", "G", "T") }
func nanoseconds(x float64) string    { return scaled(x, " ns", " µs", " ms", " s") }
func duration(d time.Duration) string { return nanoseconds(float64(d)) }

// printable puts a user's text on one line, without the control characters that an SVG file may not hold.
func printable(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || !strconv.IsPrint(r) }), " ")
}

// A legend knows its size.
type legend struct {
	gonum.Legend
	labels []string
}

const legendIndent = vg.Length(40)

func newLegend() *legend {
	l := &legend{Legend: gonum.NewLegend()}
	l.TextStyle.Font, l.Top, l.Left, l.Padding, l.ThumbnailWidth = sans(9), true, true, 3, 28
	return l
}

func (l *legend) add(label string, thumbnails ...gonum.Thumbnailer) {
	l.labels = append(l.labels, label)
	l.Add(label, thumbnails...)
}

func (l *legend) width() vg.Length {
	return l.TextStyle.Width(strings.Join(l.labels, "\n")) + l.ThumbnailWidth + margin
}

func (l *legend) height() vg.Length {
	if len(l.labels) == 0 {
		return 0
	}
	return vg.Length(len(l.labels))*(l.TextStyle.Height("M")+l.Padding) + margin/2
}
