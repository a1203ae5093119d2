package oclrun_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

type celsius float32

var scalarTypes = strings.Fields("char uchar short ushort int uint long ulong float numeric")

// scalars has, for each type T, a kernel value_T that stores its argument and a kernel double_T that doubles a slice.
var scalars = func() (source string) {
	for _, name := range scalarTypes {
		source += fmt.Sprintf(`kernel void value_%[1]s(global %[1]s *out, %[1]s v) { *out = v; }
kernel void double_%[1]s(global %[1]s *x) { x[get_global_id(0)] *= 2; }
`, name)
	}
	return source
}()

func echoes[T comparable](t *testing.T, name string, value any, want T) {
	t.Helper()
	var got T
	check(t, oclrun.Run(kernel(t, scalars, "value_"+name), 1, &got, value))
	if got != want {
		t.Errorf("%T(%[1]v) arrived in a %s as %v", value, name, got)
	}
}

func TestScalarsArriveAsMeant(t *testing.T) {
	echoes(t, "char", -128, int8(-128))
	echoes(t, "uchar", true, uint8(1))
	echoes(t, "short", uint64(32767), int16(32767))
	echoes(t, "int", 1e6, int32(1e6))
	echoes(t, "int", float32(-3), int32(-3))
	echoes(t, "uint", math.MaxUint32, uint32(math.MaxUint32))
	echoes(t, "long", float64(math.MinInt64), int64(math.MinInt64))
	echoes(t, "ulong", uint64(math.MaxUint64), uint64(math.MaxUint64))
	echoes(t, "float", 2.5, float32(2.5))
	echoes(t, "float", 3, float32(3))
	echoes(t, "float", celsius(-4), float32(-4))
	echoes(t, "float", float16.Fromfloat32(0.5), float32(0.5))
	echoes(t, "float", math.Inf(-1), float32(math.Inf(-1)))
	echoes(t, "numeric", ocl.In(0.1), ocltest.Widest(0.1, float64(float32(0.1))))
	echoes(t, "int", ocl.Raw([]byte{1, 1, 0, 0}), int32(257))
}

func TestScalarRefusals(t *testing.T) {
	for _, c := range []struct {
		name  string
		value any
		want  string
	}{
		{"int", 1 << 40, "-2147483648 to 2147483647"},
		{"uint", -1, "0 to 4294967295"},
		{"char", byte(200), "-128 to 127"},
		{"long", uint64(1 << 63), "out of range"},
		{"long", float64(1 << 63), "out of range"},
		{"ulong", float64(1 << 64), "out of range"},
		{"long", math.Inf(-1), "out of range"},
		{"int", 2.5, "not a whole number"},
		{"int", math.NaN(), "not a whole number"},
		{"float", 1e39, "infinite"},
		{"float", true, "got bool"},
		{"float", "1", "got string"},
		{"float", 1i, "got complex128"},
		{"float", []float32{1}, "got []float32"},
		{"float", nil, "not a pointer"},
		{"float", ocl.Out(1), "ocl.Out"},
		{"float", ocl.Arg{}, "zero ocl.Arg"},
		{"float", ocl.Raw(make([]byte, 8)), "4 bytes, not 8"},
	} {
		out := []byte{1, 2, 3, 4, 5, 6, 7, 8}
		wantArgError(t, oclrun.Run(kernel(t, scalars, "value_"+c.name), 1, ocl.Raw(out), c.value), "v", c.want)
		wantEqual(t, out, []byte{1, 2, 3, 4, 5, 6, 7, 8})
	}
}

func doubles[T comparable](t *testing.T, name string, x, want []T) {
	t.Helper()
	check(t, oclrun.Run(kernel(t, scalars, "double_"+name), len(x), x))
	wantEqual(t, x, want)
}

func TestSlicesConvert(t *testing.T) {
	doubles(t, "float", []float64{1, math.Inf(1)}, []float64{2, math.Inf(1)})
	doubles(t, "numeric", []float32{1, 2}, []float32{2, 4})
	doubles(t, "float", []celsius{1, 2}, []celsius{2, 4})
	doubles(t, "int", []int{-1, 1 << 29}, []int{-2, 1 << 30})
	doubles(t, "uint", []int64{1 << 30}, []int64{1 << 31})
	doubles(t, "long", []int{1 << 40}, []int{1 << 41})
	doubles(t, "char", []byte{0xFF, 3}, []byte{0xFE, 6})
	doubles(t, "uchar", []int16{100}, []int16{200})

	one, array, rows := float32(4), [3]float64{1, 2, 3}, [][2]float32{{1, 2}, {3, 4}}
	k := kernel(t, scalars, "double_float")
	check(t, oclrun.Run(k, 1, &one))
	check(t, oclrun.Run(k, 3, &array))
	check(t, oclrun.Run(k, 4, rows))
	wantEqual(t, []any{one, array, rows[1]}, []any{float32(8), [3]float64{2, 4, 6}, [2]float32{6, 8}})
}

