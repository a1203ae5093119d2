package histogram

import (
	"math"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestBinBounds(t *testing.T) {
	edges := []float64{-3e9, -1.5, 2.5, 3e9, 3e9 + 0.5}
	ocltest.WantEqual(t, integerBounds[int32](edges, math.MinInt32, math.MaxInt32), []int32{math.MinInt32, -1, 3, math.MaxInt32})
	ocltest.WantEqual(t, integerBounds[uint32](edges, 0, math.MaxUint32), []uint32{0, 0, 3, 3e9, 3e9})
	if bounds := binBounds(spec.Uint64, edges[:2]); bounds.N != 0 {
		t.Errorf("%d bounds below zero are kept for unsigned integers", bounds.N)
	}
}

// It would take 2^32 elements to reach a count's high word through Count.
func TestCountsCarry(t *testing.T) {
	const loader = "#define SRC_T int\n#define SRC_PARAMS global const int *src\n#define SRC(k) src[k]\n"
	k := ocltest.Must(ocltest.Default(t).Kernel(program{loader: loader, kind: spec.Int32}.Text(), "histogram"))(t)
	for _, own := range []int{0, 2} {
		counts, x := []int64{math.MaxUint32 - 1, math.MaxUint32 - 1}, []int32{0, 0, 0, 1}
		ocltest.Check(t, oclrun.Run(k, ocl.Dim(1).Group(1), counts, ocl.Local(2, ocl.Uint32), own, []int32{0, 1, 2}, 2, 1.0, len(x), len(x), x))
		ocltest.WantEqual(t, counts, []int64{math.MaxUint32 + 2, math.MaxUint32})
	}
}
