package num

import (
	"cmp"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/compute"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

func stablySorted[T Number](x []T) []T { return slices.SortedStableFunc(slices.Values(x), cmp.Compare) }

func stableOrder[I, T Number](x []T) []I {
	order := grid.Tabulate(len(x), func(i int) I { return I(i) })
	slices.SortStableFunc(order, func(i, j I) int { return cmp.Compare(x[int(i)], x[int(j)]) })
	return order
}

func checkSort[T Number](t *testing.T, x []T) {
	t.Helper()
	want := stablySorted(x)
	ocltest.Check(t, Sort(ocltest.Default(t), x))
	wantSameBits(t, x, want)
}

// sortLengths is tileLengths for a sort, whose many passes take a simulator long.
func sortLengths() []int {
	if ocltest.Simulated() {
		return []int{0, 1, 33, 1100}
	}
	return append(tileLengths(), 1024, 1025, 2049)
}

func testSort[T Number](t *testing.T) {
	for _, n := range sortLengths() {
		checkSort(t, wildNumbers[T](n))
	}
}

func TestSort(t *testing.T) {
	t.Run("float32", testSort[float32])
	t.Run("float64", inDouble(testSort[float64], func(rt *oclrun.Runtime, x []float64) error { return Sort(rt, x) }))
	t.Run("int32", testSort[int32])
	t.Run("int", testSort[int])
	t.Run("uint32", testSort[uint32])
	t.Run("uint64", testSort[uint64])
}

func TestSortOnOtherDevices(t *testing.T) {
	withScheme(t, "serial", 0, testSort[float32])
	withScheme(t, "tiled", trait.ManyThreads, func(t *testing.T) {
		for _, n := range []int{33, 4097, 140001}[:ocltest.Scale(3, 2)] {
			checkSort(t, wildNumbers[float32](n))
		}
	})
	withScheme(t, "wide", trait.ManyThreads|trait.WideIndices, testSortInLongRuns)
	withScheme(t, "lookback", trait.ManyThreads|trait.ForwardProgress, func(t *testing.T) {
		testSortInLongRuns(t)
		if !ocltest.Simulated() { // this sort is too short to skip the digits that all keys share
			checkSort(t, numbersBelow[float32](8192*ocltest.Real().ComputeUnits, 100))
		}
	})
	t.Run("own", testSortInLongRuns)
}

// testSortInLongRuns gives the runs several tiles each, as only very long rows would.
func testSortInLongRuns(t *testing.T) {
	rt := ocltest.OpenAs(t, oclrun.Config{}, standin.Pose{Describe: func(d *cl.Device) { d.ComputeUnits = 1 }})
	cols := ocltest.Scale(50000, 8200)
	x := wildNumbers[int64](2 * cols)
	for i := range ocltest.Scale(0, len(x)) {
		x[i] &= 0xff // a simulator has time for one pass
	}
	want := slices.Concat(stablySorted(x[:cols]), stablySorted(x[cols:]))
	ocltest.Check(t, SortRows(rt, x, nil, Matrix(x, 2, cols)))
	ocltest.WantEqual(t, x, want)
}

// Digits that are the same in all keys are skipped, which may leave the result in the scratch memory.
func TestSortSkipsDigits(t *testing.T) {
	rt := ocltest.Default(t)
	for _, mask := range []uint64{0, 1, 0xff, 0x1ff, 0xff0, 1 << 63, 0xf00f00f00, 1<<40 | 1} {
		x := wildNumbers[uint64](ocltest.Scale(140000, 1100))
		for i := range x {
			x[i] = x[i]&mask | 0x1234_5678_9abc_def0&^mask
		}
		b := bufferWith(t, rt, x)
		checkSort(t, x)
		ocltest.Check(t, Sort(rt, b))
		ocltest.WantEqual(t, ocltest.Must(b.Read())(t), x)
	}
}

func TestSortOperands(t *testing.T) {
	rt := ocltest.Default(t)
	parent := mat.NewDense(3, 3, []float64{9, 8, -1, 7, 6, -2, 5, 4, -3})
	stored := ocltest.Must(oclrun.UploadAs(rt, []float64{3, 1, 2, 1.5}, ocl.Float32))(t)
	defer stored.Close()
	ocltest.Check(t, Sort(rt, stored))
	ocltest.WantEqual(t, ocltest.Must(stored.Read())(t), []float64{1, 1.5, 2, 3})

	type celsius float32
	named := []celsius{2, -1, 0}
	ocltest.Check(t, Sort(rt, named))
	ocltest.WantEqual(t, named, []celsius{-1, 0, 2})

	ocltest.WantError(t, Sort(rt, parent.T()), "can be written")
	ocltest.WantError(t, Sort(rt, Expr("x", Vars{"x": named})), "not an array")

	if ocltest.Refused(t, Sort(rt, parent.Slice(0, 3, 0, 2))) {
		return
	}
	ocltest.WantEqual(t, parent.RawMatrix().Data, []float64{4, 5, -1, 6, 7, -2, 8, 9, -3})
	ocltest.Check(t, Sort(rt, parent.ColView(2)))
	ocltest.WantEqual(t, parent.RawMatrix().Data, []float64{4, 5, -3, 6, 7, -2, 8, 9, -1})
}

// A slice that begins anywhere is sorted with one more copy; without room for that, nothing changes.
func TestSortScratch(t *testing.T) {
	n := ocltest.Scale(1<<18, 1<<12)
	rt := ocltest.Open(t, oclrun.Config{MemoryLimit: int64(2*4*n + n/2 + 4096)})
	x := numbersBelow[uint32](n, 256) // one pass ends in the copy
	b, crowd := bufferWith(t, rt, x), bufferWith(t, rt, x[:n/2])
	part := ocltest.Must(b.Slice(3, n-5))(t)
	ocltest.WantIs(t, Sort(rt, part), oclrun.ErrOutOfMemory)
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), x)

	ocltest.Check(t, crowd.Close())
	ocltest.Check(t, Sort(rt, part))
	slices.Sort(x[3 : n-5])
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), x)
	if live := rt.Stats().LiveBytes; live != int64(4*n) {
		t.Errorf("%d bytes are in use, want the Buffer's %d", live, 4*n)
	}
}

