package num

import (
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/spec"
)

// A target is what is known of where a source's elements go. The zero value says nothing.
type target struct {
	// kind, if it is floating, takes part in the choice of the type that an Expression is computed in.
	kind spec.Kind
	// shape is that of an Expression which names no array, if shaped is set.
	shape  compute.Shape
	shaped bool
}

// targetOf describes a as the destination of a source of its own length.
func targetOf(a compute.Array) target { return target{a.Kind, a.Shape, true} }

// source checks an array or an Expression, and adds its arrays to the operation. Errors call an array name. The source has
// the kind of the array, at least int, or of the expression's value: int for x > 0. Its length is not compared with the target's.
func (op operation) source(name string, v any, to target) (compute.Source, error) {
	if e, isExpression := v.(Expression); isExpression {
		return op.expression(e, to)
	}
	a, err := op.array(name, v, false)
	return a.AsSource(), err
}
