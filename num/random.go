package num

import (
	_ "embed"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed random.cl
var randomCL string

// Uniform fills dst with random numbers from Philox4x32-10: floats from 0 up to but not including 1, and integers from
// their whole range. Element i depends only on the seed, i and the type, and is the same on every device. Different
// seeds, even consecutive ones, give independent sequences. The numbers are not for cryptography.
func Uniform(rt *oclrun.Runtime, dst any, seed uint64) error {
	return do(rt, "Uniform", func(op operation) error { return op.fillRandom(dst, seed, false) })
}

// Normal fills dst, which holds floats, with random numbers of mean 0 and variance 1. They are independent of those that
// [Uniform] makes of the same seed. From one device to another they differ only by the rounding of log, sin and cos.
func Normal(rt *oclrun.Runtime, dst any, seed uint64) error {
	return do(rt, "Normal", func(op operation) error { return op.fillRandom(dst, seed, true) })
}

// A generator is the shape of random.cl for a kind of element.
type generator struct {
	kind              spec.Kind
	lanes, group, run int
}

func (d device) generator(kind spec.Kind) generator {
	if d.isGPU() {
		return generator{kind, 1, d.groupSize(), 4}
	}
	return generator{kind, 8, 1, 64}
}

// perBlock returns the elements that one counter gives.
func (g generator) perBlock() int { return 16 / sizeOf(g.kind) }

func (g generator) macros(gpu, normal bool) defines {
	return shaped(gpu, defines{
		"T": g.kind, "V": expr.TypeName(g.kind, g.lanes), "BLOCK": expr.TypeName(g.kind, g.perBlock()),
		"WIDE":  expr.TypeName(spec.Uint64, g.lanes),
		"WORDS": sizeOf(g.kind) / 4, "FLOAT": g.kind.IsFloat(), "NORMAL": normal,
		"LANES": g.lanes, "GROUP": g.group, "RUN": g.run,
	})
}

func (op operation) fillRandom(v any, seed uint64, normal bool) error {
	dst, err := op.output("dst", v)
	switch {
	case err != nil:
		return err
	case normal && !dst.kind.IsFloat():
		return fmt.Errorf("dst holds %v; normal numbers need float32 or float64", match.TypeOf(dst.kind))
	case dst.n == 0:
		return nil
	}
	g := op.generator(dst.kind)
	k, err := op.build("random", g.macros(op.isGPU(), normal), randomCL)
	if err == nil {
		err = op.Admit(op.SplitCopies())
	}
	if err != nil {
		return err
	}
	c, span := op.call(k), g.perBlock()*g.lanes*g.run*g.group
	if !dst.onDevice() {
		c = c.splitting(span)
	}
	return c.output(dst).ints(dst.n).values(seed).Launch(ocl.Dim(ceilDiv(dst.n, span) * g.group))
}
