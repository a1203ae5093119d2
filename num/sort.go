package num

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/sorting"
	"github.com/oclrun/oclrun/internal/match"
)

// Sort puts the elements of the array x in ascending order, as slices.Sort does: NaNs come first, and the two zeros are
// equal. Equal elements keep their order and their bits. It takes scratch memory for one more copy of x.
func Sort(rt *oclrun.Runtime, x any) error {
	return do(rt, "Sort", func(op operation) error {
		a, err := op.output("x", x)
		if err != nil || a.N < 2 {
			return err
		}
		p := op.NewPipeline(a.N, a.Bytes())
		sorting.Sort(p, a)
		return p.Err
	})
}

// ArgSort sets dst, an array of integers, to the indices of the source's elements in the order that [Sort] would give
// them: src[dst[0]] is the least, and the indices of equal elements ascend. It takes scratch memory for one more copy of
// dst. For a long source, indices of 64 bits are faster than those of 32.
func ArgSort(rt *oclrun.Runtime, dst, src any) error {
	return do(rt, "ArgSort", func(op operation) error {
		out, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		keys, err := op.source("src", src, target{shape: out.Shape, shaped: true})
		if err == nil {
			err = checkIndices(out, keys.N)
		}
		if err != nil || out.N == 0 {
			return err
		}
		p, words := op.NewPipeline(out.N, out.Bytes()), out
		if !p.Op.Reaches(out) || keys.Reads(out.Overlaps) {
			words = p.NewLike(out)
		}
		sorting.ArgSort(p, words, keys.MapArrays(p.Resident))
		p.Deliver(out, words)
		return p.Err
	})
}

// checkIndices returns an error unless dst can take the indices of n elements.
func checkIndices(dst compute.Array, n int) error {
	switch {
	case dst.Kind.IsFloat():
		return fmt.Errorf("dst holds %v, and indices are integers; pass an []int, or a Buffer of integers", match.TypeOf(dst.Kind))
	case dst.N != n:
		return fmt.Errorf("dst has %d elements and src has %d; they must have one length", dst.N, n)
	case compute.SizeOf(dst.Kind) == 4 && uint64(n) > 1<<31:
		return fmt.Errorf("dst holds %v, which is too narrow for %d indices; use int64", match.TypeOf(dst.Kind), n)
	}
	return nil
}
