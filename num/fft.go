package num

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/fft"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// FFT sets dst to the discrete Fourier transform of src over the axes, as NumPy's fftn does: along each, dst[k] is the sum of
// src[j]·exp(-2πijk/n). A negative axis counts from the last, and no axes means the last alone. Any length takes O(n log n).
//
// src is a slice, a Buffer, a [Shaped] or a gonum vector or matrix, of complex numbers, floats or integers. dst holds complex
// numbers, and may be src. It has src's shape, or is flat and as long, or is an empty *mat.CDense, which sizes itself. The
// transform is computed in double precision if either has that.
//
// It takes scratch memory for at most two more copies of dst. If a length has a large prime factor, it may take 3.5 for one axis,
// and 4.6 for several.
func FFT(rt *oclrun.Runtime, dst, src any, axes ...int) error {
	return do(rt, "FFT", func(op operation) error { return op.fourier(fft.Transform{}, dst, src, axes) })
}

// IFFT undoes [FFT], and takes the same operands: along each axis, dst[j] is the sum of src[k]·exp(2πijk/n), divided by n.
func IFFT(rt *oclrun.Runtime, dst, src any, axes ...int) error {
	return do(rt, "IFFT", func(op operation) error { return op.fourier(fft.Transform{Inverse: true}, dst, src, axes) })
}

// RFFT is [FFT] for a real src, without the results that are the conjugates of others: where the last of the axes has n
// elements in src, it has n/2+1 in dst. It takes the scratch memory that FFT would for src.
func RFFT(rt *oclrun.Runtime, dst, src any, axes ...int) error {
	return do(rt, "RFFT", func(op operation) error { return op.fourier(fft.Transform{Half: true}, dst, src, axes) })
}

// IRFFT undoes [RFFT]. dst holds floats, and its size gives the length n of the last of the axes, which may be odd or even. src
// has n/2+1 elements there. An empty *mat.Dense or *mat.VecDense takes the even length. As in NumPy, the imaginary parts that a
// real signal's transform cannot have are ignored. It takes the scratch memory that [FFT] would for dst's shape.
func IRFFT(rt *oclrun.Runtime, dst, src any, axes ...int) error {
	return do(rt, "IRFFT", func(op operation) error {
		return op.fourier(fft.Transform{Inverse: true, Half: true}, dst, src, axes)
	})
}

// fourier checks the operands and the axes, which complete t, and runs it.
func (op operation) fourier(t fft.Transform, dst, src any, axes []int) error {
	from, err := op.signal("src", src, false)
	if err != nil {
		return err
	}
	to, err := op.signal("dst", dst, true)
	if err == nil {
		err = checkSignalTypes(t, to, from)
	}
	if err == nil {
		err = setAxes(&t, from.dims, axes)
	}
	if err != nil {
		return err
	}
	want, halved := slices.Clone(from.dims), t.Axes[t.Count-1]
	if m := from.dims[halved]; t.Half && t.Inverse {
		t.Dims[halved] = signalLength(to, from, m)
		want[halved] = t.Dims[halved]
	} else if t.Half && m > 0 {
		want[halved] = m/2 + 1
	}
	var gonumShape compute.Shape // of an empty dst, which cannot have more axes
	if len(want) <= 2 {
		gonumShape = compute.Shape{N: grid.Product(want), Rows: want[0], Cols: grid.Product(want[1:])}
	}
	return sizing(dst, gonumShape, func(sized bool) (err error) {
		if sized {
			to, err = op.signal("dst", dst, true)
		}
		if err == nil {
			err = to.mustHave(want, t.Half && t.Inverse)
		}
		if err != nil || to.N == 0 {
			return err
		}
		return fft.Run(op.Op, t, to.Array, from.Array)
	})
}

func checkSignalTypes(t fft.Transform, dst, src signal) error {
	switch toReal := t.Half && t.Inverse; {
	case src.Kind == spec.Bool:
		return errors.New("src holds bools; use complex numbers, floats or integers (Eval converts)")
	case t.Half && !t.Inverse && compute.IsComplex(src.Data.Elem):
		return fmt.Errorf("src holds %v, and must be real; use FFT", src.Data.Elem)
	case toReal && (compute.IsComplex(dst.Data.Elem) || !dst.Kind.IsFloat()):
		return fmt.Errorf("dst holds %v, and the results are real; use float32 or float64", dst.Data.Elem)
	case !toReal && !compute.IsComplex(dst.Data.Elem):
		return fmt.Errorf("dst holds %v, and the results are complex; use complex64, complex128 or a *mat.CDense", dst.Data.Elem)
	}
	return nil
}

// setAxes gives t the dimensions of src, and the axes counted from the first.
func setAxes(t *fft.Transform, dims, axes []int) error {
	if t.Rank = copy(t.Dims[:], dims); len(axes) == 0 {
		axes = []int{-1}
	}
	for _, given := range axes {
		if given < -t.Rank || given >= t.Rank {
			return fmt.Errorf("there is no axis %d, since src has %d; num.Shape gives a slice or a Buffer its axes", given, t.Rank)
		}
		axis := (given + t.Rank) % t.Rank
		if slices.Contains(t.Axes[:t.Count], axis) {
			return fmt.Errorf("axis %d is named twice; name each once", axis)
		}
		t.Axes[t.Count] = axis
		t.Count++
	}
	return nil
}

// signalLength returns the length of a real signal whose spectrum has m elements on an axis: the odd one if that fills dst.
func signalLength(dst, src signal, m int) int {
	if m <= 1 || dst.N == src.N/m*(2*m-1) {
		return max(2*m-1, 0)
	}
	return 2*m - 2
}
