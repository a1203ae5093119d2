package num

import (
	_ "embed"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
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
	return do(rt, "Eval", func(op operation) error {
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
			a, err := op.assignment(to, src)
			if err == nil {
				err = op.Admit(a.memory())
			}
			if err != nil {
				return err
			}
			return a.run()
		})
	})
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

// An assignment stores a source in an array of its length.
type assignment struct {
	op     operation
	dst    array
	src    source
	kernel *engine.Kernel
	group  int // work-items in one
	span   int // elements that a group stores
	most   int // elements in a piece
}

func (op operation) assignment(dst array, src source) (a assignment, err error) {
	if a = (assignment{op: op, dst: dst, src: src.as(dst.kind)}); src.n == 0 {
		return a, nil
	}
	e := op.evaluator(&a.src)
	a.group, a.span, a.most = e.group, e.lanes*e.run*e.group, op.mapPiece(&a.src, dst)
	a.kernel, err = engine.Builtin(op.Operation, e, evaluator.source, "eval")
	return a, err
}

// atRisk reports whether one piece could overwrite what another has yet to read of an array.
func (a *assignment) atRisk(input array) bool { return input.overlaps(a.dst) && !input.same(a.dst) }

// memory returns the device memory that run takes.
func (a *assignment) memory() int {
	if a.dst.n <= a.most {
		return a.op.Copies(a.most)
	}
	return a.op.Copies(inFlight*a.most) + a.src.bytesApart(a.atRisk)
}

func (a *assignment) run() error {
	if a.dst.n > a.most {
		return a.inPieces()
	} else if a.dst.n == 0 {
		return nil
	}
	return a.launch(a.dst, &a.src)
}

func (a assignment) inPieces() error {
	src, err := a.op.apart(a.src, a.atRisk)
	if err != nil {
		return err
	}
	return a.op.inPieces(src.n, max(src.grain(), a.dst.grain()), a.most, func(lo, hi int) error {
		from := src.slice(lo, hi)
		return a.launch(a.dst.slice(lo, hi), &from)
	})
}

func (a *assignment) launch(dst array, src *source) error {
	return a.op.call(a.kernel).outputOver(dst, src).ints(dst.n).source(src).Bounded().Launch(ocl.Dim(ceilDiv(dst.n, a.span) * a.group))
}
