// Package spectral finds the eigenvalues of symmetric matrices and the singular values of any, with their vectors.
//
// Both problems take the same three steps. Householder's reflectors reduce the matrix to two diagonals. The bidiagonal matrix's
// singular values are found by dividing and conquering; for a tridiagonal one, those of its Cholesky factor are. The reflectors
// then take the vectors back. The matrices stay on the device, and the host does only what takes O(n log n) time.
// A matrix that is too small to repay those launches goes to gonum instead.
package spectral

import (
	_ "embed"
	"fmt"
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

var (
	//go:embed team.cl
	teamCL string
	//go:embed reduce.cl
	stepsCL string
	//go:embed phases.cl
	phasesCL string
	//go:embed merge.cl
	mergeCL string

	reduceCL = factor.HouseholderCL + stepsCL + phasesCL
)

// A solver adds the steps of one decomposition to a pipeline.
type solver struct{ *factor.Solver }

// newSolver admits the operation, for so many elements of scratch memory.
func newSolver(op compute.Op, kind spec.Kind, elements int) solver {
	const thin = 1 << 18 // for the vectors, and the blocks of products
	return solver{factor.New(op.NewPipeline(0, (elements+elements/4+thin)*compute.SizeOf(kind)), kind)}
}

// A program is all that the source of some kernels depends on.
type program struct {
	text                  *string
	kind                  spec.Kind
	team, lanes, rows     int
	symmetric, waits, ptx bool
}

func (p program) Text() string {
	literal := func(x float64) string { // as bits, since some compilers read every literal as a float
		if p.kind == spec.Float32 {
			return fmt.Sprintf("as_float(%#xu)", math.Float32bits(float32(x)))
		}
		return fmt.Sprintf("as_double(%#xul)", math.Float64bits(x))
	}
	negligible := 0x1p-900
	if p.kind == spec.Float32 {
		negligible = 0x1p-84
	}
	return compute.Join(compute.Defines{
		"T": p.kind, "TEAM": p.team, "W": p.lanes, "ROWS": p.rows, "SYMMETRIC": p.symmetric, "WAITS": p.waits, "PTX": p.ptx,
		"EPSILON": literal(compute.Epsilon(p.kind)), "NEGLIGIBLE": literal(negligible),
	}, teamCL, *p.text)
}

// launch runs so many teams of a program's kernel.
func (s solver) launch(p program, name string, teams int, args func(compute.Call) compute.Call) {
	s.Launch(compute.KernelOf(s.Pipeline, p, name), ocl.Dim(teams*p.team).Group(p.team), args)
}

// send fills the start of scratch memory. It does not wait, so no launch that has been put off may use that memory.
func (s solver) send(to compute.Array, from []float64) {
	if s.Err == nil {
		s.Err = s.Op.Initialize(to.Slice(0, len(from)).Data, s.arrayOf(from).Data.Host)
	}
}

// arrayOf returns x, or a copy of the solver's Kind.
func (s solver) arrayOf(x []float64) compute.Array {
	if s.Kind == spec.Float32 {
		return compute.ArrayOf(convert[float32](x))
	}
	return compute.ArrayOf(x)
}

// fetch waits for the steps so far, and fills to from the start of scratch memory.
func (s solver) fetch(to []float64, from compute.Array) {
	s.receive(to, func(host compute.Array) { s.Deliver(host, from.Slice(0, len(to))) })
}

// receive has fill set an array of the solver's Kind, and leaves its elements in to.
func (s solver) receive(to []float64, fill func(compute.Array)) {
	if s.Kind == spec.Float64 {
		fill(compute.ArrayOf(to))
		return
	}
	narrow := make([]float32, len(to))
	fill(compute.ArrayOf(narrow))
	copy(to, convert[float64](narrow))
}

func convert[To, From float32 | float64](from []From) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}

// rounded returns x as the device would hold it.
func (s solver) rounded(x float64) float64 {
	if s.Kind == spec.Float32 {
		return float64(float32(x))
	}
	return x
}
