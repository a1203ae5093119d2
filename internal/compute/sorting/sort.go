package sorting

import (
	"cmp"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/spec"
)

// A Job asks for the first Keep elements of each row of Src, in a stable order.
type Job struct {
	// Values has the source's kind, and Indices count within a row. They do not overlap, and one may be the zero array.
	Values, Indices compute.Array
	Src             compute.Source // not empty
	Cols, Keep      int
	Descending      bool
}

// Run admits the operation, and does the job.
func (j Job) Run(op compute.Op) error {
	p := op.NewPipeline(j.Src.N, j.scratch(op.Device))
	j.run(p)
	return p.Err
}

func (j Job) run(p *compute.Pipeline) {
	switch {
	case j.keepsFew(p.Scheme):
		j.bySearching(p, compute.Array{})
	case j.compares(p.Op.Device):
		j.byComparing(p)
	case j.Keep < j.Cols:
		j.bySelecting(p)
	case j.Indices.N > 0:
		j.byWords(p)
	default:
		j.byDigits(p)
	}
}

// scratch returns the most bytes that the job takes, besides its tables and a copy of each operand.
func (j Job) scratch(d compute.Device) int {
	size, kept := compute.SizeOf(j.Src.Kind), j.rows()*j.Keep
	switch {
	case j.keepsFew(d.Scheme()): // each search leaves less than half as much as the one before it
		return 2 * j.topRuns(d) * kept * (size + 8)
	case j.compares(d) && j.Cols <= compareTile(d.Scheme()):
		return 0
	case j.compares(d):
		return (size + 2*wanted(j.Indices)) * j.Src.N
	case j.Keep < j.Cols:
		j.Src.N, j.Cols = kept, j.Keep
		return kept*size + 2*8*j.Indices.N + j.scratch(d)
	}
	return kept * max(size, compute.SizeOf(j.indexKind()))
}

func (j Job) rows() int { return j.Src.N / j.Cols }

func (j Job) order() order { return order{j.Src.Kind, j.Descending} }

// indexKind is int64 for a job without indices, which then shares its kernels with most that have them.
func (j Job) indexKind() spec.Kind { return cmp.Or(j.Indices.Kind, spec.Int64) }

func (j Job) program(p *compute.Pipeline, f family) program {
	return program{f, j.order(), p.Scheme, p.Op.Text(&j.Src, "SRC"), j.indexKind(), p.PlaceKind(j.Cols)}
}

// wanted tells a kernel whether it is to write a result.
func wanted(a compute.Array) int { return compute.Flag(a.N > 0) }

// ascending returns the job of sorting all of src into dst.
func ascending(dst compute.Array, src compute.Source) Job {
	return Job{Values: dst, Src: src, Cols: src.N, Keep: src.N}
}

// Sort admits the operation, and puts x in ascending order where it is.
func Sort(op compute.Op, x compute.Array) error {
	j := ascending(x, x.AsSource())
	if j.compares(op.Device) {
		return j.Run(op)
	}
	p := op.NewPipeline(x.N, x.Bytes())
	spare, r := p.NewLike(x), newRadix(p, j, x.Kind, j.order())
	sorted, _ := r.sort(p.Resident(x), spare, 0, j.order().bits())
	p.Deliver(x, sorted)
	return p.Err
}
