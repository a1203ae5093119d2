package main

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/num"
)

func init() {
	suites["fft"] = func(c *comparison) error {
		if c.onGPU() {
			return timeTransforms(c, mainTransforms)
		}
		return timeHostTransforms(c)
	}
	suites["fft-shapes"] = func(c *comparison) error { return timeTransforms(c, sweptTransforms) }
}

// A transform is a job: a function over some axes of a signal, which is real unless the function is FFT.
type transform struct {
	function   string
	bits       int
	dims, axes []int
}

func fft(dims ...int) transform   { return transform{"FFT", 32, dims, []int{len(dims) - 1}} }
func rfft(dims ...int) transform  { return transform{"RFFT", 32, dims, []int{len(dims) - 1}} }
func irfft(dims ...int) transform { return transform{"IRFFT", 32, dims, []int{len(dims) - 1}} }

func (t transform) over(axes ...int) transform { t.axes = axes; return t }
func (t transform) double() transform          { t.bits = 64; return t }

func (t transform) String() string {
	list := func(x []int, between string) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(x), "[]"), " ", between)
	}
	return fmt.Sprintf("%s float%d %s axes %s", t.function, t.bits, list(t.dims, "x"), list(t.axes, ","))
}

func (t transform) forPython() []any {
	return []any{t.String(), t.function, fmt.Sprint("float", t.bits), t.dims, t.axes}
}

// spectrumDims returns the shape of the signal's transform.
func (t transform) spectrumDims() []int {
	dims := slices.Clone(t.dims)
	if last := t.axes[len(t.axes)-1]; t.function != "FFT" {
		dims[last] = dims[last]/2 + 1
	}
	return dims
}

var mainTransforms = []transform{fft(1 << 24), fft(16384, 1024), fft(4096, 4096).over(0, 1), fft(16000, 1000)}

var sweptTransforms = []transform{
	fft(1 << 23).double(), fft(8192, 1024).double(), fft(2048, 2048).over(0, 1).double(), fft(8000, 1000).double(),
	rfft(1 << 24), rfft(16384, 1024), rfft(4096, 4096).over(0, 1), rfft(8192, 1024).double(),
	rfft(16000, 1000), rfft(1024, 16384), rfft(256, 65536),
	irfft(1 << 24), irfft(16384, 1024), irfft(4096, 4096).over(0, 1),
	// small
	fft(1024), fft(1009), fft(1 << 16), fft(1 << 20), fft(64, 64).over(0, 1), fft(512, 512).over(0, 1), rfft(44100),
	// odd, and between one pass and two
	fft(14348907), fft(10_000_000), fft(16000, 1001), fft(2048, 8192), fft(1024, 16384), fft(8, 1080, 1920).over(1, 2),
	fft(256, 256, 256).over(0, 1, 2),
	// prime
	fft(1<<20, 17), fft(400_000, 37), fft(200_000, 37).double(), fft(150_000, 53).double(),
	fft(1<<17, 127), fft(40_000, 199).double(), fft(4000, 43*47).double(), fft(16000, 1009), fft(4000, 4099), fft(1_000_003), fft(8000, 1009).double(),
	// skinny
	fft(1<<22, 4), fft(1<<20, 16), fft(4, 1<<22).over(0), fft(1<<22, 3).over(0),
}

const transformReps = 21

// timeTransforms times jobs on Buffers. Shrinking shortens a job's longest axis.
func timeTransforms(c *comparison, full []transform) error {
	jobs := grid.Tabulate(len(full), func(i int) transform {
		t := full[i]
		longest := slices.Index(t.dims, slices.Max(t.dims))
		t.dims = slices.Clone(t.dims)
		t.dims[longest] = max(t.dims[longest]>>c.shrink, 2)
		return t
	})
	if err := timeAll(c, jobs); err != nil {
		return err
	}
	return c.python("fourier.py", []string{"cupy", "torch"}, transformReps, forPython(jobs...))
}

func (t transform) time(c *comparison) error {
	switch isReal := t.function != "FFT"; {
	case isReal && t.bits == 32:
		return timeTransform[float32, complex64](c, t, transformReps)
	case isReal:
		return timeTransform[float64, complex128](c, t, transformReps)
	case t.bits == 32:
		return timeTransform[complex64, complex64](c, t, transformReps)
	}
	return timeTransform[complex128, complex128](c, t, transformReps)
}

// timeTransform takes a signal of S and a spectrum of Z. IRFFT is given what RFFT returns.
func timeTransform[S, Z realOrComplex](c *comparison, t transform, reps int) error {
	host, w := noiseOf[S](grid.Product(t.dims)), &workspace{comparison: c}
	defer w.close()
	signal, spectrum := upload(w, host), allocate[Z](w, grid.Product(t.spectrumDims()))
	dst, src := num.Shape(spectrum, t.spectrumDims()...), num.Shape(signal, t.dims...)
	if t.function == "IRFFT" {
		w.check(num.RFFT(c.rt, dst, src, t.axes...))
		w.check(num.Eval(c.rt, signal, "0", nil))
		dst, src = src, dst
	}
	call := map[string]func(*oclrun.Runtime, any, any, ...int) error{"FFT": num.FFT, "RFFT": num.RFFT, "IRFFT": num.IRFFT}[t.function]
	w.measure(t.String(), "num."+t.function, reps, func() error { return call(c.rt, dst, src, t.axes...) })
	if got := download(w, spectrum); w.err == nil {
		w.check(verifySpectrum(t, host, got))
	}
	if t.function == "IRFFT" {
		w.check(verifySignal(t, download(w, signal), host))
	}
	return w.err
}

// timeHostTransforms holds transforms of slices against gonum's, which are planned beforehand.
func timeHostTransforms(c *comparison) error {
	const reps = 5
	n := c.size(20)
	x, got, want := noiseOf[complex128](n), make([]complex128, n), make([]complex128, n)
	t, plan := fft(n).double(), fourier.NewCmplxFFT(n)
	err := errors.Join(
		c.time(t.String(), "num.FFT", reps, func() error { return num.FFT(c.rt, got, x) }),
		c.time(t.String(), "gonum", reps, func() error { plan.Coefficients(want, x); return nil }),
		verifySpectrum(t, x, got), verifySpectrum(t, x, want),
		c.timeFrom(t.String(), "gonum, radix 4", reps, func() error { copy(want, x); return nil }, func() error {
			if bits.TrailingZeros(uint(n))%2 == 0 {
				fourier.CoefficientsRadix4(want)
			} else {
				fourier.CoefficientsRadix2(want)
			}
			return nil
		}),
		verifySpectrum(t, x, want))
	signal, half := noiseOf[float64](n), n/2+1
	t, realPlan := rfft(n).double(), fourier.NewFFT(n)
	return errors.Join(err,
		c.time(t.String(), "num.RFFT", reps, func() error { return num.RFFT(c.rt, got[:half], signal) }),
		c.time(t.String(), "gonum", reps, func() error { realPlan.Coefficients(want[:half], signal); return nil }),
		verifySpectrum(t, signal, got[:half]), verifySpectrum(t, signal, want[:half]))
}
