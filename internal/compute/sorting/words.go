package sorting

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/spec"
)

// byDigits sorts long rows of which no indices are wanted.
func (j Job) byDigits(p *compute.Pipeline) {
	store, data := compute.KernelOf(p, j.program(p, wordsFamily), "words_copy"), j.Values
	if !p.Op.Reaches(data) {
		data = p.NewLike(data)
	}
	spare, r := p.NewLike(data), newRadix(p, j, data.Kind, j.order())
	p.Launch(store, p.Op.EachOf(grid.CeilDiv(data.N, 4)), func(c compute.Call) compute.Call {
		return c.OutputOver(data, &j.Src).Ints(data.N).Source(&j.Src)
	})
	data, _ = r.sort(data, spare, 0, j.order().bits())
	p.Deliver(j.Values, data)
}

// byWords sorts words that hold an index and, in the bits above it, as much of the element's key as fits. If that is not
// the whole key, it goes on with the next part. So the keys need no memory of their own.
func (j Job) byWords(p *compute.Pipeline) {
	g, n, dst := j.program(p, wordsFamily), j.Src.N, j.Indices
	pack, unpack := compute.KernelOf(p, g, "words_pack"), compute.KernelOf(p, g, "words_unpack")
	if !p.Op.Reaches(dst) || j.Src.Reads(dst.Overlaps) {
		dst = p.NewLike(dst)
	}
	src, words, spare := j.Src.MapArrays(p.Resident), dst, p.NewLike(dst)
	r := newRadix(p, j, dst.Kind, order{kind: compute.UnsignedOf(dst.Kind)})

	indexBits, keyBits := bits.Len(uint(j.Cols-1)), j.order().bits()
	width := min(keyPart(dst.Kind, indexBits), keyBits)
	var from compute.Array // the first part takes the indices in order
	for low := 0; low < keyBits; low += width {
		p.Launch(pack, p.Op.EachOf(n), func(c compute.Call) compute.Call {
			return c.Array(words).Array(from).Ints(n, j.Cols, indexBits, low, width).Source(&src)
		})
		words, spare = r.sort(words, spare, indexBits, indexBits+min(width, keyBits-low))
		from = words
	}
	p.Launch(unpack, p.Op.EachOf(n), func(c compute.Call) compute.Call {
		return c.Array(dst).Array(from).Output(j.Values).Ints(wanted(j.Values), compute.Flag(width == keyBits), n, j.Cols, indexBits).Source(&src)
	})
	p.Deliver(j.Indices, dst)
}

// keyPart returns how many bits of a key to put in a word beside an index: whole digits, if there is room for one.
func keyPart(word spec.Kind, indexBits int) int {
	room := 8*compute.SizeOf(word) - indexBits
	if room < digitBits {
		return room
	}
	return room / digitBits * digitBits
}
