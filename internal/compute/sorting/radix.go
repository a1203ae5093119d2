// Package sorting has the kernels that put elements in order.
package sorting

import (
	"cmp"
	_ "embed"
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/spec"
)

var (
	//go:embed radix_key.cl
	radixKeyCL string
	//go:embed radix_serial.cl
	radixSerialCL string
	//go:embed radix_tiled.cl
	radixTiledCL string
)

const (
	digitBits = 8
	digits    = 1 << digitBits
)

// Sort puts x in ascending order. It takes scratch memory for one more copy of x.
func Sort(p *compute.Pipeline, x compute.Array) {
	spare, r := p.NewLike(x), newRadix(p, x.Kind, x.Kind, x.N)
	sorted, _ := r.sort(p.Resident(x), spare, 0)
	p.Deliver(x, sorted)
}

// A radix is a stable sort by digits, from the lowest up. Each pass counts the digits in every run of span elements,
// and then moves the runs to their places in a second array.
type radix struct {
	*compute.Pipeline
	count, offsets, move *engine.Kernel
	table                compute.Array
	n, span, tile        int
}

// orderMacros tells radix_key.cl how elements of a kind are ordered.
func orderMacros(kind spec.Kind) compute.Defines {
	return compute.Defines{"BITS": compute.UnsignedOf(kind), "FLOATING": kind.IsFloat(), "SIGNED": kind == spec.Int32 || kind == spec.Int64}
}

// newRadix prepares to sort n elements of a kind as if their bits were of the kind order.
func newRadix(p *compute.Pipeline, kind, order spec.Kind, n int) *radix {
	r, macros := &radix{Pipeline: p, n: n}, orderMacros(order)
	macros["T"], macros["SUM"] = kind, p.PlaceKind(n)
	texts, units := []string{radixKeyCL, radixSerialCL}, p.Op.ComputeUnits
	if p.Tiled {
		r.tile = p.TileBytes() / compute.SizeOf(kind)
		macros["ITEMS"], texts = r.tile/compute.LargestGroup, []string{radixKeyCL, compute.GroupScanCL, radixTiledCL}
		r.offsets = p.Kernel("radix_offsets", macros, texts...)
		// A run's tiles share a column of the table, and the counts within it must fit a ushort.
		r.span = min(compute.CeilDiv(n, 4*units*r.tile), 8) * r.tile
	} else {
		// A CPU gets a few runs for each core, in case one is busy, and each long enough to be worth its row of the table.
		r.span = max(compute.CeilDiv(n, min(4*units, 64)), 1<<14)
	}
	r.count, r.move = p.Kernel("radix_count", macros, texts...), p.Kernel("radix_move", macros, texts...)
	entries := digits * (r.runs() + 1)
	if p.Tiled {
		entries += digits * 2 / compute.SizeOf(p.PlaceKind(n)) * r.movers()
	}
	r.table = p.NewArray(p.PlaceKind(n), entries)
	return r
}

func (r *radix) runs() int { return compute.CeilDiv(r.n, r.span) }

// movers returns the number of groups that radix_move takes.
func (r *radix) movers() int { return compute.CeilDiv(r.n, cmp.Or(r.tile, r.span)) }

// sort orders data by its keys' bits from low up, and returns where the result is and the array that is then spare.
// A digit that is the same in all keys gets no pass, so small numbers in a wide type cost little.
func (r *radix) sort(data, spare compute.Array, low int) (compute.Array, compute.Array) {
	words := make([]uint32, 2)
	r.countDigits(data, low, compute.ArrayOf(words))
	varying := (uint64(words[1])<<32 | uint64(words[0])) >> low << low
	for counted := true; varying != 0 && r.Err == nil; counted = false {
		shift := bits.TrailingZeros64(varying)
		if !counted || shift != low {
			r.countDigits(data, shift, compute.Array{})
		}
		if r.Tiled {
			r.Launch(r.offsets, r.Groups(digits), func(c compute.Call) compute.Call { return c.Array(r.table).Ints(r.runs()) })
		}
		r.Launch(r.move, r.Groups(r.movers()), func(c compute.Call) compute.Call {
			return c.Widened(spare).Array(r.table).Widened(data).Ints(r.n, r.span, shift)
		})
		data, spare = spare, data
		varying &^= (digits - 1) << shift
	}
	return data, spare
}

// countDigits fills the table. Unless varying is the zero array, it gets the bits that are not the same in all keys.
func (r *radix) countDigits(data compute.Array, shift int, varying compute.Array) {
	r.Launch(r.count, r.Groups(r.runs()), func(c compute.Call) compute.Call {
		return c.Array(r.table).Array(varying).Ints(compute.Flag(varying.N > 0)).Widened(data).Ints(r.n, r.span, shift)
	})
}
