package offload

import (
	"reflect"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/blas"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/factor"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
)

type float interface{ float32 | float64 }

// A view is a row-major matrix in the host's memory, as BLAS passes one.
type view[T float] struct {
	rows, cols int
	data       []T
	stride     int
}

func viewOf[T float](rows, cols int, data []T, stride int) view[T] {
	return view[T]{rows, cols, data, stride}
}

// vectorOf returns the first n elements as one row.
func vectorOf[T float](n int, data []T) view[T] { return view[T]{1, n, data, n} }

// factorOf returns the A for which op(A) is rows×cols.
func factorOf[T float](t blas.Transpose, rows, cols int, data []T, stride int) view[T] {
	if t != blas.NoTrans {
		rows, cols = cols, rows
	}
	return view[T]{rows, cols, data, stride}
}

func (v view[T]) isValid() bool {
	_, fits := pack.Rows(v.data, v.rows, v.cols, v.stride)
	return fits && v.stride >= v.cols
}

// matrix takes a valid view.
func (v view[T]) matrix() compute.Matrix {
	host, _ := pack.Rows(v.data, v.rows, v.cols, v.stride)
	data := operand.Array{Elem: reflect.TypeFor[T](), Len: v.rows * v.cols, Host: host}
	return compute.Matrix{Data: compute.Array{Shape: compute.Shape{N: data.Len}, Kind: compute.KindFor[T](), Data: data}, Rows: v.rows, Cols: v.cols}
}

func (v view[T]) row(i int) []T { return v.data[i*v.stride:][:v.cols] }

// span returns the columns that a part has in row i. A unit triangle's are without the diagonal.
func (v view[T]) span(part factor.Part, i int) (lo, hi int) {
	switch part {
	case factor.Upper:
		return i, v.cols
	case factor.UnitUpper:
		return i + 1, v.cols
	case factor.Lower:
		return 0, i + 1
	case factor.UnitLower:
		return 0, i
	}
	return 0, v.cols
}

// inBands calls work for bands of v's rows, side by side if v is large: one core alone moves memory slower than the device does.
func (v view[T]) inBands(work func(lo, hi int)) {
	bands := min(runtime.GOMAXPROCS(0), v.rows, v.rows*v.cols>>17)
	if bands <= 1 {
		work(0, v.rows)
		return
	}
	var all sync.WaitGroup
	for b := range bands {
		all.Go(func() { work(b*v.rows/bands, (b+1)*v.rows/bands) })
	}
	all.Wait()
}

// update sets a part of v to alpha·from + beta·v. With a beta of 0, v may hold NaN.
func (v view[T]) update(part factor.Part, alpha T, from view[T], beta T) {
	v.inBands(func(top, bottom int) {
		for i := top; i < bottom; i++ {
			lo, hi := v.span(part, i)
			to, from := v.row(i)[lo:hi], from.row(i)[lo:hi]
			switch {
			case alpha == 1 && beta == 0:
				copy(to, from)
			case beta == 0:
				for j, x := range from {
					to[j] = alpha * x
				}
			default:
				for j, x := range from {
					to[j] = alpha*x + beta*to[j]
				}
			}
		}
	})
}

// eachIn visits a triangle in strips of columns, which keeps the elements across the diagonal in the cache too.
func (v view[T]) eachIn(part factor.Part, visit func(i, j int)) {
	const strip = 8
	for left := 0; left < v.cols; left += strip {
		for i := range v.rows {
			lo, hi := v.span(part, i)
			for j := max(lo, left); j < min(hi, left+strip); j++ {
				visit(i, j)
			}
		}
	}
}

// spares save a factorization, which asks for a product at every step, from touching fresh pages each time.
var spares = map[reflect.Type]*sync.Pool{reflect.TypeFor[float32](): {}, reflect.TypeFor[float64](): {}}

// borrow returns a matrix of undefined elements, with no gaps.
func borrow[T float](rows, cols int) *view[T] {
	v, _ := spares[reflect.TypeFor[T]()].Get().(*view[T])
	if v == nil || cap(v.data) < rows*cols {
		v = &view[T]{data: make([]T, rows*cols)}
	}
	*v = view[T]{rows, cols, v.data[:rows*cols], cols}
	return v
}

func (v *view[T]) release() { spares[reflect.TypeFor[T]()].Put(v) }

func isTranspose(t blas.Transpose) bool {
	return t == blas.NoTrans || t == blas.Trans || t == blas.ConjTrans
}
func isTriangle(ul blas.Uplo) bool { return ul == blas.Upper || ul == blas.Lower }
func isSide(side blas.Side) bool   { return side == blas.Left || side == blas.Right }
func isDiagonal(d blas.Diag) bool  { return d == blas.Unit || d == blas.NonUnit }

// partOf returns the triangle that a routine's arguments name.
func partOf(ul blas.Uplo, d blas.Diag) factor.Part {
	part := factor.Lower
	if d == blas.Unit {
		part = factor.UnitLower
	}
	if ul == blas.Upper {
		return part.T()
	}
	return part
}

// turned returns m, or its transpose.
func turned(m compute.Matrix, transpose bool) compute.Matrix {
	if transpose {
		return m.T()
	}
	return m
}
