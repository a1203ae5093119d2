package num

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/script"
)

// A signal is an operand of a transform: an array of any numbers, with any axes.
type signal struct {
	compute.Array
	dims []int
	flat bool // it was given no shape
}

// signal checks an operand, and adds it to the operation.
func (op operation) signal(name string, v any, written bool) (s signal, err error) {
	shaped, isShaped := v.(Shaped)
	if isShaped {
		v = shaped.data
	}
	s.Array, _, err = op.describe(v, written)
	if err == nil {
		err = op.Use(s.Data, written)
	}
	if err != nil {
		return s, variableError(name, v, err)
	}
	switch {
	case isShaped:
		if err = shaped.check(name, s.N); err != nil {
			return s, err
		}
		if s.dims = slices.Clone(shaped.dims[:shaped.axes]); shaped.transposed && len(longAxes(s.dims)) > 1 {
			err = fmt.Errorf("%s is transposed, and its elements are needed in order; pass it as it lies, and name the axes in reverse", name)
		} else if shaped.transposed {
			slices.Reverse(s.dims)
		}
	case s.Rows > 0:
		s.dims = []int{s.Rows, s.Cols}
	default:
		s.dims, s.flat = []int{s.N}, true
	}
	return s, err
}

// longAxes returns dims without the ones, which do not change the order of the elements.
func longAxes(dims []int) []int {
	return slices.DeleteFunc(slices.Clone(dims), func(d int) bool { return d == 1 })
}

// mustHave returns an error unless dst can take results of a shape.
func (s signal) mustHave(dims []int, mayBeOdd bool) error {
	if n := grid.Product(dims); s.N == n && (s.flat || n == 0 || slices.Equal(longAxes(s.dims), longAxes(dims))) {
		return nil
	}
	note := ""
	if mayBeOdd {
		note = ", or one longer on the last of the axes"
	}
	return fmt.Errorf("dst has %s elements, and the result has %s%s; pass a dst of that shape", script.FormatShape(s.dims), script.FormatShape(dims), note)
}
