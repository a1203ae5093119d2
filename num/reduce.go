package num

import (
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
func Sum[T Number](rt *oclrun.Runtime, src any) (T, error) {
	return reduceAll[T]("Sum", rt, src, OpSum)
}

// Min returns the least element of src. If there is none, the error is [ErrEmpty].
func Min[T Number](rt *oclrun.Runtime, src any) (T, error) {
	return reduceAll[T]("Min", rt, src, OpMin)
}

// Max returns the greatest element of src. If there is none, the error is [ErrEmpty].
func Max[T Number](rt *oclrun.Runtime, src any) (T, error) {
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

// Dot returns the [Sum] of the products of two sources of one length, which are computed as one expression. Floats are
// multiplied in the widest of their types and T. For an integer T, integers are multiplied in 64 bits, and a product that
// needs more wraps around.
func Dot[T Number](rt *oclrun.Runtime, x, y any) (_ T, err error) {
	defer annotate("Dot", &err)
	vars := Vars{}
	a, codeA, err := factor(rt, "x", x, vars)
	if err != nil {
		return 0, err
	}
	b, codeB, err := factor(rt, "y", y, vars)
	if err != nil {
		return 0, err
	}
	if err := mustFit("x", a.shape, "y", b.shape); err != nil {
		return 0, err
	}
	kind := expr.Common(expr.Common(a.kind, b.kind), spec.Int64)
	if to := resultKind[T](rt); to.IsFloat() {
		kind = expr.Common(kind, to)
	} else if a.kind == spec.Uint32 && b.kind == spec.Uint32 {
		kind = spec.Uint64
	}
	code := fmt.Sprintf("(%v)(%s) * (%[1]v)(%[3]s)", kind, codeA, codeB)
	products, err := sourceOf(rt, "", Expression{code, vars}, target{shape: &a.shape})
	if err != nil {
		return 0, err
	}
	return reduceSource[T](rt, products, OpSum)
}

// factor checks a source, and returns it as code whose variables it has added to vars, with name before their own.
func factor(rt *oclrun.Runtime, name string, v any, vars Vars) (source, string, error) {
	s, err := sourceOf(rt, name, v, target{})
	if err != nil {
		return s, "", err
	}
	values := Vars{}
	for _, v := range s.vars {
		if values[v.name] = v.number; v.isArray() {
			values[v.name] = v.array
		}
	}
	return s, expr.Rename(s.code, func(old string) string {
		value, isVariable := values[old]
		if !isVariable {
			return old
		}
		vars[name+"_"+old] = value
		return name + "_" + old
	}), nil
}

func reduceAll[T Number](function string, rt *oclrun.Runtime, v any, op Op) (_ T, err error) {
	defer annotate(function, &err)
	src, err := sourceOf(rt, "src", v, target{})
	if err != nil {
		return 0, err
	}
	return reduceSource[T](rt, src, op)
}

// resultKind returns the kind in which the device delivers a T.
func resultKind[T Number](rt *oclrun.Runtime) spec.Kind {
	if kindFor[T]() == spec.Float64 {
		return widestFloat(rt)
	}
	return kindFor[T]()
}

func reduceSource[T Number](rt *oclrun.Runtime, src source, op Op) (T, error) {
	all, kind := layout{lines: 1, length: src.n}, resultKind[T](rt)
	if op == OpSum && src.kind.IsFloat() && expr.Common(src.kind, kind) == kind && src.n <= reducePiece(rt, src) {
		return sumAtOnce[T](rt, pass{layout: all, src: src}, kind)
	}
	result := []T{0}
	if err := reduceLines(rt, array{shape: shape{n: 1}, kind: kind, flat: reflect.ValueOf(result)}, src, all, op); err != nil {
		return 0, err
	}
	return result[0], nil
}

// sumAtOnce adds floats with one launch: the host adds the parts in less time than a second launch takes.
func sumAtOnce[T Number](rt *oclrun.Runtime, p pass, kind spec.Kind) (T, error) {
	r, err := newReducer(rt, OpSum, p.src, p.layout, kind)
	if err != nil {
		return 0, err
	}
	parts := make([]T, r.divide(p.layout).parts)
	if err := r.launch(p, sliceArray(reflect.ValueOf(parts)).writeOnly(), 0, 0); err != nil {
		return 0, err
	}
	for n := len(parts); n > 1; n -= n / 2 {
		for i := range n / 2 {
			parts[i] += parts[n-1-i]
		}
	}
	return parts[0], nil
}

// ReduceRows sets each element of dst to what op makes of a row of src. A source that is not a gonum matrix, nor an
// Expression of one, counts as a row-major matrix with a row for each element of dst. An empty *mat.VecDense takes the
// length that a matrix calls for.
func ReduceRows(rt *oclrun.Runtime, dst, src any, op Op) (err error) {
	defer annotate("ReduceRows", &err)
	return reduceAlong(rt, dst, src, op, false)
}

// ReduceCols is [ReduceRows] for the columns.
func ReduceCols(rt *oclrun.Runtime, dst, src any, op Op) (err error) {
	defer annotate("ReduceCols", &err)
	return reduceAlong(rt, dst, src, op, true)
}

func reduceAlong(rt *oclrun.Runtime, dst, v any, op Op, columns bool) error {
	to, err := outputOf(rt, "dst", dst)
	if err != nil {
		return err
	}
	src, err := sourceOf(rt, "src", v, target{kind: to.kind})
	if err != nil {
		return err
	}
	lines, noun := src.rows, "rows"
	if columns {
		lines, noun = src.cols, "columns"
	}
	return into(rt, dst, shape{n: lines}, func(to array) error {
		switch {
		case to.rows > 1 && to.cols > 1:
			return fmt.Errorf("dst has %v; pass a vector", to.shape)
		case lines != 0 && lines != to.n:
			return fmt.Errorf("src has %v, and dst has %d; give it one for each of the %d %s", src.shape, to.n, lines, noun)
		case to.n == 0 && src.n == 0: // no line is too short, but op must suit the types
			_, err := newReducer(rt, op, src, layout{length: fewest[OpVariance]}, to.kind)
			return err
		case to.n == 0 || src.n%to.n != 0:
			return fmt.Errorf("the %v of src do not make %d %s, one for each element of dst", src.shape, to.n, noun)
		case columns && to.n > 1:
			return reduceLines(rt, to, src, layout{to.n, src.n / to.n, true}, op)
		}
		return reduceRows(rt, to, src, op)
	})
}

// reduceRows works on a band of rows at a time, so that the source and the states take little memory.
func reduceRows(rt *oclrun.Runtime, dst array, src source, op Op) (err error) {
	const bytesOfRow = 64 // twice a row's state and mean
	length := src.n / dst.n
	band := max(min(reducePiece(rt, src)/max(length, 1), min(reducePieceBytes, moverOf(rt).Limit/2)/bytesOfRow), 1)
	if band > alignment {
		band -= band % alignment
	}
	if band < dst.n {
		var copies scratch
		defer copies.free(&err)
		if src, err = src.apartFrom(rt, dst.overlaps, &copies); err != nil {
			return err
		}
	}
	for lo, hi := range pieces(dst.n, 1, band) {
		to, err := dst.slice(lo, hi)
		if err != nil {
			return err
		}
		from, err := src.slice(lo*length, hi*length)
		if err != nil {
			return err
		}
		if err := reduceLines(rt, to, from, layout{lines: to.n, length: length}, op); err != nil {
			return err
		}
	}
	return nil
}
