package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
)

type realOrComplex interface {
	float32 | float64 | complex64 | complex128
}

// noiseOf returns numbers whose parts are between -0.5 and 0.5.
func noiseOf[S realOrComplex](n int) []S {
	random, x := rand.NewPCG(1, 2), make([]S, n)
	for i := range x {
		bits := random.Uint64()
		re, im := float64(int32(bits))/(1<<32), float64(int32(bits>>32))/(1<<32)
		switch v := any(&x[i]).(type) {
		case *float32:
			*v = float32(re)
		case *float64:
			*v = re
		case *complex64:
			*v = complex64(complex(re, im))
		case *complex128:
			*v = complex(re, im)
		}
	}
	return x
}

func asComplex[S realOrComplex](v *S) complex128 {
	switch v := any(v).(type) {
	case *float32:
		return complex(float64(*v), 0)
	case *float64:
		return complex(*v, 0)
	case *complex64:
		return complex128(*v)
	}
	return *any(v).(*complex128)
}

// tolerance is for the error of one element, relative to the size of a typical one.
func (t transform) tolerance() float64 { return map[int]float64{32: 1e-5, 64: 1e-11}[t.bits] }

func verifySignal[S realOrComplex](t transform, got, want []S) error {
	for i := range got {
		if d := asComplex(&got[i]) - asComplex(&want[i]); !(math.Abs(real(d))+math.Abs(imag(d)) <= t.tolerance()) {
			return fmt.Errorf("element %d is %v, not %v", i, got[i], want[i])
		}
	}
	return nil
}

// verifySpectrum checks every element in linear time. It adds up the spectrum with weights of modulus 1, which are a geometric
// series on each axis. The transform of such a series has a closed form, and so the signal gives the same sum.
func verifySpectrum[S, Z realOrComplex](t transform, signal []S, spectrum []Z) error {
	var onSignal, onSpectrum []func(int) complex128
	size := float64(len(spectrum)) // the square of the sum's typical size
	for axis, m := range t.spectrumDims() {
		// The series' ratio is exp(2πi·p/3n). Since 3 does not divide p, that is no n-th root of unity, and no sine below is 0.
		n := t.dims[axis]
		p, root := 3*(n*5/13)+1, rootsOf(6*n)
		weight := func(k int) complex128 { return root(2 * p * k) }
		if onSpectrum = append(onSpectrum, weight); slices.Contains(t.axes, axis) {
			size *= float64(n)
			weight = func(j int) complex128 {
				q := p - 3*j
				return root(q*(m-1)) * complex(imag(root(q*m))/math.Sin(math.Pi*float64(q)/float64(3*n)), 0)
			}
		}
		onSignal = append(onSignal, weight)
	}
	got, want := weightedSum(spectrum, t.spectrumDims(), onSpectrum), weightedSum(signal, t.dims, onSignal)
	if !(cmplx.Abs(got-want) <= t.tolerance()*math.Sqrt(size)) {
		return fmt.Errorf("the spectrum is wrong: its weighted sum is %v, not %v", got, want)
	}
	return nil
}

// rootsOf returns the function exp(2πik/n), which multiplies entries of two short tables.
func rootsOf(n int) func(k int) complex128 {
	const fine = 1 << 12
	root := func(k int) complex128 { return cmplx.Rect(1, 2*math.Pi*float64(k)/float64(n)) }
	low, high := grid.Tabulate(fine, root), grid.Tabulate(n/fine+1, func(k int) complex128 { return root(k * fine) })
	return func(k int) complex128 {
		if k %= n; k < 0 {
			k += n
		}
		return low[k%fine] * high[k/fine]
	}
}

// weightedSum multiplies each element by a weight for each of its indices, and adds them.
func weightedSum[S realOrComplex](x []S, dims []int, weights []func(int) complex128) complex128 {
	last := len(dims) - 1
	sums := make([]complex128, len(x)/dims[last])
	const block = 1024
	for first := 0; first < dims[last]; first += block {
		var row [block]complex128
		count := min(block, dims[last]-first)
		for k := range count {
			row[k] = weights[last](first + k)
		}
		for r := range sums {
			for k := range count {
				sums[r] += row[k] * asComplex(&x[r*dims[last]+first+k])
			}
		}
	}
	if last == 0 {
		return sums[0]
	}
	return weightedSum(sums, dims[:last], weights)
}
