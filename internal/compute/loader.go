package compute

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/spec"
)

// A Formula is all that the code of a source depends on.
type Formula = expr.Typed

// NoVariable stands in Formula.Types for a name that is the index or a constant.
const NoVariable = expr.NoVariable

// TypeCode returns what stands for v in Formula.Types.
func (v Variable) TypeCode() byte {
	if !v.IsArray() && reflect.TypeOf(v.Number).Kind() == reflect.Bool { // it is passed as an int, and counts as a condition
		return expr.TypeCode(spec.Bool, false)
	}
	return expr.TypeCode(v.Kind, v.IsArray())
}

// A loader is the OpenCL C through which a written kernel reads a source. With the prefix SRC, it defines:
//
//	SRC_T           the type of an element
//	SRC_PARAMS      the parameters through which a kernel or a function reads the source; their names begin with src_
//	SRC_ARGS        the same as arguments, to hand them on to a function
//	SRC(k)          element k, where SRC_PARAMS are in scope
//	SRC_EACH(f, k)  a statement that applies f to the address of each array's element k
type loader struct {
	Formula
	prefix string
}

// Text returns the loader of a source.
func (op Op) Text(s *Source, prefix string) string {
	text, _ := engine.Memo(op.Operation, loader{s.Formula, prefix}, loader.text) // checking the source has met any error
	return text
}

// Check checks a formula's code, and returns the kind of its value. all has the variables, which a message may suggest.
func (op Op) Check(f Formula, all map[string]any) (spec.Kind, error) {
	return engine.Memo(op.Operation, f, func(f Formula) (spec.Kind, error) {
		_, kind, err := emit(f, all)
		return kind, err
	})
}

// emit returns the body of a function that computes an element.
func emit(f Formula, all map[string]any) (body string, kind spec.Kind, err error) {
	tree, err := expr.Parse(f.Code)
	if err != nil {
		return "", 0, err
	}
	setting := f.Setting()
	setting.Vars = map[string]spec.Kind{}
	for name := range all {
		setting.Vars[name] = spec.Opaque
	}
	for i, name := range tree.Names {
		if kind, _, isVariable := f.Variable(i); isVariable {
			setting.Vars[name] = expr.Promoted(kind)
		}
	}
	return tree.Emit(setting, 1, f.Kind)
}

func (l loader) text() (string, error) {
	body, kind, err := emit(l.Formula, nil)
	var params, args, each, values, elements strings.Builder
	for i := range len(l.Types) {
		stored, isArray, isVariable := l.Variable(i)
		if !isVariable {
			continue
		}
		name, computed := expr.Variable(i), expr.Common(spec.Int32, stored)
		fmt.Fprintf(&args, "$s_%s, ", name)
		fmt.Fprintf(&values, "%v %s, ", computed, name)
		if isArray {
			fmt.Fprintf(&params, "global const %v *$s_%s, ", stored, name)
			fmt.Fprintf(&elements, "$s_%s[k], ", name)
			fmt.Fprintf(&each, "f($s_%s + (k)); ", name)
		} else {
			fmt.Fprintf(&params, "%v $s_%s, ", computed, name)
			fmt.Fprintf(&elements, "$s_%s, ", name)
		}
	}
	text := fmt.Sprintf(`#define $S_T %v
#define $S_PARAMS %slong $s_base
#define $S_ARGS %s$s_base
#define $S_EACH(f, k) do { %s} while (0)
static inline $S_T $s_value(%slong i) {
%s}
static inline $S_T $s_at($S_PARAMS, long k) { return $s_value(%s$s_base + k); }
#define $S(k) $s_at($S_ARGS, k)
`, kind, &params, &args, &each, &values, body, &elements)
	return strings.NewReplacer("$S", l.prefix, "$s", strings.ToLower(l.prefix)).Replace(text), err
}
