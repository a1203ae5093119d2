package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func result(name string, n int, kernel time.Duration) bench.Result {
	return bench.Result{
		Name: name, N: n, Device: "Some GPU", Driver: "Driver 1", Precision: oclrun.Single,
		Kernel: bench.Timing{Median: kernel, Low: kernel - kernel/10, High: kernel + kernel/10}, Call: bench.Timing{Median: 4 * kernel},
		Bytes: 12 * float64(n), Flops: 2 * float64(n), Peak: bench.Peak{GBps: 100, GFLOPS: 2000},
	}
}

func results() []bench.Result {
	return []bench.Result{
		result("add", 1e6, 200_000), result("add", 1e3, 2000), result("a<b & \x01c", 1e3, 3000), result("a<b & \x01c", 1e6, 900_000),
		{Name: "broken", N: 5, Failed: bench.Build},
	}
}

// A label is a text in an SVG file, at a position in points from the bottom left.
type label struct {
	Text string  `xml:",chardata"`
	X    float64 `xml:"x,attr"`
	Y    float64 `xml:"y,attr"`
}

// labels parses a figure's SVG, which must be well formed.
func labels(t *testing.T, f *Figure) map[string]label {
	var svg bytes.Buffer
	ocltest.Check(t, f.Write(&svg, "svg"))
	all, decoder := map[string]label{}, xml.NewDecoder(&svg)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		}
		ocltest.Check(t, err)
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "text" {
			var l label
			ocltest.Check(t, decoder.DecodeElement(&l, &start))
			all[l.Text] = label{l.Text, l.X, -l.Y}
		}
	}
}

func wantLabels(t *testing.T, f *Figure, texts ...string) map[string]label {
	t.Helper()
	got := labels(t, f)
	for _, text := range texts {
		if l, ok := got[text]; !ok || l.X < 0 || l.Y < 0 || l.Y > float64(f.height) {
			t.Fatalf("%q is not in the picture, which has %v", text, got)
		}
	}
	return got
}

func TestScaling(t *testing.T) {
	wantLabels(t, ocltest.Must(Scaling(results()))(t), "Scaling", "Some GPU (Driver 1), single precision",
		"add", "a<b & c", "the whole call, with its transfers", "1k", "1M", "10 µs", "1 ms")
	mixed := results()[:2]
	mixed[1].Precision = oclrun.Double
	wantLabels(t, ocltest.Must(Scaling(mixed))(t), "Scaling of add", "Some GPU (Driver 1)", "single precision", "double precision")
}

func TestASeriesIsInTheOrderOfItsSizes(t *testing.T) {
	all := split(results()[:4], traits...)
	if len(all) != 2 || all[0].label != "add" || all[0].results[0].N != 1e3 || all[0].results[1].N != 1e6 {
		t.Errorf("got %+v", all)
	}
}

func TestRoofline(t *testing.T) {
	f := ocltest.Must(Roofline(results()[:1]))(t)
	ticks := wantLabels(t, f, "Roofline of add", "peak: 100 GB/s, 2000 GFLOP/s", "add, n = 1000000", "0.1", "1000")

	// The one point is at 1/6 of an operation per byte and 10 GFLOP/s: 0.22 of a decade past 0.1, and two below 1000.
	var picture bytes.Buffer
	ocltest.Check(t, f.Write(&picture, "png"))
	img := ocltest.Must(png.Decode(&picture))(t)
	var x, y float64
	for row := img.Bounds().Dy() - 1; row >= 0; row-- { // the topmost, since the legend has the colour too
		for col := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(col, row)) == colours[0] {
				x, y = float64(col)/2, float64(f.height)-float64(row)/2
			}
		}
	}
	if right, below := x-ticks["0.1"].X, ticks["1000"].Y-y; right < 30 || right > 50 || math.Abs(below-2*(ticks["1000"].Y-ticks["100"].Y)) > 12 {
		t.Errorf("the point is at %v, %v among the ticks %v", x, y, ticks)
	}
}

func TestTuning(t *testing.T) {
	var tuning bench.Tuning
	for i := range 40 {
		tuning.Trials = append(tuning.Trials, bench.Trial{Result: result("N="+strings.Repeat("i", i+1), 1, time.Duration(1010+100*i))})
	}
	tuning.Trials[39].Failed = bench.Verify
	got := wantLabels(t, ocltest.Must(Tuning(tuning))(t), "Tuning: the fastest 30 of 40 trials, of which 1 failed", "N=i", "1.01 µs", "3.91 µs")
	if fast, slow := got["1.01 µs"], got["3.91 µs"]; fast.X >= slow.X || fast.Y <= slow.Y || math.Abs(fast.Y-got["N=i"].Y) > 3 {
		t.Errorf("the fastest is at %v and the slowest at %v", fast, slow)
	}
}

func TestALonePointHasLabelledAxes(t *testing.T) {
	r := result("one", 3000, 70)
	r.Call, r.Kernel.Low = bench.Timing{}, 0
	wantLabels(t, ocltest.Must(Scaling([]bench.Result{r}))(t), "3k", "70 ns")
}

func TestNothingToDraw(t *testing.T) {
	noFlops, endless := result("a", 1, 1), result("a", 1, 1)
	noFlops.Flops, endless.Bytes = 0, math.Inf(1)
	_, err := Scaling(results()[4:])
	ocltest.WantError(t, err, "none of the results has a time")
	_, err = Roofline([]bench.Result{noFlops, endless})
	ocltest.WantError(t, err, "both Bytes and Flops")
	_, err = Tuning(bench.Tuning{})
	ocltest.WantError(t, err, "none of the trials")
	ocltest.WantError(t, (*Figure)(nil).Write(io.Discard, "svg"), "Figure is nil")
}

func TestSave(t *testing.T) {
	f, dir := ocltest.Must(Scaling(results()))(t), t.TempDir()
	var group sync.WaitGroup
	for name, magic := range map[string]string{"a.svg": "<?xml", "a b.PNG": "\x89PNG"} {
		group.Go(func() {
			err := f.Save(filepath.Join(dir, name))
			if data, _ := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.HasPrefix(data, []byte(magic)) {
				t.Errorf("%s: %v, %.10q", name, err, data)
			}
		})
	}
	group.Wait()
	precious := filepath.Join(dir, "kernel.cl")
	ocltest.Check(t, os.WriteFile(precious, []byte("mine"), 0o600))
	ocltest.WantError(t, f.Save(precious), "kernel.cl", "use svg or png")
	if data := ocltest.Must(os.ReadFile(precious))(t); !slices.Equal(data, []byte("mine")) {
		t.Errorf("the file now holds %q", data)
	}
}
