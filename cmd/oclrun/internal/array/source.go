package array

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A Source is numbers that have yet to be given a type.
type Source struct {
	Shape []int
	Names []string // of the places in the last dimension, if they have any
	Title string   // of a single column, which is no dimension
	Bools bool     // all are written as true or false
	// Get sets dst to number i, in row-major order. Its error says where in the source that is.
	Get func(dst Number, i int) error

	same Array // the numbers as they stand, if they have a type already
}

// Source returns a's numbers.
func (a Array) Source() Source {
	a = a.Flat()
	fields, size := Fields(a.Elem), Size(a.Elem)
	s := Source{Shape: a.Shape, same: a}
	if a.Elem.Kind == spec.Struct {
		s.Shape, s.Names = append(slices.Clip(a.Shape), len(fields)), Names(fields)
	}
	s.Get = func(dst Number, i int) error {
		f := fields[i%len(fields)]
		if err := dst.Set(Number{f.Kind, a.Data[i/len(fields)*size+f.At:]}); err != nil {
			return fmt.Errorf("%s: %w", strings.TrimSpace(fmt.Sprint("index ", indexOf(i/len(fields), a.Shape), " ", f.Name)), err)
		}
		return nil
	}
	return s
}

func indexOf(i int, shape []int) []int {
	index := make([]int, len(shape))
	for d, size := range slices.Backward(shape) {
		i, index[d] = i/size, i%size
	}
	return index
}

// As returns the numbers, in their order, as elements of a type. It may share the source's memory.
func (s Source) As(elem *spec.Type) (Array, error) {
	fields := Fields(elem)
	shape, err := s.grouped(elem, len(fields))
	if err != nil {
		return Array{}, err
	}
	if kind := elem.Scalar().Kind; s.same.Elem != nil && s.same.Elem.Kind == kind && kind != spec.Struct {
		return Array{elem, shape, s.same.Data}, nil
	}
	a, size := New(elem, shape...), Size(elem)
	for i := range Count(s.Shape) {
		f := fields[i%len(fields)]
		if err := s.Get(Number{f.Kind, a.Data[i/len(fields)*size+f.At:]}, i); err != nil {
			return Array{}, err
		}
	}
	return a, nil
}

// grouped returns the shape that is left when every n numbers make an element. No element spans two rows, unless it
// is made of whole rows: a table of three columns is no list of float4.
func (s Source) grouped(elem *spec.Type, n int) ([]int, error) {
	total, last := Count(s.Shape), len(s.Shape)-1
	if n == 1 && s.Names == nil {
		return s.Shape, nil
	}
	for d := last; d > 0; d-- {
		if Count(s.Shape[d:]) == n {
			return s.Shape[:d], nil
		}
	}
	switch {
	case n > 0 && last > 0 && s.Shape[last]%n == 0:
		return append(slices.Clone(s.Shape[:last]), s.Shape[last]/n), nil
	case n > 0 && total%n == 0 && (last < 1 || s.Shape[last] == 1 || total == n):
		return []int{total / n}, nil
	case last > 0 && s.Shape[last] > 1:
		return nil, fmt.Errorf("each row has %d numbers, and a %v takes %d", s.Shape[last], elem, n)
	}
	return nil, fmt.Errorf("a %v takes %d numbers, and what is given has %d", elem, n, total)
}
