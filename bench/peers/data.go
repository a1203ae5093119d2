package main

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/grid"
)

type float interface{ float32 | float64 }

func floatsAs[To, From float](from []From) []To {
	return grid.Tabulate(len(from), func(i int) To { return To(from[i]) })
}

// sawtooth returns numbers from -4 to 6, which the Python peers make too. Their sums are exact in float64.
func sawtooth[T float](n int) []T {
	return grid.Tabulate(n, func(i int) T { return T(i%1283)/128 - 4 })
}

// seeded returns a generator that gives the same numbers in every run.
func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// randomMatrix returns numbers from -0.5 to 0.5. They use all their bits, as a device's power draw depends on that.
func randomMatrix(random *rand.Rand, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, grid.Tabulate(rows*cols, func(int) float64 { return random.Float64() - 0.5 }))
}

// symmetrize copies the upper triangle of a square matrix to the lower.
func symmetrize(a *mat.Dense) {
	for i := range a.RawMatrix().Rows {
		for j := range i {
			a.Set(i, j, a.At(j, i))
		}
	}
}
