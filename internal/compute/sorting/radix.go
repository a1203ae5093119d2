package sorting

import (
	"math"
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

const (
	digitBits = 8
	digits    = 1 << digitBits

	// lookbackLimit bounds the rows of radix_lookback.cl, whose counts have 30 bits.
	lookbackLimit = 1<<30 - 1<<13
)

// A radix is a stable sort of each row by digits, from the lowest up. The digits are counted in every run of span elements,
// and a pass moves the elements to their places in a second array.
type radix struct {
	*compute.Pipeline
	count, move *engine.Kernel
	prepare     *engine.Kernel // clears the table with lookback, and otherwise sums it up; a CPU has none
	lookback    bool
	allDigits   bool // every digit gets a pass
	table       compute.Array

	rows, cols, span      int
	runs, movers, entries int // for each row: the groups that count, those that move, and its part of the table
}

// newRadix prepares to sort a job's rows as elements of a kind, as if their bits were of the order's kind.
func newRadix(p *compute.Pipeline, j Job, kind spec.Kind, o order) *radix {
	rows, cols := j.rows(), j.Cols
	g := program{family: radixFamily, order: o, scheme: p.Scheme, typ: kind, place: p.PlaceKind(cols)}
	g.scheme.Lookback = p.Lookback && g.place == spec.Uint32 && cols < lookbackLimit
	r := &radix{Pipeline: p, lookback: g.scheme.Lookback, rows: rows, cols: cols}
	// Waiting to learn which digits vary takes as long as two or three short passes. Only 64-bit integers often save more.
	r.allDigits = r.lookback && j.Src.N <= p.Op.ComputeUnits<<13 && (j.Src.Kind.IsFloat() || j.order().bits() == 32)
	r.count, r.move = compute.KernelOf(p, g, "radix_count"), compute.KernelOf(p, g, "radix_move")
	tile, units := g.tile(), p.Op.ComputeUnits
	switch r.movers = grid.CeilDiv(cols, tile); {
	case r.lookback:
		r.prepare = compute.KernelOf(p, g, "radix_clear")
		r.cut(grid.CeilDiv(rows*cols, 8*units*tile) * tile)
		r.entries = digits * (compute.SizeOf(kind) + 1 + r.movers)
	case p.Tiled:
		r.prepare = compute.KernelOf(p, g, "radix_offsets")
		// A run's tiles share a column of the table, and the counts within it must fit a ushort.
		r.cut(min(grid.CeilDiv(rows*cols, 4*units*tile), 8) * tile)
		r.entries = digits*(r.runs+1) + digits*2/compute.SizeOf(g.place)*r.movers
	default:
		// A CPU gets a few runs for each core, in case one is busy, and each long enough to be worth its part of the table.
		r.cut(max(grid.CeilDiv(rows*cols, min(4*units, 64)), 1<<14))
		r.movers, r.entries = r.runs, digits*r.runs
	}
	r.table = p.NewArray(g.place, rows*r.entries)
	return r
}

func (r *radix) cut(span int) { r.span, r.runs = span, grid.CeilDiv(r.cols, span) }

// sort orders data by its keys' bits from low up to high, and returns where the result is and the array that is then spare.
// A digit that is the same in all of a row's keys gets no pass, so small numbers in a wide type cost little.
func (r *radix) sort(data, spare compute.Array, low, high int) (compute.Array, compute.Array) {
	varying := r.survey(data, low, high)
	for done := 0; varying != 0 && r.Err == nil; done++ {
		shift := bits.TrailingZeros64(varying)
		if r.lookback { // its digits have been counted
			shift -= (shift - low) % digitBits
		} else if done > 0 || shift != low {
			r.countDigits(data, shift, compute.Array{}, 0)
		}
		if r.Tiled && !r.lookback {
			r.Launch(r.prepare, r.Groups(r.rows*digits), func(c compute.Call) compute.Call { return c.Array(r.table).Ints(r.runs, r.entries) })
		}
		r.Launch(r.move, r.Groups(r.rows*r.movers), func(c compute.Call) compute.Call {
			return c.Widened(spare).Array(r.table).Ints(low, done).Widened(data).Ints(r.cols, r.movers, r.entries, r.span, shift)
		})
		data, spare = spare, data
		varying &^= (digits - 1) << shift
	}
	return data, spare
}

// survey counts the lowest digits, or with lookback all, and returns the bits that are not the same throughout each row.
func (r *radix) survey(data compute.Array, low, high int) uint64 {
	if r.lookback {
		r.Launch(r.prepare, r.Groups(r.table.N/digits), func(c compute.Call) compute.Call { return c.Array(r.table) })
	}
	words := make([]uint32, 2)
	varying := compute.ArrayOf(words)
	if r.allDigits {
		words[0], words[1], varying = math.MaxUint32, math.MaxUint32, compute.Array{}
	}
	r.countDigits(data, low, varying, grid.CeilDiv(high-low, digitBits))
	return (uint64(words[1])<<32 | uint64(words[0])) >> low << low & (1<<high - 1)
}

// countDigits fills the table. If passes is not 0, varying gets the bits that differ.
func (r *radix) countDigits(data compute.Array, shift int, varying compute.Array, passes int) {
	r.Launch(r.count, r.Groups(r.rows*r.runs), func(c compute.Call) compute.Call {
		return c.Array(r.table).Array(varying).Ints(passes).Widened(data).Ints(r.cols, r.runs, r.entries, r.span, shift)
	})
}
