package fft

import (
	"slices"

	"github.com/oclrun/oclrun/internal/grid"
)

// A mode says what a pass does besides its transforms.
type mode int

const (
	realFrom     mode = 1 << iota // it reads real numbers
	realTo                        // it writes the real parts
	halfSpectrum                  // it reads the first half of a real signal's transform
	twiddleFrom                   // it applies the factors between two passes as it reads
	twiddleTo                     // or as it writes
	chirpFrom                     // it begins Bluestein's algorithm
	chirpTo                       // it ends that
	convolves                     // it multiplies its results by the filter, and transforms them again
	makesFilter                   // it reads nothing, and transforms the chirp
	untangles                     // it makes no transform, and is the kernel of untangle.cl
)

var modeNames = []string{
	"REAL_FROM", "REAL_TO", "HALF_SPECTRUM", "TWIDDLE_FROM", "TWIDDLE_TO", "CHIRP_FROM", "CHIRP_TO", "CONVOLVES", "MAKES_FILTER",
}

// A side is what a pass reads or writes: an array of outer×length×inner elements, in which those of a line are step apart on
// the middle axis. Lines may reach beyond the length. They read zeros there, and write nothing.
type side struct {
	slot         slot
	length, step int
	paired       bool // the array is real, and two of its numbers make an element
}

// A pass is one launch. It makes a transform of size elements for each of outer×columns×inner lines.
type pass struct {
	mode                  mode
	size                  int
	outer, columns, inner int
	from, to              side
	period                int     // of the factors between passes
	n                     int     // the length of the whole transform
	row, fold             int     // the filter's elements for each result of its first pass, and the number that are stored
	flipsFrom, flipsTo    bool    // it conjugates. An inverse transform is a forward one between two conjugations.
	divisor               float64 // of the results
}

func (p *pass) lines() int { return p.outer * p.columns * p.inner }

func (p *pass) elements(s side) int { return p.outer * s.length * p.inner }

// cuts reports whether lines reach beyond the length of a side.
func (p *pass) cuts(s side) bool { return s.length < p.columns*p.size }

// canBeInPlace reports whether each line is written where it was read.
func (p *pass) canBeInPlace() bool {
	return p.from.length == p.to.length && p.from.step == p.to.step && p.mode&(realFrom|realTo) == 0
}

// An axis is the middle one of outer×n×inner elements, and is to be transformed.
type axis struct{ outer, n, inner int }

// A limit has the greatest sizes of a device's passes.
type limit struct {
	longest int // the longest line that a pass takes alone
	abreast int // the lines that a pass should take side by side, if a line's elements are apart
	across  int // the longest line that it takes among so many
	prime   int // the greatest prime that has a butterfly. A length is smooth if it has no greater factor.
}

// sizes returns those of the passes over a smooth length.
func (l limit) sizes(n, inner int) []int {
	if n <= max(l.longest/min(inner, l.abreast), l.across) {
		return []int{n}
	}
	return factors(n, l.across)
}

// stockham returns the passes for a smooth length. Each but the last also moves its results towards their final order.
func (a axis) stockham(l limit) (passes []pass) {
	done := 1
	for _, size := range l.sizes(a.n, a.inner) {
		p := a.pass(size, done)
		if p.from.step = p.columns; done*size < a.n {
			p.mode, p.period = twiddleTo, a.n/done
		}
		passes, done = append(passes, p), done*size
	}
	return passes
}

// pass returns a pass with no mode, which leaves each line in its place.
func (a axis) pass(size, step int) pass {
	s := side{length: a.n, step: step}
	return pass{size: size, outer: a.outer, columns: a.n / size, inner: a.inner, from: s, to: s, period: 1, n: a.n, divisor: 1}
}

// unordered returns passes that can all be in place, and leave the digits of the results' indices in reverse order.
func (a axis) unordered(sizes []int) (passes []pass) {
	rest := a.n
	for _, size := range sizes {
		p := a.pass(size, rest/size)
		if size < rest {
			p.mode, p.period = twiddleTo, rest
		}
		passes, rest = append(passes, p), rest/size
	}
	return passes
}

// bluestein returns the passes for any length, which make it a convolution with a chirp, and those that first transform the
// chirp into the filter. A product needs no order, so the transforms stay in place, and the inverse retraces the forward one.
func (a axis) bluestein(l limit) (passes, forFilter []pass) {
	padded := roundUp(2*a.n - 1)
	sizes := l.sizes(padded, a.inner)
	row := padded / sizes[0]
	fold := (sizes[0]/2 + 1) * row
	forFilter = axis{1, padded, 1}.unordered(sizes)
	for i := range forFilter {
		p := &forFilter[i]
		p.from.slot, p.to.slot, p.to.length = filter, filter, fold
		if p.from.length, p.n = 0, a.n; i == 0 {
			p.mode, p.divisor = p.mode|makesFilter, float64(padded)
		} else {
			p.from.length, p.columns = fold, fold/p.size
		}
	}

	passes = axis{a.outer, padded, a.inner}.unordered(sizes)
	middle := len(passes) - 1
	for _, p := range slices.Backward(passes[:middle]) {
		p.mode = twiddleFrom
		passes = append(passes, p)
	}
	for i := range passes {
		passes[i].n, passes[i].row, passes[i].fold = a.n, row, fold
	}
	passes[0].mode |= chirpFrom
	passes[middle].mode |= convolves
	passes[len(passes)-1].mode |= chirpTo
	return passes, forFilter
}

// passes returns those for an axis. Their mode may have realFrom or realTo. Unless half is set, both sides have n elements.
func (a axis) passes(l limit, m mode, half, inverse bool) []pass {
	var passes, forFilter []pass
	if greatestFactor(a.n) <= l.prime {
		passes = a.stockham(l)
	} else {
		passes, forFilter = a.bluestein(l)
	}
	first, last := &passes[0], &passes[len(passes)-1]
	first.mode, first.from.length, first.flipsFrom = first.mode|m&realFrom, a.n, inverse
	last.mode, last.to.length, last.flipsTo = last.mode|m&realTo, a.n, inverse
	if inverse {
		last.divisor = float64(a.n)
	}
	if half && inverse {
		first.mode, first.from.length = first.mode|halfSpectrum, a.n/2+1
	} else if half {
		last.to.length = a.n/2 + 1
	}
	return append(forFilter, passes...)
}

// passes returns those of the whole transform. The half of a spectrum is along the last of the axes, so that comes first in a
// forward transform and last in an inverse one.
func (p problem) passes() (passes []pass) {
	t, l := p.Transform, p.shape.limit()
	dims, order := t.Dims, slices.Clone(t.Axes[:t.Count])
	halved := order[len(order)-1]
	if !t.Inverse {
		slices.Reverse(order)
	}
	if t.Half {
		dims[halved] = dims[halved]/2 + 1
	}
	for _, at := range order {
		a, half, m := axis{grid.Product(dims[:at]), t.Dims[at], grid.Product(dims[at+1 : t.Rank])}, t.Half && at == halved, mode(0)
		if p.real && len(passes) == 0 {
			m |= realFrom
		}
		if half && t.Inverse {
			m |= realTo
		}
		more := a.passes(l, m, half, t.Inverse)
		if half && len(more) > 1 && a.n%2 == 0 && a.inner == 1 && p.pairs && m != realFrom|realTo {
			more = a.paired(l, t.Inverse)
		}
		passes = append(passes, more...)
	}
	return passes
}
