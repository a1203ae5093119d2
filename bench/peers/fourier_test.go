package main

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestTransformsRunAndVerify(t *testing.T) {
	c := &comparison{rt: ocltest.Default(t), shrink: 20}
	ocltest.Check(t, timeTransform[float32, complex64](c, irfft(6, 20).over(0, 1), 1))
	if ocltest.Refused(t, timeHostTransforms(c)) {
		return
	}
	var out strings.Builder
	if ocltest.Check(t, c.print(&out)); strings.Count(out.String(), "num.") != 3 {
		t.Errorf("rows are missing from\n%s", &out)
	}
}

func TestOneWrongElementOfASpectrumIsFound(t *testing.T) {
	const n = 1 << 16
	signal := noiseOf[float64](n)
	spectrum := fourier.NewFFT(n).Coefficients(nil, signal)
	ocltest.Check(t, verifySpectrum(rfft(n), signal, spectrum))
	spectrum[n/5] *= 1.01
	ocltest.WantError(t, verifySpectrum(rfft(n), signal, spectrum), "the spectrum is wrong")
}
