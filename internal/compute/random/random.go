// Package random has the kernel that fills an array with random numbers.
package random

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed random.cl
var randomCL string

// A generator is all that the text of the kernel depends on.
type generator struct {
	kind              spec.Kind
	gpu, normal       bool
	lanes, group, run int
}

func newGenerator(d compute.Device, kind spec.Kind, normal bool) generator {
	if d.IsGPU() {
		return generator{kind, true, normal, 1, d.GroupSize(), 4}
	}
	return generator{kind, false, normal, 8, 1, 64}
}

// perBlock returns the elements that one counter gives.
func (g generator) perBlock() int { return 16 / compute.SizeOf(g.kind) }

func (g generator) source() (string, error) {
	return compute.Join(compute.Shaped(g.gpu, compute.Defines{
		"T": g.kind, "V": expr.TypeName(g.kind, g.lanes), "BLOCK": expr.TypeName(g.kind, g.perBlock()),
		"WIDE":  expr.TypeName(spec.Uint64, g.lanes),
		"WORDS": compute.SizeOf(g.kind) / 4, "FLOAT": g.kind.IsFloat(), "NORMAL": g.normal,
		"LANES": g.lanes, "GROUP": g.group, "RUN": g.run,
	}), randomCL), nil
}

// Fill admits the operation, and fills dst, which is not empty.
func Fill(op compute.Op, dst compute.Array, seed uint64, normal bool) error {
	g := newGenerator(op.Device, dst.Kind, normal)
	k, err := compute.KernelFor(op, g, generator.source, "random")
	if err == nil {
		err = op.Admit(op.SplitCopies())
	}
	if err != nil {
		return err
	}
	c, span := op.Begin(k), g.perBlock()*g.lanes*g.run*g.group
	if !dst.OnDevice() {
		c = c.Splitting(span)
	}
	return c.Output(dst).Ints(dst.N).Values(seed).Launch(ocl.Dim(grid.CeilDiv(dst.N, span) * g.group))
}
