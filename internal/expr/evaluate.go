package expr

// This file computes integer formulas on the host, so that subscripts and ranges can be checked before a kernel runs.

import (
	"math"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// An integer is a value with the type that a kernel would compute it in. The zero integer is unknown.
type integer struct {
	n    int64
	kind spec.Kind
}

// maxKnown keeps sums of known integers from overflowing.
const maxKnown = 1 << 61

// known returns n as a kind, or the unknown integer if a kernel's arithmetic might have wrapped it.
func known(n int64, kind spec.Kind) integer {
	if n < -maxKnown || n > maxKnown || n < 0 && !isSigned(kind) || Mask(kind) == spec.Int32 && int64(int32(n)) != n {
		return integer{}
	}
	return integer{n, kind}
}

// Integer returns the formula's value for those of its operands, and whether that is certain to be what a kernel computes. It
// knows arithmetic, min, max and abs. With adopting set, integer operands count as floats in a quotient.
func (f Formula) Integer(operands []int64, adopting bool) (int64, bool) {
	v := f.integer(f.root, operands, adopting)
	return v.n, v.kind != spec.Opaque
}

func (f Formula) integer(n *Node, operands []int64, adopting bool) integer {
	if o, ok := f.operands[n]; ok {
		return known(operands[o.Number], Common(spec.Int32, o.Kind))
	}
	if m := integerPattern.FindStringSubmatch(strings.ToLower(n.text)); n.form == Number && m != nil {
		if x, kind, err := integerLiteral(m[1], m[2]); err == nil && x <= math.MaxInt64 {
			return known(int64(x), kind)
		}
	}
	kind, x := spec.Int32, make([]int64, len(n.args))
	for i, a := range n.args {
		v := f.integer(a, operands, adopting || n.form == Cast) // what is cast adopts a floating type, even in a subscript
		if kind, x[i] = Common(kind, v.kind), v.n; v.kind == spec.Opaque || v.kind.IsFloat() {
			return integer{}
		}
	}
	switch {
	case n.text == "<<" && n.args[0].form == Number && n.args[1].form == Number && isSigned(kind) && x[1] <= 60:
		return binaryInteger("*", x[0], 1<<x[1], spec.Int64) // as the emitter folds it
	case n.text == "/" && adopting:
		return integer{}
	case len(x) == 1:
		return unaryInteger(n.text, x[0], kind)
	case len(x) == 2 && known(min(x[0], x[1]), kind).kind != spec.Opaque:
		return binaryInteger(n.text, x[0], x[1], kind)
	}
	return integer{}
}

func unaryInteger(operator string, a int64, kind spec.Kind) integer {
	switch operator {
	case "+":
		return known(a, kind)
	case "-":
		return known(-a, kind)
	case "abs":
		return known(max(a, -a), kind)
	case "int", "long":
		return known(a, castKinds[operator])
	}
	return integer{}
}

func binaryInteger(operator string, a, b int64, kind spec.Kind) integer {
	results := map[string]int64{"+": a + b, "-": a - b, "min": min(a, b), "max": max(a, b), "&": a & b, "|": a | b, "^": a ^ b}
	if math.Abs(float64(a)*float64(b)) < maxKnown {
		results["*"] = a * b
	}
	if b > 0 {
		results["/"], results["%"], results["div"] = a/b, a%b, (a-(a%b+b)%b)/b
	}
	if b >= 0 && b < 31 {
		results[">>"] = a >> b
	}
	if n, ok := results[operator]; ok {
		return known(n, kind)
	}
	return integer{}
}

// IsLinear reports whether the formula is a sum of multiples of the operands that vary, and of anything that does not.
func (f Formula) IsLinear(varies []bool) bool { return f.degree(f.root, varies) <= 1 }

// degree returns 0 for a constant, 1 for a linear function, and more for anything else.
func (f Formula) degree(n *Node, varies []bool) int {
	if o, ok := f.operands[n]; ok && varies[o.Number] {
		return 1
	} else if ok {
		return 0
	}
	most, sum := 0, 0
	for _, a := range n.args {
		d := f.degree(a, varies)
		most, sum = max(most, d), sum+d
	}
	switch n.text {
	case "+", "-":
		return most
	case "*":
		return min(sum, 2)
	}
	return min(2*most, 2)
}
