package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// The matrix's eigenvectors are products of sines, so the exact solution is a finite series.
func TestRun(t *testing.T) {
	const h = 1.0 / (side + 1)
	share := func(k float64) float64 { return 2 * h / math.Tan(k*math.Pi*h/2) * math.Sin(k*math.Pi/2) }
	middle := 0.0
	for k := 1.0; k <= side; k += 2 {
		for l := 1.0; l <= side; l += 2 {
			middle += h * h * share(k) * share(l) / (4 - 2*math.Cos(k*math.Pi*h) - 2*math.Cos(l*math.Pi*h))
		}
	}
	var out strings.Builder
	ocltest.Check(t, run(&out))
	got := 0.0
	ocltest.Must(fmt.Sscanf(out.String(), "the middle sags by %f of the side\n", &got))(t)
	if !(math.Abs(got-middle) < 2e-5) {
		t.Errorf("the middle sags by %v, want %v", got, middle)
	}
}
