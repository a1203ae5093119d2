package script

import "slices"

// A matrixProduct is c = a·b, for the matrix kernel.
type matrixProduct struct{ a, b, c matrix }

// A matrix is an array of two axes that has no gaps.
type matrix struct {
	*array
	rows, cols int
	transposed bool
}

// minProductSide and minProductTerms are where the matrix kernel's tiles begin to pay.
const minProductSide, minProductTerms = 16, 1 << 18

// asProduct returns the factors of t, the one that has the first of its indices first, if t is a matrix product.
func (l *lowerer) asProduct(t *term, order []*index) []*term {
	if t.op != opReduce || t.name != sum || !t.kind.IsFloat() || len(t.free) != 2 || t.args[0].op != opApply {
		return nil
	}
	indices, body := append(usedBy(t, order), t.index), t.args[0]
	operator, operands := body.formula.Operator()
	if operator != "*" || slices.ContainsFunc(indices, func(k *index) bool { return !k.static || k.first != 0 || k.count < minProductSide }) ||
		size(counts(indices)) < minProductTerms {
		return nil
	}
	factors := []*term{body.args[operands[0]], body.args[operands[1]]}
	if factors[1].uses(indices[0]) {
		slices.Reverse(factors)
	}
	for i, f := range factors {
		if len(f.free) != 2 || !f.uses(indices[i]) || !f.uses(t.index) || f.kind != t.kind {
			return nil
		}
	}
	return factors
}

// asMatrix returns the matrix of which t is element (row, col), if there is one.
func asMatrix(t *term, row, col *index) (matrix, bool) {
	if t.op != opLoad || len(t.args) != 2 || t.args[0].op != opIndex || t.args[1].op != opIndex {
		return matrix{}, false
	}
	strides := map[*index]int{t.args[0].index: t.array.strides[0], t.args[1].index: t.array.strides[1]}
	m := matrix{t.array, row.count, col.count, strides[row] == 1}
	return m, strides[row] == col.count && strides[col] == 1 || strides[row] == 1 && strides[col] == row.count
}

// multiply gives a statement to the matrix kernel and returns true, if it is a product and no more.
func (l *lowerer) multiply(s statement) bool {
	if s.write != set || len(s.targets) != 1 || len(s.indices) != 2 {
		return false
	}
	t, row, col := s.values[0], s.indices[0], s.indices[1]
	c, isMatrix := asMatrix(s.targets[0], row, col)
	factors := l.asProduct(t, s.indices)
	if !isMatrix || factors == nil || s.disturbs(t) {
		return false
	}
	var operands [2]matrix
	for i, order := range [][]*index{{row, t.index}, {t.index, col}} {
		if operands[i], isMatrix = asMatrix(factors[i], order[0], order[1]); !isMatrix {
			factors[i] = l.store(factors[i], order)
			operands[i], _ = asMatrix(factors[i], order[0], order[1])
		}
	}
	s.values = []*term{l.reduce(sum, t.index, l.apply("a * b", factors...))}
	l.kernels = append(l.kernels, &kernel{statements: []statement{s}, product: &matrixProduct{operands[0], operands[1], c}})
	return true
}
