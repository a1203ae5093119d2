package main

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

const output = `a device

job    contender            µs   first ÷ this
saxpy  Run                  10   1
saxpy  C, textbook          100  0.1
saxpy  C, reused buffers    40   0.25
saxpy  floor: kernel alone  5    2
sum    oclrun               10   1
sum    floats.Sum           5    2
cupy is not installed, and is left out
`

func TestEachJobIsHeldAgainstItsFastestRival(t *testing.T) {
	_, leads, err := read(strings.NewReader(output))
	ocltest.Check(t, err)
	ocltest.WantEqual(t, leads, []lead{{"saxpy", "C, reused buffers", 4}, {"sum", "floats.Sum", 0.5}})
	var svg strings.Builder
	if ocltest.Check(t, run(&svg, strings.NewReader(output))); !strings.Contains(svg.String(), "0.5×") || !strings.Contains(svg.String(), "a device") {
		t.Error(&svg)
	}
	ocltest.WantError(t, run(&svg, strings.NewReader("make: no rule")), "make -s bench")
}
