package bench

import (
	"fmt"
	"math"
)

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Near compares a result with its reference, for a Case's Verify. An element may be off by tolerance times its own
// size or, since a sum that cancels keeps the error of its terms, times the mean size of want's finite elements. A
// tolerance of 0 asks for equality. NaN and the infinities match only themselves.
func Near[T number](got, want []T, tolerance float64) error {
	if !(tolerance >= 0) {
		return fmt.Errorf("the tolerance is %v; give 0, or a fraction such as 1e-5", tolerance)
	}
	if len(got) != len(want) {
		return fmt.Errorf("got %d elements, want %d", len(got), len(want))
	}
	scale, first, wrong := meanSize(want), 0, 0
	for i := len(want) - 1; i >= 0; i-- {
		if !near(got[i], want[i], tolerance, scale) {
			first, wrong = i, wrong+1
		}
	}
	if wrong > 0 {
		return fmt.Errorf("element %d is %v, want %v (%d of %d differ)", first, got[first], want[first], wrong, len(want))
	}
	return nil
}

func near[T number](got, want T, tolerance, scale float64) bool {
	g, w := float64(got), float64(want)
	if got == want || math.IsNaN(g) && math.IsNaN(w) {
		return true
	}
	return tolerance > 0 && finite(g) && finite(w) && math.Abs(g-w) <= tolerance*max(math.Abs(w), scale)
}

func meanSize[T number](values []T) (mean float64) {
	n := 0.0
	for _, v := range values {
		if size := math.Abs(float64(v)); finite(size) {
			n++
			mean += (size - mean) / n
		}
	}
	return mean
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
