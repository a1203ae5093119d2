package num

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/compiled"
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
	// reduction checks that the Op can make results of a kind from lines of src that have a length. It may convert src.
	reduction(src *compute.Source, result spec.Kind, length int) (compiled.Reduction, error)
}

// The reductions that the functions of the same names apply to a whole source.
const (
	OpSum      builtin = builtin(script.Sum)
	OpMin      builtin = builtin(script.Min)
	OpMax      builtin = builtin(script.Max)
	OpArgMin   builtin = builtin(script.ArgMin)
	OpArgMax   builtin = builtin(script.ArgMax)
	OpMean     builtin = builtin(script.Mean)
	OpVariance builtin = builtin(script.Variance)
	OpNorm     builtin = builtin(script.Norm)
)

type builtin string

// fewest has the elements that a reduction needs.
var fewest = map[builtin]int{OpMin: 1, OpMax: 1, OpArgMin: 1, OpArgMax: 1, OpMean: 1, OpVariance: 2}

func (b builtin) reduction(src *compute.Source, result spec.Kind, length int) (r compiled.Reduction, err error) {
	if length < fewest[b] {
		return r, fmt.Errorf("%w: the %s needs at least %d, and there are %d", ErrEmpty, b, fewest[b], length)
	}
	isFloat := src.Kind.IsFloat()
	switch b {
	case OpSum, OpMin, OpMax:
	case OpArgMin, OpArgMax:
		isFloat = false
	case OpMean, OpVariance, OpNorm:
		isFloat = true
	default:
		return r, fmt.Errorf("%q is not an Op", b)
	}
	if isFloat && result.IsInteger() {
		return r, fmt.Errorf("the result is a float, and %v is asked for; ask for a float", match.TypeOf(result))
	}
	return compiled.Reduction{How: script.Reduction(b)}, nil
}

// Operator returns a reduction of the caller's own. code is an expression in a and b, such as "a * b" or "a | b", that
// is associative and commutative, since elements are combined in no particular order. identity is the value that changes
// no other, and the result for no elements. The elements are converted to the result's type, in which code is computed.
func Operator[T Number](code string, identity T) Op { return custom{code, identity} }

type custom struct {
	code     string
	identity any
}

func (c custom) reduction(src *compute.Source, result spec.Kind, _ int) (r compiled.Reduction, err error) {
	result = expr.Common(spec.Int32, result)
	if err := pack.Value(make([]byte, compute.SizeOf(result)), spec.Builtin(result.String()), reflect.ValueOf(c.identity)); err != nil {
		return r, fmt.Errorf("the identity does not fit the result: %w", err)
	}
	if src.Kind.IsFloat() && result.IsInteger() {
		return r, fmt.Errorf("the elements are floats, and %v is asked for; ask for a float, or cast them in an Expr", match.TypeOf(result))
	}
	src.Kind = result
	return compiled.Reduction{How: script.Custom, Operator: c.code, Identity: c.identity}, nil
}

// reductionOf is how.reduction, for so many lines.
func reductionOf(how Op, src *compute.Source, result spec.Kind, lines, length int) (r compiled.Reduction, err error) {
	if how == nil {
		return r, errors.New("the Op is nil; pass one such as OpSum, or one from Operator")
	}
	r, err = how.reduction(src, result, length)
	r.Lines, r.Length = lines, length
	return r, err
}
