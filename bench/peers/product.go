package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["product"] = productSuite }

//go:embed programs/product.py
var productScript string

// productSuite times square matrix products: gonum's matrices against gonum, and on a GPU float32 Buffers against cuBLAS.
func productSuite(c *comparison) error {
	if err := timeDenseProduct(c, c.size(10)); err != nil || !c.onGPU() {
		return err
	}
	n, reps := c.size(12), 41
	job := fmt.Sprintf("product %d², float32 on the device", n)
	if err := timeBufferProduct(c, job, n, reps); err != nil {
		return err
	}
	return c.python("cupy", productScript, job, strconv.Itoa(n), strconv.Itoa(reps))
}

// productFactor returns a matrix of n² numbers that use all their bits, as a device's power draw depends on that.
func productFactor[T float32 | float64](n int) []T {
	s := make([]T, n*n)
	for i := range s {
		s[i] = T(rand.Float64() - 0.5)
	}
	return s
}

func timeDenseProduct(c *comparison, n int) error {
	job := fmt.Sprintf("product %d², float64 on the host", n)
	a, b := mat.NewDense(n, n, productFactor[float64](n)), mat.NewDense(n, n, productFactor[float64](n))
	var got, want mat.Dense
	err := errors.Join(
		c.time(job, "oclrun", 15, func() error { return num.MatMul(c.rt, &got, a, b) }),
		c.time(job, "gonum", 5, func() error { want.Mul(a, b); return nil }))
	if err != nil {
		return err
	}
	return bench.Near(got.RawMatrix().Data, want.RawMatrix().Data, 1e-12)
}

func timeBufferProduct(c *comparison, job string, n, reps int) error {
	a, b := productFactor[float32](n), productFactor[float32](n)
	left, leftErr := oclrun.Upload(c.rt, a)
	right, rightErr := oclrun.Upload(c.rt, b)
	dst, dstErr := oclrun.NewBuffer[float32](c.rt, n*n)
	defer left.Close()
	defer right.Close()
	defer dst.Close()
	if err := errors.Join(leftErr, rightErr, dstErr); err != nil {
		return err
	}
	err := c.time(job, "oclrun", reps, func() error {
		return num.MatMulShaped(c.rt, dst, num.Matrix(left, n, n), num.Matrix(right, n, n))
	})
	if err != nil {
		return err
	}
	got, err := dst.Read()
	if err != nil {
		return err
	}
	// Every element takes part in C·x = A·(B·x), at a cost of n². TF32 would miss the tolerance tenfold.
	x := make([]float64, n)
	for i := range x {
		x[i] = rand.NormFloat64()
	}
	return bench.Near(applyMatrix(got, x), applyMatrix(a, applyMatrix(b, x)), 5e-5)
}

func applyMatrix(square []float32, x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range y {
		for j, v := range square[i*len(x):][:len(x)] {
			y[i] += float64(v) * x[j]
		}
	}
	return y
}
