package num

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/spec"
)

// Filter copies to the front of dst, in order, the elements of the source src at which the source keep is not zero, and
// returns how many they are. They are converted as by [Eval]. The rest of dst stays as it is, and dst may be src.
// If dst is too short for them, it is not changed, and their number is returned with an error.
//
//	n, err := num.Filter(rt, dst, x, num.Expr("x > 0", num.Vars{"x": x}))
//
// keep may be a []bool too. With Expr("i", nil) for src, Filter finds the indices.
func Filter(rt *oclrun.Runtime, dst, src, keep any) (n int, err error) {
	defer annotate("Filter", &err)
	out, err := outputOf(rt, "dst", dst)
	if err != nil {
		return 0, err
	}
	values, mask, err := filterSources(rt, out.kind, src, keep)
	if err != nil || values.n == 0 {
		return 0, err
	}
	p := newPipeline(rt)
	n = p.filter(out, values, mask)
	return n, p.finish()
}

// filterSources checks Filter's sources. One that names no array takes the other's length.
func filterSources(rt *oclrun.Runtime, dst spec.Kind, src, keep any) (values, mask source, err error) {
	if values, err = sourceOf(rt, "src", src, target{dst, &shape{}}); err != nil {
		return values, mask, err
	}
	if flags, ok := keep.([]bool); ok {
		keep = asNumbers(flags)
	}
	var to target
	if len(values.arrays()) > 0 {
		to.shape = &values.shape
	}
	if mask, err = sourceOf(rt, "keep", keep, to); err != nil {
		return values, mask, err
	}
	if to.shape == nil {
		values.shape = mask.shape
	}
	return values.as(dst), mask, mustFit("src", values.shape, "keep", mask.shape)
}

func asNumbers(flags []bool) []int32 {
	numbers := make([]int32, len(flags))
	for i, flag := range flags {
		if flag {
			numbers[i] = 1
		}
	}
	return numbers
}

// asKeep renames what a source's text defines, so that a kernel can read a second one.
var asKeep = strings.NewReplacer("SRC", "KEEP", "src_", "keep_")

// filter counts before it writes, so that it can refuse a dst that is too short.
func (p *pipeline) filter(dst array, values, mask source) int {
	s := p.scan(dst.kind, p.placeKind(values.n), values.n, true, values.text()+asKeep.Replace(mask.text()))
	values, mask = p.residentSource(values), p.residentSource(mask)
	args := append(values.args(), mask.args()...)
	totals := s.totals(args)
	n := p.lastOf(totals)
	if n > dst.n {
		p.err = fmt.Errorf("%d elements are kept, and dst has room for %d; pass a longer dst", n, dst.n)
	}
	if n == 0 || p.err != nil {
		return n
	}
	// Unless it is all of a source, when no element changes its place, Run keeps an overlapping dst apart.
	if dst, p.err = dst.slice(0, ceilDiv(n, dst.grain())*dst.grain()); p.err != nil {
		return n
	}
	to := dst.arg()
	if dst.n == n {
		to = dst.inPlace(append(values.arrays(), mask.arrays()...))
	}
	p.run(s.kernel("cumsum_store"), p.groups(s.tiles), append([]any{to, n, totals.arg(), s.n}, args...)...)
	return n
}

// lastOf returns the last element of scratch memory that holds places.
func (p *pipeline) lastOf(places array) int {
	var narrow [1]uint32
	var wide [1]uint64
	view := pack.Slice(wide[:])
	if places.kind == spec.Uint32 {
		view = pack.Slice(narrow[:])
	}
	if p.wait() == nil {
		places, p.err = places.slice(places.n-1, places.n)
	}
	if p.err == nil {
		p.err = places.buffer.Read(view)
	}
	return int(narrow[0]) + int(wide[0])
}
