package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["product"] = productSuite }

// productSuite times square matrix products: gonum's matrices against gonum, and on a GPU Buffers against cuBLAS.
func productSuite(c *comparison) error {
	if err := timeDenseProduct(c, c.size(10)); err != nil || !c.onGPU() {
		return err
	}
	var jobs [][]any
	for _, p := range []struct {
		dtype     string
		time      func(c *comparison, job string, n int, tolerance float64) error
		tolerance float64
		sides     []int
	}{
		{"float32", timeBufferProduct[float32], 5e-5, []int{4096, 4097, 1000, 256}}, // TF32 would miss the tolerance tenfold
		{"float64", timeBufferProduct[float64], 1e-12, []int{4096, 1000, 256}},
	} {
		for _, n := range p.sides {
			n = max(n>>c.shrink, 1)
			job := fmt.Sprintf("product %d², %s on the device", n, p.dtype)
			if err := p.time(c, job, n, p.tolerance); err != nil {
				return fmt.Errorf("%s: %w", job, err)
			}
			jobs = append(jobs, []any{job, p.dtype, n})
		}
	}
	return c.python("product.py", []string{"cupy"}, productReps, jobs)
}

const productReps = 41

func timeDenseProduct(c *comparison, n int) error {
	job := fmt.Sprintf("product %d², float64 on the host", n)
	random := seeded()
	a, b := randomMatrix(random, n, n), randomMatrix(random, n, n)
	var got, want mat.Dense
	err := errors.Join(
		c.time(job, "oclrun", 15, func() error { return num.MatMul(c.rt, &got, a, b) }),
		c.time(job, "gonum", 5, func() error { want.Mul(a, b); return nil }))
	if err != nil {
		return err
	}
	return bench.Near(got.RawMatrix().Data, want.RawMatrix().Data, 1e-12)
}

func timeBufferProduct[T float](c *comparison, job string, n int, tolerance float64) error {
	random, w := seeded(), &workspace{comparison: c}
	defer w.close()
	a, b := randomMatrix(random, n, n), randomMatrix(random, n, n)
	left, right, dst := uploadMatrix[T](w, a), uploadMatrix[T](w, b), allocate[T](w, n*n)
	w.measure(job, "oclrun", productReps, func() error { return num.MatMulShaped(c.rt, dst, left, right) })
	got := downloadMatrix(w, dst, n, n)
	if w.err != nil {
		return w.err
	}
	return bench.Near(applied(got).RawVector().Data, applied(a, b).RawVector().Data, tolerance)
}
