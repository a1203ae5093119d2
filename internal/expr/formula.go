package expr

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A Formula is the arithmetic in a part of a script. Some of its nodes are operands, whose values the caller supplies.
type Formula struct {
	source
	root     *Node
	operands map[*Node]Operand
}

// An Operand is a value that a Formula is given.
type Operand struct {
	Number int       // its place among the parameters of the emitted function
	Kind   spec.Kind // as in Setting.Vars
	Index  bool      // it is an index, which adopts no type
}

// Formula returns the part of the script at root. All that is not an expression's must be among the operands.
func (t *Tree) Formula(root *Node, operands map[*Node]Operand) Formula {
	return Formula{t.source, root, operands}
}

// Over returns the whole of an expression, with operands for some of its names.
func (t *Tree) Over(operands map[string]Operand) Formula {
	f := t.Formula(t.root, map[*Node]Operand{})
	t.root.Walk(func(n *Node) {
		if o, ok := operands[n.text]; ok && n.form == Name {
			f.operands[n] = o
		}
	})
	return f
}

// A Use says what is wanted of a Formula's value.
type Use struct {
	// To is the type that the value is converted to. A char or a short is then widened to an int, and a bool is an int of 0 or
	// 1. With Opaque, the value keeps its own type: that of an integer, if it is computed from integers with no division.
	To spec.Kind
	// Integer says that only an integer will do, as in a subscript. Integer operands then adopt no floating type.
	Integer bool
}

// Emit is Tree.Emit for a Formula, whose function has only the operands as its parameters.
func (f Formula) Emit(s Setting, lanes int, use Use) (body string, result spec.Kind, err error) {
	e := emitter{source: f.source, Setting: s, operands: f.operands, lanes: lanes}
	v := e.value(f.root, use.Integer)
	switch result = use.To; {
	case result == spec.Bool, result == spec.Opaque && v.boolean:
		return e.returning(e.truth(v)), spec.Bool, e.err
	case result == spec.Opaque && v.exact != nil && f.isInteger(s):
		result = spec.Int64
	case result == spec.Opaque:
		result = v.kind
	}
	v = e.promote(e.convert(v, result))
	return e.returning(v), v.kind, e.err
}

// isInteger reports whether the formula would be an integer if nothing adopted a floating type.
func (f Formula) isInteger(s Setting) bool {
	e := emitter{source: f.source, Setting: s, operands: f.operands, lanes: 1}
	return e.value(f.root, true).kind.IsInteger()
}

// Operator returns the formula's last operation and the numbers of its operands, if it is that one operation on operands.
func (f Formula) Operator() (operator string, operands []int) {
	if _, isOperand := f.operands[f.root]; isOperand {
		return "", nil
	}
	for _, a := range f.root.args {
		o, ok := f.operands[a]
		if !ok {
			return "", nil
		}
		operands = append(operands, o.Number)
	}
	return f.root.text, operands
}

// Format returns the formula, with each operation in parentheses, and each operand as its name.
func (f Formula) Format(name func(Operand) string) string {
	var b strings.Builder
	f.root.print(&b, func(n *Node) string {
		if o, ok := f.operands[n]; ok {
			return name(o)
		}
		return ""
	})
	return b.String()
}

// Cost estimates the instructions that the formula takes.
func (f Formula) Cost() int { return f.cost(f.root) }

var cheapFunctions = strings.Fields("fabs fmax fmin fma mad floor ceil trunc rint copysign isnan isinf isfinite signbit")

func (f Formula) cost(n *Node) (cost int) {
	if _, isOperand := f.operands[n]; isOperand || len(n.args) == 0 {
		return 0
	}
	function, isFunction := functions[n.text]
	switch {
	case n.text == "pow" && n.args[1].text == "2":
		cost = 1
	case isFunction && function.class < ofIntegers && !slices.Contains(cheapFunctions, n.text):
		cost = 20
	case n.text == "/" || n.text == "%" || n.text == "div":
		cost = 8
	default:
		cost = 1
	}
	for _, a := range n.args {
		cost += f.cost(a)
	}
	return cost
}

// IsConstant reports whether name is one of the constants, such as M_PI.
func IsConstant(name string) bool {
	_, isTyped := constants[name]
	_, isMath := mathConstants[strings.TrimSuffix(name, "_F")]
	return isTyped || isMath
}

// IsFunction reports whether name is one of the functions of numbers.
func IsFunction(name string) bool {
	_, is := functions[name]
	return is || conversionPattern.MatchString(name)
}
