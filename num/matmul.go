package num

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// MatMul sets dst to the product of a and b, as dst.Mul(a, b) does. They may be any gonum matrices, views and transposes
// included. An empty dst sizes itself, and dst may be, or overlap, a or b.
//
// The product is computed in float64, whatever the runtime's precision. A device that lacks the type is an error.
func MatMul(rt *oclrun.Runtime, dst *mat.Dense, a, b mat.Matrix) error {
	return do(rt, "MatMul", func(op operation) error { return op.matMul(dst, a, b) })
}

// MatMulShaped is [MatMul] for any [Number], and for Buffers. a and b come from [Matrix], or are gonum matrices. So
// may dst, or it is a slice or a Buffer that receives the rows one after another.
//
// Floats are multiplied in the widest type of the three, which a Buffer among them must be stored as. Integers must be
// of one type, and wrap around as Go's do.
func MatMulShaped(rt *oclrun.Runtime, dst, a, b any) error {
	return do(rt, "MatMulShaped", func(op operation) error { return op.matMul(dst, a, b) })
}

func (op operation) matMul(dst, left, right any) error {
	a, err := op.matrix("a", left, false)
	if err != nil {
		return err
	}
	b, err := op.matrix("b", right, false)
	if err != nil {
		return err
	}
	if a.cols != b.rows {
		return fmt.Errorf("%v and %v; b needs a row for each column of a", a, b)
	}
	return op.multiplyInto(dst, a, b)
}

// multiplyInto checks dst and sets it to the product of two matrices that fit.
func (op operation) multiplyInto(dst any, a, b matrix) error {
	return op.intoMatrix(dst, a.rows, b.cols, func(c matrix) error {
		kind, err := matrixKind(a, b, c)
		if err != nil {
			return err
		}
		if c.transposed {
			a, b = b.t(), a.t()
		}
		p := matrixProduct{op: op, kind: kind, a: a, b: b, c: c.data}
		return p.run(p.plan())
	})
}

// A matrixProduct is c = a·b, checked, with c not empty.
type matrixProduct struct {
	op   operation
	kind spec.Kind
	a, b matrix
	c    array
}

func (p matrixProduct) dims() (m, n, k int) { return p.a.rows, p.b.cols, p.a.cols }

// A productPlan is a launch that computes a product. If c has too few elements to keep the device busy, k is cut into
// parts, and the kernel writes a result for each.
type productPlan struct {
	kernel, text string
	macros       defines
	size         ocl.Range
	parts        int
	a, b         array // the arguments after the first, which is for the results
	sizes        []int // and those after them
	workspace    int   // elements of scratch memory for one more argument, if any
}

func (p matrixProduct) plan() productPlan {
	switch m, n, k := p.dims(); {
	case n == 1 || k == 0:
		return p.planMatVec(p.a, p.b)
	case m == 1:
		return p.planMatVec(p.b.t(), p.a)
	case p.op.takesTiles():
		return p.planGPU(gpuTiling(p.op.device, p.kind, m, n))
	}
	return p.planCPU(cpuTiling(p.kind, p.op.registerBytes()))
}

// partsRoom returns the elements of scratch memory for the parts' results.
func (p matrixProduct) partsRoom(plan productPlan) int {
	if plan.parts > 1 {
		return plan.parts * p.c.n
	}
	return 0
}

func (p matrixProduct) scratchBytes(plan productPlan) int {
	return (plan.workspace + p.partsRoom(plan)) * sizeOf(p.kind)
}

// run admits the operation, and computes the product.
func (p matrixProduct) run(plan productPlan) error {
	if err := p.op.admit(p.scratchBytes(plan)); err != nil {
		return err
	}
	return p.compute(plan)
}

// compute computes the product, in an operation that has been admitted.
func (p matrixProduct) compute(plan productPlan) (err error) {
	results := array{}
	if room := p.partsRoom(plan); room > 0 {
		results, err = p.op.scratch(p.kind, room)
	}
	switch {
	case err != nil:
		return err
	case plan.parts == 1:
		return p.multiply(plan, p.c)
	case plan.parts > 1: // otherwise each result is a sum of no terms
		if err := p.multiply(plan, results); err != nil {
			return err
		}
	}
	kernel, err := p.op.build("gather", plan.macros, matrixCL, plan.text)
	if err != nil {
		return err
	}
	return p.op.call(kernel).output(p.c).array(results).ints(p.c.n, plan.parts).Launch(ocl.Dim(p.c.n).Group(min(64, p.op.groupSize())).Pad())
}

// multiply stores the result of each part in results.
func (p matrixProduct) multiply(plan productPlan, results array) error {
	var workspace array
	kernel, err := p.op.build(plan.kernel, plan.macros, matrixCL, plan.text)
	if err == nil && plan.workspace > 0 {
		workspace, err = p.op.scratch(p.kind, plan.workspace)
	}
	if err != nil {
		return err
	}
	c := p.op.call(kernel).output(results).array(plan.a).array(plan.b).ints(plan.sizes...)
	if plan.workspace > 0 {
		c.array(workspace)
	}
	return c.Launch(plan.size)
}

// cutDepth cuts k into at most the given number of parts, of about least or more. depth is a multiple of step.
func cutDepth(k, most, least, step int) (depth, parts int) {
	depth = max(ceilDiv(ceilDiv(k, max(min(most, k/least), 1)), step), 1) * step
	return depth, ceilDiv(k, depth)
}
