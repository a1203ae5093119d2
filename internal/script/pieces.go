package script

// This file lets arrays that are too large for the device go to it in pieces, each for some of a kernel's groups.

import (
	"math"
	"slices"
)

// PieceBytes returns the most that a piece should have of a kernel's arrays.
func (d Device) PieceBytes() int { return d.Memory / 8 }

// loaded returns the memories that the terms read.
func loaded(terms ...*term) (memories []*memory) {
	for _, load := range find(opLoad, terms...) {
		placeIn(&memories, load.array.memory)
	}
	return memories
}

// mayStream reports whether the terms read more than one piece.
func (d Device) mayStream(terms ...*term) bool {
	bytes := 0
	for _, m := range loaded(terms...) {
		bytes += max(m.length, 0) * bytesOf(m.kind)
	}
	return bytes > d.PieceBytes()
}

// fittingSpan returns how many values of an index fit in a piece, if the terms read so many elements of each array for one.
func (d Device) fittingSpan(lines float64, terms ...*term) int {
	if !d.mayStream(terms...) {
		return math.MaxInt
	}
	return max(int(float64(d.PieceBytes())/lines/float64(8*len(loaded(terms...)))), 2)
}

// fitsInPiece reports whether a piece can hold one group's share of a kernel's arrays.
func (d Device) fitsInPiece(k *kernel, s *schedule) bool {
	bytes := 0
	for _, m := range loaded(k.terms()...) {
		bytes += s.perGroup(k, m) * bytesOf(m.kind)
	}
	return bytes <= d.PieceBytes()
}

// perGroup returns Argument.PerGroup.
func (s *schedule) perGroup(k *kernel, m *memory) (share int) {
	outer, _ := k.indices()
	for _, load := range find(opLoad, k.terms()...) {
		if load.array.memory != m {
			continue
		}
		own := s.shareOf(load, outer)
		if own == 0 || share != 0 && share != own {
			return 0
		}
		share = own
	}
	return share
}

// shareOf is perGroup for one load, whose leading subscripts must be the indices that the range's last dimension covers.
func (s *schedule) shareOf(load *term, outer []*index) int {
	a, leading, each := load.array, outer, s.span
	if len(outer) > 1 {
		leading, each = outer[:len(outer)-1], s.rows
	}
	if len(outer) == 0 || len(load.args) < len(leading) || a.offset != 0 || len(a.dims) == 0 ||
		!slices.Equal(a.strides, rowMajor(a.dims, a.strides[len(a.dims)-1])) || a.length != a.dims[0]*a.strides[0] {
		return 0
	}
	for axis, k := range leading {
		switch at := load.args[axis]; {
		case at.op != opIndex:
			return 0
		case len(leading) == 1 && at.index.isPart && at.index.lo.uses(k):
			each *= at.index.count
		case at.index != k || k.first != 0 || k.count != a.dims[axis]:
			return 0
		}
	}
	return each * a.strides[len(leading)-1]
}