func TestSliceRefusals(t *testing.T) {
	for _, c := range []struct {
		name  string
		value any
		want  []string
	}{
		{"float", []int32{1, 2, 3}, []string{"got []int32", "pass a []float32"}},
		{"int", []float32{1}, []string{"pass a []int32"}},
		{"float", [][]float32{{1}}, []string{"flat slice"}},
		{"float", &[]float32{1}, []string{"the slice itself"}},
		{"float", []float32{}, []string{"empty"}},
		{"float", []float32(nil), []string{"empty"}},
		{"float", (*float32)(nil), []string{"untyped nil"}},
		{"float", [1]float32{}, []string{"takes a slice"}},
		{"float", int64(8), []string{"takes a slice"}},
		{"float", []string{"1"}, []string{"not plain data"}},
		{"float", []float64{1, -1e39}, []string{"element 1", "-1e+39"}},
		{"int", []int{1, 2, 1 << 31}, []string{"element 2", "2147483648"}},
		{"uint", ocl.In([]int32{-1}), []string{"element 0", "-1"}},
		{"int", []int16{1}, []string{"cannot hold", "ocl.In"}},
		{"int", []uint32{1}, []string{"cannot hold"}},
		{"ulong", []int64{1}, []string{"cannot hold"}},
		{"int", ocl.In([]byte{1, 0, 0, 0}), []string{"never widened", "ocl.Raw"}},
		{"float", ocl.In(ocl.Out([]float32{1})), []string{"both"}},
	} {
		wantArgError(t, oclrun.Run(kernel(t, scalars, "double_"+c.name), 1, c.value), "x", c.want...)
	}
}

const vectors = `
kernel void sum3(global int *sums, global const uchar3 *v) { uchar3 u = v[get_global_id(0)]; sums[get_global_id(0)] = u.x + u.y + u.z; }
kernel void add3(global float3 *v, float3 by) { v[get_global_id(0)] += by; }
kernel void add4(global float4 *v, float4 by) { v[get_global_id(0)] += by; }
kernel void add8(global numeric8 *v, numeric8 by) { v[get_global_id(0)] += by; }
kernel void add16(global short16 *v, short16 by) { v[get_global_id(0)] += by; }
kernel void times(global float2 *z, numeric2 w) { z += get_global_id(0); *z = (float2)(z->x * w.x - z->y * w.y, z->x * w.y + z->y * w.x); }
kernel void halves(global half *h) { vstore_half(2 * vload_half(get_global_id(0), h), get_global_id(0), h); }
kernel void flip(global bool *b) { b[get_global_id(0)] = !b[get_global_id(0)]; }
kernel void untyped(global void *p) { ((global int *)p)[get_global_id(0)]++; }`

func TestVectors(t *testing.T) {
	sums := make([]int32, 2)
	check(t, oclrun.Run(kernel(t, vectors, "sum3"), 2, sums, [][3]uint8{{1, 2, 3}, {4, 5, 6}}))
	wantEqual(t, sums, []int32{6, 15})

	threes := [][3]float64{{1, 2, 3}, {4, 5, 6}}
	check(t, oclrun.Run(kernel(t, vectors, "add3"), 2, threes, [3]int{10, 20, 30}))
	wantEqual(t, threes, [][3]float64{{11, 22, 33}, {14, 25, 36}})

	flat := [8]float32{}
	check(t, oclrun.Run(kernel(t, vectors, "add4"), 2, flat[:], [4]float32{1, 2, 3, 4}))
	check(t, oclrun.Run(kernel(t, vectors, "add4"), 2, &flat, [4]float64{1, 2, 3, 4}))
	wantEqual(t, flat[:], []float32{2, 4, 6, 8, 2, 4, 6, 8})

	eights, sixteens := [][8]float64{{7: 1}}, [][16]int{{15: 1}}
	check(t, oclrun.Run(kernel(t, vectors, "add8"), 1, eights, [8]float64{0: 0.1, 7: 2}))
	check(t, oclrun.Run(kernel(t, vectors, "add16"), 1, sixteens, [16]int{0: -5, 15: 2}))
	wantEqual(t, []any{eights[0], sixteens[0]}, []any{[8]float64{0: ocltest.Widest(0.1, float64(float32(0.1))), 7: 3}, [16]int{0: -5, 15: 3}})

	z64, z128 := []complex64{1 + 2i}, []complex128{1 + 2i, 3}
	check(t, oclrun.Run(kernel(t, vectors, "times"), 1, z64, 2i))
	check(t, oclrun.Run(kernel(t, vectors, "times"), 2, z128, complex64(2i)))
	wantEqual(t, append(z128, complex128(z64[0])), []complex128{-4 + 2i, 6i, -4 + 2i})
}

