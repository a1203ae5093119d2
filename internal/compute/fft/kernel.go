package fft

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed pass.cl
var passCL string

// A shape is the way in which one kind of device runs passes.
type shape interface {
	limit() limit
	// launch returns how to run a pass.
	launch(p *pass, t types) launch
}

// A launch is the kernel for a pass, with its range and the arguments that only its shape has.
type launch struct {
	variant variant
	size    ocl.Range
	more    []any
}

// A variant is all that the source of a kernel depends on.
type variant interface{ source() (string, error) }

// types are those that a kernel computes in, reads, writes and counts with.
type types struct{ real, from, to, index spec.Kind }

// join returns the source of a kernel that has butterflies for the radices.
func (t types) join(macros compute.Defines, radices []int, kernel string) string {
	macros["T"], macros["BITS"], macros["FROM"], macros["TO"], macros["INDEX"] = t.real, 8*compute.SizeOf(t.real), t.from, t.to, t.index
	for i, name := range modeNames {
		macros[name] = 1 << i
	}
	var butterflies strings.Builder
	for _, radix := range slices.Compact(slices.Sorted(slices.Values(radices))) {
		butterflies.WriteString(butterfly(radix))
	}
	return compute.Join(macros, passCL, butterflies.String(), kernel)
}
