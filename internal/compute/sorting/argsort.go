package sorting

import (
	_ "embed"
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/spec"
)

//go:embed argsort.cl
var argSortCL string

// ArgSort sorts words that hold an index and, in the bits above it, as much of the element's key as fits. If that is not
// the whole key, it goes on with the next part. So the keys need no memory of their own.
func ArgSort(p *compute.Pipeline, dst compute.Array, keys compute.Source) {
	macros := orderMacros(keys.Kind)
	macros["T"], macros["WORD"] = dst.Kind, compute.UnsignedOf(dst.Kind)
	texts := []string{p.Op.Text(&keys, "SRC"), radixKeyCL, argSortCL}
	pack, unpack := p.Kernel("argsort_pack", macros, texts...), p.Kernel("argsort_unpack", macros, texts...)
	words, spare := dst, p.NewLike(dst)
	r := newRadix(p, dst.Kind, compute.UnsignedOf(dst.Kind), dst.N)

	indexBits := max(bits.Len(uint(dst.N-1)), 1)
	width := keyPart(dst.Kind, indexBits)
	var from compute.Array // the first part takes the indices in order
	for low := 0; low < 8*compute.SizeOf(keys.Kind); low += width {
		p.Launch(pack, p.Op.EachOf(dst.N), func(c compute.Call) compute.Call {
			return c.Array(words).Array(from).Ints(dst.N, indexBits, low, width).Source(&keys)
		})
		words, spare = r.sort(words, spare, indexBits)
		from = words
	}
	p.Launch(unpack, p.Op.EachOf(dst.N), func(c compute.Call) compute.Call { return c.Array(dst).Array(from).Ints(dst.N, indexBits) })
}

// keyPart returns how many bits of a key to put in a word beside an index: whole digits, if there is room for one.
func keyPart(word spec.Kind, indexBits int) int {
	room := 8*compute.SizeOf(word) - indexBits
	if room < digitBits {
		return room
	}
	return room / digitBits * digitBits
}
