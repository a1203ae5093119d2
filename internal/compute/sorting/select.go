package sorting

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

const (
	maxTargets  = 16      // of a row, which a kernel takes as one vector
	maxCounters = 6 << 10 // in a work-group's local memory
	selectStep  = 8 * compute.LargestGroup
)

// A selection finds the keys that have given ranks in each row, without moving any element. It reads the source once for each
// digit of the keys.
type selection struct {
	*compute.Pipeline
	program
	src                    compute.Source
	rows, cols, runs, span int
	least                  compute.Array // for each run
}

func newSelection(p *compute.Pipeline, j Job) *selection {
	s := &selection{Pipeline: p, program: j.program(p, selectFamily), src: j.Src.MapArrays(p.Resident), rows: j.rows(), cols: j.Cols}
	s.span = min(max(compute.CeilDiv(j.Src.N, 16*p.Op.ComputeUnits*selectStep), 4)*selectStep, 1<<30)
	s.runs = compute.CeilDiv(s.cols, s.span)
	s.least = p.NewArray(spec.Uint32, s.rows*s.runs)
	return s
}

// eachRun launches a kernel that ends with RUN_PARAMS.
func (s *selection) eachRun(name string, args func(compute.Call) compute.Call) {
	s.Launch(compute.KernelOf(s.Pipeline, s.program, name), s.Groups(s.rows*s.runs), func(c compute.Call) compute.Call {
		return args(c).Ints(s.cols, s.runs, s.span).Source(&s.src)
	})
}

// find takes up to maxTargets ascending ranks. For each row and rank it stores two uint64s in found: the key, and how many
// of the elements with that key come before the one with the rank.
func (s *selection) find(found compute.Array, ranks []int) {
	var vector [maxTargets]uint64
	for t, rank := range ranks {
		vector[t] = uint64(rank)
	}
	// The counts of a short row must take less memory than the row does.
	some, copies := len(ranks), s.cols>>31+compute.SizeOf(s.place)/4
	width := min(11, bits.Len(uint(maxCounters/some))-1, max(bits.Len(uint(s.cols))-5, 7))
	perPass := s.rows * copies * some << width
	counts := s.NewArray(spec.Uint32, compute.CeilDiv(s.bits(), width)*perPass)
	targets, next := s.NewArray(spec.Uint64, found.N), s.NewArray(spec.Uint64, found.N)
	s.Launch(compute.KernelOf(s.Pipeline, s.program, "select_start"), s.Op.EachOf(counts.N), func(c compute.Call) compute.Call {
		return c.Array(counts).Ints(counts.N).Array(targets).Ints(s.rows*some, some).Values(vector)
	})
	for top, skip := s.bits(), 0; top > 0; top, skip = top-width, skip+perPass {
		shift := max(top-width, 0)
		bins := 1 << (top - shift)
		s.eachRun("select_count", func(c compute.Call) compute.Call {
			return c.Array(counts).Ints(skip, copies).Values(ocl.Local(some*bins, ocl.Uint32)).Array(s.least).Array(targets).Ints(some, shift, bins)
		})
		if shift == 0 {
			next = found
		}
		s.Launch(compute.KernelOf(s.Pipeline, s.program, "select_choose"), s.Groups(s.rows*some), func(c compute.Call) compute.Call {
			return c.Output(next).Array(counts).Ints(skip, copies).Array(targets).Ints(some, shift, bins)
		})
		targets, next = next, targets
	}
}

// bySelecting gathers the elements that are kept, and sorts only those.
func (j Job) bySelecting(p *compute.Pipeline) {
	s, n := newSelection(p, j), j.rows()*j.Keep
	relabel := compute.KernelOf(p, s.program, "topk_indices")
	last, tallies, kept := p.NewArray(spec.Uint64, 2*s.rows), p.NewArray(s.place, 2*s.rows*s.runs), p.NewArray(j.Src.Kind, n)
	var chosen, places compute.Array
	if j.Indices.N > 0 {
		chosen, places = p.NewArray(s.place, n), p.NewArray(j.Indices.Kind, n)
	}
	s.find(last, []int{j.Keep - 1})
	s.eachRun("topk_tally", func(c compute.Call) compute.Call { return c.Array(tallies).Array(s.least).Array(last) })
	s.eachRun("topk_gather", func(c compute.Call) compute.Call {
		return c.Array(kept).Array(chosen).Ints(wanted(chosen), j.Keep).Array(tallies).Array(last)
	})
	if p.Err != nil {
		return
	}
	Job{j.Values, places, kept.AsSource(), j.Keep, j.Keep, j.Descending}.run(p)
	if j.Indices.N > 0 {
		p.Launch(relabel, p.Op.EachOf(n), func(c compute.Call) compute.Call {
			return c.Output(j.Indices).Array(places).Array(chosen).Ints(n, j.Keep)
		})
	}
}
