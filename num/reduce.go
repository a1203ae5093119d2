package num

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// Sum returns the sum of src, which is 0 if that is empty. Floats are added pairwise, in the wider of their type and T.
// Integers are added exactly, and a sum that T cannot hold is an error.
//
// This and the other reductions give the same bits each time for the same device and Config, and NaN if any element is.
func Sum[T summable](rt *oclrun.Runtime, src any) (T, error) {
	return reduceAll[T]("Sum", rt, src, OpSum)
}

// Min returns the least element of src. If there is none, the error is [ErrEmpty].
func Min[T ordered](rt *oclrun.Runtime, src any) (T, error) {
	return reduceAll[T]("Min", rt, src, OpMin)
}

// Max returns the greatest element of src. If there is none, the error is [ErrEmpty].
func Max[T ordered](rt *oclrun.Runtime, src any) (T, error) {
	return reduceAll[T]("Max", rt, src, OpMax)
}

// ArgMin returns the index of the first NaN in src or, if there is none, of the first of its least elements. If src is
// empty, the error is [ErrEmpty].
func ArgMin(rt *oclrun.Runtime, src any) (int, error) {
	return reduceAll[int]("ArgMin", rt, src, OpArgMin)
}

// ArgMax is [ArgMin] for the greatest element.
func ArgMax(rt *oclrun.Runtime, src any) (int, error) {
	return reduceAll[int]("ArgMax", rt, src, OpArgMax)
}

// Mean returns the mean of src, which is summed in float64 where the device has it. If src is empty, the error is
// [ErrEmpty].
func Mean(rt *oclrun.Runtime, src any) (float64, error) {
	return reduceAll[float64]("Mean", rt, src, OpMean)
}

// Variance returns the sample variance of src, whose divisor is n-1 as in gonum's stat.Variance. It reads src twice, so
// that a large mean costs no accuracy. With fewer than two elements, the error is [ErrEmpty].
func Variance(rt *oclrun.Runtime, src any) (float64, error) {
	return reduceAll[float64]("Variance", rt, src, OpVariance)
}

// Norm returns the Euclidean norm of src, which for a matrix is Frobenius's. No square overflows or underflows.
func Norm(rt *oclrun.Runtime, src any) (float64, error) {
	return reduceAll[float64]("Norm", rt, src, OpNorm)
}

// Reduce returns what op, usually an [Operator], makes of src.
func Reduce[T Number](rt *oclrun.Runtime, src any, op Op) (T, error) {
	return reduceAll[T]("Reduce", rt, src, op)
}

// Dot returns the [Sum] of the products of two sources of one length, each of which means what it does alone. Floats are
// multiplied in the widest of their types and T. For an integer T, integers are multiplied in 64 bits, and a product that
// needs more wraps around. Complex numbers must be in arrays, and are not conjugated.
func Dot[T summable](rt *oclrun.Runtime, x, y any) (dot T, err error) {
	asScript := func() error { return reduceAsScript(rt, "Dot", &dot, Expression{"x * y", Vars{"x": x, "y": y}}, OpSum) }
	err = doOr(asScript, rt, "Dot", func(op operation) error {
		a, err := op.source("x", x, target{})
		if err != nil {
			return err
		}
		b, err := op.source("y", y, target{})
		if err != nil {
			return err
		}
		if err := mustFit("x", a.shape, "y", b.shape); err != nil {
			return err
		}
		kind := expr.Common(expr.Common(a.kind, b.kind), spec.Int64)
		if to := resultKind[T](op.device); to.IsFloat() {
			kind = expr.Common(kind, to)
		} else if a.kind == spec.Uint32 && b.kind == spec.Uint32 {
			kind = spec.Uint64
		}
		a, b = a.as(kind), b.as(kind)
		a.times = &b
		dot, err = reduceSource[T](op, a, OpSum)
		return err
	})
	return dot, err
}

func reduceAll[T summable](function string, rt *oclrun.Runtime, v any, how Op) (result T, err error) {
	err = doOr(func() error { return reduceAsScript(rt, function, &result, v, how) }, rt, function, func(op operation) error {
		src, err := op.source("src", v, target{})
		if err == nil {
			result, err = reduceSource[T](op, src, how)
		}
		return err
	})
	return result, err
}

// resultKind returns the kind in which the device delivers a T.
func resultKind[T summable](d device) spec.Kind {
	if kindFor[T]() == spec.Float64 {
		return d.widestFloat()
	}
	return kindFor[T]()
}

