package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/num"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// onGPU reports whether the kernels really run on one.
func onGPU() bool { return ocltest.Real().Type == ocl.GPU && !ocltest.Simulated() }

// open returns a runtime for tests of many shapes. A CPU has one kernel for all of them, whatever it poses as.
func open(t *testing.T, config oclrun.Config) *oclrun.Runtime {
	if onGPU() {
		return ocltest.Open(t, config)
	}
	return ocltest.OpenAs(t, config, standin.Pose{Without: trait.ManyThreads})
}

// A function is one of the four.
type function struct {
	name          string
	call          func(rt *oclrun.Runtime, dst, src any, axes ...int) error
	inverse, half bool
}

var (
	forward      = function{"FFT", num.FFT, false, false}
	inverse      = function{"IFFT", num.IFFT, true, false}
	realForward  = function{"RFFT", num.RFFT, false, true}
	realInverse  = function{"IRFFT", num.IRFFT, true, true}
	allFunctions = []function{forward, inverse, realForward, realInverse}
)

// A job is a function over some axes of a signal.
type job struct {
	function
	dims, axes []int
}

func (f function) of(dims ...int) job { return job{f, dims, []int{len(dims) - 1}} }

func (j job) over(axes ...int) job { j.axes = axes; return j }

func (j job) String() string { return fmt.Sprint(j.name, j.dims, j.axes) }

func (j job) last() int { return j.axes[len(j.axes)-1] }

// shapes returns those of dst and src.
func (j job) shapes() (to, from []int) {
	spectrum := slices.Clone(j.dims)
	if j.half {
		spectrum[j.last()] = j.dims[j.last()]/2 + 1
	}
	if j.inverse {
		return j.dims, spectrum
	}
	return spectrum, j.dims
}

// noise returns numbers that any float holds exactly.
func noise(n int, isReal bool) []complex128 {
	random, x := rand.New(rand.NewPCG(uint64(n), 1)), make([]complex128, n)
	for i := range x {
		if x[i] = complex(float64(random.Float32()-0.5), float64(random.Float32()-0.5)); isReal {
			x[i] = complex(real(x[i]), 0)
		}
	}
	return x
}

// sliceOf returns x as a slice of floats or of complex numbers.
func sliceOf(x []complex128, isReal, double bool) any {
	switch {
	case isReal && double:
		return mapped(x, func(v complex128) float64 { return real(v) })
	case isReal:
		return mapped(x, func(v complex128) float32 { return float32(real(v)) })
	case double:
		return slices.Clone(x)
	}
	return mapped(x, func(v complex128) complex64 { return complex64(v) })
}

func mapped[F, T any](x []F, f func(F) T) []T {
	y := make([]T, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

// widened undoes sliceOf.
func widened(slice any) []complex128 {
	value := reflect.ValueOf(slice)
	x := make([]complex128, value.Len())
	for i := range x {
		if v := value.Index(i); v.CanComplex() {
			x[i] = v.Complex()
		} else {
			x[i] = complex(v.Float(), 0)
		}
	}
	return x
}

// A lineTransform is the forward transform of a line.
type lineTransform func(x []complex128) []complex128

func byGonum(n int) lineTransform {
	f := fourier.NewCmplxFFT(n)
	return func(x []complex128) []complex128 { return f.Coefficients(nil, x) }
}

// answer returns what the job should give, from the transforms of whole complex lines.
func (j job) answer(x []complex128, by func(n int) lineTransform) []complex128 {
	_, dims := j.shapes()
	dims, axes := slices.Clone(dims), slices.Clone(j.axes)
	if !j.inverse {
		slices.Reverse(axes)
	}
	for _, axis := range axes {
		n, given, inner := j.dims[axis], dims[axis], grid.Product(dims[axis+1:])
		if dims[axis] = n; j.half && !j.inverse && axis == j.last() {
			dims[axis] = n/2 + 1
		}
		y, line, transform := make([]complex128, grid.Product(dims)), make([]complex128, n), by(n)
		for l := range len(x) / given {
			for k := range n {
				if line[k] = x[(l/inner*given+k%given)*inner+l%inner]; k >= given {
					line[k] = cmplx.Conj(line[n-k])
				}
			}
			results := transform(line)
			for k := range dims[axis] {
				v := results[k]
				if j.inverse {
					v = results[(n-k)%n] / complex(float64(n), 0)
				}
				y[(l/inner*dims[axis]+k)*inner+l%inner] = v
			}
		}
		x = y
	}
	if j.half && j.inverse {
		return widened(sliceOf(x, true, true))
	}
	return x
}

// distance returns the norm of the difference, relative to that of want.
func distance(got, want []complex128) float64 {
	var wrong, whole float64
	for i, w := range want {
		d := got[i] - w
		wrong, whole = wrong+real(d)*real(d)+imag(d)*imag(d), whole+real(w)*real(w)+imag(w)*imag(w)
	}
	return math.Sqrt(wrong / whole)
}

func wantNear(t *testing.T, what, got any, want []complex128, tolerance float64) {
	t.Helper()
	if d := distance(widened(got), want); !(d <= tolerance) {
		t.Errorf("%v: the relative error is %.2g, and should be at most %.2g", what, d, tolerance)
	}
}

// Tolerances. gonum's own error for a prime length is far above that of a double.
const inSingle, inDouble, ofGonum = 5e-7, 1e-15, 1e-11

// run returns the job's input and its results.
func (j job) run(t *testing.T, rt *oclrun.Runtime, double bool) (x []complex128, results any) {
	t.Helper()
	to, from := j.shapes()
	realFrom := j.half && !j.inverse
	x = noise(grid.Product(from), realFrom)
	src, dst := sliceOf(x, realFrom, double), sliceOf(noise(grid.Product(to), false), j.half && j.inverse, double)
	if err := j.call(rt, num.Shape(dst, to...), num.Shape(src, from...), j.axes...); err != nil {
		t.Fatalf("%v: %v", j, err)
	}
	ocltest.WantEqual(t, widened(src), x)
	return x, dst
}

// check holds the job's results against gonum's.
func (j job) check(t *testing.T, rt *oclrun.Runtime, double bool) {
	t.Helper()
	x, got := j.run(t, rt, double)
	wantNear(t, j, got, j.answer(x, byGonum), map[bool]float64{false: inSingle, true: ofGonum}[double])
}
