package num

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMatVec(t *testing.T) {
	ocltest.Widest(testMatVec[float64], testMatVec[float32])(t)
}

func testMatVec[T float32 | float64](t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		long, rt := ocltest.Scale(60_003, 1100), ocltest.Default(t)
		for _, s := range [][2]int{{1, 1}, {5, 0}, {0, 5}, {3, 7}, {70, 67}, {ocltest.Scale(1030, 9), 300}, {long, 2}, {3, long}, {1, long}} {
			for _, transposed := range []bool{false, true} {
				checkProduct(t, productCase{m: s[0], n: 1, k: s[1], ta: transposed}, func(dst []T, a, x Shaped) error {
					return MatVec(rt, dst, a, x.data)
				})
			}
		}
	})
	checkProducts[float32](t, everyLayout([3]int{1, 37, 150})...)
}

func TestMatVecOperands(t *testing.T) {
	rt, parent := ocltest.Default(t), smallDense(9, 9)
	a, x := parent.Slice(0, 9, 0, 9), parent.ColView(4).(*mat.VecDense)
	want := gonumProduct(a, x)
	var sized mat.VecDense
	if ocltest.Refused(t, MatVec(rt, &sized, a, x)) {
		return
	}
	wantMatrix(t, &sized, want)

	buffer := ocltest.Must(oclrun.Upload(rt, mat.Col(nil, 0, x)))(t)
	ocltest.Check(t, MatVec(rt, buffer, a, buffer))
	ocltest.WantEqual(t, ocltest.Must(buffer.Read())(t), want.RawMatrix().Data)

	whole := mat.DenseCopyOf(parent)
	whole.SetCol(4, want.RawMatrix().Data)
	ocltest.Check(t, MatVec(rt, x, a, x))
	wantMatrix(t, parent, whole)

	ocltest.WantError(t, MatVec(rt, x, a, make([]float64, 8)), "num.MatVec: a is 9×9 and x has 8 elements")
	ocltest.WantError(t, MatVec(rt, x, a, smallDense(3, 3)), "x is a matrix of 3×3")
	ocltest.WantError(t, MatVec(rt, make([]float64, 8), a, x), "dst has 8 elements", "give it 9")
}
