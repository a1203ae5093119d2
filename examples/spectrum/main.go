// Spectrum finds three tones in a recording that is mostly noise, and plots its spectrum as spectrum.svg.
package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

const (
	rate    = 8000 // samples in a second
	seconds = 5
	audible = 0.1 // the least amplitude that counts as a tone
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	signal := record()
	spectrum := make([]complex64, len(signal)/2+1)
	if err := num.RFFT(rt, spectrum, signal); err != nil {
		return err
	}
	points := make(plotter.XYs, len(spectrum))
	for k, z := range spectrum {
		// Element k is the wave that has k periods in the recording. Its mirror image has the other half of the amplitude.
		hertz, amplitude := float64(k)/seconds, 2*cmplx.Abs(complex128(z))/float64(len(signal))
		points[k] = plotter.XY{X: hertz, Y: amplitude}
		if amplitude > audible {
			fmt.Fprintf(w, "%6.1f Hz, amplitude %.1f\n", hertz, amplitude)
		}
	}
	fmt.Fprintln(w, "see spectrum.svg")
	return save("spectrum.svg", points)
}

// record makes up a chord, under noise that is louder than any of its tones.
func record() []float32 {
	random, signal := rand.New(rand.NewPCG(1, 2)), make([]float32, rate*seconds)
	for i := range signal {
		tone := func(hertz float64) float64 { return math.Sin(2 * math.Pi * hertz * float64(i) / rate) }
		signal[i] = float32(0.8*tone(440) + 0.5*tone(554.4) + 0.3*tone(1318.6) + random.NormFloat64())
	}
	return signal
}

func save(path string, points plotter.XYs) error {
	line, err := plotter.NewLine(points)
	if err != nil {
		return err
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "A chord in noise", "frequency (Hz)", "amplitude"
	p.Add(line)
	return p.Save(16*vg.Centimeter, 8*vg.Centimeter, path)
}
