package num

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// firstOfRows returns the first keep elements of each row in a stable order, and their indices.
func firstOfRows[T Number](x []T, cols, keep int, compare func(a, b T) int) (values []T, indices []int) {
	for row := range slices.Chunk(x, cols) {
		order := grid.Tabulate(cols, func(i int) int { return i })
		slices.SortStableFunc(order, func(i, j int) int { return compare(row[i], row[j]) })
		for _, i := range order[:keep] {
			values, indices = append(values, row[i]), append(indices, i)
		}
	}
	return values, indices
}

// checkRows asks for the values, for the indices and for both. It tests TopK if k is not 0, and otherwise SortRows.
func checkRows[T Number](t *testing.T, x []T, cols, k int) {
	t.Helper()
	rt, before := ocltest.Default(t), slices.Clone(x)
	src, compare := Matrix(x, len(x)/cols, cols), cmp.Compare[T]
	call := func(values, indices any) error { return SortRows(rt, values, indices, src) }
	if k > 0 {
		compare = func(a, b T) int { return cmp.Compare(b, a) }
		call = func(values, indices any) error { return TopK(rt, values, indices, src, k) }
	}
	wantValues, wantIndices := firstOfRows(x, cols, cmp.Or(k, cols), compare)
	t.Run(fmt.Sprintf("%d of %d×%d", cmp.Or(k, cols), len(x)/cols, cols), func(t *testing.T) {
		for _, wanted := range [][2]bool{{true, true}, {true, false}, {false, true}}[:ocltest.Scale(3, 1)] {
			values, indices := make([]T, len(wantValues)), make([]int, len(wantValues))
			ocltest.Check(t, call(either[any](wanted[0], values, nil), either[any](wanted[1], indices, nil)))
			if wanted[0] {
				wantSameBits(t, values, wantValues)
			}
			if wanted[1] {
				ocltest.WantEqual(t, indices, wantIndices)
			}
		}
		wantSameBits(t, x, before)
	})
}

// tableShapes has rows that share a tile, that fill one, that a GPU merges, and that are sorted by digits.
func tableShapes() [][2]int {
	if ocltest.Simulated() {
		return [][2]int{{5, 3}, {2, 37}}
	}
	long := either(ocltest.Real().ComputeUnits > 4, 100003, 12345) // a larger device merges longer rows
	return [][2]int{{1, 1}, {7, 1}, {1500, 2}, {700, 3}, {300, 8}, {41, 100}, {3, 1024}, {2, 1025}, {2, 2048}, {3, 2049}, {2, long}}
}

func TestSortRows(t *testing.T) {
	eachScheme(t, func(t *testing.T) {
		for _, s := range tableShapes() {
			checkRows(t, wildNumbers[float32](s[0]*s[1]), s[1], 0)
		}
	})
}

func TestTopK(t *testing.T) {
	eachScheme(t, func(t *testing.T) {
		for _, s := range tableShapes() {
			for _, k := range slices.Compact([]int{1, (s[1] + 199) / 200, (s[1] + 3) / 4}) {
				checkRows(t, wildNumbers[float32](s[0]*s[1]), s[1], k)
			}
		}
		n := ocltest.Scale(70001, 2100)
		for _, k := range []int{n / 140, n / 7} { // the last place falls among equal elements
			checkRows(t, numbersBelow[float32](n, 50), n, k)
		}
		// The greatest elements lie in a few of a GPU's lanes, and are more than its tile holds.
		cols := ocltest.Scale(32000, 9000)
		checkRows(t, grid.Tabulate(cols, func(i int) float32 { return float32(either(i%32 < 15, i, -i)) }), cols, 16)
		if !ocltest.Simulated() {
			checkRows(t, make([]float32, n), n, 5)
			checkRows(t, grid.Tabulate(n, func(i int) float32 { return float32(i) }), n, 100)
			checkRows(t, grid.Tabulate(n, func(i int) float32 { return either(i%30000 == 7, -1, float32(math.NaN())) }), n, 9)
		}
	})
}

func TestTableOperands(t *testing.T) {
	rt, x := ocltest.Default(t), []float32{3, 1, 2, 9, 9, 7}
	b, indices := bufferWith(t, rt, x), make([]int, 6)
	ocltest.Check(t, SortRows(rt, b, Matrix(indices, 2, 3), Shape(b, 2, 1, 3)))
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), []float32{1, 2, 3, 7, 9, 9})
	ocltest.WantEqual(t, indices, []int{1, 2, 0, 2, 0, 1})

	ocltest.Check(t, SortRows(rt, nil, indices, x))
	ocltest.WantEqual(t, indices, []int{1, 2, 0, 5, 3, 4})
	ocltest.Check(t, TopK(rt, nil, indices[:2], Expr("x", Vars{"x": Shape(x, 1, 2, 3)}), 1))
	ocltest.WantEqual(t, indices[:2], []int{0, 0})
	ocltest.Check(t, TopK(rt, x[:0], indices[:0], x, 0))
	ocltest.Check(t, SortRows(rt, x[:0], nil, Matrix(x[:0], 0, 4)))

	for _, n := range []int{6, ocltest.Scale(140000, 1100)} { // the results replace the source
		long := wildNumbers[float32](n)
		want, _ := firstOfRows(long, n/2, n/2, cmp.Compare)
		ocltest.Check(t, SortRows(rt, long, make([]int, n), Matrix(long, 2, n/2)))
		wantSameBits(t, long, want)
	}

	// The slices of a Buffer begin anywhere, and the results overlap the source.
	n := ocltest.Scale(90000, 1100)
	all := wildNumbers[float32](n + 9)
	b = bufferWith(t, rt, all)
	ocltest.Check(t, SortRows(rt, ocltest.Must(b.Slice(3, n+3))(t), nil, ocltest.Must(b.Slice(5, n+5))(t)))
	copy(all[3:], stablySorted(all[5:n+5]))
	wantSameBits(t, ocltest.Must(b.Read())(t), all)

	var top mat.Dense
	if !ocltest.Refused(t, TopK(rt, &top, nil, mat.NewDense(2, 4, []float64{1, 5, 3, 99, 8, 6, 7, 99}).Slice(0, 2, 0, 3), 2)) &&
		!mat.Equal(&top, mat.NewDense(2, 2, []float64{5, 3, 8, 7})) {
		t.Errorf("the two greatest of each row are\n%v", mat.Formatted(&top))
	}
}

