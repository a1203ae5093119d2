package script

// This file gives the variables their arrays, and those that have no shape the one that they are written with.

import (
	"slices"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// A variable is a name of Vars, or a temporary.
type variable struct {
	Variable
	name      string
	memory    *memory
	parts     []*array // one, or the real and the imaginary parts. An Unsized one has none until it is written.
	written   []int    // the dimensions that a Flat one has been written with
	terms     []*term  // of a Number, or of a temporary that is made of numbers alone
	temporary bool
}

// dims returns the dimensions of an array that has no subscripts.
func (v *variable) dims() []int {
	if v.written != nil || v.parts == nil {
		return v.written
	}
	return v.parts[0].dims
}

// dimsFor returns the dimensions of an array that has so many subscripts, or nil.
func (v *variable) dimsFor(subscripts int) []int {
	if v.parts != nil && len(v.parts[0].dims) == subscripts {
		return v.parts[0].dims
	} else if len(v.written) == subscripts {
		return v.written
	}
	return nil
}

func (c *checker) declare(vars []Variable) {
	memories := map[int]*memory{}
	for place, described := range vars {
		v := &variable{Variable: described, name: c.script.Names[place]}
		if c.variables = append(c.variables, v); v.Class == Absent {
			continue
		}
		if c.vars[v.name] = v; v.Class == Number {
			v.terms = c.numberOf(v, place)
			continue
		}
		if memories[v.Memory] == nil {
			memories[v.Memory], c.memories = &memory{name: v.name, kind: v.Kind, number: v.Memory, length: -1}, max(c.memories, v.Memory+1)
		}
		if v.memory = memories[v.Memory]; v.Class != Unsized {
			c.layOut(v)
		}
	}
}

func (v *variable) partCount() int { return either(v.Complex, 2, 1) }

func (c *checker) numberOf(v *variable, place int) (parts []*term) {
	kind := expr.Promoted(v.Kind)
	if kind.IsFloat() && (c.setting.Real != spec.Opaque || !c.setting.Double) {
		kind = c.floatKind()
	}
	for part := range v.partCount() {
		number := NumberArgument{place, part, kind}
		parts = append(parts, c.term(head{op: opNumber, kind: kind, name: v.name, number: number, value: v.Value, known: v.Known}))
	}
	return parts
}

// layOut gives a variable its arrays.
func (c *checker) layOut(v *variable) {
	n, strides := v.partCount(), slices.Clone(v.Strides[:v.Rank])
	for axis := range strides {
		strides[axis] *= n
	}
	for part := range n {
		v.parts = append(v.parts, c.view(array{v.memory, v.name, n * v.Offset, part, v.Dims[:v.Rank], strides}))
	}
	if v.Whole {
		v.memory.length = n * grid.Product(v.Dims[:v.Rank])
	}
}

// shapeTarget gives a target that has no shape of its own the one that its statement calls for.
func (c *checker) shapeTarget(n *expr.Node, v *variable, indices []*index) {
	subscripts := n.Args()
	if v.parts != nil && (!v.Flat || len(subscripts) == 0 || v.dimsFor(len(subscripts)) != nil) {
		return
	}
	dims, unknown := counts(indices), -1
	if len(subscripts) > 0 {
		dims = make([]int, len(subscripts))
	}
	for axis, subscript := range subscripts {
		if k := c.lookUp(subscript.Text()); k != nil && isIndexName(subscript) {
			dims[axis] = max(k.first+k.count, 0)
		} else if dims[axis] = 1; unknown < 0 && v.parts != nil {
			unknown = axis
		} else {
			c.failAt(subscript, "%s has no shape, and this subscript does not give one; pass it with its size, as num.Shape(%[1]s, …)", v.name)
		}
	}
	if v.parts == nil {
		c.sizeTarget(v, dims)
		return
	}
	length := v.parts[0].dims[0]
	if unknown >= 0 {
		dims[unknown] = length / max(grid.Product(dims), 1)
	}
	if size(dims) != float64(length) {
		c.failf("%s has %d elements, and is written as %s; give it %.0f, or a shape with num.Shape", v.name, length, FormatShape(dims), size(dims))
	}
	v.written = dims
}

// sizeTarget gives an Unsized variable its dimensions.
func (c *checker) sizeTarget(v *variable, dims []int) {
	switch {
	case size(dims) > maxElements:
		c.failf("%s would have %s elements, which is more than any device holds", v.name, FormatShape(dims))
	case v.Rank == 2 && len(dims) < 2 && len(c.place.Args()) == 0: // as Eval does
		dims = []int{grid.Product(dims), 1}
	case v.Rank == 1 && len(c.place.Args()) == 0:
		dims = []int{grid.Product(dims)}
	case v.Rank != 0 && v.Rank != len(dims):
		c.failf("%s has %s, and is written with %s", v.name, count(v.Rank, "axis", "axes"), count(len(dims), "subscript", "subscripts"))
	}
	v.Rank, v.Whole = len(dims), true
	copy(v.Dims[:], dims)
	copy(v.Strides[:], rowMajor(dims, 1))
	if c.layOut(v); v.Flat && len(dims) > 1 {
		v.written = dims
		for part, a := range v.parts {
			v.parts[part] = c.view(array{a.memory, a.name, 0, part, []int{grid.Product(dims)}, []int{len(v.parts)}})
		}
	}
}

// sized returns Plan.Sized.
func (p *program) sized() map[int]Variable {
	sized := map[int]Variable{}
	for place, v := range p.variables {
		if v.Class == Unsized && v.parts != nil {
			sized[place] = v.Variable
		}
	}
	return sized
}
