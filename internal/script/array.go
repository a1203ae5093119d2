package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A memory is what a kernel gets one pointer to: a variable's, or scratch memory. A complex number is two of its elements.
type memory struct {
	name   string
	kind   spec.Kind
	number int   // among the variables' memories, or -1 for scratch memory
	length int   // or -1 if no variable is all of it
	start  *term // where its arrays begin, in a Flat
}

// An array is a strided view of a memory. Equal ones are the same pointer.
type array struct {
	*memory
	name          string
	offset, part  int // part is 1 for the imaginary parts
	dims, strides []int
}

// view returns the array that is equal to a.
func (b *builder) view(a array) *array {
	key := fmt.Sprintf("%p %d %d %v %v", a.memory, a.offset, a.part, a.dims, a.strides)
	if b.arrays[key] == nil {
		b.arrays[key] = &a
	}
	return b.arrays[key]
}

// scratch returns an array in a new memory.
func (b *builder) scratch(name string, kind spec.Kind, dims []int) *array {
	if size(dims) > maxElements {
		b.failf("%s would have %s elements, which is more than any device holds", name, FormatShape(dims))
	}
	m := &memory{name: name, kind: kind, number: -1, length: grid.Product(dims)}
	return b.view(array{memory: m, name: name, dims: dims, strides: rowMajor(dims, 1)})
}

// reshaped returns a view with other dimensions, of an array that has at most one axis.
func (b *builder) reshaped(a *array, dims []int) *array {
	c := *a
	c.dims, c.strides = dims, rowMajor(dims, slices.Max(append([]int{1}, a.strides...)))
	return b.view(c)
}

// rowMajor returns the strides of an array whose neighbouring elements are step apart.
func rowMajor(dims []int, step int) []int {
	strides := make([]int, len(dims))
	for axis := len(dims) - 1; axis >= 0; axis-- {
		strides[axis], step = step, step*dims[axis]
	}
	return strides
}

const maxElements = 1 << 45

// size is grid.Product for numbers whose product may not fit in an int.
func size(dims []int) float64 {
	n := 1.0
	for _, d := range dims {
		n *= float64(d)
	}
	return n
}

// FormatShape returns dimensions as messages give them, such as 3×4.
func FormatShape(dims []int) string {
	texts := make([]string, len(dims))
	for i, d := range dims {
		texts[i] = strconv.Itoa(d)
	}
	return strings.Join(texts, "×")
}

// end returns the place in the memory after a's last element.
func (a *array) end() int {
	end := a.offset + a.part + 1
	for axis, n := range a.dims {
		end += (n - 1) * a.strides[axis]
	}
	return end
}

// mayOverlap reports whether a and b may share an element.
func (a *array) mayOverlap(b *array) bool {
	return a.memory == b.memory && a.part == b.part && a.offset < b.end() && b.offset < a.end()
}

// unitAxis returns the axis along which elements lie closest, or -1 if there is no axis with several.
func (a *array) unitAxis() int {
	best := -1
	for axis, n := range a.dims {
		if n > 1 && (best < 0 || a.strides[axis] < a.strides[best]) {
			best = axis
		}
	}
	return best
}

func bytesOf(k spec.Kind) int { return spec.Builtin(k.String()).Size }
