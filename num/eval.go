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
func Eval(rt *oclrun.Runtime, dst any, code string, vars Vars) (err error) {
	defer annotate("Eval", &err)
	to, err := outputOf(rt, "dst", dst)
	if err != nil {
		return err
	}
	src, err := sourceOf(rt, "", Expression{code, vars}, to.target())
	if err != nil {
		return err
	}
	return into(rt, dst, src.shape, func(to array) error {
		if !to.fits(src.shape) {
			return fmt.Errorf("dst has %v and the arrays in %q have %v; they must have one length and shape", to.shape, code, src.shape)
		}
		return assign(rt, to, src)
	})
}

// An evaluator is all that the source of an eval kernel depends on.
type evaluator struct {
	text              string
	gpu               bool
	lanes, group, run int
}

func evaluatorFor(rt *oclrun.Runtime, src source) evaluator {
	e := evaluator{lanes: cpuVector / src.widest(), group: 1, run: 128}
	if isGPU(rt) {
		e = evaluator{gpu: true, lanes: gpuVector / src.widest(), group: min(128, groupSize(rt)), run: 2}
	}
	e.text = src.vectorText(e.lanes)
	return e
}

func (e evaluator) source() (string, error) {
	return join(shaped(e.gpu, defines{"GROUP": e.group, "RUN": e.run}), e.text, evalCL), nil
}

// assign stores src in dst, which has its length.
func assign(rt *oclrun.Runtime, dst array, src source) (err error) {
	if src = src.as(dst.kind); src.n == 0 {
		return nil
	}
	e := evaluatorFor(rt, src)
	text, _ := joinOnce(e, e.source)
	k, err := rt.Kernel(text, "eval")
	if err != nil {
		return err
	}
	most := mapPiece(rt, append(src.arrays(), dst))
	if most < src.n {
		var copies scratch
		defer copies.free(&err)
		if src, err = src.apartFrom(rt, func(a array) bool { return a.overlaps(dst) && !a.same(dst) }, &copies); err != nil {
			return err
		}
	}
	return inPieces(rt, src.n, max(src.grain(), dst.grain()), most, func(lo, hi int) error {
		to, err := dst.slice(lo, hi)
		if err != nil {
			return err
		}
		from, err := src.slice(lo, hi)
		if err != nil {
			return err
		}
		size := ocl.Dim(ceilDiv(to.n, e.lanes*e.run*e.group) * e.group)
		return oclrun.Run(k, size, append([]any{to.inPlace(from.arrays()), to.n}, from.args()...)...)
	})
}
