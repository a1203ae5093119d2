package num

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/scan"
	"github.com/oclrun/oclrun/internal/match"
)

// CumSum sets each element of dst to the sum of the source's elements up to and including that one. dst may be src,
// and an empty *mat.Dense or *mat.VecDense takes its shape.
//
// It adds in dst's type, or in float64 if src has that. Integers wrap around as in Go, so small ones may want a wider dst.
// Floats are added in a fixed tree, which gives the same result on every run and a smaller error than a loop does.
func CumSum(rt *oclrun.Runtime, dst, src any) error {
	return do(rt, "CumSum", func(op operation) error {
		out, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		terms, err := op.source("src", src, targetOf(out))
		switch {
		case err != nil:
			return err
		case terms.Kind.IsFloat() && !out.Kind.IsFloat():
			return fmt.Errorf("dst holds %v, which cannot take sums of %v; pass a dst of floats, or round the terms, as in "+
				`Expr("(long)round(x)", vars)`, match.TypeOf(out.Kind), match.TypeOf(terms.Kind))
		}
		return op.into(dst, out, terms.Shape, func(out compute.Array) error {
			if err := mustFit("dst", out.Shape, "src", terms.Shape); err != nil || out.N == 0 {
				return err
			}
			p := op.NewPipeline(out.N, 0)
			scan.CumSum(p, out, terms)
			return p.Err
		})
	})
}
