package num

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// A caller's generic code can pass any Number to these, or this would not compile.
func _[T Number]() { _, _, _, _ = Sum[T], Min[T], Max[T], Dot[T] }

func TestNarrowSources(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt, n := ocltest.Default(t), 1003
		pixels, shorts := grid.Tabulate(n, func(i int) uint8 { return uint8(i * 7) }), grid.Tabulate(n, func(i int) int16 { return int16(-30 * i) })
		flags, total := grid.Tabulate(n, func(i int) bool { return i%3 == 0 }), 0
		want, got := make([]int32, n), make([]int32, n)
		for i, p := range pixels {
			total, want[i] = total+int(p), either(flags[i], int32(p)*1000, int32(shorts[i]))
		}
		ocltest.Check(t, Eval(rt, got, "on ? p * 1000 : s", Vars{"on": bufferWith(t, rt, flags), "p": pixels, "s": bufferWith(t, rt, shorts)}))
		ocltest.WantEqual(t, got, want)
		ocltest.WantEqual(t, []int{ocltest.Must(Sum[int](rt, pixels))(t), ocltest.Must(Sum[int](rt, flags))(t)}, []int{total, 335})
		ocltest.WantEqual(t, []int16{ocltest.Must(Min[int16](rt, shorts))(t)}, shorts[n-1:])
		_, err := Sum[uint8](rt, pixels)
		ocltest.WantError(t, err, "does not fit")
		brightest := make([]uint8, 17)
		ocltest.Check(t, ReduceRows(rt, brightest, pixels, OpMax))
		ocltest.WantEqual(t, brightest, grid.Tabulate(17, func(r int) uint8 { return slices.Max(pixels[r*59 : r*59+59]) }))
		ocltest.WantError(t, Sort(rt, pixels), "x holds uint8", "Eval converts")
	})
}

func TestEvalStoresNarrowElements(t *testing.T) {
	rt, x := ocltest.Default(t), []float32{-3, 0.9, 100.5, 300, float32(math.NaN())}
	bytes, flags := make([]uint8, len(x)), bufferWith(t, rt, make([]bool, len(x)))
	ocltest.Check(t, Eval(rt, bytes, "x + i/2", Vars{"x": x}))
	ocltest.WantEqual(t, bytes, []uint8{0, 0, 101, 255, 0})
	ocltest.Check(t, Eval(rt, flags, "b", Vars{"b": bytes}))
	ocltest.WantEqual(t, ocltest.Must(flags.Read())(t), []bool{false, false, true, true, false})
	ocltest.WantError(t, Eval(rt, bytes, "x +", Vars{"x": x}), `num.Eval: in "x +", at character 4`)
	ocltest.WantError(t, Eval(rt, bytes, "x - min(x)", Vars{"x": x}), "min takes 2 argument(s)")
	ocltest.WantError(t, Eval(rt, bytes[1:], "x", Vars{"x": x}), `dst has 4 elements and the arrays in "x" have 5`)
}

func TestSinglesAreWidenedBeforeTheyAreUsed(t *testing.T) {
	x, y := []float32{1.1, 1e30}, make([]float64, 2)
	if !ocltest.Refused(t, Eval(ocltest.Default(t), y, "x*x + (as_int(x) & 1)", Vars{"x": x})) {
		ocltest.WantEqual(t, y, []float64{float64(x[0])*float64(x[0]) + 1, float64(x[1]) * float64(x[1])})
	}
}

func TestComplexElements(t *testing.T) {
	rt, before := ocltest.Default(t), ocltest.Default(t).Stats()
	z, w := []complex64{1 + 2i, -3 + 4i, 1e30 - 1e30i, 0.5i}, make([]complex64, 4)
	ocltest.Check(t, Eval(rt, w, "conj(z) / z * a + exp(complex(0, i))", Vars{"z": z, "a": 2 - 1i}))
	for i, v := range z {
		v := complex128(v)
		if want := cmplx.Conj(v)/v*(2-1i) + cmplx.Exp(complex(0, float64(i))); !(cmplx.Abs(complex128(w[i])-want) < 1e-5) {
			t.Errorf("element %d is %v, and should be %v", i, w[i], want)
		}
	}
	if after := rt.Stats(); after.Calls != before.Calls+1 || after.Failures != before.Failures {
		t.Errorf("one call has been counted as %+v after %+v", after, before)
	}
	sum, dot := ocltest.Must(Sum[complex64](rt, z[:2]))(t), ocltest.Must(Dot[complex64](rt, z[:2], z[:2]))(t)
	ocltest.WantEqual(t, []complex64{sum, dot}, []complex64{-2 + 6i, -10 - 20i})
	ocltest.WantEqual(t, []int{ocltest.Must(ArgMax(rt, Expr("abs(z)", Vars{"z": z})))(t)}, []int{2})
	wantClose(t, "the norm", ocltest.Must(Norm(rt, z))(t), math.Sqrt2*1e30, 1e-6)
	if wide, err := Sum[complex128](rt, []complex64{1 << 24, 1}); ocltest.Doubles() && (wide != 1<<24+1 || err != nil) {
		t.Errorf("the sum in the result's precision is %v, %v", wide, err)
	}
	_, err := Sum[int](rt, Expr("imag(complex(1, x))", Vars{"x": []float32{0.5}}))
	ocltest.WantError(t, err, "does not fit in int")
	_, err = Max[float32](rt, z)
	ocltest.WantError(t, err, "num.Max: only scripts")
	ocltest.WantError(t, Eval(rt, make([]float32, 4), "z", Vars{"z": z}), "take its real, imag or abs")
}

func TestEvalOnUnalignedPartsOfBuffers(t *testing.T) {
	rt := ocltest.Default(t)
	x, y := bufferWith(t, rt, []float32{1, 4, 9, 16}), bufferWith(t, rt, make([]float32, 4))
	part := func(b *oclrun.Buffer[float32], lo, hi int) any { return ocltest.Must(b.Slice(lo, hi))(t) }
	for _, n := range []int{3, 1} {
		ocltest.Check(t, Eval(rt, part(y, 1, 1+n), "b - a + i/2 + n", Vars{"a": part(x, 0, n), "b": part(x, 1, 1+n), "n": n}))
	}
	ocltest.WantEqual(t, ocltest.Must(y.Read())(t), []float32{0, 4, 8, 11})
}
