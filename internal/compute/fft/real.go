package fft

import (
	_ "embed"

	"github.com/oclrun/oclrun/internal/compute"
)

//go:embed untangle.cl
var untangleCL string

// paired returns the passes for a real signal of even length whose elements are side by side. They take each two of those as a
// complex number, which halves the work, and one more pass untangles the results.
func (a axis) paired(l limit, inverse bool) []pass {
	n := a.n / 2
	passes := axis{a.outer, n, 1}.passes(l, 0, false, inverse)
	untangle := pass{mode: untangles, size: 2, outer: a.outer, columns: n/2 + 1, inner: 1, period: a.n, n: n, flipsFrom: inverse, divisor: 1}
	if inverse {
		untangle.from.length, untangle.to.length, passes[len(passes)-1].to.paired = n+1, n, true
		return append([]pass{untangle}, passes...)
	}
	for i := range passes {
		if passes[i].to.slot != filter {
			passes[i].from.paired = true
			break
		}
	}
	untangle.from.length, untangle.to.length = n, n+1
	return append(passes, untangle)
}

// An untangler is the variant for that pass, on any device.
type untangler struct{ types }

func (u untangler) source() (string, error) {
	return u.join(compute.Defines{"LANES": ""}, nil, untangleCL), nil
}
