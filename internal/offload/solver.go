package offload

import (
	"errors"
	"math"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
)

var errNotFinite = errors.New("its result holds NaN or an infinity, which gonum may treat in its own way")

// results holds a routine's results back from the caller's memory until all have arrived.
type results[T float] []result[T]

type result[T float] struct {
	to   view[T]
	part factor.Part
	held *view[T]
}

// hold returns a matrix for the device to fill, of which finish copies a part to to.
func (all *results[T]) hold(to view[T], part factor.Part) compute.Matrix {
	held := borrow[T](to.rows, to.cols)
	*all = append(*all, result[T]{to, part, held})
	return held.matrix()
}

// finish writes the results if the routine is done, releases their memory, and returns done.
func (all *results[T]) finish(done bool) bool {
	for _, r := range *all {
		if done {
			r.to.update(r.part, 1, *r.held, 0)
		}
		r.held.release()
	}
	return done
}

// A solver is a factor.Solver that works for a routine.
type solver[T float] struct {
	*factor.Solver
	results[T]
}

// solve is try for work that takes several steps. The operands are all the views that it loads or stores.
func solve[T float](d Device, r request, work func(*solver[T]), operands ...view[T]) bool {
	var s solver[T]
	done := try(d, r, func(op compute.Op) error {
		elements, kind := 0, compute.KindFor[T]()
		for _, v := range operands {
			elements += v.rows * v.cols
		}
		s = solver[T]{Solver: factor.New(op.NewPipeline(0, factor.Scratch(op.Device, kind, 2*elements)), kind)}
		work(&s)
		return s.Err
	}, operands...)
	return s.finish(done)
}

// load returns v where the kernels can read it. They must not write to it.
func (s *solver[T]) load(v view[T]) compute.Matrix { return s.Load(v.matrix()) }

// clone returns a row-major copy of v on the device.
func (s *solver[T]) clone(v view[T]) compute.Matrix { return s.Clone(v.matrix()) }

// store sets a part of to to that of from, once the routine has succeeded. It fails if the part is not finite.
func (s *solver[T]) store(to view[T], from compute.Matrix, part factor.Part) {
	if math.IsInf(s.Largest(from, part), 0) && s.Err == nil {
		s.Err = errNotFinite
	}
	if s.Err == nil {
		s.CopyPart(factor.Copy{To: s.hold(to, part), From: from, Part: part})
	}
}