func TestTableRefusals(t *testing.T) {
	rt, x, ints := ocltest.Default(t), []float32{3, 1, 2, 9, 9, 7}, []int32{6, 5, 4, 3, 2, 1}
	m := Matrix(x, 2, 3)
	ocltest.WantError(t, SortRows(rt, nil, nil, m), "num.SortRows:", "both nil")
	ocltest.WantError(t, SortRows(rt, x[:5], nil, m), "values has 5", "2×3")
	ocltest.WantError(t, SortRows(rt, Matrix(x, 3, 2), nil, m), "values has 3×2", "2×3")
	ocltest.WantError(t, SortRows(rt, nil, x, m), "indices holds float32", "integers")
	ocltest.WantError(t, SortRows(rt, ints, nil, m), "values holds int32", "float32")
	ocltest.WantError(t, SortRows(rt, ints, ints, ints), "values and indices overlap")
	ocltest.WantError(t, SortRows(rt, x, nil, m.T()), "transposed")
	ocltest.WantError(t, SortRows(rt, x, nil, Expr("a+b", Vars{"a": Shape(x, 1, 2, 3), "b": Shape(x, 1, 3, 2)})), "last axes of 3 and 2")
	ocltest.WantError(t, TopK(rt, x, nil, m, 4), "num.TopK:", "k is 4", "to 3")
	ocltest.WantError(t, TopK(rt, x, nil, m, -1), "k is -1")
	ocltest.WantError(t, TopK(rt, x[:4], ints, m, 2), "indices has 6", "2×2")

	_, err := Unique(rt, nil, ints, x)
	ocltest.WantError(t, err, "num.Unique:", "values is nil")
	_, err = Unique(rt, ints[:4], ints[3:], ints)
	ocltest.WantError(t, err, "overlap")
	n, err := Unique(rt, x[:4], ints, x)
	ocltest.WantError(t, err, "5 distinct", "values has room for 4")
	again, err := Unique(rt, x, ints[:0], x)
	ocltest.WantError(t, err, "5 distinct", "counts has room for 0")
	ocltest.WantEqual(t, []int{n, again}, []int{5, 5})

	ocltest.WantEqual(t, x, []float32{3, 1, 2, 9, 9, 7})
	ocltest.WantEqual(t, ints, []int32{6, 5, 4, 3, 2, 1})
}

func checkUnique[T Number](t *testing.T, x []T) {
	t.Helper()
	var want []T
	var wantCounts []int
	for i, v := range stablySorted(x) {
		if i == 0 || cmp.Compare(v, want[len(want)-1]) != 0 {
			want, wantCounts = append(want, v), append(wantCounts, 0)
		}
		wantCounts[len(want)-1]++
	}
	rt, values, counts := ocltest.Default(t), slices.Repeat([]T{7}, len(want)+1), slices.Repeat([]int{7}, len(want)+1)
	n := ocltest.Must(Unique(rt, values, counts, x))(t)
	wantSameBits(t, values, append(want, 7))
	ocltest.WantEqual(t, counts, append(wantCounts, 7))

	times := bufferWith(t, rt, make([]int, len(x)))
	for _, counts := range []any{nil, times} {
		b := bufferWith(t, rt, x)
		ocltest.WantEqual(t, []int{n, ocltest.Must(Unique(rt, b, counts, b))(t)}, []int{len(want), len(want)})
		wantSameBits(t, ocltest.Must(b.Read())(t), append(want, x[n:]...))
	}
	ocltest.WantEqual(t, ocltest.Must(times.Read())(t), append(wantCounts, make([]int, len(x)-n)...))
}

func TestUnique(t *testing.T) {
	eachScheme(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 33, 5000, 90001}[:ocltest.Scale(5, 3)] {
			checkUnique(t, wildNumbers[float32](n))
			checkUnique(t, numbersBelow[float32](n, 3))
		}
	})
}

// Finding elements by their rank takes far less memory than a sort would.
func TestSelectionCopiesNothing(t *testing.T) {
	n := ocltest.Scale(1<<20, 1<<17)
	rt := ocltest.Open(t, oclrun.Config{MemoryLimit: int64(5*n + 64<<10)})
	b, got := bufferWith(t, rt, grid.Tabulate(n, func(i int) float32 { return float32(i * 7 % n) })), make([]float32, 3)
	ocltest.Check(t, TopK(rt, got[:2], nil, b, 2))
	ocltest.Check(t, Quantile(rt, got[2:], b, []float64{0.5}))
	ocltest.WantEqual(t, got, []float32{float32(n - 1), float32(n - 2), float32(n-1) / 2})
}
