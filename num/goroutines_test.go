package num

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestGoroutinesSortOneBuffer(t *testing.T) {
	rt, x := ocltest.Default(t), numbersBelow[int32](ocltest.Scale(200_000, 100), 1<<30)
	for range ocltest.Scale(5, 1) {
		b := bufferWith(t, rt, x)
		ocltest.Together(t, 2, func(int) error { return Sort(rt, b) })
		ocltest.WantEqual(t, ocltest.Must(b.Read())(t), slices.Sorted(slices.Values(x)))
	}
}

func TestFilterSeesAWriteWholeOrNotAtAll(t *testing.T) {
	rt, n := ocltest.Default(t), ocltest.Scale(50_000, 100)
	// Of the first, n/2 ones are kept, and of the second n/4 twos.
	contents := [2][]int32{slices.Repeat([]int32{0, 1}, n/2), slices.Repeat([]int32{0, 0, 0, 2}, n/4)}
	b, kept := bufferWith(t, rt, contents[0]), make([]int32, n)
	ocltest.Together(t, 2, func(g int) (err error) {
		for round := 0; round < ocltest.Scale(100, 2) && err == nil; round++ {
			if g == 0 {
				err = b.WriteAt(contents[round%2], 0)
				continue
			}
			count, err := Filter(rt, kept, b, b)
			if err != nil || !slices.Equal(kept[:count], slices.Repeat(kept[:1], n/2/int(kept[0]))) {
				return fmt.Errorf("%d elements are kept, from %d on: %w", count, kept[0], err)
			}
		}
		return err
	})
}

// Each limit leaves room for one of the calls at a time.
func TestFunctionsWaitForMemory(t *testing.T) {
	n := ocltest.Scale(1<<18, 1<<11)
	for name, pose := range ocltest.Paths {
		rt, x := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(14 * n)}, pose), numbersBelow[int32](n, 100)
		for function, call := range map[string]func(y []int32) error{
			"Sort":       func(y []int32) error { return Sort(rt, y) },
			"ArgSort":    func(y []int32) error { return ArgSort(rt, y, x) },
			"CumSum":     func(y []int32) error { return CumSum(rt, y, x) },
			"Eval":       func(y []int32) error { return Eval(rt, y, "x + y", Vars{"x": x, "y": y}) },
			"ReduceCols": func(y []int32) error { return ReduceCols(rt, y[:64], x, OpSum) },
			"Transpose":  func(y []int32) error { return Transpose(rt, y, Matrix(x, 64, n/64)) },
			"MatVec":     func(y []int32) error { return MatVec(rt, y[:2], Matrix(x, 2, n/2), x[:n/2]) },
		} {
			want := slices.Clone(x)
			ocltest.Check(t, call(want))
			t.Run(name+" "+function, func(t *testing.T) {
				ocltest.Together(t, ocltest.Scale(8, 2), func(int) error {
					y := slices.Clone(x)
					return sameOr(call(y), y, want)
				})
			})
		}
	}
}

// sameOr returns err, or an error of its own if the call that gave got has succeeded with a wrong result.
func sameOr[T comparable](err error, got, want []T) error {
	if err == nil && !slices.Equal(got, want) {
		return errors.New("the result is wrong")
	}
	return err
}

func TestEvalFromManyGoroutines(t *testing.T) {
	rt, x := ocltest.Default(t), smallWhole[float32](100)
	ocltest.Together(t, 8, func(a int) error {
		y := make([]float32, len(x))
		return sameOr(Eval(rt, y, affine, Vars{"a": a, "x": x}), y, wantAffine(x, float32(a)))
	})
}

func TestSortAndCumSumConcurrently(t *testing.T) {
	rt := ocltest.Default(t)
	ocltest.Together(t, 4, func(g int) error {
		x := numbersBelow[float32](ocltest.Scale(20000, 50)+g, 100)
		want := runningSums[float32](stablySorted(x))
		return sameOr(errors.Join(Sort(rt, x), CumSum(rt, x, x)), x, want)
	})
}

func TestMatMulConcurrently(t *testing.T) {
	rt, k := ocltest.Default(t), ocltest.Scale(2000, 20)
	b := smallNumbers[float32](k * 20)
	ocltest.Together(t, ocltest.Scale(8, 2), func(int) error {
		a, got := smallNumbers[float32](20*k), make([]float32, 20*20)
		return sameOr(MatMulShaped(rt, got, Matrix(a, 20, k), Matrix(b, k, 20)), got, plainProduct(a, b, 20, 20, k))
	})
}
