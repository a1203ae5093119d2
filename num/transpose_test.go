package num

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// plainTranspose is the Go twin of Transpose.
func plainTranspose[T Number](a []T, rows, cols int) []T {
	t := make([]T, len(a))
	for i, v := range a {
		t[i%cols*rows+i/cols] = v
	}
	return t
}

func TestTranspose(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		for _, s := range [][2]int{{0, 3}, {1, 1}, {1, 300}, {2, 3}, {32, 64}, {33, 31}, {ocltest.Scale(517, 65), 70}} {
			rows, cols := s[0], s[1]
			a := grid.Tabulate(rows*cols, func(i int) int { return i<<33 - i })
			want := plainTranspose(a, rows, cols)
			for _, transposed := range []bool{false, true} {
				got := slices.Repeat([]int{-1}, len(a))
				ocltest.Check(t, Transpose(rt, got, laidOut(a, rows, cols, transposed)))
				ocltest.WantEqual(t, got, want)
				ocltest.Check(t, Transpose(rt, Matrix(got, rows, cols).T(), laidOut(a, rows, cols, transposed)))
				ocltest.WantEqual(t, got, a)
			}
			buffer := ocltest.Must(oclrun.Upload(rt, a))(t)
			ocltest.Check(t, Transpose(rt, buffer, Matrix(buffer, rows, cols)))
			ocltest.WantEqual(t, ocltest.Must(buffer.Read())(t), want)
		}
	})
}

func TestTransposeOfGonumMatrices(t *testing.T) {
	rt, view := ocltest.Default(t), smallDense(50, 50).Slice(3, 40, 5, 9)
	var got mat.Dense
	if ocltest.Refused(t, Transpose(rt, &got, view)) {
		return
	}
	wantMatrix(t, &got, view.T())
	ocltest.WantError(t, Transpose(rt, &got, &got), "num.Transpose: dst is 4×37, and the result is 37×4")

	square := smallDense(40, 40)
	want := mat.DenseCopyOf(square.T())
	ocltest.Check(t, Transpose(rt, square, square))
	wantMatrix(t, square, want)
}

func TestTransposeRefusesWhatDstCannotHold(t *testing.T) {
	dst := make([]float32, 4)
	err := Transpose(ocltest.Default(t), dst, Matrix([]float64{1, 2, 1e300, 4}, 2, 2))
	ocltest.WantError(t, err, ocltest.Widest("outside the range of float32", "no double precision"))
	ocltest.WantEqual(t, dst, make([]float32, 4))
}
