package ocltest

import "gonum.org/v1/gonum/mat"

// Dense returns the matrix of the elements, which are asked for row after row.
func Dense(rows, cols int, element func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return element(i, j) }, m)
	return m
}