func testArgSort[I, T Number](t *testing.T) {
	for _, n := range sortLengths() {
		x, got := wildNumbers[T](n), make([]I, n)
		ocltest.Check(t, ArgSort(ocltest.Default(t), got, x))
		ocltest.WantEqual(t, got, stableOrder[I](x))
		wantSameBits(t, x, wildNumbers[T](n))
	}
}

func TestArgSort(t *testing.T) {
	t.Run("float32 by int", testArgSort[int, float32])
	t.Run("float64 by uint32", inDouble(testArgSort[uint32, float64], func(rt *oclrun.Runtime, x []float64) error {
		return ArgSort(rt, []uint32{0}, x)
	}))
}

func TestArgSortOperands(t *testing.T) {
	rt := ocltest.Default(t)
	x := numbersBelow[int](ocltest.Scale(5000, 50), 30)
	b, negated := bufferWith(t, rt, x), grid.Tabulate(len(x), func(i int) int { return -x[i] })
	ocltest.Check(t, ArgSort(rt, b, Expr("-x", Vars{"x": b})))
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), stableOrder[int](negated))
	ocltest.Check(t, ArgSort(rt, x, Expr("-x", Vars{"x": x})))
	ocltest.WantEqual(t, x, stableOrder[int](negated))

	order := make([]uint32, 3)
	if ocltest.Refused(t, ArgSort(rt, order, mat.NewDense(3, 2, []float64{5, 0, 3, 0, 4, 0}).ColView(0))) {
		ocltest.Check(t, ArgSort(rt, order, []float32{5, 3, 4}))
	}
	ocltest.WantEqual(t, order, []uint32{1, 2, 0})

	ocltest.WantError(t, ArgSort(rt, []float32{0}, []int{1}), "float32", "integers")
	ocltest.WantError(t, ArgSort(rt, order, []int{1}), "dst has 3", "src has 1")
	ocltest.WantEqual(t, order, []uint32{1, 2, 0})
}

func TestIndicesOfLongArrays(t *testing.T) {
	if n := 1<<(bits.UintSize/2) + 1; bits.UintSize == 64 {
		ocltest.WantError(t, checkIndices(compute.Array{Shape: compute.Shape{N: n}, Kind: spec.Int32}, n), "too narrow")
		ocltest.WantEqual(t, []spec.Kind{compute.Scheme{}.PlaceKind(n / 2), compute.Scheme{}.PlaceKind(n)}, []spec.Kind{spec.Uint32, spec.Uint64})
	}
}
