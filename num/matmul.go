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
func MatMul(rt *oclrun.Runtime, dst *mat.Dense, a, b mat.Matrix) (err error) {
	defer annotate("MatMul", &err)
	return matMul(rt, dst, a, b)
}

// MatMulShaped is [MatMul] for any element type, and for Buffers. a and b come from [Matrix], or are gonum matrices. So
// may dst, or it is a slice or a Buffer that receives the rows one after another.
//
// Floats are multiplied in the widest type of the three, which a Buffer among them must be stored as. Integers must be
// of one type, and wrap around as Go's do.
func MatMulShaped(rt *oclrun.Runtime, dst, a, b any) (err error) {
	defer annotate("MatMulShaped", &err)
	return matMul(rt, dst, a, b)
}

func matMul(rt *oclrun.Runtime, dst, left, right any) error {
	a, err := matrixOf(rt, "a", left, inputOf)
	if err != nil {
		return err
	}
	b, err := matrixOf(rt, "b", right, inputOf)
	if err != nil {
		return err
	}
	if a.cols != b.rows {
		return fmt.Errorf("%v and %v; b needs a row for each column of a", a, b)
	}
	return multiplyInto(rt, dst, a, b)
}

// multiplyInto checks dst and sets it to the product of two matrices that fit.
func multiplyInto(rt *oclrun.Runtime, dst any, a, b matrix) error {
	return intoMatrix(rt, dst, a.rows, b.cols, func(c matrix) error {
		kind, err := matrixKind(a, b, c)
		if err != nil {
			return err
		}
		if c.transposed {
			a, b = b.t(), a.t()
		}
		p := matrixProduct{rt: rt, kind: kind, a: a, b: b, c: c.data}
		return p.run(p.plan())
	})
}

// A matrixProduct is c = a·b, checked, with c not empty.
type matrixProduct struct {
	rt   *oclrun.Runtime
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
	args         []any // after the first, which is for the results
	workspace    int   // elements of scratch memory for one more argument, if any
}

func (p matrixProduct) plan() productPlan {
	switch m, n, k := p.dims(); {
	case n == 1 || k == 0:
		return p.planMatVec(p.a, p.b)
	case m == 1:
		return p.planMatVec(p.b.t(), p.a)
	case takesTiles(p.rt):
		return p.planGPU(gpuTiling(hardware(p.rt), p.kind, m, n))
	}
	return p.planCPU(cpuTiling(p.kind, registerBytes(p.rt)))
}

func (p matrixProduct) run(plan productPlan) (err error) {
	c := p.c.writeOnly()
	if plan.parts == 0 { // a sum of no terms
		return p.gather(plan, c, nil)
	}
	kernel, err := build(p.rt, plan.kernel, plan.macros, matrixCL, plan.text)
	if err != nil {
		return err
	}
	args := append([]any{c}, plan.args...)
	var memory scratch
	defer memory.free(&err)
	if plan.workspace > 0 {
		workspace, err := memory.take(p.rt, p.kind, plan.workspace)
		if err != nil {
			return err
		}
		args = append(args, workspace.arg())
	}
	if plan.parts == 1 {
		return oclrun.Run(kernel, plan.size, args...)
	}
	results, err := memory.take(p.rt, p.kind, plan.parts*p.c.n)
	if err != nil {
		return err
	}
	args[0] = results.arg()
	if err := oclrun.Run(kernel, plan.size, args...); err != nil {
		return err
	}
	return p.gather(plan, c, results.arg())
}

// gather sets c to the sum of the parts' results.
func (p matrixProduct) gather(plan productPlan, c, results any) error {
	kernel, err := build(p.rt, "gather", plan.macros, matrixCL, plan.text)
	if err != nil {
		return err
	}
	group := min(64, groupSize(p.rt))
	return oclrun.Run(kernel, ocl.Dim(p.c.n).Group(group).Pad(), c, results, p.c.n, plan.parts)
}

// cutDepth cuts k into at most the given number of parts, of about least or more. depth is a multiple of step.
func cutDepth(k, most, least, step int) (depth, parts int) {
	depth = max(ceilDiv(ceilDiv(k, max(min(most, k/least), 1)), step), 1) * step
	return depth, ceilDiv(k, depth)
}
