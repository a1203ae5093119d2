package fft_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

// dst and src are parts of one array: the same, shifted, or apart. Nothing else in it may change.
func TestSharedMemory(t *testing.T) {
	rt := open(t, oclrun.Config{})
	jobs := []job{forward.of(40, 6), forward.of(3, 127), forward.of(6, 19, 5).over(2, 0), forward.of(ocltest.Scale(3000, 60))}
	for _, j := range jobs {
		n := grid.Product(j.dims)
		for _, at := range [][2]int{{0, 0}, {3, 3}, {n / 2, 0}, {1, n / 2}, {n + 1, 1}} {
			to, from, before := at[0], at[1], noise(2*n+2, false)
			want := slices.Clone(before)
			copy(want[to:], j.answer(before[from:from+n], byGonum))

			host := sliceOf(before, false, false).([]complex64)
			buffer := ocltest.Must(oclrun.Upload(rt, host))(t)
			dst, src := ocltest.Must(buffer.Slice(to, to+n))(t), ocltest.Must(buffer.Slice(from, from+n))(t)
			ocltest.Check(t, num.FFT(rt, dst, num.Shape(src, j.dims...), j.axes...))
			wantNear(t, fmt.Sprint(j, " in a Buffer, at ", at), ocltest.Must(buffer.Read())(t), want, inSingle)
			ocltest.Check(t, num.FFT(rt, host[to:to+n], num.Shape(host[from:from+n], j.dims...), j.axes...))
			wantNear(t, fmt.Sprint(j, " in a slice, at ", at), host, want, inSingle)
		}
	}
}

// A long real signal is taken two elements at a time, unless it begins at an odd place.
func TestRealSignalsInPartsOfBuffers(t *testing.T) {
	const n = 1080
	rt, j, whole := open(t, oclrun.Config{}), realForward.of(n), noise(n+3, true)
	for at := range 3 {
		buffer := ocltest.Must(oclrun.Upload(rt, sliceOf(whole, true, false).([]float32)))(t)
		signal, spectrum := ocltest.Must(buffer.Slice(at, at+n))(t), make([]complex64, n/2+1)
		ocltest.Check(t, num.RFFT(rt, spectrum, signal))
		wantNear(t, at, spectrum, j.answer(whole[at:at+n], byGonum), inSingle)
		ocltest.Check(t, signal.WriteAt(make([]float32, n), 0))
		ocltest.Check(t, num.IRFFT(rt, signal, spectrum))
		wantNear(t, at, ocltest.Must(buffer.Read())(t), whole, inSingle)
	}
}

// Each function takes a real source, even IRFFT.
func TestRealSources(t *testing.T) {
	rt := open(t, oclrun.Config{})
	for _, j := range []job{forward.of(2, 1080), inverse.of(2, 1080), realInverse.of(2, 1080), realInverse.of(6, 19, 5).over(2, 0)} {
		to, from := j.shapes()
		x, got := noise(grid.Product(from), true), sliceOf(noise(grid.Product(to), false), j.half, false)
		ocltest.Check(t, j.call(rt, got, num.Shape(sliceOf(x, true, false), from...), j.axes...))
		wantNear(t, j, got, j.answer(x, byGonum), inSingle)
	}
}

func TestGonumValues(t *testing.T) {
	rt, x := open(t, oclrun.Config{}), noise(4*6, true)
	wide := mat.NewDense(4, 9, nil)
	image := wide.Slice(0, 4, 2, 8).(*mat.Dense)
	image.Copy(mat.NewDense(4, 6, sliceOf(x, true, true).([]float64)))
	var spectrum mat.CDense
	if ocltest.Refused(t, num.RFFT(rt, &spectrum, image, 0, -1)) {
		return
	}
	wantNear(t, "an empty CDense", spectrum.RawCMatrix().Data, realForward.of(4, 6).over(0, 1).answer(x, byGonum), inDouble)

	var back mat.Dense
	ocltest.Check(t, num.IRFFT(rt, &back, &spectrum, 0, 1))
	if !mat.EqualApprox(&back, image, 1e-15) {
		t.Errorf("an empty Dense became %v", mat.Formatted(&back))
	}

	frame := mat.NewCDense(5, 6, nil)
	view := frame.Slice(1, 5, 1, 5).(*mat.CDense)
	ocltest.Check(t, num.FFT(rt, view, spectrum.T()))
	ocltest.Check(t, num.IFFT(rt, view, view))
	want := mat.NewCDense(5, 6, nil)
	for i := range 4 * 4 {
		want.Set(1+i/4, 1+i%4, spectrum.At(i%4, i/4))
	}
	wantNear(t, "a view", frame.RawCMatrix().Data, want.RawCMatrix().Data, inDouble)

	var signal mat.VecDense
	ocltest.Check(t, num.IRFFT(rt, &signal, []complex128{10, -2 + 2i, -2}))
	ocltest.WantEqual(t, signal.RawVector().Data, []float64{1, 2, 3, 4})
}

