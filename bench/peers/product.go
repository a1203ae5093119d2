package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["product"] = productSuite }

//go:embed programs/product.py
var productScript string

// productSuite times square matrix products: gonum's matrices against gonum, and on a GPU Buffers against cuBLAS.
func productSuite(c *comparison) error {
	if err := timeDenseProduct(c, c.size(10)); err != nil || !c.onGPU() {
		return err
	}
	single, singleErr := timeBufferProducts[float32](c, 5e-5, 4096, 4097, 1000, 256) // TF32 would miss the tolerance tenfold
	double, doubleErr := timeBufferProducts[float64](c, 1e-12, 4096, 1000, 256)
	if err := errors.Join(singleErr, doubleErr); err != nil {
		return err
	}
	return c.python("cupy", productScript, slices.Concat([]string{strconv.Itoa(productReps)}, single, double)...)
}

const productReps = 41

// timeBufferProducts returns the arguments that have product.py do the same jobs.
func timeBufferProducts[T float32 | float64](c *comparison, tolerance float64, sides ...int) (jobs []string, err error) {
	for _, n := range sides {
		n = max(n>>c.shrink, 1)
		job := fmt.Sprintf("product %d², %T on the device", n, T(0))
		jobs, err = append(jobs, job, fmt.Sprintf("%T", T(0)), strconv.Itoa(n)), errors.Join(err, timeBufferProduct[T](c, job, n, tolerance))
	}
	return jobs, err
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

func timeBufferProduct[T float32 | float64](c *comparison, job string, n int, tolerance float64) error {
	a, b := productFactor[T](n), productFactor[T](n)
	left, leftErr := oclrun.Upload(c.rt, a)
	right, rightErr := oclrun.Upload(c.rt, b)
	dst, dstErr := oclrun.NewBuffer[T](c.rt, n*n)
	defer left.Close()
	defer right.Close()
	defer dst.Close()
	if err := errors.Join(leftErr, rightErr, dstErr); err != nil {
		return err
	}
	err := c.time(job, "oclrun", productReps, func() error {
		return num.MatMulShaped(c.rt, dst, num.Matrix(left, n, n), num.Matrix(right, n, n))
	})
	if err != nil {
		return err
	}
	got, err := dst.Read()
	if err != nil {
		return err
	}
	// Every element takes part in C·x = A·(B·x), at a cost of n².
	x := make([]float64, n)
	for i := range x {
		x[i] = rand.NormFloat64()
	}
	return bench.Near(applyMatrix(got, x), applyMatrix(a, applyMatrix(b, x)), tolerance)
}

func applyMatrix[T float32 | float64](square []T, x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range y {
		for j, v := range square[i*len(x):][:len(x)] {
			y[i] += float64(v) * x[j]
		}
	}
	return y
}
