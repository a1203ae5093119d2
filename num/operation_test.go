package num

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// together runs work in several goroutines, and fails the test with their errors.
func together(t *testing.T, goroutines int, work func(g int) error) {
	t.Helper()
	var wg sync.WaitGroup
	for g := range goroutines {
		wg.Go(func() {
			if err := work(g); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestGoroutinesSortOneBuffer(t *testing.T) {
	rt, x := ocltest.Default(t), numbersBelow[int32](ocltest.Scale(200_000, 100), 1<<30)
	for range ocltest.Scale(5, 1) {
		b := bufferWith(t, rt, x)
		together(t, 2, func(int) error { return Sort(rt, b) })
		ocltest.WantEqual(t, ocltest.Must(b.Read())(t), slices.Sorted(slices.Values(x)))
	}
}

func TestFilterSeesAWriteWholeOrNotAtAll(t *testing.T) {
	rt, n := ocltest.Default(t), ocltest.Scale(50_000, 100)
	contents := [2][]int32{tabulate(n, func(i int) int32 { return int32(i % 2) }), tabulate(n, func(i int) int32 { return int32(i % 4 / 3 * 2) })}
	b, kept := bufferWith(t, rt, contents[0]), make([]int32, n)
	together(t, 2, func(g int) (err error) {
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
			together(t, ocltest.Scale(8, 2), func(int) error {
				if y := slices.Clone(x); call(y) != nil || !slices.Equal(y, want) {
					return fmt.Errorf("%s, %s: it fails beside others, or gives another result", name, function)
				}
				return nil
			})
		}
	}
}

func TestExpressionsLeaveTheCallersSourcesBuilt(t *testing.T) {
	const source = `kernel void one(global int *x) { *x = 1; }`
	rt, x := ocltest.Open(t, oclrun.Config{}), []int32{0}
	(*engine.Runtime)(rt).ResizeCache(1)
	k := ocltest.Must(rt.Kernel(source, ""))(t)
	ocltest.Check(t, Eval(rt, x, "x + 1", Vars{"x": x}))
	if ocltest.Must(rt.Kernel(source, ""))(t) != k || x[0] != 1 {
		t.Error("the source has been built again")
	}
}

func TestExprMeansTheSameInDot(t *testing.T) {
	rt, halves := ocltest.Default(t), Expr("x/2", Vars{"x": []int32{1, 3, 5}})
	ones, shadow := []float32{1, 1, 1}, Expr("x + i", Vars{"x": []float32{1, 0, -1}})
	ocltest.WantEqual(t, []float32{
		ocltest.Must(Sum[float32](rt, halves))(t), ocltest.Must(Dot[float32](rt, halves, ones))(t), ocltest.Must(Dot[float32](rt, shadow, halves))(t),
	}, []float32{3, 3, 3})
}

func TestShapedServesAsAnArray(t *testing.T) {
	rt := ocltest.Default(t)
	m := Matrix(bufferWith(t, rt, []int32{1, 2, 3, 4, 5, 6}), 2, 3)
	two, three, six := make([]int32, 2), make([]int32, 3), make([]int32, 6)
	ocltest.Check(t, ReduceRows(rt, two, m, OpSum))
	ocltest.Check(t, ReduceRows(rt, three, m.T(), OpSum))
	ocltest.Check(t, Eval(rt, Matrix(six, 2, 3), "-x", Vars{"x": m}))
	ocltest.Check(t, Sort(rt, Matrix(six, 3, 2)))
	ocltest.WantEqual(t, slices.Concat(two, three, six), []int32{6, 15, 5, 7, 9, -6, -5, -4, -3, -2, -1})
	ocltest.WantError(t, ReduceRows(rt, three, m, OpSum), "2×3", "2 rows")
	ocltest.WantError(t, ReduceCols(rt, three, m.T(), OpSum), "2 columns")
	ocltest.WantError(t, CumSum(rt, Matrix(six, 3, 2), m), "3×2", "2×3")
}
