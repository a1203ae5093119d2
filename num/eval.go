package num

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/compiled"
)

// Eval sets each element of dst to the value of code, an OpenCL C expression with scalar meaning. In it, an array of
// vars stands for one element, and i is that element's index, a long. The whole expression is one kernel, which is built
// once for its text and types; new values do not rebuild it.
//
// It is computed in the widest floating type among its arrays and dst, which the variables and floating literals adopt.
// An integer variable stays one where only an integer will do, as in k % 2, and where it is only compared with another
// or chosen by ?:. With no floating array, it follows C.
//
// dst may be one of the arrays, or overlap them: they are read as they were. An empty gonum matrix or vector takes
// their shape. Host arrays may be larger than the device's memory.
func Eval(rt *oclrun.Runtime, dst any, code string, vars Vars) error {
	return doOr(func() error { return evalAsScript(rt, dst, code, vars) }, rt, "Eval", func(op operation) error {
		to, err := op.array("dst", dst, true)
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
			if err := op.Admit(op.SplitCopies()); err != nil {
				return err
			}
			return compiled.Assign(op.Op, to, src)
		})
	})
}
