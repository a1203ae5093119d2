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
	if n == 0 || p.Err != nil {
		return n
	}
	// The engine gives the kernel a copy of a dst that overlaps a source. If it is all of one, no element changes its place.
	p.Launch(s.kernel("cumsum_store"), p.Groups(s.tiles), func(c compute.Call) compute.Call {
		return c.Front(dst, n, &values, &mask).Ints(n).Array(totals).Ints(s.n).Source(&values).Source(&mask)
	})
	return n
}
