package num

import (
	"cmp"
	_ "embed"
	"math/bits"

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

// A radixSort is a stable sort by digits, from the lowest up. Each pass counts the digits in every run of span elements,
// and then moves the runs to their places in a second array.
type radixSort struct {
	*pipeline
	count, offsets, move *engine.Kernel
	table                array
	n, span, tile        int
}

// orderMacros tells radix_key.cl how elements of a kind are ordered.
func orderMacros(kind spec.Kind) defines {
	return defines{"BITS": unsignedOf(kind), "FLOATING": kind.IsFloat(), "SIGNED": kind == spec.Int32 || kind == spec.Int64}
}

// radixSort prepares to sort n elements of a kind as if their bits were of the kind order.
func (p *pipeline) radixSort(kind, order spec.Kind, n int) *radixSort {
	r, macros := &radixSort{pipeline: p, n: n}, orderMacros(order)
	macros["T"], macros["SUM"] = kind, p.placeKind(n)
	texts, units := []string{radixKeyCL, radixSerialCL}, p.op.ComputeUnits
	if p.tiled {
		r.tile = p.tileBytes() / sizeOf(kind)
		macros["ITEMS"], texts = r.tile/largestGroup, []string{radixKeyCL, groupScanCL, radixTiledCL}
		r.offsets = p.kernel("radix_offsets", macros, texts...)
		// A run's tiles share a column of the table, and the counts within it must fit a ushort.
		r.span = min(ceilDiv(n, 4*units*r.tile), 8) * r.tile
	} else {
		// A CPU gets a few runs for each core, in case one is busy, and each long enough to be worth its row of the table.
		r.span = max(ceilDiv(n, min(4*units, 64)), 1<<14)
	}
	r.count, r.move = p.kernel("radix_count", macros, texts...), p.kernel("radix_move", macros, texts...)
	entries := digits * (r.runs() + 1)
	if p.tiled {
		entries += digits * 2 / sizeOf(p.placeKind(n)) * r.movers()
	}
	r.table = p.scratch(p.placeKind(n), entries)
	return r
}

func (r *radixSort) runs() int { return ceilDiv(r.n, r.span) }

// movers returns the number of groups that radix_move takes.
func (r *radixSort) movers() int { return ceilDiv(r.n, cmp.Or(r.tile, r.span)) }

// sort orders data by its keys' bits from low up, and returns where the result is and the array that is then spare.
// A digit that is the same in all keys gets no pass, so small numbers in a wide type cost little.
func (r *radixSort) sort(data, spare array, low int) (array, array) {
	words := make([]uint32, 2)
	r.countDigits(data, low, arrayOf(words))
	varying := (uint64(words[1])<<32 | uint64(words[0])) >> low << low
	for counted := true; varying != 0 && r.err == nil; counted = false {
		shift := bits.TrailingZeros64(varying)
		if !counted || shift != low {
			r.countDigits(data, shift, array{})
		}
		if r.tiled {
			r.launch(r.offsets, r.groups(digits), func(c call) call { return c.array(r.table).ints(r.runs()) })
		}
		r.launch(r.move, r.groups(r.movers()), func(c call) call { return c.widened(spare).array(r.table).widened(data).ints(r.n, r.span, shift) })
		data, spare = spare, data
		varying &^= (digits - 1) << shift
	}
	return data, spare
}

// countDigits fills the table. Unless varying is the zero array, it gets the bits that are not the same in all keys.
func (r *radixSort) countDigits(data array, shift int, varying array) {
	r.launch(r.count, r.groups(r.runs()), func(c call) call {
		return c.array(r.table).array(varying).ints(flag(varying.n > 0)).widened(data).ints(r.n, r.span, shift)
	})
}

// widened passes an array that ends with a's elements, and the number that come before them. It saves each launch a copy
// of a Buffer's slice.
func (c call) widened(a array) call {
	skip := 0
	a.data, skip = a.data.Widen(alignment)
	return c.array(a).ints(skip)
}
