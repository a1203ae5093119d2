package main

import (
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	t.Chdir(t.TempDir())
	var out strings.Builder
	ocltest.Check(t, run(&out, nil))
	ocltest.WantText(t, out.String(), "the edges of 48×32 pixels are in edges.png\n")

	picture, edges := disc(), ocltest.Must(load([]string{"edges.png"}))(t)
	level := func(m image.Image, x, y int) float64 {
		return float64(color.GrayModel.Convert(m.At(x, y)).(color.Gray).Y)
	}
	for y := range 32 {
		for x := range 48 { // around the picture it is black, as its border is
			at := func(dx, dy int) float64 { return level(picture, x+dx, y+dy) }
			across := at(1, -1) + 2*at(1, 0) + at(1, 1) - at(-1, -1) - 2*at(-1, 0) - at(-1, 1)
			down := at(-1, 1) + 2*at(0, 1) + at(1, 1) - at(-1, -1) - 2*at(0, -1) - at(1, -1)
			if got, want := level(edges, x, y), math.Hypot(across, down)/4; math.Abs(got-want) > 2 {
				t.Fatalf("the pixel at (%d, %d) is %v, want %v", x, y, got, want)
			}
		}
	}
}
