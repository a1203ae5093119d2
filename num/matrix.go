package num

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/spec"
)

// A Shaped is an array with a shape. [Shape] and [Matrix] make one.
type Shaped struct {
	data       any
	axes       int
	dims       [script.MaxAxes]int // as the data lies
	transposed bool
}

// Shape gives a slice or a Buffer up to 6 axes, for a script or a transform. data holds the elements in row-major order,
// and is not copied. With two axes the result is a [Matrix]. With any other number it is a flat array to all but scripts and
// transforms. Mistakes are reported by the call that uses the result.
func Shape(data any, dims ...int) Shaped {
	s := Shaped{data: data, axes: len(dims)}
	copy(s.dims[:], dims)
	return s
}

// Matrix gives a slice or a Buffer a shape. It serves wherever an array or a matrix does. data holds rows×cols
// elements, row after row, and is not copied. Mistakes are reported by the call that uses the result.
func Matrix(data any, rows, cols int) Shaped { return Shape(data, rows, cols) }

// T returns the transpose of s, which has its axes in reverse order. It moves no data, and serves scripts, products, solvers,
// [Transpose], [ReduceRows] and [ReduceCols].
func (s Shaped) T() Shaped {
	s.transposed = !s.transposed
	return s
}

// check returns an error unless the shape suits data of n elements.
func (s *Shaped) check(name string, n int) error {
	if s.axes > script.MaxAxes {
		return fmt.Errorf("%s is given %d axes, and may have at most %d; join some", name, s.axes, script.MaxAxes)
	}
	elements := 1
	for _, d := range s.dims[:s.axes] {
		elements = grid.Mul(elements, max(d, 0))
	}
	if elements == n && slices.Min(s.dims[:]) >= 0 {
		return nil
	}
	dims := slices.Clone(s.dims[:s.axes])
	return fmt.Errorf("%s is %s, and its data has %d elements; give a shape that has as many, or slice the data", name, script.FormatShape(dims), n)
}

// matrix checks a Shaped or a gonum matrix, and adds it to the operation.
func (op operation) matrix(name string, v any, written bool) (compute.Matrix, error) {
	switch v := v.(type) {
	case mat.Transpose:
		m, err := op.matrix(name, v.Matrix, written)
		return m.T(), err
	case Shaped:
		data, err := op.shaped(name, v, written)
		if data, err = wide(name, data, err); err == nil && v.axes != 2 {
			err = fmt.Errorf("%s is not a matrix; give it two axes, as num.Matrix does", name)
		}
		m := compute.Matrix{Name: name, Data: data, Rows: data.Rows, Cols: data.Cols}
		if v.transposed {
			m = m.T()
		}
		return m, err
	}
	data, dims, err := op.operand(name, v, written)
	if err == nil && !operand.IsGonum(v) {
		err = fmt.Errorf("%s (%T) has no shape; pass num.Matrix(%[1]s, rows, cols)", name, v)
	}
	return compute.Matrix{Name: name, Data: data, Rows: dims.Rows, Cols: dims.Cols}, err
}

// intoMatrix has write fill dst with rows×cols results. An empty gonum dst is sized, if it can have that shape.
func (op operation) intoMatrix(dst any, rows, cols int, write func(compute.Matrix) error) error {
	return op.intoNamed("dst", dst, rows, cols, write)
}

// intoNamed is intoMatrix for a function with several results, each of which errors call by its name.
func (op operation) intoNamed(name string, dst any, rows, cols int, write func(compute.Matrix) error) error {
	if over, n := bits.Mul(uint(rows), uint(cols)); over != 0 || n > min(1<<45, math.MaxInt) { // make would panic
		return fmt.Errorf("%w: the result is %d×%d", oclrun.ErrOutOfMemory, rows, cols)
	}
	result := compute.Shape{N: rows * cols, Rows: rows, Cols: cols}
	if _, isVector := dst.(*mat.VecDense); isVector && min(rows, cols) > 1 {
		result = compute.Shape{}
	}
	return sizing(dst, result, func(bool) error {
		c, err := op.resultOf(name, dst, rows, cols)
		if err != nil || c.Data.N == 0 {
			return err
		}
		return write(c)
	})
}

// resultOf checks dst for rows×cols results. A slice or a Buffer takes on that shape, as does a vector if the results are
// one row or column.
func (op operation) resultOf(name string, dst any, rows, cols int) (c compute.Matrix, err error) {
	_, isShaped := dst.(Shaped)
	_, isVector := dst.(*mat.VecDense)
	if isShaped || operand.IsGonum(dst) && (!isVector || min(rows, cols) > 1) {
		c, err = op.matrix(name, dst, true)
	} else {
		c = compute.Matrix{Name: name, Rows: rows, Cols: cols}
		c.Data, err = op.output(name, dst)
	}
	switch n := rows * cols; {
	case err != nil || n == 0 && c.Data.N == 0:
	case c.Rows != rows || c.Cols != cols:
		err = fmt.Errorf("%v, and the result is %d×%d; pass one of that shape, or an empty *mat.Dense", c, rows, cols)
	case c.Data.N != n:
		err = fmt.Errorf("%s has %d elements, and the result is %d×%d; give it %d", name, c.Data.N, rows, cols, n)
	}
	return c, err
}

// matrixKind returns the type to compute in: the widest of floating operands, or the one type of integer ones. The
// call converts host floats to it; a Buffer must be stored so already.
func matrixKind(operands ...compute.Matrix) (spec.Kind, error) {
	widest := operands[0]
	for _, m := range operands {
		if m.Data.Kind == spec.Float64 {
			widest = m
		}
	}
	kind := widest.Data.Kind
	for _, m := range operands {
		if m.Data.Kind != kind && (m.Data.OnDevice() || m.Data.Kind != spec.Float32 || kind != spec.Float64) {
			return 0, fmt.Errorf("%s holds %v and %s holds %v; give them one type (Eval converts)",
				widest.Name, match.TypeOf(kind), m.Name, match.TypeOf(m.Data.Kind))
		}
	}
	return kind, nil
}
