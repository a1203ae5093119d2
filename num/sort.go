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
		return sorting.Sort(op.Op, a)
	})
}

// ArgSort sets dst, an array of integers, to the indices of the source's elements in the order that [Sort] would give
// them: src[dst[0]] is the least, and the indices of equal elements ascend. It takes scratch memory for one more copy of
// dst, or on a GPU, if the source is short, for about one of that. For a long source, indices of 64 bits are faster than those of 32.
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
		return sorting.Job{Indices: out, Src: keys, Cols: out.N, Keep: out.N}.Run(op.Op)
	})
}

// checkIndices returns an error unless dst can take the indices of n elements.
func checkIndices(dst compute.Array, n int) error {
	err := checkWidth("dst", dst, n)
	if err == nil && dst.N != n {
		return fmt.Errorf("dst has %d elements and src has %d; they must have one length", dst.N, n)
	}
	return err
}

// checkWidth returns an error unless a named array holds integers, and can take those below n.
func checkWidth(name string, a compute.Array, n int) error {
	switch {
	case a.Kind.IsFloat():
		return fmt.Errorf("%s holds %v, and is to get integers; pass an []int, or a Buffer of integers", name, match.TypeOf(a.Kind))
	case compute.SizeOf(a.Kind) == 4 && uint64(n) > 1<<31:
		return fmt.Errorf("%s holds %v, which is too narrow for numbers up to %d; use int64", name, match.TypeOf(a.Kind), n-1)
	}
	return nil
}
