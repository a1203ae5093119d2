package num

import (
	"fmt"
	"slices"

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
	err = do(rt, "Filter", func(op operation) error {
		out, err := op.output("dst", dst)
		if err != nil {
			return err
		}
		values, mask, err := op.filterSources(out.kind, src, keep)
		if err != nil || values.n == 0 {
			return err
		}
		p := op.pipeline(values.n, 0)
		n = p.filter(out, values, mask)
		return p.err
	})
	return n, err
}

// filterSources checks Filter's sources. One that names no array takes the other's length.
func (op operation) filterSources(dst spec.Kind, src, keep any) (values, mask source, err error) {
	if values, err = op.source("src", src, target{kind: dst, shaped: true}); err != nil {
		return values, mask, err
	}
	if flags, ok := keep.([]bool); ok {
		keep = asNumbers(flags)
	}
	to := target{shape: values.shape, shaped: slices.ContainsFunc(values.vars, variable.isArray)}
	if mask, err = op.source("keep", keep, to); err != nil {
		return values, mask, err
	}
	if !to.shaped {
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

// filter counts before it writes, so that it can refuse a dst that is too short.
func (p *pipeline) filter(dst array, values, mask source) int {
	s := p.scan(dst.kind, p.placeKind(values.n), values.n, true, p.op.text(&values, "SRC")+p.op.text(&mask, "KEEP"))
	values, mask = values.mapArrays(p.resident), mask.mapArrays(p.resident)
	totals := s.totals(&values, &mask)
	n := p.lastOf(totals)
	if n > dst.n {
		p.err = fmt.Errorf("%d elements are kept, and dst has room for %d; pass a longer dst", n, dst.n)
	}
	if n == 0 || p.err != nil {
		return n
	}
	// The engine gives the kernel a copy of a dst that overlaps a source. If it is all of one, no element changes its place.
	dst = dst.slice(0, ceilDiv(n, dst.grain())*dst.grain())
	p.launch(s.kernel("cumsum_store"), p.groups(s.tiles), func(c call) call {
		if dst.n == n {
			c.outputOver(dst, &values, &mask)
		} else {
			c.array(dst)
		}
		return c.ints(n).array(totals).ints(s.n).source(&values).source(&mask)
	})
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
	if p.err == nil {
		p.err = p.op.Read(view, places.slice(places.n-1, places.n).data)
	}
	return int(narrow[0]) + int(wide[0])
}
