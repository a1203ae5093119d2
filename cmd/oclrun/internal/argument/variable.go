package argument

// This file reads a script's variables, which have no declared types, and keep the shapes that they come with.

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/num"
	"github.com/oclrun/oclrun/spec"
)

// Limits are what a script's variables must keep within.
type Limits struct {
	Float spec.Kind // the widest floating type
	Bytes int64     // of one array
}

// Variables returns the values that texts has for a script's variables. A variable's Type is that of numbers which have
// none of their own. A count may use the variables that are whole numbers, and the lengths of the others.
func (s *Parser) Variables(variables []spec.Param, texts map[string]string, limits Limits) (_ []Argument, err error) {
	names := Names{}
	for name, text := range texts {
		if n, err := (Names{}).Int(text); err == nil && array.IsNumber(text) {
			names[name] = n
		}
	}
	c, arguments := s.newCall(variables, texts, names), make([]Argument, len(variables))
	c.limits = limits
	for i := range arguments {
		if arguments[i], err = c.argument(i); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

// Mentions reports whether the value in text, such as zeros:len(x), depends on the named variable.
func Mentions(text, name string) bool {
	return !strings.HasPrefix(text, "@") && slices.Contains(identifier.FindAllString(text, -1), name)
}

// Result returns zeros for a variable that a script writes, and that is not given.
func Result(name string, elem *spec.Type, shape []int, limits Limits) (Argument, error) {
	if err := (reader{maxBytes: limits.Bytes}).checkBytes(array.Count(shape), array.Size(elem)); err != nil {
		return Argument{}, fmt.Errorf("%s would have %s elements: %w", name, script.FormatShape(shape), err)
	}
	memory := reflect.MakeSlice(reflect.SliceOf(goType(elem)), array.Count(shape), array.Count(shape))
	return variableIn(memory, array.Array{Elem: elem, Shape: shape}, spec.Param{Name: name, Type: elem, Writable: true}), nil
}

// variableIn returns the variable whose elements are in a slice.
func variableIn(slice reflect.Value, layout array.Array, p spec.Param) Argument {
	a := Argument{Param: p, layout: layout, memory: slice.Interface()}
	switch {
	case len(layout.Shape) > 0:
		a.Value = num.Shape(a.memory, layout.Shape...)
	case p.Writable:
		a.Value = slice.Index(0).Addr().Interface()
	default:
		a.Value = slice.Index(0).Interface()
	}
	return a
}

func variableError(p spec.Param, text string, err error) error {
	if p.Type.Kind.IsInteger() {
		return fmt.Errorf("%s=%.200s (which the script uses as an integer): %w", p.Name, text, err)
	}
	return fmt.Errorf("%s=%.200s: %w", p.Name, text, err)
}

func (r reader) variable(text string) (Argument, error) {
	a, err := r.shaped(text, r.param.Type)
	if err != nil {
		return Argument{}, err
	}
	if len(a.Shape) > script.MaxAxes {
		return Argument{}, fmt.Errorf("it has %d axes, and a script takes at most %d; join some", len(a.Shape), script.MaxAxes)
	}
	memory, err := toGo(a, false)
	a.Data = nil
	return variableIn(reflect.ValueOf(memory), a, r.param), err
}

// sizeless matches zeros and random numbers that have no size, or that of a range, which a script does not have.
var sizeless = regexp.MustCompile(`^(zeros|random)(:|:size0)?$`)

// shaped is array, except that one number has no axis, and lists within lists have several.
func (r reader) shaped(text string, elem *spec.Type) (array.Array, error) {
	switch {
	case text == "":
		return array.Array{}, fmt.Errorf("it has no value; give one, as in %s=1,2,3 or %[1]s=@data.csv", r.param.Name)
	case text[0] == '[':
		return r.nestedJSON(text, elem)
	case sizeless.MatchString(text):
		return array.Array{}, errors.New("give its size, as in zeros:1024, zeros:640,480 or zeros:shape(x)")
	case elem.Kind.IsInteger() && isExpression(text):
		n, err := r.names.Int(text)
		if err != nil {
			return array.Array{}, err
		}
		text = fmt.Sprint(n)
	}
	a, err := r.array(text, elem)
	if array.IsNumber(text) {
		a.Shape = nil
	}
	return a, err
}

// nestedJSON reads lists within lists as the axes of an array.
func (r reader) nestedJSON(text string, elem *spec.Type) (array.Array, error) {
	s, err := fromJSON(text, rowType(json.RawMessage(text), elem))
	if err != nil {
		return array.Array{}, err
	}
	a, err := s.As(rowType(json.RawMessage(text), r.textType(s, elem)))
	if err != nil {
		return a, err
	}
	return a.Flat(), nil
}

// textType returns the type in which numbers that are written as text are read. A script gets true and false as bools, so that
// it does not take a mask for subscripts.
func (r reader) textType(s array.Source, elem *spec.Type) *spec.Type {
	if s.Bools && r.isForScript() {
		return array.Scalar(spec.Bool)
	}
	return elem
}

// rowType returns the type of the first item of a JSON list, if its numbers are elems.
func rowType(list json.RawMessage, elem *spec.Type) *spec.Type {
	var items, first []json.RawMessage
	if json.Unmarshal(list, &items) != nil || len(items) == 0 || json.Unmarshal(items[0], &first) != nil || len(first) == 0 {
		return elem
	}
	return array.Repeat(rowType(items[0], elem), len(first))
}

// scriptType returns the type in which a script gets the elements of a .npy file: their own, where it can use that.
func (r reader) scriptType(own *spec.Type) *spec.Type {
	float := min(max(own.Scalar().Kind, spec.Float32), r.widest)
	switch {
	case own.Kind == spec.Struct, own.Kind.IsFloat() && r.param.Type.Kind.IsInteger():
		return r.param.Type
	case own.Elem != nil:
		return array.Complex(float)
	case own.Kind.IsFloat():
		return array.Scalar(float)
	}
	return own
}

// Integer returns the value of a variable that is one integer, and is not written.
func (a Argument) Integer() (n int64, ok bool) {
	switch v := reflect.ValueOf(a.Value); {
	case v.CanInt():
		return v.Int(), true
	case v.CanUint():
		return int64(v.Uint()), int64(v.Uint()) >= 0
	}
	return 0, false
}