func TestVectorRefusals(t *testing.T) {
	add3, add4 := kernel(t, vectors, "add3"), kernel(t, vectors, "add4")
	wantArgError(t, oclrun.Run(add3, 1, make([]float32, 12), [3]float32{}), "v", "[][3]float32")
	wantArgError(t, oclrun.Run(add3, 1, make([][4]float32, 1), [3]float32{}), "v", "[][3]float32")
	wantArgError(t, oclrun.Run(add4, 1, make([]float32, 6), [4]float32{}), "v", "multiple of 4")
	wantArgError(t, oclrun.Run(add4, 1, make([]float32, 4), [3]float32{}), "by", "4 lanes")
	wantArgError(t, oclrun.Run(add4, 1, make([]float32, 4), 1.0), "by", "[4]float32")
	wantArgError(t, oclrun.Run(add4, 1, make([]float32, 4), [4]float64{2: 1e99}), "by", "lane 2")
}

func TestHalvesBoolsAndVoid(t *testing.T) {
	halves := kernel(t, vectors, "halves")
	floats, exact := []float32{1.5, -100}, []float16.Float16{float16.Fromfloat32(3)}
	aboveTie := []float64{1 + 0x1p-11 + 0x1p-40} // rounding by way of float32 would lose what decides it
	check(t, oclrun.Run(halves, 2, floats))
	check(t, oclrun.Run(halves, 1, exact))
	check(t, oclrun.Run(halves, 1, aboveTie))
	wantEqual(t, append(floats, exact[0].Float32(), float32(aboveTie[0])), []float32{3, -200, 6, 2 + 0x1p-9})
	wantArgError(t, oclrun.Run(halves, 1, []float32{70000}), "h", "70000")
	wantArgError(t, oclrun.Run(halves, 1, []uint16{1}), "h", "[]float32")

	bools := []bool{true, false}
	check(t, oclrun.Run(kernel(t, vectors, "flip"), 2, bools))
	wantEqual(t, bools, []bool{false, true})

	pairs := []struct{ A, B int32 }{{1, 2}}
	check(t, oclrun.Run(kernel(t, vectors, "untyped"), 2, pairs))
	wantEqual(t, pairs, []struct{ A, B int32 }{{2, 3}})
	wantArgError(t, oclrun.Run(kernel(t, vectors, "untyped"), 1, []*int{nil}), "p", "not plain data")
}

// PoCL crashes on shared memory that is not aligned for the type that is loaded from it.
func TestUnalignedSlices(t *testing.T) {
	for start := range 4 {
		x := make([]float32, 4096+start)
		check(t, oclrun.Run(kernel(t, vectors, "add4"), 1024, x[start:], [4]float32{1, 1, 1, 1}))
		check(t, oclrun.Run(`kernel void k(global float *x) { ((global float4 *)x)[get_global_id(0)] += 1; }`, 1024, x[start:]))
		wantEqual(t, x, append(make([]float32, start), slices.Repeat([]float32{2}, 4096)...))
	}
}

func TestNullEmptyAndConstant(t *testing.T) {
	const source = `kernel void k(global int *out, global float *p, constant int *c) { out[0] = p == 0; out[1] = c ? c[0] : -1; }`
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		k, out := must(rt.Kernel(source, ""))(t), make([]int32, 2)
		if err := oclrun.Run(k, 1, out, nil, nil); err != nil && ocltest.Has(t, trait.RefusesNull) {
			wantArgError(t, err, "p", "no NULL")
		} else {
			check(t, err)
			wantEqual(t, out, []int32{1, -1})
		}
		for _, empty := range []any{[]float32(nil), must(oclrun.NewBuffer[float32](rt, 0))(t)} {
			check(t, oclrun.Run(k, 1, out, ocl.In(empty), []int{7}))
			wantEqual(t, out, []int32{0, 7})
		}
		most := int(rt.Device().ConstantMemory / 4)
		check(t, oclrun.Run(k, 1, out, []float32{0}, ramp[int32](most)))
		wantEqual(t, out, []int32{0, 1})
		wantArgError(t, oclrun.Run(k, 1, out, nil, make([]int32, most+1)), "c", fmt.Sprint(4*most), "global const")
		wantArgError(t, oclrun.Run(k, 1, out, nil, ocl.Out([]int32{1})), "c", "ocl.Out")
	})
}

