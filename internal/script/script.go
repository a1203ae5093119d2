// Package script compiles the index notation of num.Do to kernels. It never calls a driver.
//
// A script is compiled for the shapes that it is given, in stages, each with a printable result:
//
//	expr.ParseScript  text       → syntax
//	check             syntax     → statements of terms, with every name, shape and type settled
//	inline            statements → fewer statements, without the temporaries that need no memory
//	lower             statements → kernels: what is stored, what is cut in parts, and what is fused
//	schedule, emit    kernels    → their ranges, and OpenCL C
//
// Eval and the reductions have checked their own operands, and enter as a [Flat] before lower.
//
// Sizes decide the form of a kernel, but reach it only as arguments. So most new shapes give the same source.
package script

import (
	"encoding/binary"
	"errors"
	"unique"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// Limits on a script, far above real use. Package expr limits its length and its nesting.
const (
	// MaxAxes is the most axes of an array, and the most indices of a statement or of a reduction.
	MaxAxes = 6
	// maxDepth is the most indices that are in use at one place.
	maxDepth = 12
	// maxTerms bounds the work of compiling.
	maxTerms = 200_000
	// maxArguments is the most that a kernel may have. Any device takes 1024 bytes of them.
	maxArguments = 128
)

// ErrEmpty is num.ErrEmpty.
var ErrEmpty = errors.New("too few elements")

// A Class is a sort of variable.
type Class uint8

// The classes.
const (
	Absent  Class = iota // the name is not in Vars
	Number               // a Go number or bool
	Pointer              // a pointer to one
	Array
	Unsized // an array that takes its shape from the statement that writes it
)

// A Variable is all that the compiler knows of a value in Vars.
type Variable struct {
	Class Class
	// Kind is that of an element, or of each part of a complex one. If an Unsized one is Opaque, it takes its value's.
	Kind    spec.Kind
	Complex bool
	// Value is that of an integer Number, if Known is set. It must be for the names of Structural.
	Value int64
	Known bool

	// Rank is the number of axes. For an Unsized one, 0 allows any.
	Rank          int
	Dims, Strides [MaxAxes]int
	Flat          bool // it takes the shape that it is written with
	Single        bool // it has one element, and without subscripts it is a scalar

	// Variables that share a Memory may overlap. Each begins so many elements into it.
	Memory, Offset int
	Whole          bool // it is all of its Memory
}

// Key returns text that is the same for two lists of variables only if they are.
func Key(vars []Variable) string {
	key := make([]byte, 0, 256)
	for i := range vars {
		v, flags := &vars[i], 0
		for _, flag := range [...]bool{v.Complex, v.Known, v.Flat, v.Single, v.Whole} {
			if flags *= 2; flag {
				flags++
			}
		}
		key = binary.AppendVarint(append(key, byte(v.Class), byte(v.Kind), byte(flags), byte(v.Rank)), v.Value)
		key = binary.AppendVarint(binary.AppendVarint(key, int64(v.Memory)), int64(v.Offset))
		for axis := range v.Rank {
			key = binary.AppendVarint(binary.AppendVarint(key, int64(v.Dims[axis])), int64(v.Strides[axis]))
		}
	}
	return string(key)
}

// A Device is what the form of the kernels depends on.
type Device struct {
	GPU          bool
	Units        int // compute units
	Group        int // work-items in a group on a GPU: a power of two
	LargestGroup int // likewise, for a kernel that keeps a row in registers
	Memory       int // the most bytes that an array on it may take
	Double       bool
	Simulated    bool
	PTX          bool // NVIDIA's warp instructions are there
}

// A Plan is a compiled script. It does not change, and may be run by many goroutines at once.
type Plan struct {
	Source unique.Handle[string]
	// Scratch is the memories that the plan adds to those of the variables, whose numbers they follow.
	Scratch []Scratch
	Steps   []Step
	// Sized has what became of each Unsized variable, by its place among the variables.
	Sized map[int]Variable
	// Results is the number of elements that a Flat's list is reduced to.
	Results Size

	sites       []site
	explanation string
}

// A Scratch is memory on the device, whose contents are undefined at first.
type Scratch struct {
	Kind spec.Kind
	Len  int
}

// A Step is a launch of a kernel of the plan's Source, or a matrix product. The kernel's arguments are the Arrays, the Numbers
// and the Sizes. If Faults is set, Faults follow, and then 1 if there is one for each group along the last dimension, or 0.
type Step struct {
	Kernel  string
	Arrays  []Argument // of a product too
	Numbers []NumberArgument
	Sizes   []Size
	Faults  bool
	Bounded bool // a work-item's time does not depend on the arguments

	Group  int     // work-items in a group
	Groups [2]Size // along each dimension; the second is zero if there is one

	Product *Product
}

// A Size is a number that a launch needs. It is N, unless Per is set. It is then one of the late numbers of a [Flat], divided by Per
// and rounded up.
type Size struct{ N, Late, Per int }

// With returns the size, for the late numbers of one run.
func (s Size) With(late []int) int {
	if s.Per == 0 {
		return s.N
	}
	return grid.CeilDiv(late[s.Late], s.Per)
}

// over returns s divided by n, and rounded up.
func (s Size) over(n int) Size { return Size{grid.CeilDiv(s.N, n), s.Late, s.Per * n} }

// An Argument is a memory that a step uses.
type Argument struct {
	Memory      int
	Written     bool
	Overwritten bool // every element is written, and none is read
	// PerGroup, if not 0, says that each group along the last dimension touches only its own run of so many numbers.
	PerGroup int
}

// A NumberArgument is a variable, by its place, or a part of a complex one. The kernel takes it as a Kind.
type NumberArgument struct {
	Variable, Part int
	Kind           spec.Kind
}

// A Product is C = A·B.
type Product struct {
	A, B, C Matrix
	Kind    spec.Kind
}

// A Matrix is Rows×Cols elements of a memory, from Offset on.
type Matrix struct {
	Memory, Offset int
	Rows, Cols     int
	Transposed     bool // they lie column after column
}

// A Fault is what a kernel reports of a mistake that it meets. It is zero before, and if there is none.
type Fault [3]int32

// Err returns the error that a fault stands for, or nil.
func (p *Plan) Err(f Fault) error {
	if f[0] == 0 {
		return nil
	}
	return p.sites[f[0]-1](int64(f[2])<<32 | int64(uint32(f[1])))
}

// A site is a place in a script where a kernel may meet a mistake. It returns the error for the value that was wrong.
type site func(value int64) error

// String describes the plan's shapes, kernels and scratch memory.
func (p *Plan) String() string { return p.explanation }

// A failure is the panic with which a stage gives up. It does not leave the package.
type failure struct{ err error }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// Compile returns the plan for a script. vars has a Variable for each of its Names, and others has the names in Vars that
// it does not use, for messages.
func Compile(s *expr.Script, vars []Variable, others []string, d Device) (_ *Plan, err error) {
	defer catch(&err)
	p := check(s, vars, others, d)
	return p.plan(p.lower(p.inline())), nil
}

// Infer checks a script, and returns what its Plan's Sized would be on any device that has doubles, or on any that has none.
func Infer(s *expr.Script, vars []Variable, double bool) (_ map[int]Variable, err error) {
	defer catch(&err)
	return check(s, vars, nil, Device{Double: double}).sized(), nil
}
