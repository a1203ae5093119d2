package num

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func testFilter(t *testing.T) {
	rt := ocltest.Default(t)
	for _, n := range tileLengths() {
		x, dice := wildNumbers[float32](n), numbersBelow[int32](n, 1000)
		for _, share := range []int32{0, 1, 500, 1000} {
			var want []float32
			for i := range x {
				if dice[i] < share {
					want = append(want, x[i])
				}
			}
			got := slices.Clone(x) // in place, and the rest stays
			margin := grid.Tabulate(n, func(i int) float32 { return float32(share - dice[i]) })
			kept := ocltest.Must(Filter(rt, got, got, Expr("x > 0", Vars{"x": margin})))(t)
			wantSameBits(t, got[:kept], want)
			wantSameBits(t, got[kept:], x[kept:])
		}
	}
}

func TestFilter(t *testing.T) { eachScheme(t, testFilter) }

func TestFilterOperands(t *testing.T) {
	rt := ocltest.Default(t)
	src, flags := []float32{1, 2, 3, 4}, []bool{true, false, true, true}
	short := []float32{7, 7}
	kept, err := Filter(rt, short, src, flags)
	ocltest.WantError(t, err, "3 elements are kept", "room for 2")
	ocltest.WantEqual(t, append(short, float32(kept)), []float32{7, 7, 3})

	// The mask is any number that is not zero, and here it is dst too.
	b := bufferWith(t, rt, []int64{0, 1 << 40, 0, -1, 5})
	kept = ocltest.Must(Filter(rt, b, Expr("i", nil), b))(t)
	ocltest.WantEqual(t, append(ocltest.Must(b.Read())(t), int64(kept)), []int64{1, 3, 4, -1, 5, 3})

	_, err = Filter(rt, short, src, flags[:2])
	ocltest.WantError(t, err, "src has 4", "keep has 2")
	_, err = Filter(rt, short, Expr("i", nil), Expr("i > 2", nil))
	ocltest.WantError(t, err, "no length")
	_, err = Filter(rt, short, src, Expr("y > 2", Vars{"x": src}))
	ocltest.WantError(t, err, "num.Filter", "y")

	parent := mat.NewDense(3, 3, slices.Repeat([]float64{-1}, 9))
	kept, err = Filter(rt, parent.Slice(0, 3, 0, 2), mat.NewVecDense(4, converted[float64](src)), flags)
	if !ocltest.Refused(t, err) {
		ocltest.WantEqual(t, append(parent.RawMatrix().Data, float64(kept)), []float64{1, 3, -1, 4, -1, -1, -1, -1, -1, 3})
	}
}
