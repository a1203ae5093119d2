package spectral

import (
	"slices"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/compute/matmul"
	"github.com/oclrun/oclrun/internal/grid"
)

// A block has the rows and columns of a bidiagonal matrix from lo up to hi, and is made of halves that meet at mid. It lacks its
// last row, which joins it to the next block, unless there is none. A block of one column has no second half.
type block struct{ lo, mid, hi int }

// levels cuts n columns in two, again and again, and returns the blocks of each level, the smallest first.
func levels(n int) (all [][]block) {
	for cuts := []int{0, n}; len(cuts) <= n; {
		var level []block
		next := []int{0}
		for i, hi := range cuts[1:] {
			lo := cuts[i]
			mid := lo + grid.CeilDiv(hi-lo, 2)
			if hi-lo > 32 {
				mid = grid.RoundUp(mid, 4) // products are fastest on aligned blocks
			}
			level, next = append(level, block{lo, mid, hi}), append(next, mid, hi)
		}
		all, cuts = append(all, level), slices.Compact(next)
	}
	slices.Reverse(all)
	return all
}

// A bidiagonalSVD is the state of one divide-and-conquer decomposition.
type bidiagonalSVD struct {
	solver
	*merger
	table, roots  compute.Array  // the merger's, on the device
	left, right   compute.Matrix // the vectors of each block, along the diagonal. They are empty if they are not wanted.
	factor, spare compute.Matrix
}

// conquer returns the singular values of an upper bidiagonal matrix, and the vectors that are asked for, in columns.
func (s solver) conquer(diagonal, beside []float64, wantLeft, wantRight, ascending bool) (values []float64, left, right compute.Matrix) {
	n := len(diagonal)
	c := &bidiagonalSVD{solver: s, merger: newMerger(diagonal, beside, compute.Epsilon(s.Kind)/2, s.rounded)}
	c.table, c.roots = s.NewArray(s.Kind, givenFields*n), s.NewArray(s.Kind, foundFields*n)
	var sides []*compute.Matrix
	if wantLeft {
		sides = append(sides, &c.left)
	}
	if wantRight {
		sides = append(sides, &c.right)
	}
	for _, side := range sides {
		*side = s.NewMatrix(n, n)
		s.Identity(*side)
	}
	if len(sides) > 0 {
		c.factor, c.spare = s.NewMatrix(n, n), s.NewMatrix(n, n)
	}
	for _, level := range levels(n) {
		c.merge(level, sides)
	}
	values, order := c.sorted(ascending)
	c.arrange(order, sides)
	return values, c.left, c.right
}

// eachColumn launches a team of the named kernel for each column.
func (c *bidiagonalSVD) eachColumn(name string, args func(compute.Call) compute.Call) {
	p := program{text: &mergeCL, kind: c.Kind, team: 1}
	if c.Tiled {
		p.team = 64
	}
	c.launch(p, name, c.n, args)
}

func (c *bidiagonalSVD) passTables(call compute.Call) compute.Call {
	return call.Array(c.table).Array(c.roots).Ints(c.n)
}

// merge merges the halves of each block of a level.
func (c *bidiagonalSVD) merge(level []block, sides []*compute.Matrix) {
	if c.Err != nil {
		return
	}
	for _, b := range level {
		c.deflate(b)
	}
	c.send(c.table, c.given)
	for _, name := range []string{"find_roots", "fit_weights", "measure"} {
		c.eachColumn(name, c.passTables)
	}
	for _, side := range sides {
		c.eachColumn("write_factor", func(call compute.Call) compute.Call {
			return c.passTables(call).Array(c.factor.Data).Ints(c.factor.Pitch(), compute.Flag(side == &c.left))
		})
		c.applyFactor(level, *side)
		*side, c.spare = c.spare, *side
	}
	c.fetch(c.found, c.roots)
	c.takeRoots()
}

// applyFactor sets each block of spare to that of from, times the factor's.
func (c *bidiagonalSVD) applyFactor(level []block, from compute.Matrix) {
	small := 32
	if c.Tiled {
		small = 128
	}
	if level[0].hi <= small {
		c.eachColumn("apply_factor", func(call compute.Call) compute.Call {
			return call.Array(c.table).Ints(c.n).Array(c.spare.Data).Array(from.Data).Array(c.factor.Data).Ints(from.Pitch())
		})
		return
	}
	for _, b := range level {
		for _, half := range [][2]int{{b.lo, b.mid - b.lo}, {b.mid, b.hi - b.mid}} {
			top, rows, cols := half[0], half[1], b.hi-b.lo
			c.Multiply(matmul.Product{Kind: c.Kind, Alpha: 1,
				A: from.Block(top, top, rows, rows), B: c.factor.Block(top, b.lo, rows, cols), C: c.spare.Block(top, b.lo, rows, cols)})
		}
	}
}

// arrange puts the vectors in order. The left ones also take the sign that the merger has taken from the last row.
func (c *bidiagonalSVD) arrange(order []float64, sides []*compute.Matrix) {
	for _, side := range sides {
		sign, columns := 1, c.NewArray(c.Kind, c.n)
		c.send(columns, order)
		if side == &c.left && c.diagonal[c.n-1] < 0 {
			sign = -1
		}
		c.eachColumn("arrange", func(call compute.Call) compute.Call {
			return call.Array(columns).Ints(c.n).Array(c.spare.Data).Array(side.Data).Ints(side.Pitch(), sign)
		})
		*side, c.spare = c.spare, *side
	}
}
