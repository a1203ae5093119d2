package eval

// This file asks the compiler of scripts for the types and the shapes of the results that are not given.

import (
	"slices"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/spec"
)

// results returns zeros for each variable that is written and is not given.
func (s *Script) results(given []argument.Argument, limits argument.Limits) (results []argument.Argument, _ error) {
	variables := s.describe(given)
	sized, err := s.infer(variables, limits)
	if err == nil && s.widen(variables, sized, widestFloat(variables, limits)) {
		sized, err = s.infer(variables, limits)
	}
	if err != nil {
		return nil, err
	}
	for place, v := range sized {
		if v.Kind.IsFloat() {
			v.Kind = min(v.Kind, limits.Float)
		}
		elem := array.Scalar(v.Kind)
		if v.Complex {
			elem = array.Complex(v.Kind)
		}
		result, err := argument.Result(s.syntax.Names[place], elem, v.Dims[:v.Rank], limits)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// infer returns what becomes of the Unsized variables, by their places.
func (s *Script) infer(variables []script.Variable, limits argument.Limits) (map[int]script.Variable, error) {
	syntax := *s.syntax
	if s.quotient() != nil { // a float beside the integers makes their quotients floats
		syntax.Names = append(slices.Clip(syntax.Names), "")
		variables = append(slices.Clip(variables), script.Variable{Class: script.Pointer, Kind: limits.Float, Memory: len(variables)})
	}
	return script.Infer(&syntax, variables, limits.Float == spec.Float64)
}

// widen gives a type to each result whose first value's might not hold the later ones, as in s = 0; s += 0.5. It reports
// whether there is any.
func (s *Script) widen(variables []script.Variable, sized map[int]script.Variable, float spec.Kind) (changed bool) {
	for place, v := range sized {
		if name := s.syntax.Names[place]; s.updated[name] && !v.Kind.IsFloat() {
			variables[place].Kind, changed = s.defaultKind(name, float), true
		}
	}
	return changed
}

// describe returns what the compiler must know of each of the script's names.
func (s *Script) describe(given []argument.Argument) []script.Variable {
	variables := make([]script.Variable, len(s.syntax.Names))
	for place, name := range s.syntax.Names {
		v := &variables[place]
		if i := slices.IndexFunc(given, func(a argument.Argument) bool { return a.Param.Name == name }); i >= 0 {
			*v = describeGiven(given[i])
		} else if slices.Contains(s.written, name) {
			v.Class = script.Unsized
		}
		v.Memory = place
	}
	return variables
}

// widestFloat returns the widest floating type among the arrays or, if there is none, the widest that is allowed.
func widestFloat(variables []script.Variable, limits argument.Limits) spec.Kind {
	widest := spec.Opaque
	for _, v := range variables {
		if v.Class == script.Array && v.Kind.IsFloat() {
			widest = max(widest, v.Kind)
		}
	}
	if widest == spec.Opaque {
		return limits.Float
	}
	return widest
}

func describeGiven(a argument.Argument) script.Variable {
	layout := a.Layout()
	v := script.Variable{Class: script.Array, Kind: layout.Elem.Scalar().Kind, Complex: array.IsComplex(layout.Elem), Whole: true}
	v.Rank = copy(v.Dims[:], layout.Shape)
	for axis := range v.Rank {
		v.Strides[axis] = array.Count(layout.Shape[axis+1:])
	}
	switch {
	case v.Rank > 0:
	case a.Param.Writable:
		v.Class = script.Pointer
	default:
		v.Class = script.Number
		v.Value, v.Known = a.Integer()
	}
	return v
}
