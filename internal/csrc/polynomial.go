package csrc

import (
	"math/bits"
	"slices"
)

// A symbol is a number that is not known until a kernel runs.
type symbol int

// The first symbols come in threes, one for each dimension. Those of a kernel's parameters follow.
const (
	localID symbol = 1 + 3*iota
	groupID
	localSize
	groupCount
	globalID
	firstParam

	// firstUnknown begins the symbols for the values that are not followed. An even one is the same for all the
	// work-items of a group, and an odd one may differ among them.
	firstUnknown symbol = 1 << 24
)

func (s symbol) is(first symbol) bool { return first <= s && s < first+3 }

func (s symbol) isParam() bool { return firstParam <= s && s < firstUnknown }

func (s symbol) isUnknown() bool { return s >= firstUnknown }

func (s symbol) isVaryingUnknown() bool { return s.isUnknown() && s%2 == 1 }

// varies reports whether s may differ among the work-items of a group.
func (s symbol) varies() bool { return s.is(localID) || s.is(globalID) || s.isVaryingUnknown() }

// A product has its symbols in descending order, with zeros after them.
type product [3]symbol

func (p product) has(s symbol) bool { return slices.Contains(p[:], s) }

// without divides p by s, and reports whether it could.
func (p product) without(s symbol) (product, bool) {
	i := slices.Index(p[:], s)
	if i >= 0 {
		copy(p[i:], p[i+1:])
		p[len(p)-1] = 0
	}
	return p, i >= 0
}

// times multiplies two products, and reports whether the result fits.
func (p product) times(q product) (product, bool) {
	all := [...]symbol{p[0], p[1], p[2], q[0], q[1], q[2]}
	slices.Sort(all[:])
	return product{all[5], all[4], all[3]}, all[2] == 0
}

// A term is a product with a coefficient, which is not zero.
type term struct {
	coefficient int64
	product
}

// A polynomial is a sum of terms with distinct products. It is never changed once it is made.
type polynomial []term

// maxTerms bounds the cost of each operation. A longer sum is not followed.
const maxTerms = 16

func constant(n int64) polynomial {
	if n == 0 {
		return nil
	}
	return polynomial{{coefficient: n}}
}

func variableFor(s symbol) polynomial { return polynomial{{1, product{s}}} }

// constant returns the value of a polynomial that has no symbols.
func (p polynomial) constant() (int64, bool) {
	if len(p) == 1 && p[0].product == (product{}) {
		return p[0].coefficient, true
	}
	return 0, len(p) == 0
}

// mentions reports whether match accepts any of p's symbols.
func (p polynomial) mentions(match func(symbol) bool) bool {
	return slices.ContainsFunc(p, func(t term) bool { return slices.ContainsFunc(t.product[:], match) })
}

func (p polynomial) has(s symbol) bool {
	return slices.ContainsFunc(p, func(t term) bool { return t.has(s) })
}

// plus returns p + factor×q, and reports whether the result can be followed.
func (p polynomial) plus(factor term, q polynomial) (polynomial, bool) {
	sum := slices.Clone(p)
	for _, t := range q {
		symbols, fits := t.times(factor.product)
		if !fits || bits.Len64(magnitude(t.coefficient))+bits.Len64(magnitude(factor.coefficient)) > 62 {
			return nil, false
		}
		t = term{t.coefficient * factor.coefficient, symbols}
		if i := slices.IndexFunc(sum, func(u term) bool { return u.product == t.product }); i < 0 {
			sum = append(sum, t)
		} else if sum[i].coefficient += t.coefficient; sum[i].coefficient == 0 {
			sum = slices.Delete(sum, i, i+1)
		}
	}
	return sum, len(sum) <= maxTerms
}

// times returns p×q, and reports whether the result can be followed.
func (p polynomial) times(q polynomial) (result polynomial, ok bool) {
	for _, t := range p {
		if result, ok = result.plus(t, q); !ok {
			return nil, false
		}
	}
	return result, true
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// fold applies a binary operator to two numbers, and reports whether the result is defined.
func fold(op string, a, b int64) (int64, bool) {
	switch op {
	case "/", "%":
		if b == 0 {
			return 0, false
		} else if op == "/" {
			return a / b, true
		}
		return a % b, true
	case ">>":
		return a >> (b & 63), true
	case "&":
		return a & b, true
	case "|":
		return a | b, true
	case "^":
		return a ^ b, true
	case "==", "!=":
		return truth((a == b) == (op == "==")), true
	case "<", ">=":
		return truth((a < b) == (op == "<")), true
	case ">", "<=":
		return truth((a > b) == (op == ">")), true
	case "&&":
		return truth(a != 0 && b != 0), true
	case "||":
		return truth(a != 0 || b != 0), true
	}
	return 0, false
}
