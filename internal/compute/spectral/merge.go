package spectral

import (
	"cmp"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
)

// The fields of the table that merge.cl is given. Those up to mirrorAt describe a column, and the others the pole in a slot. A
// block's poles take its first slots, in ascending order.
const (
	loAt = iota
	midAt
	hiAt
	polesAt  // how many the block has
	slotAt   // of the column's pole, or -1
	leadsAt  // 1 for the first column of a pole, which receives the root above it
	shareAt  // of the column in its pole's weight
	mirrorAt // the column's element of w, where I - w·wᵀ gathers that weight in the first column
	poleAt
	weightAt
	firstAt // the pole's element in the first row of the right vectors
	lastAt
	givenFields
)

// The fields that merge.cl finds for the root above each pole. The host reads these four, and the kernels keep three more.
const (
	originAt = iota
	offsetAt
	newFirstAt
	newLastAt
	readFields
	foundFields = readFields + 3
)

// A merger does the host's part of the divide-and-conquer SVD of a bidiagonal matrix, by Gu and Eisenstat's method.
//
// In the bases of its halves' singular vectors, a block is a diagonal matrix of their values, the poles, and one row of weights,
// which comes from the row that joins the halves. Their null vectors make a pole at 0. The block's values are the roots of the
// secular equation, one above each pole. That needs poles that are apart and weights that are not tiny, so the other columns
// are deflated: their values stay as they are.
type merger struct {
	n                int
	diagonal, beside []float64
	tolerance        float64 // of a block whose largest element is about 1
	rounded          func(float64) float64

	values, first, last []float64 // of each column: its value, and its right vector's first and last element within its block
	weights, units      []float64 // of each column: its weight, and what its root is to be multiplied by
	order               []int     // of each block's columns, by their values when it was last deflated
	given, found        []float64
}

func newMerger(diagonal, beside []float64, tolerance float64, rounded func(float64) float64) *merger {
	n := len(diagonal)
	m := &merger{n: n, diagonal: diagonal, beside: beside, tolerance: tolerance, rounded: rounded,
		values: make([]float64, n), first: slices.Repeat([]float64{1}, n), last: slices.Repeat([]float64{1}, n),
		weights: make([]float64, n), units: make([]float64, n), order: make([]int, n),
		given: make([]float64, givenFields*n), found: make([]float64, readFields*n)}
	for i := range m.order {
		m.order[i] = i
	}
	m.values[n-1] = math.Abs(diagonal[n-1]) // each other column begins as a null vector
	return m
}

func (m *merger) set(field, i int, x float64) { m.given[field*m.n+i] = x }

// deflate fills in a block's part of the table.
func (m *merger) deflate(b block) {
	for j := b.lo; j < b.hi; j++ {
		for field, x := range [...]int{loAt: b.lo, midAt: b.mid, hiAt: b.hi, polesAt: 0, slotAt: -1, leadsAt: 0, mirrorAt: 0} {
			m.set(field, j, float64(x))
		}
	}
	if b.mid == b.hi {
		return
	}
	unit, nulls := m.weigh(b), []int{b.mid - 1}
	if b.hi < m.n {
		nulls = append(nulls, b.hi-1)
	}
	// The pole at 0 stays, with a weight of at least the tolerance. A weight so small makes a root in proportion to it.
	m.units[b.mid-1] *= min(m.addPole(b.lo, 0, nulls)/m.tolerance, 1)

	m.sort(m.order[b.lo:b.hi])
	rest := slices.DeleteFunc(slices.Clone(m.order[b.lo:b.hi]), func(j int) bool {
		return math.Abs(m.weights[j]) <= m.tolerance || slices.Contains(nulls, j)
	})
	slot := b.lo + 1
	for ; len(rest) > 0; slot++ {
		pole, count := max(m.rounded(m.values[rest[0]]/unit), m.tolerance), 1
		for count < len(rest) && m.rounded(m.values[rest[count]]/unit) <= pole+m.tolerance {
			count++
		}
		m.addPole(slot, pole, rest[:count])
		rest = rest[count:]
	}
	for j := b.lo; j < b.hi; j++ {
		m.set(polesAt, j, float64(slot-b.lo))
	}
}

// weigh finds a block's weights, in a unit that makes its largest element about 1. It returns that unit.
func (m *merger) weigh(b block) float64 {
	alpha, beta := m.diagonal[b.mid-1], m.beside[b.mid-1]
	_, exponent := math.Frexp(max(math.Abs(alpha), math.Abs(beta), slices.Max(m.values[b.lo:b.hi])))
	unit := math.Ldexp(1, exponent)
	for j := b.lo; j < b.hi; j++ {
		if m.units[j] = unit; j < b.mid {
			m.weights[j], m.last[j] = alpha/unit*m.last[j], 0
		} else {
			m.weights[j], m.first[j] = beta/unit*m.first[j], 0
		}
	}
	return unit
}

// addPole makes one pole of columns that have equal values, and returns its weight. All but the first are deflated.
func (m *merger) addPole(slot int, pole float64, columns []int) (weight float64) {
	for _, j := range columns {
		weight = math.Hypot(weight, m.weights[j])
	}
	share := func(j int) float64 { return m.weights[j] / weight }
	leader := columns[0]
	if weight < m.tolerance*m.tolerance { // it has no direction worth keeping, and may have lost digits to underflow
		share = func(j int) float64 { return float64(compute.Flag(j == leader)) }
	}
	norm := math.Sqrt(1 + math.Abs(share(leader)))
	var first, last, mirroredFirst, mirroredLast float64
	for _, j := range columns {
		w := share(j) / norm
		if j == leader {
			w = math.Copysign(norm, w)
		}
		m.set(slotAt, j, float64(slot))
		m.set(shareAt, j, share(j))
		m.set(mirrorAt, j, w)
		first, last = first+share(j)*m.first[j], last+share(j)*m.last[j]
		mirroredFirst, mirroredLast = mirroredFirst+w*m.first[j], mirroredLast+w*m.last[j]
	}
	for _, j := range columns[1:] {
		m.first[j] -= share(j) / norm * mirroredFirst
		m.last[j] -= share(j) / norm * mirroredLast
	}
	m.set(leadsAt, leader, 1)
	m.set(poleAt, slot, pole)
	m.set(weightAt, slot, max(weight, m.tolerance))
	m.set(firstAt, slot, first)
	m.set(lastAt, slot, last)
	return weight
}

// takeRoots gives each pole's first column the root that has been found for it.
func (m *merger) takeRoots() {
	for j := range m.n {
		if m.given[leadsAt*m.n+j] == 0 {
			continue
		}
		root := m.found[int(m.given[slotAt*m.n+j]):]
		origin := root[originAt*m.n]
		m.values[j] = math.Sqrt(origin*origin+root[offsetAt*m.n]) * m.units[j]
		m.first[j], m.last[j] = root[newFirstAt*m.n], root[newLastAt*m.n]
	}
}

func (m *merger) sort(columns []int) {
	slices.SortFunc(columns, func(i, j int) int { return cmp.Compare(m.values[i], m.values[j]) })
}

// sorted returns the values in order, and the column of each.
func (m *merger) sorted(ascending bool) (values, columns []float64) {
	if m.sort(m.order); !ascending {
		slices.Reverse(m.order)
	}
	for _, j := range m.order {
		values, columns = append(values, m.values[j]), append(columns, float64(j))
	}
	return values, columns
}
