package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/grid"
)

// verify returns an error at the first element of got that is not want(i).
func verify[T comparable](what string, got []T, want func(i int) T) error {
	for i, v := range got {
		if v != want(i) {
			return fmt.Errorf("%s is wrong: element %d is %v, not %v", what, i, v, want(i))
		}
	}
	return nil
}

// verifyClose returns an error if got is further from want than a relative tolerance.
func verifyClose(what string, got, want, tolerance float64) error {
	if math.Abs(got-want) <= tolerance*math.Abs(want) {
		return nil
	}
	return fmt.Errorf("%s is wrong: %v, not %v", what, got, want)
}

// applied returns the product of some matrices and a fixed vector with no pattern. Comparing two such results checks every
// element of the matrices, at far less cost than multiplying them.
func applied(matrices ...mat.Matrix) *mat.VecDense {
	_, n := matrices[len(matrices)-1].Dims()
	v := probe(n)
	for _, m := range slices.Backward(matrices) {
		var product mat.VecDense
		product.MulVec(m, v)
		v = &product
	}
	return v
}

// probe returns the vector that applied starts from.
func probe(n int) *mat.VecDense {
	return mat.NewVecDense(n, grid.Tabulate(n, func(i int) float64 { return math.Sin(float64(i*i + 1)) }))
}
