package num

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/script"
	"github.com/oclrun/oclrun/spec"
)

// ErrEmpty reports a reduction of too few elements to have a value, such as the minimum of none.
var ErrEmpty = script.ErrEmpty

// An Op is a way to reduce many elements to one: one of those below, or one from [Operator].
type Op interface {
	// plan says how to reduce lines of length elements of kind from, to results of kind to.
	plan(d compute.Device, from, to spec.Kind, length int) (method, error)
}

// The reductions that the functions of the same names apply to a whole source.
const (
	OpSum      builtin = "sum"
	OpMin      builtin = "min"
	OpMax      builtin = "max"
	OpArgMin   builtin = "argmin"
	OpArgMax   builtin = "argmax"
	OpMean     builtin = "mean"
	OpVariance builtin = "variance"
	OpNorm     builtin = "norm"
)

type builtin string

// A method is an Op made ready for its types. operators.cl has the other half.
type method struct {
	macro    string    // that selects it
	elem     spec.Kind // that the source's elements are converted to
	state    spec.Kind // of each field of the state
	fields   int
	identity any
	code     string // of the caller's operator
}

// fewest has the elements that a reduction needs.
var fewest = map[builtin]int{OpMin: 1, OpMax: 1, OpArgMin: 1, OpArgMax: 1, OpMean: 1, OpVariance: 2}

// limits has the least and the greatest value of each kind.
var limits = map[spec.Kind][2]any{
	spec.Float32: {math.Inf(-1), math.Inf(1)}, spec.Float64: {math.Inf(-1), math.Inf(1)},
	spec.Int32: {math.MinInt32, math.MaxInt32}, spec.Int64: {int64(math.MinInt64), int64(math.MaxInt64)},
	spec.Uint32: {0, uint32(math.MaxUint32)}, spec.Uint64: {0, uint64(math.MaxUint64)},
}

func (b builtin) plan(d compute.Device, from, to spec.Kind, length int) (m method, err error) {
	if length < fewest[b] {
		return m, fmt.Errorf("%w: the %s needs at least %d, and there are %d", ErrEmpty, b, fewest[b], length)
	}
	widest := d.WidestFloat()
	switch b {
	case OpSum:
		if m = (method{"SUM", from, expr.Common(from, to), 1, 0, ""}); from.IsInteger() {
			m = method{"EXACT_SUM", from, spec.Uint64, 2, 0, ""}
		}
	case OpMin:
		m = method{"MIN", from, from, 1, limits[from][1], ""}
	case OpMax:
		m = method{"MAX", from, from, 1, limits[from][0], ""}
	case OpArgMin:
		return planSearch(d, "ARGMIN", from, length)
	case OpArgMax:
		return planSearch(d, "ARGMAX", from, length)
	case OpMean:
		m = method{"MEAN", from, widest, 1, 0, ""}
	case OpVariance:
		m = method{"VARIANCE", from, widest, 2, 0, ""}
	case OpNorm:
		m = method{"NORM", from, widest, 3, 0, ""}
	default:
		return m, fmt.Errorf("%q is not an Op", b)
	}
	return m, checkResult(m.state, to)
}

func checkResult(computed, to spec.Kind) error {
	if computed.IsFloat() && to.IsInteger() {
		return fmt.Errorf("the result is a float, and %v is asked for; ask for a float", match.TypeOf(to))
	}
	return nil
}

// planSearch plans an argmin or an argmax, whose index is as wide as an element.
func planSearch(d compute.Device, macro string, elem spec.Kind, length int) (method, error) {
	if length > math.MaxInt32-compute.Alignment && elem.IsFloat() {
		elem = spec.Float64
	} else if length > math.MaxInt32-compute.Alignment {
		elem = expr.Common(elem, spec.Int64)
	}
	return method{macro, elem, expr.Mask(elem), 2, limits[expr.Mask(elem)][1], ""}, d.CheckKind(elem)
}

// Operator returns a reduction of the caller's own. code is an expression in a and b, such as "a * b" or "a | b", that
// is associative and commutative, since elements are combined in no particular order. identity is the value that changes
// no other, and the result for no elements. The elements are converted to the result's type, in which code is computed.
func Operator[T Number](code string, identity T) Op { return custom{code, identity} }

type custom struct {
	code     string
	identity any
}

func (c custom) plan(_ compute.Device, from, to spec.Kind, _ int) (method, error) {
	to = expr.Common(spec.Int32, to)
	m := method{"CUSTOM", to, to, 1, c.identity, c.code}
	if err := pack.Value(make([]byte, compute.SizeOf(to)), spec.Builtin(to.String()), reflect.ValueOf(c.identity)); err != nil {
		return m, fmt.Errorf("the identity does not fit the result: %w", err)
	}
	if from.IsFloat() && to.IsInteger() {
		return m, fmt.Errorf("the elements are floats, and %v is asked for; ask for a float, or cast them in an Expr", match.TypeOf(to))
	}
	return m, nil
}

// customFunctions returns the caller's operator as operators.cl calls it, if there is one.
func (m method) customFunctions(lanes int, double bool) (text string, err error) {
	if m.macro != "CUSTOM" {
		return "", nil
	}
	tree, err := expr.Parse(m.code)
	if err != nil {
		return "", err
	}
	if slices.Contains(tree.Names, expr.Index) {
		return "", fmt.Errorf("in %q: an operator has no index; it combines a and b", m.code)
	}
	setting := expr.Setting{Vars: map[string]spec.Kind{"a": m.state, "b": m.state}, Real: realOf(nil, m.state), Double: double}
	parameter := func(name string) string {
		if at := slices.Index(tree.Names, name); at >= 0 {
			return expr.Variable(at)
		}
		return name
	}
	for i, suffix := range []string{"scalar", "vector"} {
		width := []int{1, lanes}[i]
		body, _, err := tree.Emit(setting, width, m.state)
		if err != nil {
			return "", err
		}
		text += fmt.Sprintf("static inline %s custom_%s(%[1]s %[3]s, %[1]s %[4]s) {\n%[5]s}\n",
			expr.TypeName(m.state, width), suffix, parameter("a"), parameter("b"), body)
	}
	return text, nil
}
