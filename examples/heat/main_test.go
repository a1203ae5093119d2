package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// flow is a step in plain Go: heat passes between each two cells that touch.
func flow(u []float64, n int) []float64 {
	next := slices.Clone(u)
	for at := range u {
		for _, other := range []int{at + 1, at + n} {
			if other < len(u) && (other/n == at/n || other%n == at%n) {
				passed := 0.2 * (u[at] - u[other])
				next[at], next[other] = next[at]-passed, next[other]+passed
			}
		}
	}
	return next
}

func TestRun(t *testing.T) {
	t.Chdir(t.TempDir())
	*size, *steps = ocltest.Scale(48, 16), ocltest.Scale(200, 10) // so that the heat reaches the sides
	var out strings.Builder
	ocltest.Check(t, run(&out))

	n := *size
	u := make([]float64, n*n)
	for at := range u {
		if x, y := 2*(at%n)-n, 2*(at/n)-n; x*x+y*y > n*n/8 && x*x+y*y < n*n/4 {
			u[at] = 100
		}
	}
	average := stat.Mean(u, nil) // which an insulated plate keeps
	for range *steps {
		u = flow(u, n)
	}
	hottest := slices.Max(u)
	ocltest.WantText(t, out.String(), fmt.Sprintf("the hottest cell has %.1f°, and the average is %.1f°; see heat.png\n", hottest, average))
	pixels := ocltest.Must(png.Decode(bytes.NewReader(ocltest.Must(os.ReadFile("heat.png"))(t))))(t).(*image.Gray).Pix
	for at := range u {
		if want := 255 * u[at] / hottest; math.Abs(float64(pixels[at])-want) > 0.51 {
			t.Fatalf("pixel %d is %d, want %.2f", at, pixels[at], want)
		}
	}
}