// The transform is computed in the wider floats, whatever it reads and writes.
func TestMixedTypes(t *testing.T) {
	got, samples := make([]complex128, 3), []int16{32767, -32768, 1, 4}
	if !ocltest.Refused(t, num.RFFT(open(t, oclrun.Config{}), got, samples)) {
		ocltest.WantEqual(t, got, []complex128{4, 32766 + 32772i, 65532})
	}
}

func TestNoElements(t *testing.T) {
	rt := open(t, oclrun.Config{})
	ocltest.Check(t, num.FFT(rt, []complex64{}, []float32{}))
	ocltest.Check(t, num.RFFT(rt, []complex64{}, num.Shape([]float32{}, 0, 8)))
	ocltest.Check(t, num.IRFFT(rt, []float32{}, []complex64{}))
}

func TestRefusals(t *testing.T) {
	rt := open(t, oclrun.Config{})
	z, x := slices.Repeat([]complex64{7}, 6), make([]float32, 6)
	for phrase, err := range map[string]error{
		"num.FFT: dst holds float32, and the results are complex":  num.FFT(rt, x, z),
		"num.RFFT: src holds complex64, and must be real; use FFT": num.RFFT(rt, z[:4], z),
		"num.IRFFT: dst holds complex64, and the results are real": num.IRFFT(rt, z, z[:4]),
		"dst holds int32, and the results are real":                num.IRFFT(rt, make([]int32, 6), z[:4]),
		"src holds bools": num.FFT(rt, z, make([]bool, 6)),
		"num.IFFT: dst has 5 elements, and the result has 6":   num.IFFT(rt, z[:5], z),
		"dst has 6 elements, and the result has 4":             num.RFFT(rt, z, x),
		"the result has 4, or one longer":                      num.IRFFT(rt, x, z[:3]),
		"dst has 3×2 elements, and the result has 2×3":         num.FFT(rt, num.Shape(z, 3, 2), num.Shape(x, 2, 3)),
		"there is no axis 1, since src has 1; num.Shape gives": num.FFT(rt, z, x, 1),
		"there is no axis -3":                                  num.FFT(rt, z, num.Shape(x, 2, 3), -3),
		"axis 1 is named twice":                                num.FFT(rt, z, num.Shape(x, 2, 3), 1, -1),
		"src is transposed":                                    num.FFT(rt, z, num.Matrix(x, 2, 3).T()),
		"store it with Eval":                                   num.FFT(rt, z, num.Expr("x", num.Vars{"x": x})),
		"a *mat.CDense can be written":                         num.FFT(rt, mat.NewCDense(2, 3, nil).T(), x),
		"src (<nil>)":                                          num.FFT(rt, z, nil),
		"dst (*mat.CDense)":                                    num.FFT(rt, (*mat.CDense)(nil), x),
		"4×2":                                                  num.FFT(rt, z, num.Shape(x, 4, 2)),
	} {
		ocltest.WantError(t, err, phrase)
	}
	ocltest.WantEqual(t, z, slices.Repeat([]complex64{7}, 6))
}

func TestShortOfMemory(t *testing.T) {
	const n = 65537
	rt, x := open(t, oclrun.Config{MemoryLimit: 3 * 8 * n}), sliceOf(noise(n, false), false, false).([]complex64)
	buffer := ocltest.Must(oclrun.Upload(rt, x))(t)
	if err := num.FFT(rt, buffer, buffer); !errors.Is(err, oclrun.ErrOutOfMemory) {
		t.Errorf("the error is %v", err)
	}
	ocltest.WantEqual(t, ocltest.Must(buffer.Read())(t), x)
}
