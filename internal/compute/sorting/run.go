package sorting

import (
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
)

// runStep is the elements that a GPU's work-group reads at a time.
const runStep = 8 * compute.LargestGroup

// rowRuns are the rows of a source, each cut into so many runs of span elements, for the kernels that use run.cl.
type rowRuns struct {
	*compute.Pipeline
	program
	src                    compute.Source
	rows, cols, runs, span int
}

// newRuns cuts a job's source into runs of at least so many steps.
func newRuns(p *compute.Pipeline, j Job, f family, steps int) rowRuns {
	span := min(max(grid.CeilDiv(j.Src.N, 16*p.Op.ComputeUnits*runStep), steps)*runStep, 1<<30)
	return rowRuns{p, j.program(p, f), j.Src.MapArrays(p.Resident), j.rows(), j.Cols, grid.CeilDiv(j.Cols, span), span}
}

// eachRun launches a kernel that ends with RUN_PARAMS.
func (r *rowRuns) eachRun(name string, args func(compute.Call) compute.Call) {
	r.Launch(compute.KernelOf(r.Pipeline, r.program, name), r.Groups(r.rows*r.runs), func(c compute.Call) compute.Call {
		return args(c).Ints(r.cols, r.runs, r.span).Source(&r.src)
	})
}
