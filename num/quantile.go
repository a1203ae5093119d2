package num

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/compiled"
	"github.com/oclrun/oclrun/internal/compute/sorting"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/spec"
)

// Quantile sets dst[i] to the quantile q[i], from 0 to 1, of all the source's elements: 0.5 gives the median. As in NumPy, that is
// the value at the place q[i]*(n-1) among the n sorted elements, interpolated linearly, and every result is NaN if an element is.
// dst holds floats, and an empty *mat.VecDense takes its length. The interpolation is done in float64.
//
// For up to 15 quantiles it reads a long source a few times, and takes at most 1 MiB of scratch memory. For more, and for a short source,
// it sorts a copy, which takes the memory that [Unique] does.
func Quantile(rt *oclrun.Runtime, dst, src any, q []float64) error {
	return do(rt, "Quantile", func(op operation) error {
		out, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		x, err := op.source("src", src, target{kind: out.Kind})
		if err != nil {
			return err
		}
		return op.into(dst, out, compute.Shape{N: len(q)}, func(out compute.Array) error {
			if err := checkQuantiles(out, x.N, q); err != nil || len(q) == 0 {
				return err
			}
			results, err := sorting.Quantiles(op.Op, x, q)
			if err != nil {
				return err
			}
			if out.Kind == spec.Float64 {
				return compiled.Assign(op.Op, out, compute.ArrayOf(results).AsSource())
			}
			narrow := make([]float32, len(q))
			for i, result := range results {
				narrow[i] = float32(result)
			}
			return compiled.Assign(op.Op, out, compute.ArrayOf(narrow).AsSource())
		})
	})
}

func checkQuantiles(dst compute.Array, n int, q []float64) error {
	for i, q := range q {
		if !(q >= 0 && q <= 1) {
			return fmt.Errorf("q[%d] is %v; a quantile is from 0 to 1, so divide a percentile by 100", i, q)
		}
	}
	switch {
	case !dst.Kind.IsFloat():
		return fmt.Errorf("dst holds %v, and a quantile may lie between two elements; pass a dst of floats", match.TypeOf(dst.Kind))
	case dst.N != len(q):
		return fmt.Errorf("dst has %d elements and q has %d; they must have one length", dst.N, len(q))
	case n == 0 && len(q) > 0:
		return errors.New("src is empty, and has no quantiles; pass at least one element")
	}
	return nil
}
