package main

import (
	"bytes"
	"image/png"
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
	device, leads, err := read(strings.NewReader(output))
	ocltest.Check(t, err)
	ocltest.WantText(t, device, "a device")
	ocltest.WantEqual(t, leads, []lead{{"saxpy", "C, reused buffers", 4}, {"sum", "floats.Sum", 0.5}})
	var picture bytes.Buffer
	ocltest.Check(t, run(&picture, strings.NewReader(output)))
	ocltest.Must(png.Decode(&picture))(t)
	ocltest.WantError(t, run(&picture, strings.NewReader("make: no rule")), "make -s bench")
}
