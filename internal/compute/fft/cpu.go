package fft

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed pass_cpu.cl
var passCPUCL string

// cpuLongest keeps a work-item's two tiles within 256 KiB, which fits a second-level cache and a thread's stack.
const cpuLongest = 1024

type cpuShape struct {
	lanes     int
	simulated bool
}

func (cpuShape) limit() limit {
	return limit{longest: cpuLongest, abreast: 1, across: cpuLongest, prime: slices.Max(otherRadices)}
}

// A cpuVariant has the usual radices, or all of them. Few lengths need the large primes, which double the time of a build.
type cpuVariant struct {
	cpuShape
	types
	allRadices bool
}

var usualRadices, otherRadices = []int{8, 4, 2, 5, 3}, []int{7, 11, 13}

func (s cpuShape) launch(p *pass, t types) launch {
	packed, shift, rest := 0, 0, p.size
	divide := func(radices []int) {
		for _, radix := range radices {
			for ; rest%radix == 0; rest /= radix {
				packed, shift = packed|radix<<shift, shift+8
			}
		}
	}
	divide(usualRadices)
	v := cpuVariant{s, t, rest > 1}
	divide(otherRadices)
	return launch{v, ocl.Dim(grid.CeilDiv(p.lines(), s.lanes)), []any{int(p.mode), p.size, packed, turn(p.size)}}
}

func (v cpuVariant) source() (string, error) {
	radices, stages := usualRadices, ""
	if v.allRadices {
		radices = append(radices, otherRadices...)
	}
	for _, radix := range radices {
		stages += fmt.Sprintf("STAGE(%d) ", radix)
	}
	vector := func(typ string, from, to int, format string) string { // of format's text for each number in a range
		var texts []string
		for i := from; i < to; i++ {
			texts = append(texts, fmt.Sprintf(format, i))
		}
		return "(" + typ + ")(" + strings.Join(texts, ", ") + ")"
	}
	const pair = "a.s%[1]x, b.s%[1]x"
	macros := compute.Unaligned(compute.Defines{
		"LANES": v.lanes, "LONGEST": cpuLongest, "RADICES": stages, "SIMULATED": v.simulated, "EACH_LANE": vector("Whole", 0, v.lanes, "%d"),
		"ZIP_LOW(a, b)": vector("Real", 0, v.lanes/2, pair), "ZIP_HIGH(a, b)": vector("Real", v.lanes/2, v.lanes, pair),
	})
	return v.join(macros, radices, passCPUCL), nil
}
