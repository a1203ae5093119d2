package num

import (
	_ "embed"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed eval.cl
var evalCL string

// Eval sets each element of dst to the value of code, an OpenCL C expression with scalar meaning. In it, an array of
// vars stands for one element, and i is that element's index, a long. The whole expression is one kernel, which is built
// once for its text and types; new values do not rebuild it.
//
// It is computed in the widest floating type among its arrays and dst, which the variables and floating literals adopt.
// An integer variable stays one where only an integer will do, as in k % 2, and where it is only compared with another
// or chosen by ?:. With no floating array, it follows C.
//
// dst may be one of the arrays, or overlap them: they are read as they were. An empty *mat.Dense or *mat.VecDense takes
// their shape. Host arrays may be larger than the device's memory.
func Eval(rt *oclrun.Runtime, dst any, code string, vars Vars) error {
	return doOr(func() error { return evalAsScript(rt, dst, code, vars) }, rt, "Eval", func(op operation) error {
		to, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		src, err := op.expression(Expression{code, vars}, targetOf(to))
		if err != nil {
			return err
		}
		return op.into(dst, to, src.Shape, func(to compute.Array) error {
			if !to.Fits(src.Shape) {
				return fmt.Errorf("dst has %v and the arrays in %q have %v; they must have one length and shape", to.Shape, code, src.Shape)
			}
			if wouldCopy(op.Device, to, &src) && len(src.Vars) <= maxScriptVars {
				return errUnaligned
			}
			if err := op.Admit(op.SplitCopies()); err != nil {
				return err
			}
			return op.assign(to, src)
		})
	})
}

// maxScriptVars leaves a script's kernel room for each array's offset among its arguments.
const maxScriptVars = 48

// wouldCopy reports whether all the arrays are in Buffers, and the kernel could not begin where one does.
func wouldCopy(d compute.Device, dst compute.Array, src *compute.Source) bool {
	isUnaligned := func(a compute.Array) bool { return a.Data.Start*compute.SizeOf(a.Kind)%d.BaseAlign != 0 }
	return dst.HostBytes()+src.HostBytes() == 0 && (isUnaligned(dst) || src.Reads(isUnaligned))
}

// An evaluator is all that the source of an eval kernel depends on.
type evaluator struct {
	compute.Formula
	gpu               bool
	lanes, group, run int
}

func newEvaluator(d compute.Device, src *compute.Source) evaluator {
	if d.IsGPU() {
		return evaluator{src.Formula, true, compute.GPUVector / src.Widest(), min(128, d.GroupSize()), 2}
	}
	return evaluator{src.Formula, false, compute.CPUVector / src.Widest(), 1, 128}
}

func (e evaluator) source() (string, error) {
	text, err := compute.VectorText(e.Formula, compute.Formula{}, e.lanes)
	return compute.Join(compute.Shaped(e.gpu, compute.Defines{"GROUP": e.group, "RUN": e.run}), text, evalCL), err
}

// assign stores src in dst, which has its length.
func (op operation) assign(dst compute.Array, src compute.Source) error {
	if src = src.As(dst.Kind); src.N == 0 {
		return nil
	}
	e := newEvaluator(op.Device, &src)
	k, err := compute.KernelFor(op.Op, e, evaluator.source, "eval")
	if err != nil {
		return err
	}
	c, span := op.Begin(k), e.lanes*e.run*e.group
	if dst.HostBytes()+src.HostBytes() > 0 {
		c = c.Splitting(span)
	}
	return c.OutputOver(dst, &src).Ints(dst.N).Source(&src).Bounded().Launch(ocl.Dim(compute.CeilDiv(dst.N, span) * e.group))
}
