package num

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// Vars gives the names in an expression or a script their values: arrays, and Go numbers and bools. In an expression the arrays
// have one length, and each name stands for element i. A script also takes pointers to numbers and to slices.
type Vars map[string]any

// An Expression is a source whose elements are computed as they are read. [Expr] makes one.
type Expression struct {
	code string
	vars Vars
}

// Expr returns an OpenCL C expression as a source, with the meaning that [Eval] gives it. It has the length of its
// arrays. Mistakes in it are reported by the function that is given it. Later changes to the map do not affect it, but
// those to the arrays' elements do.
func Expr(code string, vars Vars) Expression { return Expression{code, maps.Clone(vars)} }

// A code is the text of an expression, as a key for its tree.
type code string

func (c code) parse() (*expr.Tree, error) { return expr.Parse(string(c)) }

// expression checks e and its variables, and returns it as a source.
func (op operation) expression(e Expression, to target) (s compute.Source, err error) {
	for name := range e.vars {
		if meaning := expr.Reserved(name); meaning != "" {
			return s, reservedError(name, meaning)
		}
	}
	tree, err := engine.Memo(op.Operation, code(e.code), code.parse)
	if err != nil {
		return s, err
	}
	if tree.CallsComplex {
		return s, errComplex
	}
	if s.Vars, err = op.variables(e, tree.Names); err != nil {
		return s, err
	}
	if s.Shape, err = op.shapeOf(e, s.Vars, to); err != nil {
		return s, err
	}
	s.Formula = compute.Formula{Code: e.code, Real: realOf(s.Vars, to.kind), Double: op.Double}
	for i := range s.Vars {
		if err := adopt(&s.Vars[i], op.Device, s.Real); err != nil {
			return s, err
		}
	}
	s.Types = typeCodes(tree.Names, s.Vars)
	s.Kind, err = op.Check(s.Formula, e.vars)
	return s, err
}

func reservedError(name, meaning string) error {
	return fmt.Errorf("%q is %s, and cannot be in Vars; choose another name", name, meaning)
}

// typeCodes returns formula.types. vars are some of the names, in their order.
func typeCodes(names []string, vars []compute.Variable) string {
	codes := make([]byte, 0, 32)
	for _, name := range names {
		if len(vars) > 0 && vars[0].Name == name {
			codes, vars = append(codes, vars[0].TypeCode()), vars[1:]
		} else {
			codes = append(codes, compute.NoVariable)
		}
	}
	return string(codes)
}

// variables returns those of the names that are in Vars.
func (op operation) variables(e Expression, names []string) ([]compute.Variable, error) {
	vars := make([]compute.Variable, 0, len(names))
	for _, name := range names {
		if value, ok := e.vars[name]; ok {
			v, err := op.variable(name, value)
			if err != nil {
				return nil, err
			}
			vars = append(vars, v)
		}
	}
	return vars, nil
}

func (op operation) variable(name string, value any) (v compute.Variable, err error) {
	v.Name = name
	if x := reflect.ValueOf(value); x.IsValid() && (x.CanInt() || x.CanUint() || x.CanFloat() || x.Kind() == reflect.Bool) {
		if v.Number, v.Kind = value, pack.ScalarKind(x.Type()); v.Kind == spec.Float16 {
			v.Kind = spec.Float32
		}
		v.Kind = expr.Common(spec.Int32, v.Kind)
		return v, nil
	}
	if reflect.ValueOf(value).CanComplex() {
		return v, variableError(name, value, errComplex)
	}
	v.Array, err = op.array(name, value, false)
	return v, err
}

// shapeOf returns the one shape of the arrays among vars. If there is none, the destination settles it or, failing that,
// the arrays that the code does not name.
func (op operation) shapeOf(e Expression, vars []compute.Variable, to target) (s compute.Shape, err error) {
	if !slices.ContainsFunc(vars, compute.Variable.IsArray) {
		if to.shaped {
			return to.shape, nil
		}
		if vars, err = op.variables(e, slices.Sorted(maps.Keys(e.vars))); err != nil {
			return s, err
		}
	}
	first := ""
	for _, v := range vars {
		switch {
		case !v.IsArray():
		case first != "" && !s.Fits(v.Shape):
			return s, fmt.Errorf("in %q, %s has %v and %s has %v; the arrays must have one length and shape", e.code, first, s, v.Name, v.Shape)
		case first == "" || s.Rows == 0:
			s, first = v.Shape, v.Name
		}
	}
	if first == "" {
		return s, fmt.Errorf("%q has no length, since there is no array in its Vars; add one", e.code)
	}
	return s, nil
}

// realOf returns the widest floating type among the arrays and the destination, or Opaque.
func realOf(vars []compute.Variable, widest spec.Kind) spec.Kind {
	for _, v := range vars {
		if v.IsArray() {
			widest = expr.Common(widest, v.Kind)
		}
	}
	if !widest.IsFloat() {
		return spec.Opaque
	}
	return widest
}

// adopt gives a Go float the type that the expression is computed in. An integer is converted on the device, where it is
// used as a float.
func adopt(v *compute.Variable, d compute.Device, computed spec.Kind) error {
	switch {
	case v.IsArray() || !v.Kind.IsFloat():
		return nil
	case computed != spec.Opaque:
		v.Kind = computed
	case !d.Double:
		v.Kind = spec.Float32
	}
	return checkFits(v.Name, v.Number, v.Kind)
}

// checkFits returns an error if a finite number would become infinite as a kind.
func checkFits(name string, number any, kind spec.Kind) error {
	if x := reflect.ValueOf(number); kind == spec.Float32 && x.CanFloat() && !math.IsInf(x.Float(), 0) &&
		math.IsInf(float64(float32(x.Float())), 0) {
		return fmt.Errorf("%s is %v, which is too large for %v, in which the expression is computed; scale it, or use float64",
			name, number, match.TypeOf(kind))
	}
	return nil
}
