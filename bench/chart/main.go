// Chart draws the output of make bench: for each job, how many times as fast as its fastest rival oclrun is.
//
// Usage:
//
//	go run ./bench/chart <OUTPUT >CHART.png
package main

import (
	"bufio"
	"errors"
	"fmt"
	"image/color"
	"io"
	"log"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

func main() {
	if err := run(os.Stdout, os.Stdin); err != nil {
		log.Fatal(err)
	}
}

// A lead says how many times as fast as a rival oclrun is at one job. Below 1 the rival is faster.
type lead struct {
	job, rival string
	times      float64
}

var (
	columns = regexp.MustCompile(`\s{2,}`)
	// rivals are what a user might choose instead. Floors, copies and oclrun's own variants are not.
	rivals = regexp.MustCompile(`^(C, (textbook|reused|launch)|a Go loop|Go loop|floats\.|slices\.|gonum|` +
		`NumPy|PyOpenCL|CuPy|cupy\.|cuBLAS|PyTorch|torch\.|index_add_)`)
)

// read returns the first line, which names the device, and for each job the lead over its fastest rival.
func read(r io.Reader) (device string, leads []lead, err error) {
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		fields := columns.Split(lines.Text(), -1)
		if device == "" {
			device = lines.Text()
		}
		if len(fields) != 4 || !rivals.MatchString(fields[1]) {
			continue
		}
		ratio, err := strconv.ParseFloat(fields[3], 64)
		if err != nil || !(ratio > 0) {
			return "", nil, fmt.Errorf("the line %q does not end with a ratio", lines.Text())
		}
		l := lead{fields[0], fields[1], 1 / ratio}
		if at := slices.IndexFunc(leads, func(other lead) bool { return other.job == l.job }); at < 0 {
			leads = append(leads, l)
		} else if l.times < leads[at].times {
			leads[at] = l
		}
	}
	if len(leads) == 0 {
		return "", nil, errors.Join(lines.Err(), errors.New("no line has a rival's time; give it the output of make -s bench"))
	}
	return device, leads, lines.Err()
}

func run(w io.Writer, r io.Reader) error {
	device, leads, err := read(r)
	if err != nil {
		return err
	}
	slices.Reverse(leads)
	var names []string
	var lengths plotter.Values
	var figures plotter.XYLabels
	for i, l := range leads {
		names, lengths = append(names, l.job+" (against "+l.rival+")"), append(lengths, math.Log2(l.times))
		figures.XYs = append(figures.XYs, plotter.XY{X: max(lengths[i], 0), Y: float64(i)})
		figures.Labels = append(figures.Labels, fmt.Sprintf(" %.2g×", l.times))
	}
	bars, err := plotter.NewBarChart(lengths, 9)
	if err != nil {
		return err
	}
	labels, err := plotter.NewLabels(figures)
	if err != nil {
		return err
	}
	bars.Horizontal, bars.Color, bars.LineStyle.Width, labels.Offset.Y = true, color.RGBA{0x2b, 0x6c, 0xb0, 0xff}, 0, -3
	p := plot.New()
	p.Title.Text, p.X.Label.Text = device, "how many times as fast as the fastest rival"
	p.X.Tick.Marker = plot.TickerFunc(func(lo, hi float64) (ticks []plot.Tick) {
		for x := math.Ceil(lo); x <= hi; x++ {
			ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprint(math.Exp2(x))})
		}
		return ticks
	})
	p.Add(bars, labels)
	p.NominalY(names...)
	p.Title.Padding, p.X.Max = 10, p.X.Max+0.3 // room for the last figure
	// An SVG's text would overlap the bars wherever the reader lacks the font.
	picture, err := p.WriterTo(640, vg.Length(80+14*len(leads)), "png")
	if err == nil {
		_, err = picture.WriteTo(w)
	}
	return err
}
