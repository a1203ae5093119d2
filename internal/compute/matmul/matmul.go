// Package matmul multiplies matrices.
package matmul

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed matrix.cl
var matrixCL string

// A Product sets C to Alpha·A·B + Beta·C. The shapes must fit. With a Beta of 0, C is not read.
//
// The three may be blocks of one array, if C shares no element with the others. Any C may overlap them if it is all of its
// Data and is not read.
type Product struct {
	Kind        spec.Kind
	A, B, C     compute.Matrix
	Alpha, Beta float64 // whole numbers, for integers
	// Lower says that only C's lower triangle is needed. Each element above the diagonal is then computed, or left as it is.
	Lower bool
}

func (p *Product) dims() (m, n, k int) { return p.A.Rows, p.B.Cols, p.A.Cols }

// A Plan is a launch that computes a product. If C has too few elements to keep the device busy, k is cut into parts, and the
// kernel writes a result for each.
type Plan struct {
	Product
	variant
	upper     bool // only the upper triangle is needed, since a Lower product has been transposed
	size      ocl.Range
	parts     int
	sizes     [10]int // the arguments after the three matrices
	numSizes  int
	workspace int // elements of scratch memory for one more argument, if any
}

// A variant is all that the source of a product's kernels depends on.
type variant struct {
	tiling
	kernel, text     string
	kind             spec.Kind
	group            int
	aAlongK, bAlongK bool
	aligned, inside  bool
}

func (v variant) source() (string, error) {
	return compute.Join(compute.Unaligned(compute.Defines{
		"ELEM": v.kind, "T": compute.Wrapping(v.kind), "W": v.vectorBytes / compute.SizeOf(v.kind), "GROUP": v.group,
		"TM": v.m, "TN": v.n, "TK": v.k, "RM": v.rows, "RN": v.cols,
		"A_ALONG_K": v.aAlongK, "B_ALONG_K": v.bAlongK, "ALIGNED": v.aligned, "INSIDE": v.inside,
	}), matrixCL, v.text), nil
}

// Plan chooses the kernel for a product whose C is not empty.
func (p Product) Plan(d compute.Device) Plan {
	plan := p.upright()
	switch m, n, k := plan.dims(); {
	case n == 1 || k == 0:
		plan.matVec(d)
	case m == 1:
		plan.A, plan.B, plan.C = plan.B.T(), plan.A.T(), plan.C.T()
		plan.matVec(d)
	case d.TakesTiles():
		plan.forGPU(d, gpuTiling(d, p.Kind, m, n, plan.isAligned()))
	default:
		plan.forCPU(d, cpuTiling(p.Kind, d.RegisterBytes()))
	}
	return plan
}

// upright begins a plan, whose C is not transposed.
func (p Product) upright() Plan {
	plan := Plan{Product: p, variant: variant{kind: p.Kind}}
	if p.C.Transposed {
		plan.A, plan.B, plan.C, plan.upper, plan.Lower = p.B.T(), p.A.T(), p.C.T(), p.Lower, false
	}
	return plan
}

func (p *Plan) setSizes(sizes ...int) { p.numSizes = copy(p.sizes[:], sizes) }

// Room returns the elements of scratch memory that the plan needs.
func (p *Plan) Room() int {
	if p.parts > 1 {
		return p.workspace + p.parts*p.C.Rows*p.C.Cols
	}
	return p.workspace
}

// Build gets the plan's kernel. Compute does so too, but Build can find a refusal before other steps have written.
func (p *Plan) Build(op compute.Op) (*engine.Kernel, error) {
	return compute.KernelFor(op, p.variant, variant.source, p.kernel)
}

// Run admits the operation, and computes the product.
func (p *Plan) Run(op compute.Op) error {
	if err := op.AdmitWhole(p.Room() * compute.SizeOf(p.Kind)); err != nil {
		return err
	}
	return p.Compute(op, new(compute.Array))
}

// Compute computes the product, in an operation that has been admitted. It replaces scratch if that is too short.
func (p *Plan) Compute(op compute.Op, scratch *compute.Array) error {
	kernel, err := p.Build(op)
	if room := p.Room(); err == nil && room > scratch.N {
		*scratch, err = op.NewArray(p.Kind, max(room, 2*scratch.N))
	}
	if err != nil {
		return err
	}
	if p.parts > 0 { // otherwise each result is a sum of no terms
		c, triangle := op.Begin(kernel), 0
		if p.parts == 1 {
			triangle = compute.Flag(p.Lower) - compute.Flag(p.upper)
			p.passResult(c)
		} else {
			c.Array(*scratch).Ints(p.workspace, p.C.Cols, 1, 1, 0)
		}
		c.Matrix(p.A).Matrix(p.B).Ints(triangle).Ints(p.sizes[:p.numSizes]...)
		if p.workspace > 0 {
			c.Array(*scratch)
		}
		if err := c.Launch(p.size); err != nil || p.parts == 1 {
			return err
		}
	}
	if kernel, err = compute.KernelFor(op, p.variant, variant.source, "gather"); err != nil {
		return err
	}
	c, n := op.Begin(kernel), p.C.Rows*p.C.Cols
	return p.passResult(c).Array(*scratch).Ints(p.workspace, n, p.C.Cols, p.parts).Launch(ocl.Dim(n).Group(min(64, op.GroupSize())).Pad())
}

// passResult passes matrix.cl's RESULT.
func (p *Plan) passResult(c compute.Call) compute.Call {
	if p.Beta == 0 && p.C.Rows*p.C.Cols == p.C.Data.N && !p.Lower && !p.upper {
		c.Output(p.C.Data)
	} else {
		c.Array(p.C.Data)
	}
	down, right := p.C.Steps()
	if c.Ints(p.C.Offset, down, right); p.Alpha == float64(int32(p.Alpha)) && p.Beta == float64(int32(p.Beta)) {
		return c.Ints(int(p.Alpha), int(p.Beta))
	}
	return c.Values(p.Alpha, p.Beta)
}

// A Multiplier computes the products of a pipeline, all of one Kind, which share their scratch memory.
type Multiplier struct {
	*compute.Pipeline
	scratch compute.Array
}

// Multiply is a step of the pipeline. An empty C makes it do nothing.
func (m *Multiplier) Multiply(p Product) {
	if m.Err == nil && p.C.Rows*p.C.Cols > 0 {
		plan := p.Plan(m.Op.Device)
		m.Err = plan.Compute(m.Op, &m.scratch)
	}
}

// cutDepth cuts k into at most the given number of parts, of about least or more. depth is a multiple of step.
func cutDepth(k, most, least, step int) (depth, parts int) {
	depth = max(grid.CeilDiv(grid.CeilDiv(k, max(min(most, k/least), 1)), step), 1) * step
	return depth, grid.CeilDiv(k, depth)
}
