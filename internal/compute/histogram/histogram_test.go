package histogram

import (
	"math"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/spec"
)

func TestBinBounds(t *testing.T) {
	edges := []float64{-3e9, -1.5, 2.5, 3e9, 3e9 + 0.5}
	signed, _ := binBounds(spec.Int32, edges)
	ocltest.WantEqual(t, signed.([]int32), []int32{math.MinInt32, -1, 3, math.MaxInt32})
	unsigned, _ := binBounds(spec.Uint32, edges)
	ocltest.WantEqual(t, unsigned.([]uint32), []uint32{0, 0, 3, 3e9, 3e9})
	if _, bins := binBounds(spec.Uint64, edges[:2]); bins != 0 {
		t.Errorf("%d bins below zero are kept for unsigned integers", bins)
	}
}
