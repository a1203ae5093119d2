package num

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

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

// A variable is a name that an expression uses, with its value: a number, or else the array.
type variable struct {
	name   string
	number any
	array  // of a number, only the kind is set
}

func (v variable) isArray() bool { return v.number == nil }

// expression checks e and its variables, and returns it as a source.
func (op operation) expression(e Expression, to target) (s source, err error) {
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
	if s.vars, err = op.variables(e, tree.Names); err != nil {
		return s, err
	}
	if s.shape, err = op.shapeOf(e, s.vars, to); err != nil {
		return s, err
	}
	s.formula = formula{code: e.code, real: realOf(s.vars, to.kind), double: op.Double}
	for i := range s.vars {
		if err := s.vars[i].adopt(op.device, s.real); err != nil {
			return s, err
		}
	}
	s.types = typeCodes(tree.Names, s.vars)
	c, err := engine.Memo(op.Operation, loader{s.formula, "SRC", 1}, func(l loader) (compiled, error) { return l.compileAmong(e.vars) })
	s.kind = c.kind
	return s, err
}

func reservedError(name, meaning string) error {
	return fmt.Errorf("%q is %s, and cannot be in Vars; choose another name", name, meaning)
}

// typeCodes returns formula.types. vars are some of the names, in their order.
func typeCodes(names []string, vars []variable) string {
	codes := make([]byte, 0, 32)
	for _, name := range names {
		if len(vars) > 0 && vars[0].name == name {
			codes, vars = append(codes, vars[0].typeCode()), vars[1:]
		} else {
			codes = append(codes, noVariable)
		}
	}
	return string(codes)
}

// variables returns those of the names that are in Vars.
func (op operation) variables(e Expression, names []string) ([]variable, error) {
	vars := make([]variable, 0, len(names))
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

func (op operation) variable(name string, value any) (v variable, err error) {
	v.name = name
	if x := reflect.ValueOf(value); x.IsValid() && (x.CanInt() || x.CanUint() || x.CanFloat() || x.Kind() == reflect.Bool) {
		if v.number, v.kind = value, pack.ScalarKind(x.Type()); v.kind == spec.Float16 {
			v.kind = spec.Float32
		}
		v.kind = expr.Common(spec.Int32, v.kind)
		return v, nil
	}
	if reflect.ValueOf(value).CanComplex() {
		return v, variableError(name, value, errComplex)
	}
	v.array, err = op.array(name, value, false)
	return v, err
}

// shapeOf returns the one shape of the arrays among vars. If there is none, the destination settles it or, failing that,
// the arrays that the code does not name.
func (op operation) shapeOf(e Expression, vars []variable, to target) (s shape, err error) {
	if !slices.ContainsFunc(vars, variable.isArray) {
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
		case !v.isArray():
		case first != "" && !s.fits(v.shape):
			return s, fmt.Errorf("in %q, %s has %v and %s has %v; the arrays must have one length and shape", e.code, first, s, v.name, v.shape)
		case first == "" || s.rows == 0:
			s, first = v.shape, v.name
		}
	}
	if first == "" {
		return s, fmt.Errorf("%q has no length, since there is no array in its Vars; add one", e.code)
	}
	return s, nil
}

// realOf returns the widest floating type among the arrays and the destination, or Opaque.
func realOf(vars []variable, widest spec.Kind) spec.Kind {
	for _, v := range vars {
		if v.isArray() {
			widest = expr.Common(widest, v.kind)
		}
	}
	if !widest.IsFloat() {
		return spec.Opaque
	}
	return widest
}

// adopt gives a Go float the type that the expression is computed in. An integer is converted on the device, where it is
// used as a float.
func (v *variable) adopt(d device, computed spec.Kind) error {
	switch {
	case v.isArray() || !v.kind.IsFloat():
		return nil
	case computed != spec.Opaque:
		v.kind = computed
	case !d.Double:
		v.kind = spec.Float32
	}
	return checkFits(v.name, v.number, v.kind)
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