const directions = `
kernel void both(global float *a, global float *b) { size_t i = get_global_id(0); b[i] += a[i] + 1; a[i] = -1; }
kernel void reads(global float *y, global float *x) { y[get_global_id(0)] = x[get_global_id(0)]; }
kernel void reverse(global float *y, global const float *x) { y[get_global_id(0)] += x[get_global_size(0) - 1 - get_global_id(0)]; }
kernel void same(global int *same, global float *a, global const float *b) { *same = a == b; }
kernel void last(global float *x, int n) { x[n - 1] = 5; }
kernel void huge(global float *y, global numeric *x, numeric by) { y[get_global_id(0)] = 9; x[get_global_id(0)] *= by; }`

// atSizes runs a test on every path, with data that is bundled and with data that is staged.
func atSizes(t *testing.T, test func(t *testing.T, run func(name string, size int, args ...any) error, n int)) {
	t.Helper()
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		for _, n := range []int{64, ocltest.Scale(300_032, 17_408)} {
			test(t, func(name string, size int, args ...any) error {
				return oclrun.Run(must(rt.Kernel(directions, name))(t), size, args...)
			}, n)
		}
	})
}

func TestInAndOut(t *testing.T) {
	atSizes(t, func(t *testing.T, run func(string, int, ...any) error, n int) {
		a, b := ramp[float32](n), ramp[float32](n+3)
		check(t, run("both", n, ocl.In(a), ocl.Out(b)))
		wantEqual(t, a, ramp[float32](n))
		wantEqual(t, b, append(fill(n, func(i int) float32 { return a[i] + 1 }), 0, 0, 0))
	})
}

func TestConvertedSliceKeepsItsBitsUnlessChanged(t *testing.T) {
	atSizes(t, func(t *testing.T, run func(string, int, ...any) error, n int) {
		tenths := func(i int) float64 { return 0.1 * float64(i) }
		x, y := fill(n, tenths), make([]float32, n)
		check(t, run("reads", n, y, x))
		wantEqual(t, x, fill(n, tenths))
		check(t, run("last", 1, x, n)) // one change, in the last piece, makes the whole slice the device's
		y[n-1] = 5
		wantEqual(t, x, fill(n, func(i int) float64 { return float64(y[i]) }))
	})
}

func TestRefusalChangesNothing(t *testing.T) {
	atSizes(t, func(t *testing.T, run func(string, int, ...any) error, n int) {
		y, wide, narrow := ramp[float32](n), ramp[float64](n), make([]float32, n)
		wide[n-1], narrow[n-1] = 1e300, 2
		wantArgError(t, run("reads", n, ocl.Out(y), wide), "x", fmt.Sprint("element ", n-1))
		if ocltest.Doubles() {
			wantArgError(t, run("huge", n, y, narrow, 1e300), "x", fmt.Sprint("element ", n-1), "2e+300 on the device")
		} else { // a result can be too large only for a half
			halves := append(make([]float16.Float16, n-1), float16.Fromfloat32(2))
			wantArgError(t, run("huge", n, y, halves, 1e30), "x", fmt.Sprint("element ", n-1), "2e+30 on the device")
		}
		wantEqual(t, y, ramp[float32](n))
		wantEqual(t, narrow, append(make([]float32, n-1), 2))
	})
}

func TestAliases(t *testing.T) {
	atSizes(t, func(t *testing.T, run func(string, int, ...any) error, n int) {
		x, was := ramp[float32](n+1), ramp[float32](n+1)
		var same bool
		flag := []int32{0}
		for _, c := range []struct {
			a, b any
			want bool
		}{{x, x, true}, {x, ocl.In(x), false}, {x[:n], x, false}} {
			check(t, run("same", 1, flag, c.a, c.b))
			if same = flag[0] == 1; same != c.want {
				t.Errorf("one buffer: %v, want %v", same, c.want)
			}
		}

		check(t, run("reverse", n, ocl.Out(x[:n]), x[:n]))
		wantEqual(t, x[:n], fill(n, func(i int) float32 { return was[n-1-i] }))
		copy(x, was)
		check(t, run("reverse", n, x[1:], x[:n]))
		wantEqual(t, x[1:], fill(n, func(i int) float32 { return was[i+1] + was[n-1-i] }))

		copy(x, was)
		wantArgError(t, run("both", 1, x[:2], x[1:]), "b", "overlaps", "ocl.In")
		wantArgError(t, run("both", 1, ocl.Out(x), x), "b", "overlaps")
		check(t, run("both", 1, x[:1], x[1:]))
		wantEqual(t, x[:3], []float32{-1, 4, 3})
	})
}
