package scan

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/compute"
)

// Filter copies the values at which mask is not zero to the front of dst, and returns their number.
// It counts before it writes, so that it can refuse a dst that is too short.
func Filter(p *compute.Pipeline, dst compute.Array, values, mask compute.Source) int {
	s := newScan(p, dst.Kind, p.PlaceKind(values.N), values.N, true, p.Op.Text(&values, "SRC")+p.Op.Text(&mask, "KEEP"))
	values, mask = values.MapArrays(p.Resident), mask.MapArrays(p.Resident)
	totals := s.totals(&values, &mask)
	n := p.LastOf(totals)
	if n > dst.N {
		p.Err = fmt.Errorf("%d elements are kept, and dst has room for %d; pass a longer dst", n, dst.N)
	}
	s.keep(dst, n, totals, &values, &mask)
	return n
}

// Where returns the indices at which a mask is not zero, in scratch memory. loader defines the mask as KEEP, with the
// parameters of src, whose arrays are on the device.
func Where(p *compute.Pipeline, src compute.Source, loader string) compute.Array {
	place := p.PlaceKind(src.N)
	index := compute.Source{Formula: compute.Formula{Code: "i", Types: string([]byte{compute.NoVariable}), Kind: place}}
	s := newScan(p, place, place, src.N, true, p.Op.Text(&index, "SRC")+loader)
	totals := s.totals(&index, &src)
	dst := p.NewArray(place, p.LastOf(totals))
	s.keep(dst, dst.N, totals, &index, &src)
	return dst
}

// keep stores the n values that have been counted.
func (s scan) keep(dst compute.Array, n int, totals compute.Array, values, mask *compute.Source) {
	if n == 0 {
		return
	}
	// The engine gives the kernel a copy of a dst that overlaps a source. If it is all of one, no element changes its place.
	s.Launch(s.kernel("cumsum_store"), s.Groups(s.tiles), func(c compute.Call) compute.Call {
		return c.Front(dst, n, values, mask).Ints(n).Array(totals).Ints(s.n).Source(values).Source(mask)
	})
}
