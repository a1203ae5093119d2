package num

import (
	_ "embed" // the kernels
	"fmt"
	"math/bits"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// A Shaped is an array that is read as a matrix. [Matrix] makes one.
type Shaped struct {
	data       any
	rows, cols int // as the data lies
	transposed bool
}

// Matrix gives a slice or a Buffer a shape, for [MatMulShaped], [MatVec] and [Transpose]. data holds rows×cols
// elements, row after row, and is not copied. Mistakes are reported by the call that uses the result.
func Matrix(data any, rows, cols int) Shaped { return Shaped{data: data, rows: rows, cols: cols} }

// T returns the transpose of s. It moves no data.
func (s Shaped) T() Shaped {
	s.transposed = !s.transposed
	return s
}

// A matrix is a checked operand of two dimensions.
type matrix struct {
	name       string
	data       array
	rows, cols int
	transposed bool // data holds it column after column
}

func (m matrix) t() matrix {
	m.rows, m.cols, m.transposed = m.cols, m.rows, !m.transposed
	return m
}

func (m matrix) String() string { return fmt.Sprintf("%s is %d×%d", m.name, m.rows, m.cols) }

// matrixOf checks a Shaped or a gonum matrix, with check being inputOf or outputOf.
func matrixOf(rt *oclrun.Runtime, name string, v any, check func(*oclrun.Runtime, string, any) (array, error)) (matrix, error) {
	switch v := v.(type) {
	case mat.Transpose:
		m, err := matrixOf(rt, name, v.Matrix, check)
		return m.t(), err
	case Shaped:
		data, err := check(rt, name, v.data)
		m := matrix{name: name, data: data, rows: v.rows, cols: v.cols}
		if over, n := bits.Mul(uint(v.rows), uint(v.cols)); err == nil && (min(v.rows, v.cols) < 0 || over != 0 || n != uint(data.n)) {
			err = fmt.Errorf("%v, and its data has %d elements; give a shape that has as many, or slice the data", m, data.n)
		}
		if v.transposed {
			m = m.t()
		}
		return m, err
	}
	data, err := check(rt, name, v)
	if err != nil {
		return matrix{}, err
	}
	gonum, ok := v.(mat.Matrix)
	if !ok {
		return matrix{}, fmt.Errorf("%s (%T) has no shape; pass num.Matrix(%[1]s, rows, cols)", name, v)
	}
	rows, cols := gonum.Dims()
	return matrix{name: name, data: data, rows: rows, cols: cols}, nil
}

// intoMatrix has write fill dst with rows×cols results. A slice or a Buffer takes on that shape, as does a vector if the
// results are one row or column. An empty gonum dst is sized, and is empty again if write fails.
func intoMatrix(rt *oclrun.Runtime, dst any, rows, cols int, write func(matrix) error) (err error) {
	over, n := bits.Mul(uint(rows), uint(cols))
	if over != 0 || n > 1<<45 { // no memory holds it, and make would panic
		return fmt.Errorf("%w: the result is %d×%d", oclrun.ErrOutOfMemory, rows, cols)
	}
	if sized := sizeEmpty(dst, rows, cols); sized != nil {
		defer func() {
			if err != nil {
				sized.Reset()
			}
		}()
	}
	_, isShaped := dst.(Shaped)
	_, isMatrix := dst.(mat.Matrix)
	_, isVector := dst.(*mat.VecDense)
	c := matrix{name: "dst", rows: rows, cols: cols}
	if isShaped || isMatrix && (!isVector || min(rows, cols) > 1) {
		c, err = matrixOf(rt, "dst", dst, outputOf)
	} else {
		c.data, err = outputOf(rt, "dst", dst)
	}
	switch {
	case err != nil || n == 0 && c.data.n == 0:
		return err
	case c.rows != rows || c.cols != cols:
		return fmt.Errorf("%v, and the result is %d×%d; pass a dst of that shape, or an empty *mat.Dense", c, rows, cols)
	case c.data.n != int(n):
		return fmt.Errorf("dst has %d elements, and the result is %d×%d; give it %d", c.data.n, rows, cols, n)
	}
	return write(c)
}

// sizeEmpty gives dst the shape, and returns it, if it is an empty gonum matrix or vector that can have that shape.
func sizeEmpty(dst any, rows, cols int) mat.Reseter {
	switch dst := dst.(type) {
	case *mat.Dense:
		if dst != nil && dst.IsEmpty() && min(rows, cols) > 0 {
			dst.ReuseAs(rows, cols)
			return dst
		}
	case *mat.VecDense:
		if dst != nil && dst.IsEmpty() && min(rows, cols) == 1 {
			dst.ReuseAsVec(rows * cols)
			return dst
		}
	}
	return nil
}

// matrixKind returns the type to compute in: the widest of floating operands, or the one type of integer ones. The
// call converts host floats to it; a Buffer must be stored so already.
func matrixKind(operands ...matrix) (spec.Kind, error) {
	widest := operands[0]
	for _, m := range operands {
		if m.data.kind == spec.Float64 {
			widest = m
		}
	}
	kind := widest.data.kind
	for _, m := range operands {
		if m.data.kind != kind && (m.data.onDevice() || m.data.kind != spec.Float32 || kind != spec.Float64) {
			return 0, fmt.Errorf("%s holds %v and %s holds %v; give them one type (Eval converts)",
				widest.name, match.TypeOf(kind), m.name, match.TypeOf(m.data.kind))
		}
	}
	return kind, nil
}

// overwritten returns dst as the argument of a kernel that writes all of it while it reads the inputs.
func overwritten(rt *oclrun.Runtime, dst array, inputs ...array) (any, error) {
	device, err := deviceOf(rt)
	if err != nil {
		return nil, err
	}
	// Out spares the sending, at the price of clearing; memory that the kernel uses in place needs neither. Out also
	// gives dst memory of its own when it is an input too.
	inPlace := dst.onDevice() || dst.flat.IsValid() && device.Strategy == move.Sharing
	for _, in := range inputs {
		inPlace = inPlace && !dst.overlaps(in)
	}
	if inPlace {
		return dst.arg(), nil
	}
	return ocl.Out(dst.arg()), nil
}

//go:embed matrix.cl
var matrixCL string

// matrixGroup is the most work-items in a group of the matrix kernels for GPUs.
const matrixGroup = 256

// matrixOnGPU is isGPU for the matrix kernels. Those for CPUs run anywhere.
func matrixOnGPU(rt *oclrun.Runtime) bool {
	return isGPU(rt) && hardware(rt).MaxGroupSize >= matrixGroup
}

// registerBytes returns the size of the vectors that the matrix kernels compute with.
func registerBytes(rt *oclrun.Runtime) int {
	if matrixOnGPU(rt) {
		return 16
	}
	return min(max(hardware(rt).VectorBytes, 16), 64)
}

// matrixDefines returns what matrix.cl needs.
func matrixDefines(kind spec.Kind, vectorBytes int) defines {
	wrapping := kind.String()
	if kind == spec.Int32 || kind == spec.Int64 {
		wrapping = "u" + wrapping
	}
	return defines{"ELEM": kind, "T": wrapping, "W": vectorBytes / sizeOf(kind)}
}
