package num

import (
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/scan"
	"github.com/oclrun/oclrun/spec"
)

// Filter copies to the front of dst, in order, the elements of the source src at which the source keep is not zero, and
// returns how many they are. They are converted as by [Eval]. The rest of dst stays as it is, and dst may be src.
// If dst is too short for them, it is not changed, and their number is returned with an error.
//
//	n, err := num.Filter(rt, dst, x, num.Expr("x > 0", num.Vars{"x": x}))
//
// keep may be a []bool too. With Expr("i", nil) for src, Filter finds the indices.
func Filter(rt *oclrun.Runtime, dst, src, keep any) (n int, err error) {
	err = do(rt, "Filter", func(op operation) error {
		out, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		values, mask, err := op.filterSources(out.Kind, src, keep)
		if err != nil || values.N == 0 {
			return err
		}
		p := op.NewPipeline(values.N, 0)
		n = scan.Filter(p, out, values, mask)
		return p.Err
	})
	return n, err
}

// filterSources checks Filter's sources. One that names no array takes the other's length.
func (op operation) filterSources(dst spec.Kind, src, keep any) (values, mask compute.Source, err error) {
	if values, err = op.source("src", src, target{kind: dst, shaped: true}); err != nil {
		return values, mask, err
	}
	if flags, ok := keep.([]bool); ok {
		keep = asNumbers(flags)
	}
	to := target{shape: values.Shape, shaped: slices.ContainsFunc(values.Vars, compute.Variable.IsArray)}
	if mask, err = op.source("keep", keep, to); err != nil {
		return values, mask, err
	}
	if !to.shaped {
		values.Shape = mask.Shape
	}
	return values.As(dst), mask, mustFit("src", values.Shape, "keep", mask.Shape)
}

func asNumbers(flags []bool) []int32 {
	numbers := make([]int32, len(flags))
	for i, flag := range flags {
		if flag {
			numbers[i] = 1
		}
	}
	return numbers
}
