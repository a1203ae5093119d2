package sorting

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

const (
	maxTargets  = 32      // of a row: a bit of a word for each
	maxCounters = 6 << 10 // in a work-group's local memory
)

// A selection finds the keys that have given ranks in each row, without moving any element. It reads the source once for each
// digit of the keys.
type selection struct {
	rowRuns
	least compute.Array // for each run
}

func newSelection(p *compute.Pipeline, j Job) *selection {
	r := newRuns(p, j, selectFamily, 2)
	return &selection{r, p.NewArray(spec.Uint32, r.rows*r.runs)}
}

// find takes up to maxTargets ascending ranks. For each row and rank it stores two uint64s in found: the key, and how many
// of the elements with that key come before the one with the rank.
func (s *selection) find(found compute.Array, ranks []int) {
	var vectors [2][maxTargets / 2]uint64
	for t, rank := range ranks {
		vectors[t/len(vectors[0])][t%len(vectors[0])] = uint64(rank)
	}
	perRow, copies := len(ranks), s.cols>>31+compute.SizeOf(s.place)/4
	// These are the bits of the first digit, for which all the targets share one set of bins, and of each later one. The counts
	// of a short row must take less memory than the row does.
	first := min(11, max(bits.Len(uint(s.cols))-5, 7))
	later := min(first, bits.Len(uint(maxCounters/perRow))-1)
	perPass := s.rows * copies * max(1<<first, perRow<<later)
	counts := s.NewArray(spec.Uint32, (1+grid.CeilDiv(s.bits()-first, later))*perPass)
	targets, next := s.NewArray(spec.Uint64, found.N), s.NewArray(spec.Uint64, found.N)
	s.Launch(compute.KernelOf(s.Pipeline, s.program, "select_start"), s.Op.EachOf(counts.N), func(c compute.Call) compute.Call {
		return c.Array(counts).Ints(counts.N).Array(targets).Ints(s.rows*perRow, perRow).Values(vectors[0], vectors[1])
	})
	for shift, width, sets, skip := s.bits()-first, first, 1, 0; width > 0; shift, sets, skip = shift-width, perRow, skip+perPass {
		s.eachRun("select_count", func(c compute.Call) compute.Call {
			c.Array(counts).Ints(skip, copies).Values(ocl.Local(sets<<width, ocl.Uint32))
			return c.Array(s.least).Array(targets).Ints(sets, shift, width)
		})
		if shift == 0 {
			next = found
		}
		s.Launch(compute.KernelOf(s.Pipeline, s.program, "select_choose"), s.Groups(s.rows*perRow), func(c compute.Call) compute.Call {
			return c.Output(next).Array(counts).Ints(skip, copies).Array(targets).Ints(perRow, sets, shift, 1<<width)
		})
		targets, next, width = next, targets, min(later, shift)
	}
}

// bySelecting gathers the elements that are kept, and sorts only those.
func (j Job) bySelecting(p *compute.Pipeline) {
	s, n := newSelection(p, j), j.rows()*j.Keep
	relabel := compute.KernelOf(p, s.program, "gather_indices")
	last, tallies, kept := p.NewArray(spec.Uint64, 2*s.rows), p.NewArray(s.place, 2*s.rows*s.runs), p.NewArray(j.Src.Kind, n)
	var chosen, places compute.Array
	if j.Indices.N > 0 {
		chosen, places = p.NewArray(s.place, n), p.NewArray(j.Indices.Kind, n)
	}
	s.find(last, []int{j.Keep - 1})
	s.eachRun("gather_tally", func(c compute.Call) compute.Call { return c.Array(tallies).Array(s.least).Array(last) })
	s.eachRun("gather_store", func(c compute.Call) compute.Call {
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
