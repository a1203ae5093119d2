package fft

import (
	"math"
	"math/bits"

	"github.com/oclrun/oclrun/internal/grid"
)

// greatestFactor returns the greatest prime that divides n, or 1 for 1.
func greatestFactor(n int) int {
	for p := 2; p*p <= n; {
		if n%p == 0 {
			n /= p
		} else {
			p++
		}
	}
	return n
}

// leastFactor returns the least prime that divides n, or 1 for 1.
func leastFactor(n int) int {
	for p := 2; p < n; p++ {
		if n%p == 0 {
			return p
		}
	}
	return n
}

// roundUp returns a length from n to 9n/8 that has no prime factor above 13.
func roundUp(n int) int {
	return grid.RoundUp(n, 1<<max(bits.Len(uint(n))-4, 0))
}

// factors returns the fewest numbers up to most whose product is n. They descend, and are as near each other as they can be.
// No prime factor of n may be above most.
func factors(n, most int) []int {
	for count := 1; ; count++ {
		if f := exactFactors(n, most, count); f != nil {
			return f
		}
	}
}

// exactFactors is factors for a given count. It returns nil if that is too few.
func exactFactors(n, most, count int) []int {
	if count == 1 && n <= most {
		return []int{n}
	}
	for f := max(int(math.Pow(float64(n), 1/float64(count))), 2); f <= most && count > 1; f++ {
		if n%f != 0 {
			continue
		}
		if rest := exactFactors(n/f, f, count-1); rest != nil {
			return append([]int{f}, rest...)
		}
	}
	return nil
}

// turn returns 1/n as pass.cl's Turn. It is rounded up, so that the quarter turns among its multiples are exact.
func turn(n int) [2]uint64 {
	high, rest := bits.Div64(0, math.MaxUint64, uint64(n))
	low, _ := bits.Div64(rest, math.MaxUint64, uint64(n))
	low, carry := bits.Add64(low, 1, 0)
	return [2]uint64{high + carry, low}
}
