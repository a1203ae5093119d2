package ocl

import "github.com/oclrun/oclrun/internal/grid"

// A Range is the set of work-items that a kernel runs on. It is an immutable value: each method returns a new one.
// Mistakes in it are reported by the call that uses it.
type Range grid.Range

// Dim returns a range of one to three dimensions. The first size is that of get_global_id(0).
func Dim(sizes ...int) Range { return Range(grid.Request{Size: grid.ExtentOf(sizes...)}.Seal()) }

// Group sets the size of the work-groups, with a number for each dimension.
func (r Range) Group(sizes ...int) Range {
	request := grid.Range(r).Open()
	request.Group = grid.ExtentOf(sizes...)
	return Range(request.Seal())
}

// Offset sets the first global id, with a number for each dimension.
func (r Range) Offset(offsets ...int) Range {
	request := grid.Range(r).Open()
	request.Offset = grid.ExtentOf(offsets...)
	return Range(request.Seal())
}

// Pad rounds the range up to whole groups. The kernel must test its index, since the extra work-items run too.
func (r Range) Pad() Range {
	request := grid.Range(r).Open()
	request.Pad = true
	return Range(request.Seal())
}

// String returns the calls that make the range, as in "Dim(1000).Group(64).Pad()".
func (r Range) String() string { return grid.Range(r).Open().String() }
