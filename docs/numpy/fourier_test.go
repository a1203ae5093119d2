package numpy_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

// Each case is one of num's transforms, its source, and NumPy's call on that source, x.
func TestFourierTransforms(t *testing.T) {
	const (
		cube  = "(t + 1j * t[::-1])"
		prime = "np.resize(z, 127) * np.arange(127)"
	)
	cases := []struct {
		call     func(rt *oclrun.Runtime, dst, src any, axes ...int) error
		x, numPy string
		axes     []int
	}{
		{num.FFT, "z", "fft(x)", nil},
		{num.IFFT, prime, "ifft(x)", nil},
		{num.FFT, "a", "fft2(x)", []int{-2, -1}},
		{num.IFFT, cube, "ifftn(x, axes=(2, 0))", []int{2, 0}},
		{num.RFFT, "a", "rfft(x, axis=0)", []int{0}},
		{num.RFFT, "t", "rfftn(x, axes=(2, 1))", []int{2, 1}},
		// These sources are not the transforms of real signals, so they show what is ignored.
		{num.IRFFT, cube, "irfft(x)", nil},
		{num.IRFFT, cube, "irfft(x, 9)", nil},
		{num.IRFFT, cube, "irfftn(x, axes=(2, 1))", []int{2, 1}},
	}
	var calls []idiom
	for _, c := range cases {
		calls = append(calls, idiom{numPy: c.x}, idiom{numPy: fmt.Sprintf("(lambda x, np=np: np.fft.%s)(%s)", c.numPy, c.x)})
	}
	_, results := evaluate(t, calls)
	for i, c := range cases {
		x, want := results[2*i], results[2*i+1]
		got := want.zeros()
		ocltest.Check(t, c.call(ocltest.Default(t), num.Shape(got.Interface(), want.Shape...), x.variable(), c.axes...))
		if d := want.distanceTo(got); !(d <= 1e-6) {
			t.Errorf("%s of %s: the relative error is %.2g", c.numPy, c.x, d)
		}
	}
}

// distanceTo returns the norm of the difference, relative to a's.
func (a array) distanceTo(got reflect.Value) float64 {
	var wrong, whole float64
	for i, re := range a.Real {
		var value complex128
		want := complex(re, a.Imag[i])
		if element := got.Index(i); element.CanComplex() {
			value = element.Complex()
		} else {
			value = complex(element.Float(), 0)
		}
		wrong, whole = math.Hypot(wrong, cmplx.Abs(value-want)), math.Hypot(whole, cmplx.Abs(want))
	}
	return wrong / whole
}
