package fft

// This file lets several of a GPU's work-items share the butterfly of a large prime p.
//
// Results k and p-k come from the same two sums over j, of the elements times the cosines and the sines of jk. A share has the
// results c·k, for the first few powers k of a primitive root, and a later power c. It takes the elements in the order j/c. So
// all shares run the same code with the same constants, and differ only in what they read.

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/grid"
)

// sumBytes is what a share's sums of cosines may take of its registers, for one part.
const sumBytes = 48

// isShared reports whether a radix is a prime that is too large for one work-item.
func isShared(radix int) bool { return radix > 2*held }

// A share is one of so many, each with so many pairs of results.
type share struct{ prime, count, pairs int }

func (s gpuShape) share(prime int) share {
	count := grid.CeilDiv(prime/2, sumBytes/s.partBytes)
	return share{prime, count, grid.CeilDiv(prime/2, count)}
}

// powersOfRoot returns those of the least primitive root, from the 0th to the one that is 1 again.
func powersOfRoot(prime int) []int {
	for root := 2; ; root++ {
		powers := []int{1, root}
		for last := root; last != 1; powers = append(powers, last) {
			last = last * root % prime
		}
		if len(powers) == prime {
			return powers
		}
	}
}

// source returns those powers in OpenCL C, and a function for a share's sums of one part of the elements. Its step is 1/c.
func (s share) source() string {
	var b strings.Builder
	prime, pairs, powers := s.prime, s.pairs, powersOfRoot(s.prime)
	fmt.Fprintf(&b, "constant ushort powers%d[] = {%s};\n", prime, strings.ReplaceAll(strings.Trim(fmt.Sprint(powers), "[]"), " ", ", "))
	fmt.Fprintf(&b, "INLINE void share%d(T *sums, local volatile T *place, uint stride, uint step) {\n", prime)
	fmt.Fprintf(&b, "\tuint j = 0, end = %d * stride;\n\tT a = place[0], b;\n\tstep *= stride;\n", prime)
	fmt.Fprintf(&b, "\tUNROLL for (uint k = 0; k <= %d; k++) sums[k] = k %% 2 ? 0 : a;\n", 2*pairs)
	for j := 1; j <= prime/2; j++ {
		fmt.Fprintf(&b, "\tj = min(j + step, j + step - end), a = place[j], b = place[end - j], sums[%d] += a + b;\n", 2*pairs)
		for m, k := range powers[:pairs] {
			cos, sin := rootText(j*k, prime)
			fmt.Fprintf(&b, "\tsums[%d] += %s * (a + b), sums[%d] += %s * (a - b);\n", 2*m, cos, 2*m+1, sin)
		}
	}
	return b.String() + "}\n"
}
