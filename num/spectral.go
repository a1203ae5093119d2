package num

import (
	"fmt"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/spectral"
	"github.com/oclrun/oclrun/spec"
)

// EigenSym sets values to the eigenvalues of the symmetric n×n matrix a, in ascending order, and the columns of vectors to
// their orthonormal eigenvectors. vectors may be nil, which is faster. Only a's lower triangle is used.
//
// a and vectors are as for [MatMulShaped], of float32 or float64, and values is a slice, a Buffer or a *mat.VecDense. An empty gonum
// result sizes itself, and a result may overlap a. NaN or an infinity in a is an error, which leaves the results as they were.
//
// As with LAPACK, the error of each value is a small multiple of the type's precision times the largest value's size. The call
// takes scratch memory for about 4n² numbers, or n² without vectors. A matrix of a few thousand elements is decomposed on the
// host, if that is faster.
func EigenSym(rt *oclrun.Runtime, values, vectors, a any) error {
	return do(rt, "EigenSym", func(op operation) error {
		m, err := op.matrix("a", a, false)
		if err != nil {
			return err
		}
		n := m.Rows
		if m.Cols != n {
			return fmt.Errorf("%v, and must be square; SVD takes any shape", m)
		}
		solve := spectral.EigenSym
		if spectral.IsSmall(op.Device, m, vectors != nil) {
			solve = spectral.SmallEigenSym
		}
		return op.decompose([]part{{"values", values, n, 1}, {"vectors", vectors, n, n}}, []compute.Matrix{m},
			func(kind spec.Kind, to []compute.Matrix) error { return solve(op.Op, kind, to[0].T(), to[1], m) })
	})
}

// SVD finds the thin singular value decomposition a = u·diag(values)·vt. If a is m×n and k is the less of those, it sets values
// to the k singular values in descending order, the m×k matrix u to orthonormal columns, and the k×n matrix vt to orthonormal
// rows, whatever a's rank. u and vt may be nil, which is faster.
//
// The operands, the errors and the accuracy are as for [EigenSym]. Scratch memory is at most about two copies of a and the
// results: 5n² numbers if a is square, and n² if only its values are wanted.
func SVD(rt *oclrun.Runtime, u, values, vt, a any) error {
	return do(rt, "SVD", func(op operation) error {
		m, err := op.matrix("a", a, false)
		if err != nil {
			return err
		}
		k, solve := min(m.Rows, m.Cols), spectral.SVD
		if spectral.IsSmall(op.Device, m, u != nil || vt != nil) {
			solve = spectral.SmallSVD
		}
		return op.decompose([]part{{"values", values, k, 1}, {"u", u, m.Rows, k}, {"vt", vt, k, m.Cols}}, []compute.Matrix{m},
			func(kind spec.Kind, to []compute.Matrix) error { return solve(op.Op, kind, to[1], to[0].T(), to[2], m) })
	})
}

// A part is one result of a decomposition.
type part struct {
	name       string
	dst        any
	rows, cols int
}

// decompose checks the parts, and has write fill them. Any but the first may be nil, and is then an empty matrix. checked has the
// input, and the parts that come before these.
func (op operation) decompose(parts []part, checked []compute.Matrix, write func(spec.Kind, []compute.Matrix) error) error {
	if len(parts) == 0 {
		kind, err := decompositionKind(checked[0], checked[1:])
		if err != nil {
			return err
		}
		return write(kind, checked[1:])
	}
	p, next := parts[0], func(m compute.Matrix) error { return op.decompose(parts[1:], append(checked, m), write) }
	if p.dst == nil && len(checked) > 1 {
		return next(compute.Matrix{})
	}
	return op.intoNamed(p.name, p.dst, p.rows, p.cols, next)
}

// decompositionKind returns the type to compute in, unless two results overlap.
func decompositionKind(a compute.Matrix, results []compute.Matrix) (spec.Kind, error) {
	operands := []compute.Matrix{a}
	for _, m := range results {
		if m.Rows == 0 {
			continue
		}
		for _, earlier := range operands[1:] {
			if m.Data.Overlaps(earlier.Data) {
				return 0, fmt.Errorf("%s and %s overlap; give each result memory of its own", earlier.Name, m.Name)
			}
		}
		operands = append(operands, m)
	}
	return solverKind(operands...)
}
