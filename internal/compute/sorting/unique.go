package sorting

import (
	"cmp"
	"fmt"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/scan"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/spec"
)

// sortedCopy admits the operation, and returns the elements of src in ascending order. They are all the scratch memory that it keeps.
func sortedCopy(op compute.Op, src compute.Source) (*compute.Pipeline, compute.Array) {
	j := ascending(compute.Array{}, src)
	p := op.NewPipeline(src.N, src.N*compute.SizeOf(src.Kind)+j.scratch(op.Device))
	if j.Values = p.NewArray(src.Kind, src.N); p.Err == nil {
		mark := op.Mark()
		j.run(p)
		if p.Err == nil && op.Mark() > mark {
			p.Err = op.Free(mark)
		}
	}
	return p, j.Values
}

// Unique admits the operation, stores the distinct elements of src in ascending order, and returns their number. src is not
// empty, and has the kind of values. counts may be the zero array.
func Unique(op compute.Op, values, counts compute.Array, src compute.Source) (int, error) {
	p, sorted := sortedCopy(op, src)
	if p.Err != nil {
		return 0, p.Err
	}
	x := sorted.AsSource()
	store := compute.KernelOf(p, newProgram(p, uniqueFamily, &x, false, cmp.Or(counts.Kind, spec.Int64), x.N), "unique_store")
	starts := scan.Where(p, x, starter{order{kind: x.Kind}, op.Text(&x, "X")}.loader(op))
	n := starts.N
	switch hasCounts := counts.Data.Elem != nil; {
	case p.Err != nil:
		return 0, p.Err
	case n > values.N:
		return n, fmt.Errorf("there are %d distinct elements, and values has room for %d; pass a longer one", n, values.N)
	case hasCounts && n > counts.N:
		return n, fmt.Errorf("there are %d distinct elements, and counts has room for %d; pass a longer one", n, counts.N)
	}
	p.Launch(store, op.EachOf(n), func(c compute.Call) compute.Call {
		return c.Front(values, n).Front(counts, n).Ints(wanted(counts)).Array(starts).Ints(n, x.N).Source(&x)
	})
	return n, p.Err
}

// A starter is all that the loader depends on which tells whether a sorted element differs from the one before it.
type starter struct {
	order
	elements string // the loader X
}

func (s starter) loader(op compute.Op) string {
	loader, _ := engine.Memo(op.Operation, s, func(s starter) (string, error) { // which cannot fail
		return compute.Join(s.macros(), s.elements, text("key"), text("unique_starts")), nil
	})
	return loader
}
