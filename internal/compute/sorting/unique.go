package sorting

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/compute"
)

// sortedCopy admits the operation, and returns the elements of src in ascending order, in scratch memory.
func sortedCopy(op compute.Op, src compute.Source) (*compute.Pipeline, compute.Array) {
	j := ascending(compute.Array{}, src)
	p := op.NewPipeline(src.N, src.N*compute.SizeOf(src.Kind)+j.scratch(op.Device))
	if j.Values = p.NewArray(src.Kind, src.N); p.Err == nil {
		j.run(p)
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
	r := newRuns(p, Job{Indices: counts, Src: sorted.AsSource(), Cols: src.N}, uniqueFamily, 1)
	tallies, earlier := make([]uint32, 2*r.runs), make([]uint64, 2*r.runs+2)
	hasCounts := counts.Data.Elem != nil
	hasRoom := func(a compute.Array) bool { return a.OnDevice() && a.N >= src.N }
	if r.runs == 1 && hasRoom(values) && (!hasCounts || hasRoom(counts)) {
		// Nothing need be known beforehand, which saves a short call a launch and a wait.
		r.eachRun("unique_store", func(c compute.Call) compute.Call {
			return c.Array(values).Array(counts).Ints(wanted(counts)).Array(compute.ArrayOf(earlier))
		})
		return int(earlier[2]), p.Err
	}
	r.eachRun("unique_tally", func(c compute.Call) compute.Call { return c.Output(compute.ArrayOf(tallies)) })
	n, last := 0, 0
	for run := range r.runs {
		if heads := int(tallies[2*run]); heads > 0 {
			n, last = n+heads, run*r.span+int(tallies[2*run+1])
		}
		earlier[2*run+2], earlier[2*run+3] = uint64(n), uint64(last)
	}
	switch {
	case p.Err != nil:
		return 0, p.Err
	case n > values.N:
		return n, fmt.Errorf("there are %d distinct elements, and values has room for %d; pass a longer one", n, values.N)
	case hasCounts && n > counts.N:
		return n, fmt.Errorf("there are %d distinct elements, and counts has room for %d; pass a longer one", n, counts.N)
	}
	r.eachRun("unique_store", func(c compute.Call) compute.Call {
		return c.Front(values, n).Front(counts, n).Ints(wanted(counts)).Array(compute.ArrayOf(earlier))
	})
	return n, p.Err
}
