package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/num"
)

func init() { suites["spectral-gonum"] = spectralGonumSuite }

// spectralGonumSuite times decompositions of gonum's matrices against gonum's own, which takes minutes over a GPU's.
func spectralGonumSuite(c *comparison) error {
	n, side := spectralSide(c), min(c.size(10), 1000)
	for _, d := range []decomposition{{"EigenSym", n, n, "float64", true}, {"SVD", n, n, "float64", true}} {
		if err := timeOnHost(c, d); err != nil {
			return fmt.Errorf("%v: %w", d, err)
		}
	}
	d := decomposition{"stat.PC", 5 * side, side / 4, "float64", true}
	a := d.input()
	var pc stat.PC
	_, err := timeBothLAPACKs(c, d.String(), func() bool { return pc.PrincipalComponents(a, nil) }, pc.VarsTo)
	return err
}

func timeOnHost(c *comparison, d decomposition) error {
	a, job, values := d.input(), d.String()+", host to host", make([]float64, d.cols)
	var u, vt mat.Dense
	var eigen mat.EigenSym
	var svd mat.SVD
	ours := func() error { return num.SVD(c.rt, &u, values, &vt, a) }
	factorize, valuesOf := func() bool { return svd.Factorize(a, mat.SVDThin) }, svd.Values
	if d.function == "EigenSym" {
		ours = func() error { return num.EigenSym(c.rt, values, &u, a) }
		factorize, valuesOf = func() bool { return eigen.Factorize(mat.NewSymDense(d.cols, a.RawMatrix().Data), true) }, eigen.Values
	}
	if err := c.time(job, "oclrun", 3, ours); err != nil {
		return err
	}
	want, err := timeBothLAPACKs(c, job, factorize, valuesOf)
	if err = errors.Join(err, bench.Near(values, want, 1e-12)); err != nil {
		return err
	}
	return d.verify(a, values, &u, &vt)
}

// timeBothLAPACKs times gonum's factorize with oclrun's LAPACK, and once with its own. It returns the values, if they agree.
func timeBothLAPACKs(c *comparison, job string, factorize func() bool, values func([]float64) []float64) ([]float64, error) {
	run := func() error {
		if !factorize() {
			return errors.New("the factorization has failed")
		}
		return nil
	}
	if err := c.withLAPACK(func() error { return c.time(job, "oclrun's LAPACK", 3, run) }); err != nil {
		return nil, err
	}
	got := values(nil)
	if err := c.timeOnce(job, "gonum", run); err != nil {
		return nil, err
	}
	want := values(nil)
	return want, bench.Near(got, want, 1e-12)
}
