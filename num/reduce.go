package num

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/compiled"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// Sum returns the sum of src, which is 0 if that is empty. Floats are added at least as accurately as pairwise, in the wider of
// their type and T. Integers are added exactly, and a sum that T cannot hold is an error.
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

// Variance returns the sample variance of src, whose divisor is n-1 as in gonum's stat.Variance. It sums deviations from a
// value near the mean, so a large mean costs no accuracy. With fewer than two elements, the error is [ErrEmpty].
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
		if err := mustFit("x", a.Shape, "y", b.Shape); err != nil {
			return err
		}
		kind := expr.Common(expr.Common(a.Kind, b.Kind), spec.Int64)
		if to := resultKind[T](op.Device); to.IsFloat() {
			kind = expr.Common(kind, to)
		} else if a.Kind == spec.Uint32 && b.Kind == spec.Uint32 {
			kind = spec.Uint64
		}
		a, b = a.As(kind), b.As(kind)
		a.Times = &b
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
func resultKind[T summable](d compute.Device) spec.Kind {
	if compute.KindFor[T]() == spec.Float64 {
		return d.WidestFloat()
	}
	return compute.KindFor[T]()
}

func reduceSource[T summable](op operation, src compute.Source, how Op) (T, error) {
	if compute.IsComplex(reflect.TypeFor[T]()) {
		return 0, errComplex
	}
	kind := resultKind[T](op.Device)
	if how == OpSum && src.Kind.IsFloat() && expr.Common(src.Kind, kind) == kind {
		parts, err := compiled.SumInParts[T](op.Op, src, kind)
		if err != nil {
			return 0, err
		}
		return pairwiseSum(parts), nil
	}
	result := []T{0}
	dst := compute.ArrayOf(result)
	dst.Kind = kind
	r, err := reductionOf(how, &src, kind, 1, src.N)
	if err == nil {
		err = r.Store(op.Op, dst, src)
	}
	if err != nil {
		return 0, err
	}
	return result[0], nil
}

// pairwiseSum overwrites x.
func pairwiseSum[T summable](x []T) T {
	if len(x) == 0 {
		return 0
	}
	for n := len(x); n > 1; n -= n / 2 {
		for i := range n / 2 {
			x[i] += x[n-1-i]
		}
	}
	return x[0]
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
	} else if to.Kind == spec.Bool {
		return errors.New("dst holds bools; pass numbers, or write a script with any or all")
	}
	noun := "rows"
	if columns {
		noun = "columns"
	}
	if m, isShaped := v.(Shaped); isShaped && m.transposed && m.axes == 2 {
		v, columns = m.T(), !columns
	}
	src, err := op.source("src", v, target{kind: to.Kind})
	if err != nil {
		return err
	}
	lines := src.Rows
	if columns {
		lines = src.Cols
	}
	return op.into(dst, to, compute.Shape{N: lines}, func(to compute.Array) error {
		switch {
		case to.Rows > 1 && to.Cols > 1:
			return fmt.Errorf("dst has %v; pass a vector", to.Shape)
		case src.Rows+src.Cols != 0 && lines != to.N:
			return fmt.Errorf("src has %v, and dst has %d; give it one for each of the %d %s", src.Shape, to.N, lines, noun)
		case src.N > 0 && (to.N == 0 || src.N%to.N != 0):
			return fmt.Errorf("the %v of src do not make %d %s, one for each element of dst", src.Shape, to.N, noun)
		}
		length := fewest[OpVariance] // with no line, none is too short, but the Op must suit the types
		if to.N > 0 {
			length = src.N / to.N
		}
		r, err := reductionOf(how, &src, to.Kind, to.N, length)
		if err != nil {
			return err
		}
		r.Columns = columns && to.N > 0
		return r.Store(op.Op, to, src)
	})
}
