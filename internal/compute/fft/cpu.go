package fft

import (
	_ "embed"
	"fmt"
	"slices"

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
	zip := func(from, to int) string { return "(Real)(" + each(from, to, "a.s%[1]x, b.s%[1]x", ", ") + ")" }
	macros := compute.Unaligned(compute.Defines{
		"LANES": v.lanes, "LONGEST": cpuLongest, "RADICES": stages, "SIMULATED": v.simulated,
		"EACH_LANE": "(Whole)(" + each(0, v.lanes, "%d", ", ") + ")", "ZIP_LOW(a, b)": zip(0, v.lanes/2), "ZIP_HIGH(a, b)": zip(v.lanes/2, v.lanes),
		"QUOTIENT(a, b)": "(b == 1 ? a : a < b ? 0 : a / b)", // a division takes as long as a butterfly
	})
	return v.join(macros, radices, passCPUCL), nil
}