func reduceSource[T summable](op operation, src source, how Op) (T, error) {
	if isComplex(reflect.TypeFor[T]()) {
		return 0, errComplex
	}
	all, kind := pass{layout: layout{lines: 1, length: src.n}, src: src}, resultKind[T](op.device)
	r, err := op.reducer(how, all, kind)
	if err == nil {
		err = op.Admit(r.memory(all))
	}
	if err != nil {
		return 0, err
	}
	if how == OpSum && src.kind.IsFloat() && expr.Common(src.kind, kind) == kind && src.n <= r.most {
		return sumAtOnce[T](r, all)
	}
	result := []T{0}
	dst := arrayOf(result)
	dst.kind = kind
	if err := r.reduce(all, dst); err != nil {
		return 0, err
	}
	return result[0], nil
}

// sumAtOnce adds floats with one launch: the host adds the parts in less time than a second launch takes.
func sumAtOnce[T summable](r reducer, p pass) (T, error) {
	parts := make([]T, r.divide(p.layout).parts)
	if err := r.launch(p, arrayOf(parts), 0, 0); err != nil {
		return 0, err
	}
	for n := len(parts); n > 1; n -= n / 2 {
		for i := range n / 2 {
			parts[i] += parts[n-1-i]
		}
	}
	return parts[0], nil
}

// ReduceRows sets each element of dst to what op makes of a row of src. A source that is not a matrix, nor an Expression
// of one, counts as a row-major matrix with a row for each element of dst. An empty *mat.VecDense takes the length that a
// matrix calls for.
func ReduceRows(rt *oclrun.Runtime, dst, src any, op Op) error {
	return do(rt, "ReduceRows", func(o operation) error { return o.reduceAlong(dst, src, op, false) })
}

// ReduceCols is [ReduceRows] for the columns.
func ReduceCols(rt *oclrun.Runtime, dst, src any, op Op) error {
	return do(rt, "ReduceCols", func(o operation) error { return o.reduceAlong(dst, src, op, true) })
}

func (op operation) reduceAlong(dst, v any, how Op, columns bool) error {
	to, err := op.array("dst", dst, true)
	if err != nil {
		return err
	} else if to.kind == spec.Bool {
		return errors.New("dst holds bools; pass numbers, or write a script with any or all")
	}
	noun := "rows"
	if columns {
		noun = "columns"
	}
	if m, isShaped := v.(Shaped); isShaped && m.transposed && m.axes == 2 {
		v, columns = m.T(), !columns
	}
	src, err := op.source("src", v, target{kind: to.kind})
	if err != nil {
		return err
	}
	lines := src.rows
	if columns {
		lines = src.cols
	}
	return op.into(dst, to, shape{n: lines}, func(to array) error {
		switch {
		case to.rows > 1 && to.cols > 1:
			return fmt.Errorf("dst has %v; pass a vector", to.shape)
		case src.rows+src.cols != 0 && lines != to.n:
			return fmt.Errorf("src has %v, and dst has %d; give it one for each of the %d %s", src.shape, to.n, lines, noun)
		case to.n == 0 && src.n == 0: // no line is too short, but the Op must suit the types
			_, err := op.reducer(how, pass{layout: layout{length: fewest[OpVariance]}, src: src}, to.kind)
			return err
		case to.n == 0 || src.n%to.n != 0:
			return fmt.Errorf("the %v of src do not make %d %s, one for each element of dst", src.shape, to.n, noun)
		}
		return op.reduceLines(to, pass{layout: layout{to.n, src.n / to.n, columns && to.n > 1}, src: src}, how)
	})
}

// reduceLines stores in dst what an Op makes of each line. It works on a band of rows at a time, so that the source and the
// states take little memory.
func (op operation) reduceLines(dst array, all pass, how Op) error {
	const bytesOfRow = 64 // twice a row's state and mean
	band := max(min(op.reducePiece(&all.src)/max(all.length, 1), min(reducePieceBytes, op.MemoryLimit()/2)/bytesOfRow), 1)
	if all.columns {
		band = all.lines
	} else if band > alignment {
		band -= band % alignment
	}
	bandOf := func(lo, hi int) pass {
		return pass{layout: layout{hi - lo, all.length, all.columns}, src: all.src.slice(lo*all.length, hi*all.length)}
	}
	atRisk := func(a array) bool { return band < dst.n && a.overlaps(dst) }
	first := bandOf(0, min(band, dst.n))
	r, err := op.reducer(how, first, dst.kind)
	if err == nil {
		err = op.Admit(r.memory(first) + all.src.bytesApart(atRisk))
	}
	if err == nil && band < dst.n {
		all.src, err = op.apart(all.src, atRisk)
	}
	for lo := 0; lo < dst.n && err == nil; lo += band {
		hi := min(lo+band, dst.n)
		p := bandOf(lo, hi)
		if p.lines == first.lines {
			err = r.reduce(p, dst.slice(lo, hi))
			continue
		}
		// The last band may take other kernels, and it is too late for the whole operation to start again.
		err = op.fitting(func(d device) error {
			last, err := operation{op.Operation, d}.reducer(how, p, dst.kind)
			if err != nil {
				return err
			}
			return last.reduce(p, dst.slice(lo, hi))
		})
	}
	return err
}
