package num

import (
	"math"
	"slices"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
)

const leastFloat32 = math.SmallestNonzeroFloat32

// subnormals returns n multiples of the least float32, from -20 to 20 times it.
func subnormals(n int) []float32 {
	return grid.Tabulate(n, func(i int) float32 { return float32(float64((i*7+3)%41-20) * leastFloat32) })
}

// leastKept returns the least float32 that the device's arithmetic does not take as zero.
func leastKept(t *testing.T) float64 {
	x := []float32{leastFloat32, 2}
	ocltest.Check(t, oclrun.Run(`kernel void k(global float *x) { x[0] *= x[1]; }`, 1, x))
	if x[0] == 0 {
		return 0x1p-126
	}
	return leastFloat32
}

func TestFlushingDevice(t *testing.T) {
	ocltest.PoseAs(t, standin.Pose{Quirk: standin.FlushesSubnormals})
	t.Run("comparisons", TestSubnormalComparisons)
	t.Run("reductions", TestSubnormalReductions)
	t.Run("histogram and filter", TestSubnormalHistogramAndFilter)
}

func TestSubnormalComparisons(t *testing.T) {
	nan, inf, bit := float32(math.NaN()), float32(math.Inf(1)), oneIf[float32]
	values := append(subnormals(5), 0, float32(math.Copysign(0, -1)), 0x1p-126, 1, -2, nan, -nan, inf, -inf)
	checkFormulas(t, values, values, []formula[float32, float32, float32]{
		{"(a < b) + 2*(a <= b) + 4*(a == b) + 8*(a != b) + 16*isgreater(a, b)", func(a, b float32) float32 {
			return bit(a < b) + 2*bit(a <= b) + 4*bit(a == b) + 8*bit(a != b) + 16*bit(a > b)
		}},
		{"(a < 0) + 2*(a <= 0) + 4*(a == 0) + 8*(a != 0.0) + 16*(a >= 0) + 32*(0 < a)", func(a, _ float32) float32 {
			return bit(a < 0) + 2*bit(a <= 0) + 4*bit(a == 0) + 8*bit(a != 0) + 16*bit(a >= 0) + 32*bit(a > 0)
		}},
		{"(a > 0) + 2*!a + 4*(a >= 1e-44) + 8*(a < 1)", func(a, _ float32) float32 {
			return bit(a > 0) + 2*bit(a == 0) + 4*bit(a >= 1e-44) + 8*bit(a < 1)
		}},
	})
}

func TestSubnormalReductions(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		x, squares := subnormals(101), 0.0
		for _, v := range x {
			squares += float64(v) * float64(v)
		}
		negative := slices.DeleteFunc(slices.Clone(x), func(v float32) bool { return v >= 0 })
		for _, x := range [][]float32{x, negative} {
			got := []float64{ocltest.Must(Max[float64](rt, x))(t), float64(ocltest.Must(Min[float32](rt, x))(t))}
			ocltest.WantEqual(t, got, []float64{float64(slices.Max(x)), float64(slices.Min(x))})
			ocltest.WantEqual(t, []int{ocltest.Must(ArgMax(rt, x))(t)}, []int{slices.Index(x, slices.Max(x))})
		}
		for _, bits := range []uint32{0x7f800001, 0x7fffffff, 0xff800001, 0xffffffff} { // keys must not lose any NaN
			y := []float32{float32(math.Inf(1)), math.Float32frombits(bits), float32(math.Inf(-1))}
			if least, most := ocltest.Must(Min[float64](rt, y))(t), ocltest.Must(Max[float64](rt, y))(t); !math.IsNaN(least) || !math.IsNaN(most) {
				t.Errorf("with the NaN %#x, the extremes are %v and %v", bits, least, most)
			}
		}
		// Without double precision the norm is rounded to a float32, and a device that flushes gives 0.
		norm := ocltest.Must(Norm(rt, x))(t)
		flushed := norm == 0 && !ocltest.Doubles()
		if want := math.Sqrt(squares); !flushed && !closeTo(norm, want, ocltest.Widest(1e-6, leastFloat32/want)) {
			t.Errorf("the norm is %v, want %v", norm, want)
		}
		norms := make([]float32, 2)
		ocltest.Check(t, ReduceRows(rt, norms, []float32{3 * leastFloat32, -4 * leastFloat32, 3, 4}, OpNorm))
		ocltest.WantEqual(t, norms, []float32{either[float32](flushed, 0, 5*leastFloat32), 5})
	})
}

func TestSubnormalHistogramAndFilter(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		x := append(subnormals(101), float32(math.Copysign(0, -1)))
		got, want := make([]int, 4), make([]int, 4)
		for _, v := range x {
			if units := float64(v) / leastFloat32; math.Abs(units) <= 16 {
				want[min(int(units+16)/8, 3)]++
			}
		}
		ocltest.Check(t, Histogram(rt, got, x, -16*leastFloat32, 16*leastFloat32))
		ocltest.WantEqual(t, got, want)

		kept := make([]float32, len(x))
		n := ocltest.Must(Filter(rt, kept, x, x))(t)
		ocltest.WantEqual(t, kept[:n], slices.DeleteFunc(x, func(v float32) bool { return v == 0 }))
	})
}
