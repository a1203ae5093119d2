package num

import (
	_ "embed"
	"fmt"
	"math/bits"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/spec"
)

//go:embed argsort.cl
var argSortCL string

// Sort puts the elements of the array x in ascending order, as slices.Sort does: NaNs come first, and the two zeros are
// equal. Equal elements keep their order and their bits. It takes scratch memory for one more copy of x.
func Sort(rt *oclrun.Runtime, x any) error {
	return do(rt, "Sort", func(op operation) error {
		a, err := op.output("x", x)
		if err != nil || a.n < 2 {
			return err
		}
		p := op.pipeline(a.n, a.bytes())
		spare, r := p.scratchLike(a), p.radixSort(a.kind, a.kind, a.n)
		sorted, _ := r.sort(p.resident(a), spare, 0)
		p.deliver(a, sorted)
		return p.err
	})
}

// ArgSort sets dst, an array of integers, to the indices of the source's elements in the order that [Sort] would give
// them: src[dst[0]] is the least, and the indices of equal elements ascend. It takes scratch memory for one more copy of
// dst. For a long source, indices of 64 bits are faster than those of 32.
func ArgSort(rt *oclrun.Runtime, dst, src any) error {
	return do(rt, "ArgSort", func(op operation) error {
		out, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		keys, err := op.source("src", src, target{shape: out.shape, shaped: true})
		if err == nil {
			err = checkIndices(out, keys.n)
		}
		if err != nil || out.n == 0 {
			return err
		}
		p, words := op.pipeline(out.n, out.bytes()), out
		if !p.op.reaches(out) || keys.reads(out.overlaps) {
			words = p.scratchLike(out)
		}
		p.argSort(words, keys.mapArrays(p.resident))
		p.deliver(out, words)
		return p.err
	})
}

// checkIndices returns an error unless dst can take the indices of n elements.
func checkIndices(dst array, n int) error {
	switch {
	case dst.kind.IsFloat():
		return fmt.Errorf("dst holds %v, and indices are integers; pass an []int, or a Buffer of integers", match.TypeOf(dst.kind))
	case dst.n != n:
		return fmt.Errorf("dst has %d elements and src has %d; they must have one length", dst.n, n)
	case sizeOf(dst.kind) == 4 && uint64(n) > 1<<31:
		return fmt.Errorf("dst holds %v, which is too narrow for %d indices; use int64", match.TypeOf(dst.kind), n)
	}
	return nil
}

// argSort sorts words that hold an index and, in the bits above it, as much of the element's key as fits. If that is not
// the whole key, it goes on with the next part. So the keys need no memory of their own.
func (p *pipeline) argSort(dst array, keys source) {
	macros := orderMacros(keys.kind)
	macros["T"], macros["WORD"] = dst.kind, unsignedOf(dst.kind)
	texts := []string{p.op.text(&keys, "SRC"), radixKeyCL, argSortCL}
	pack, unpack := p.kernel("argsort_pack", macros, texts...), p.kernel("argsort_unpack", macros, texts...)
	words, spare := dst, p.scratchLike(dst)
	r := p.radixSort(dst.kind, unsignedOf(dst.kind), dst.n)

	indexBits := max(bits.Len(uint(dst.n-1)), 1)
	width := keyPart(dst.kind, indexBits)
	var from array // the first part takes the indices in order
	for low := 0; low < 8*sizeOf(keys.kind); low += width {
		p.launch(pack, p.op.eachOf(dst.n), func(c call) call { return c.array(words).array(from).ints(dst.n, indexBits, low, width).source(&keys) })
		words, spare = r.sort(words, spare, indexBits)
		from = words
	}
	p.launch(unpack, p.op.eachOf(dst.n), func(c call) call { return c.array(dst).array(from).ints(dst.n, indexBits) })
}

// keyPart returns how many bits of a key to put in a word beside an index: whole digits, if there is room for one.
func keyPart(word spec.Kind, indexBits int) int {
	room := 8*sizeOf(word) - indexBits
	if room < digitBits {
		return room
	}
	return room / digitBits * digitBits
}
