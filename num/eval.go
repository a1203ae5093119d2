package num

import (
	_ "embed"
	"fmt"

	"github.com/oclrun/oclrun"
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
		src, err := op.expression(Expression{code, vars}, to.target())
		if err != nil {
			return err
		}
		return op.into(dst, to, src.shape, func(to array) error {
			if !to.fits(src.shape) {
				return fmt.Errorf("dst has %v and the arrays in %q have %v; they must have one length and shape", to.shape, code, src.shape)
			}
			if op.wouldCopy(to, &src) && len(src.vars) <= maxScriptVars {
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
func (d device) wouldCopy(dst array, src *source) bool {
	isUnaligned := func(a array) bool { return a.data.Start*sizeOf(a.kind)%d.BaseAlign != 0 }
	return dst.hostBytes()+src.hostBytes() == 0 && (isUnaligned(dst) || src.reads(isUnaligned))
}

// An evaluator is all that the source of an eval kernel depends on.
type evaluator struct {
	formula
	gpu               bool
	lanes, group, run int
}

func (d device) evaluator(src *source) evaluator {
	if d.isGPU() {
		return evaluator{src.formula, true, gpuVector / src.widest(), min(128, d.groupSize()), 2}
	}
	return evaluator{src.formula, false, cpuVector / src.widest(), 1, 128}
}

func (e evaluator) source() (string, error) {
	text, err := vectorText(e.formula, formula{}, e.lanes)
	return join(shaped(e.gpu, defines{"GROUP": e.group, "RUN": e.run}), text, evalCL), err
}

// assign stores src in dst, which has its length.
func (op operation) assign(dst array, src source) error {
	if src = src.as(dst.kind); src.n == 0 {
		return nil
	}
	e := op.evaluator(&src)
	k, err := kernelFor(op, e, evaluator.source, "eval")
	if err != nil {
		return err
	}
	c, span := op.call(k), e.lanes*e.run*e.group
	if dst.hostBytes()+src.hostBytes() > 0 {
		c = c.splitting(span)
	}
	return c.outputOver(dst, &src).ints(dst.n).source(&src).Bounded().Launch(ocl.Dim(ceilDiv(dst.n, span) * e.group))
}
