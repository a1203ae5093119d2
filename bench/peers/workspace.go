package main

import (
	"cmp"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

// A workspace owns the Buffers of some jobs, and keeps the first error of the functions in this file. They are safe to call
// after a failure, so err needs checking only before what has been downloaded is used, and at the end.
type workspace struct {
	*comparison
	buffers []io.Closer
	err     error
}

func (w *workspace) check(err error) { w.err = cmp.Or(w.err, err) }

func (w *workspace) close() {
	for _, b := range w.buffers {
		b.Close()
	}
}

// measure is time, unless there has been an error.
func (w *workspace) measure(job, contender string, reps int, f func() error) {
	if w.err == nil {
		w.err = w.time(job, contender, reps, f)
	}
}

func allocate[T any](w *workspace, n int) *oclrun.Buffer[T] {
	b, err := oclrun.NewBuffer[T](w.rt, n)
	w.buffers = append(w.buffers, b)
	w.check(err)
	return b
}

func upload[T any](w *workspace, data []T) *oclrun.Buffer[T] {
	b, err := oclrun.Upload(w.rt, data)
	w.buffers = append(w.buffers, b)
	w.check(err)
	return b
}

func download[T any](w *workspace, b *oclrun.Buffer[T]) []T {
	data, err := b.Read()
	w.check(err)
	return data
}

func slice[T any](w *workspace, b *oclrun.Buffer[T], from, to int) *oclrun.Buffer[T] {
	part, err := b.Slice(from, to)
	w.check(err)
	return part
}

// uploadMatrix returns a copy of m on the device, with elements of T.
func uploadMatrix[T float](w *workspace, m *mat.Dense) num.Shaped {
	raw := m.RawMatrix()
	return num.Matrix(upload(w, floatsAs[T](raw.Data)), raw.Rows, raw.Cols)
}

// downloadMatrix returns the elements of b as a matrix, or nil after an error.
func downloadMatrix[T float](w *workspace, b *oclrun.Buffer[T], rows, cols int) *mat.Dense {
	if data := download(w, b); w.err == nil {
		return mat.NewDense(rows, cols, floatsAs[float64](data))
	}
	return nil
}

// verifyAt checks some elements of b, to a relative tolerance.
func verifyAt[T num.Number](w *workspace, job string, b *oclrun.Buffer[T], at []int, tolerance float64, want func(i int) float64) {
	got := make([]T, 1)
	for _, i := range at {
		if w.check(b.ReadAt(got, i)); w.err == nil {
			w.err = verifyClose(fmt.Sprintf("element %d of %s", i, job), float64(got[0]), want(i), tolerance)
		}
	}
}
