package sorting

import (
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
)

const (
	mostKept = 1024     // the most elements that a search keeps of a row: half of a GPU's tile
	topRun   = 32 << 10 // the longest run that is not worth cutting up
)

// keepsFew reports whether the job keeps so small a part of each row that it is best searched for. A GPU gives a run a whole
// work-group, so it sorts very short rows instead.
func (j Job) keepsFew(s compute.Scheme) bool {
	return j.Keep <= min(mostKept, j.Cols/8) && (!s.Tiled || j.Cols > 2*compute.LargestGroup)
}

// topRuns returns the number of runs to cut each row into. They keep the device busy, and leave little for the next search.
func (j Job) topRuns(d compute.Device) int {
	if j.Cols <= topRun {
		return 1
	}
	span := max(j.Src.N/(8*d.ComputeUnits), int(math.Sqrt(float64(j.Cols)*float64(j.Keep))), 4096)
	if d.Scheme().Tiled {
		return grid.CeilDiv(j.Cols, min(span, topRun))
	}
	return grid.CeilDiv(j.Cols, min(max(span, topRun), 1<<30))
}

// bySearching finds the first elements of each run, and then the first of those. labels, unless it is the zero array, has the
// indices that the source's elements stand for.
func (j Job) bySearching(p *compute.Pipeline, labels compute.Array) {
	search, runs, found := compute.KernelOf(p, j.program(p, topFamily), "top_of_runs"), j.topRuns(p.Op.Device), j
	if n := j.rows() * runs * j.Keep; runs > 1 {
		if found.Values = p.NewArray(j.Src.Kind, n); j.Indices.N > 0 {
			found.Indices = p.NewArray(j.Indices.Kind, n)
		}
	}
	p.Launch(search, p.Groups(j.rows()*runs), func(c compute.Call) compute.Call {
		return found.results(c.Output(found.Values).Output(found.Indices)).Array(labels).Ints(wanted(labels), j.Cols, runs).Source(&j.Src)
	})
	if runs > 1 && p.Err == nil {
		j.Src, j.Cols = found.Values.AsSource(), runs*j.Keep
		j.bySearching(p, found.Indices)
	}
}
