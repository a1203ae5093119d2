// Package plot draws the results of package bench as SVG or PNG. It is apart from bench because gonum/plot and its
// fonts add megabytes to a program.
package plot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Figure is a picture that is ready to be written.
type Figure struct {
	draw          func(draw.Canvas)
	width, height vg.Length
}

// Save writes the figure to a file, whose name ends in .svg or .png.
func (f *Figure) Save(path string) error {
	var picture bytes.Buffer
	if err := f.Write(&picture, strings.TrimPrefix(filepath.Ext(path), ".")); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, picture.Bytes(), 0o666)
}

// Write writes the figure in a format: "svg" or "png".
func (f *Figure) Write(w io.Writer, format string) error {
	if f == nil || f.draw == nil {
		return errors.New("plot: the Figure is nil or the zero value; get one from Scaling, Roofline or Tuning")
	}
	var canvas vg.CanvasWriterTo
	switch strings.ToLower(format) {
	case "svg":
		canvas = vgsvg.New(f.width, f.height)
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(f.width, f.height), vgimg.UseDPI(144))}
	default:
		return fmt.Errorf("plot: %q is not a format; use svg or png", format)
	}
	drawing.Lock()
	f.draw(draw.New(canvas))
	drawing.Unlock()
	_, err := canvas.WriteTo(w)
	return err
}

// drawing is held while a figure is drawn, since gonum/plot adjusts a plot's axes as it draws it.
var drawing sync.Mutex

const (
	plotWidth  = 7 * vg.Inch
	plotHeight = 4.5 * vg.Inch
	margin     = vg.Length(12)
)

// figureOf lays a plot out with its legend beneath it, where it hides no data.
func figureOf(p *gonum.Plot, height vg.Length, key *legend) *Figure {
	width := max(plotWidth, p.Title.TextStyle.Width(p.Title.Text), key.width()+legendIndent) + 2*margin
	return &Figure{width: width, height: height + key.height() + 2*margin, draw: func(c draw.Canvas) {
		c.SetColor(p.BackgroundColor)
		c.Fill(c.Path())
		c = draw.Crop(c, margin, -margin, margin, -margin)
		p.Draw(draw.Crop(c, 0, 0, key.height(), 0))
		key.Draw(draw.Crop(c, legendIndent, 0, 0, -height-margin/2))
	}}
}
