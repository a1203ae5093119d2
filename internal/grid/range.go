// Package grid turns the range that a caller asks for into launches that a device accepts. It is pure.
package grid

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// An Extent has a number for each of up to three dimensions.
type Extent struct {
	Dims int // as given, so possibly out of range
	N    [3]int
}

// ExtentOf returns the extent that values spell.
func ExtentOf(values ...int) Extent {
	e := Extent{Dims: len(values)}
	copy(e.N[:], values)
	return e
}

func (e Extent) values() []int { return e.N[:min(e.Dims, len(e.N))] }

// Count returns the product of the numbers, which must not be negative. It saturates at math.MaxInt.
func (e Extent) Count() int {
	count := 1
	for _, n := range e.values() {
		count = Mul(count, n)
	}
	return count
}

// Divides reports whether each of e's numbers, which must be positive, divides the one that size has in its place.
func (e Extent) Divides(size Extent) bool {
	for d, n := range e.values() {
		if size.N[d]%n != 0 {
			return false
		}
	}
	return true
}

// Mul multiplies numbers that are not negative, and saturates at math.MaxInt.
func Mul(a, b int) int {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	if hi != 0 || lo > math.MaxInt {
		return math.MaxInt
	}
	return int(lo)
}

// CeilDiv returns a/b, rounded up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// Product returns the number of elements in an array of the dimensions.
func Product(dims []int) int {
	n := 1
	for _, d := range dims {
		n *= d
	}
	return n
}

// Tabulate returns f of each index from 0 up to n.
func Tabulate[T any](n int, f func(i int) T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (e Extent) join(sep string) string {
	parts := make([]string, 0, len(e.N))
	for _, n := range e.values() {
		parts = append(parts, strconv.Itoa(n))
	}
	return strings.Join(parts, sep)
}

func (e Extent) String() string { return e.join("×") }

// A Request is a range as the caller gave it, not yet checked. Group and Offset have no dimensions if not given.
type Request struct {
	Size, Group, Offset Extent
	Pad                 bool
}

// Range seals a Request. ocl.Range converts to it.
type Range struct{ request Request }

// Seal returns r as a Range.
func (r Request) Seal() Range { return Range{r} }

// Open returns the Request inside r.
func (r Range) Open() Request { return r.request }

// String returns the Go expression that makes the range.
func (r Request) String() string {
	s := "Dim(" + r.Size.join(", ") + ")"
	if r.Group.Dims > 0 {
		s += ".Group(" + r.Group.join(", ") + ")"
	}
	if r.Offset.Dims > 0 {
		s += ".Offset(" + r.Offset.join(", ") + ")"
	}
	if r.Pad {
		s += ".Pad()"
	}
	return s
}

// maxItems is far beyond what any device finishes, and leaves room to add an offset and to pad without overflow.
const maxItems = 1 << 48

// Check refuses a range that no device could run.
func (r Request) Check() error {
	switch dims := r.Size.Dims; {
	case dims < 1 || dims > 3:
		return fmt.Errorf("the range has %d dimensions; ocl.Dim takes one to three sizes", dims)
	case r.Group.Dims != 0 && r.Group.Dims != dims:
		return fmt.Errorf("the range %v and its Group, %v, differ in their dimensions; give a size for each", r.Size, r.Group)
	case r.Offset.Dims != 0 && r.Offset.Dims != dims:
		return fmt.Errorf("the range %v and its Offset, (%s), differ in their dimensions; give an offset for each", r.Size, r.Offset.join(", "))
	}
	for d, size := range r.Size.values() {
		switch {
		case size < 0:
			return fmt.Errorf("the range %v is negative", r.Size)
		case r.Offset.N[d] < 0 || r.Offset.N[d] > maxItems:
			return fmt.Errorf("the offset (%s) is negative or too large", r.Offset.join(", "))
		case r.Group.Dims != 0 && r.Group.N[d] < 1: // Oclgrind dies of it; PoCL runs groups of one
			return errors.New("the group " + r.Group.String() + " is empty; each size must be at least 1")
		}
	}
	if r.Size.Count() > maxItems {
		return fmt.Errorf("the range %v has too many work-items", r.Size)
	}
	return nil
}
