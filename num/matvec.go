package num

import (
	_ "embed"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
)

// MatVec sets the array dst to the product of the matrix a and the array x. a comes from [Matrix], or is a gonum matrix.
// An empty *mat.VecDense sizes itself, and dst may be x. The types are as for [MatMulShaped].
func MatVec(rt *oclrun.Runtime, dst, a, x any) error {
	return do(rt, "MatVec", func(op operation) error { return op.matVec(dst, a, x) })
}

func (op operation) matVec(dst, a, x any) error {
	left, err := op.matrix("a", a, false)
	if err != nil {
		return err
	}
	vector, err := op.input("x", x)
	switch {
	case err != nil:
		return err
	case min(vector.rows, vector.cols) > 1:
		return fmt.Errorf("x is a matrix of %d×%d; pass a vector, or use MatMul", vector.rows, vector.cols)
	case vector.n != left.cols:
		return fmt.Errorf("%v and x has %d elements; x needs one for each column of a", left, vector.n)
	}
	return op.multiplyInto(dst, left, matrix{name: "x", data: vector, rows: vector.n, cols: 1})
}

//go:embed matvec.cl
var matvecCL string

// matvecStrip is the most results that a work-item computes on a CPU.
const matvecStrip = 1024

// planMatVec plans a·x, where x is one row or column.
func (p matrixProduct) planMatVec(a, x matrix) productPlan {
	m, k, alongK, units := a.rows, a.cols, !a.transposed || a.rows == 1, p.op.ComputeUnits
	plan := productPlan{text: matvecCL, macros: matrixDefines(p.kind, p.op.registerBytes())}
	plan.macros["GROUP"], plan.macros["STRIP"] = p.op.groupSize(), matvecStrip
	var depth, share int
	if p.op.takesTiles() {
		share = matvecLanes(m, k, alongK)
		groups := ceilDiv(m, largestGroup/share)
		depth, plan.parts = cutDepth(k, min(8*units/groups, 4*units), 32*share, 8*share)
		plan.kernel, plan.size = "matvec_gpu", ocl.Dim(groups*largestGroup, plan.parts)
	} else {
		if share = matvecStrip; alongK {
			share = min(ceilDiv(m, 4*units), share)
		}
		share = min(grid.RoundUp(ceilDiv(m, ceilDiv(m, share)), 4), matvecStrip)
		strips := ceilDiv(m, share)
		depth, plan.parts = cutDepth(k, 4*units/strips, ceilDiv(1<<16, share), 1)
		plan.kernel, plan.size = "matvec_cpu", ocl.Dim(strips, plan.parts)
	}
	plan.a, plan.b, plan.sizes = a.data, x.data, []int{m, k, depth, flag(alongK), share}
	return plan
}

// matvecLanes returns how many work-items share one of m results on a GPU.
func matvecLanes(m, k int, alongK bool) int {
	if alongK {
		return min(grid.FloorPow2(max(k/64, min(k/8, 32))), largestGroup) // at least eight elements for each
	}
	// Up to 64 results lie side by side in a group, and more only if k is too short for the lanes that this leaves.
	return min(largestGroup/grid.FloorPow2(min(2*m-1, 64)), grid.FloorPow2(k/8))
}
