package num

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/sorting"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/spec"
)

// SortRows sorts the source along its last axis, in the order of [Sort]: each row of a matrix, or all of a flat array. values gets the
// elements, and indices, an array of integers, the place that each had in its row. Either may be nil. They have the source's
// shape, or are flat and as long, and an empty gonum value takes the shape. values may be src. It holds the source's type, or
// one that holds all of that type's values.
//
// Rows of up to 1024 elements take no scratch memory. Longer ones take at most two more copies of the operands.
func SortRows(rt *oclrun.Runtime, values, indices, src any) error {
	return do(rt, "SortRows", func(op operation) error {
		return op.sortRows(values, indices, src, false, func(cols int) (int, error) { return cols, nil })
	})
}

// TopK finds the k greatest elements along the source's last axis, and stores them greatest first. Of equal elements the one with the
// lower index comes first, and NaNs count as least. The operands are those of [SortRows], but values and indices have k
// elements for each row. For the k least, pass Expr("-x", vars), or for integers Expr("~x", vars).
//
// It reads a long row once, or for a k above 1024 a few times, and does not sort it. It takes at most two more copies of the operands
// as scratch memory, and for long rows and a small k very little.
func TopK(rt *oclrun.Runtime, values, indices, src any, k int) error {
	return do(rt, "TopK", func(op operation) error {
		return op.sortRows(values, indices, src, true, func(cols int) (int, error) {
			if k < 0 || k > cols {
				return 0, fmt.Errorf("k is %d, and must be from 0 to %d, the length of src's last axis", k, cols)
			}
			return k, nil
		})
	})
}

func (op operation) sortRows(values, indices, src any, descending bool, keep func(cols int) (int, error)) (err error) {
	if values == nil && indices == nil {
		return errors.New("values and indices are both nil; pass at least one")
	}
	j := sorting.Job{Descending: descending}
	if j.Values, j.Indices, j.Src, err = op.tableOperands(values, "indices", indices, src); err != nil {
		return err
	}
	if j.Cols, err = lastAxis(src, j.Src); err != nil {
		return err
	}
	if j.Keep, err = keep(j.Cols); err != nil {
		return err
	}
	rows := j.Src.N / max(j.Cols, 1)
	result := compute.Shape{N: rows * j.Keep, Rows: rows, Cols: j.Keep}
	if _, isVector := values.(*mat.VecDense); isVector || rows == 1 && j.Src.Rows == 0 {
		result.Rows, result.Cols = 0, 0
	}
	if indices != nil {
		if err := errors.Join(checkWidth("indices", j.Indices, j.Cols), mustFit("indices", j.Indices.Shape, "the result", result)); err != nil {
			return err
		}
	}
	return op.into(values, j.Values, result, func(out compute.Array) error {
		if err := mustFit("values", out.Shape, "the result", result); err != nil && values != nil {
			return err
		}
		if j.Values = out; result.N == 0 {
			return nil
		}
		return j.Run(op.Op)
	})
}

// Unique stores the distinct elements of the source at the front of values, in ascending order, and returns how many they are.
// counts, an array of integers or nil, gets how often each occurs. The rest of both stays as it is. If either is too short, nothing is
// changed, and the number is returned with an error. values may be src, and has a type as for [SortRows].
//
// All NaNs count as one element, which comes first, and so do the two zeros. Of such elements, values gets the first in src.
// It takes scratch memory for two copies of the source's elements.
func Unique(rt *oclrun.Runtime, values, counts, src any) (n int, err error) {
	err = do(rt, "Unique", func(op operation) error {
		if values == nil {
			return errors.New("values is nil; pass an array with room for the distinct elements")
		}
		out, times, x, err := op.tableOperands(values, "counts", counts, src)
		if err == nil && counts != nil {
			err = checkWidth("counts", times, x.N+1)
		}
		if err == nil && x.N > 0 {
			n, err = sorting.Unique(op.Op, out, times, x)
		}
		return err
	})
	return n, err
}

// tableOperands checks a source, an array for its elements and a named one for integers. An array that is nil stays the zero array.
func (op operation) tableOperands(values any, name string, integers, src any) (v, i compute.Array, x compute.Source, err error) {
	if values != nil {
		v, err = op.output("values", values)
	}
	if err == nil && integers != nil {
		i, err = op.output(name, integers)
	}
	if err == nil {
		x, err = op.source("src", src, target{kind: v.Kind})
	}
	switch {
	case err != nil || values == nil:
	case integers != nil && v.Overlaps(i):
		err = fmt.Errorf("values and %s overlap; give each its own memory", name)
	case !holdsAll(v.Kind, x.Kind):
		err = fmt.Errorf("values holds %v, which cannot take every %v of src; give them one type", match.TypeOf(v.Kind), match.TypeOf(x.Kind))
	default:
		x = x.As(v.Kind)
	}
	return v, i, x, err
}

// holdsAll reports whether every number of the kind from is one of the kind to.
func holdsAll(to, from spec.Kind) bool {
	widens := compute.SizeOf(to) > compute.SizeOf(from)
	return to == from || widens && (to == spec.Float64 || from == spec.Uint32 || from == spec.Int32 && to == spec.Int64)
}

// lastAxis returns the length of the last axis of src, which has been checked as x.
func lastAxis(src any, x compute.Source) (int, error) {
	arrays := []any{src}
	if e, isExpression := src.(Expression); isExpression {
		arrays = arrays[:0]
		for _, v := range x.Vars {
			arrays = append(arrays, e.vars[v.Name])
		}
	}
	cols, known := x.Cols, x.Rows > 0
	for _, a := range arrays {
		if s, isShaped := a.(Shaped); isShaped && s.axes > 1 {
			last := s.dims[s.axes-1]
			if s.transposed {
				last = s.dims[0]
			}
			if known && last != cols {
				return 0, fmt.Errorf("the arrays of src have last axes of %d and %d; give them one shape", cols, last)
			}
			cols, known = last, true
		}
	}
	if !known {
		return x.N, nil
	}
	return cols, nil
}
