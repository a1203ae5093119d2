package script_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

func noise(n int) []float32 {
	return grid.Tabulate(n, func(i int) float32 { return float32(i*7919%1283)/128 - 4 })
}

func wantClose[T float32 | float64](t *testing.T, got []T, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("there are %d elements, and should be %d", len(got), len(want))
	}
	for i, w := range want {
		if g := float64(got[i]); g != w && !(math.Abs(g-w) <= tolerance*math.Abs(w)) && !(math.IsNaN(g) && math.IsNaN(w)) {
			t.Fatalf("element %d is %v, and should be %v", i, g, w)
		}
	}
}

func run(t *testing.T, rt *oclrun.Runtime, code string, vars num.Vars) {
	t.Helper()
	ocltest.Check(t, num.Do(t.Context(), rt, code, vars))
}

const softmax = "top[r] := max[c](x[r,c]); e[r,c] := exp(x[r,c] - top[r]); y[r,c] = e[r,c] / sum[k](e[r,k])"

func plainSoftmax(x []float32, cols int) (y []float64) {
	for row := range slices.Chunk(converted[float64](x), cols) {
		total := floats.LogSumExp(row)
		y = append(y, grid.Tabulate(cols, func(c int) float64 { return math.Exp(row[c] - total) })...)
	}
	return y
}

// The shapes take each schedule: serial rows, rows in registers, rows in a loop, and rows in parts.
func TestSoftmax(t *testing.T) {
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		for _, shape := range [][2]int{{45, 10}, {9, 77}, {3, 1500}, {2, 4099}, {1, ocltest.Scale(140_001, 4100)}} {
			x, y := noise(shape[0]*shape[1]), make([]float32, shape[0]*shape[1])
			run(t, rt, softmax, num.Vars{"x": num.Shape(x, shape[:]...), "y": y})
			wantClose(t, y, plainSoftmax(x, shape[1]), 1e-5)
		}
	})
}

func TestReductionsOfSpecialValues(t *testing.T) {
	const code = `
		least[r] = min[c](x[r,c]); greatest[r] = max[c](x[r,c]); total[r] = sum[c](x[r,c]); product[r] = prod[c in 1:4](x[r,c])
		first[r] = argmin[c](x[r,c]); last[r] = argmax[c](x[r,c]); spread[r] = var[c](x[r,c])`
	nan, inf := math.NaN(), math.Inf(1)
	rows := [][]float64{{1, 5, -2, 5}, {1, nan, -2, nan}, {1, inf, 2, 3}, {-inf, inf, 2, 3}, {1e6, 1e6 + 1, 1e6 + 2, 1e6 + 3}}
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		var x, least, greatest, total, product, spread []float32
		var first, last []int
		for _, row := range rows {
			x = append(x, converted[float32](slices.Repeat(row, 10))...)
		}
		run(t, rt, code, num.Vars{
			"x": num.Matrix(x, len(rows), 40), "least": &least, "greatest": &greatest, "total": &total, "product": &product, "first": &first,
			"last": &last, "spread": &spread,
		})
		wantClose(t, least, []float64{-2, nan, 1, -inf, 1e6}, 0)
		wantClose(t, greatest, []float64{5, nan, inf, inf, 1e6 + 3}, 0)
		wantClose(t, total, []float64{90, nan, inf, nan, 4e7 + 60}, 2e-7)
		wantClose(t, product, []float64{-50, nan, inf, inf, 1.000006e18}, 1e-6)
		wantClose(t, spread, []float64{stat.Variance(slices.Repeat(rows[0], 10), nil), nan, nan, nan, 50.0 / 39}, 1e-6)
		ocltest.WantEqual(t, slices.Concat(first, last), []int{2, 1, 0, 0, 0, 1, 1, 1, 1, 3})
	})
}

// A plain loop in float32 would be wrong in the second digit.
func TestLongSumsAreAccurateAndRepeat(t *testing.T) {
	const code = `total = sum(x); running = cumsum(x); byKey[k % 2] += x[k]; place = argmax[k, j in 1:3](x[k] + (k == 77) * j)`
	n := ocltest.Scale(1<<21, 2000)
	x := slices.Repeat([]float32{0.1}, n)
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		var results [2][]float32
		for i := range results {
			total, place, running, byKey := float32(0), 0, make([]float32, n), make([]float32, 2)
			run(t, rt, code, num.Vars{"x": x, "total": &total, "running": running, "byKey": byKey, "place": &place})
			results[i] = []float32{total, running[n-1], 2 * running[n/2-1], 2 * byKey[0], 2 * byKey[1]}
			wantClose(t, results[i], slices.Repeat([]float64{float64(x[0]) * float64(n)}, 5), 4e-7)
			ocltest.WantEqual(t, []int{place}, []int{2*77 + 1})
		}
		ocltest.WantEqual(t, results[0], results[1])
	})
}

func TestSumsByKeyOfAnyMagnitude(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	key := []uint8{0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 5}
	x := []float64{1e15, 0.25, -1e15, 1e-30, 3e-30, inf, 1, inf, -inf, nan, -inf, -inf}
	want := []float64{0.25, 4e-30, inf, nan, nan, -inf, 7}
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		total, count, last := []float32{0, 0, 0, 0, 0, 0, 7}, make([]int16, 7), slices.Repeat([]int{-1}, 7)
		run(t, rt, "total[key[p]] += x[p]; count[key[p]] += -2; last[key[p]] = p",
			num.Vars{"key": key, "x": converted[float32](x), "total": total, "count": count, "last": last})
		wantClose(t, total, want, 2e-7)
		ocltest.WantEqual(t, count, []int16{-6, -4, -4, -4, -2, -4, 0})
		ocltest.WantEqual(t, last, []int{2, 4, 6, 8, 9, 11, -1})
	})
	doubles := []float64{0, 0, 0, 0, 0, 0, 7}
	err := num.Do(t.Context(), ocltest.Default(t), "total[key[p]] += x[p]", num.Vars{"key": key, "x": x, "total": doubles})
	if !ocltest.Refused(t, err) {
		wantClose(t, doubles, want, 1e-15)
	}
}

func TestTypes(t *testing.T) {
	const code = `
		half[r] = k[r] / 2 + div(r, 2) + r / len(r)
		next[r] := k[r] - base + 1
		picked[r] = x[next[r]]
		big[r] = k[r] + 1
		byte[r] = x[r] * 100
		flag[r] = x[r] > 1 && on
		count = sum(flag); mean = mean(x) * scale`
	const base = 1 << 40
	half, picked, big, bytes, flags := make([]float32, 2), make([]float32, 2), make([]int64, 2), make([]uint8, 2), make([]bool, 2)
	count, mean, scale := int8(0), 0.0, 2.0
	run(t, ocltest.Default(t), code, num.Vars{
		"k": []int{base - 1, base}, "base": base, "x": []float32{1, 3}, "on": true, "half": half, "picked": picked, "big": big, "byte": bytes,
		"flag": flags, "count": &count, "mean": &mean, "scale": &scale,
	})
	ocltest.WantText(t, fmt.Sprintf("%v %v %v %d %v %v %v", half, picked, big, bytes, flags, count, mean),
		"[5.497558e+11 5.497558e+11] [1 3] [1099511627776 1099511627777] [100 255] [false true] 1 4")
}

func TestComplexNumbers(t *testing.T) {
	const n, code = 19, `
		spectrum[f] = sum[k](z[k] * exp(complex(0, -2*M_PI*(f*k % len(k)) / len(k))))
		z = z * z - 1`
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		before := grid.Tabulate(n, func(i int) complex64 { return complex(float32(i%5), float32(i%3-1)) })
		z, spectrum := ocltest.Must(oclrun.Upload(rt, before))(t), make([]complex64, n)
		defer z.Close()
		run(t, rt, code, num.Vars{"z": z, "spectrum": spectrum})
		ocltest.WantEqual(t, ocltest.Must(z.Read())(t), grid.Tabulate(n, func(i int) complex64 { return before[i]*before[i] - 1 }))
		for f, got := range spectrum {
			var want complex128
			for k, v := range before {
				want += complex128(v) * cmplx.Rect(1, -2*math.Pi*float64(f*k)/n)
			}
			if !(cmplx.Abs(complex128(got)-want) < 1e-4) {
				t.Errorf("element %d is %v, and should be %v", f, got, want)
			}
		}
	})
}

func checkRandomNumbers[T float32 | float64](t *testing.T, rt *oclrun.Runtime, typeName string) {
	const n, seed = 101, 1<<63 + 5
	uniform, normal := make([]T, n), make([]T, n)
	ocltest.Check(t, errors.Join(num.Uniform(rt, uniform, seed), num.Normal(rt, normal, seed)))
	check := func(u, z []T) {
		ocltest.WantEqual(t, u, uniform)
		wantClose(t, z, converted[float64](normal), 1e-5)
	}
	u, z := make([]T, n), make([]T, n)
	run(t, rt, "u = uniform(seed, i); z[k] = normal(seed, k)", num.Vars{"u": u, "z": z, "seed": uint64(seed)})
	check(u, z)
	u, z = make([]T, n), make([]T, n)
	k := ocltest.Must(rt.Kernel(fmt.Sprintf(`#include <oclrun/random.h>
		kernel void fill(global %s *u, global %[1]s *z, ulong seed) {
			const size_t i = get_global_id(0);
			u[i] = uniform_%[1]s(seed, i), z[i] = sizeof(numeric) == sizeof(*z) ? normal(seed, i) : normal_%[1]s(seed, i);
		}`, typeName), ""))(t)
	ocltest.Check(t, oclrun.Run(k, n, u, z, uint64(seed)))
	check(u, z)
}

func TestRandomNumbersAreThoseOfUniformAndNormal(t *testing.T) {
	checkRandomNumbers[float32](t, ocltest.Default(t), "float")
	if !ocltest.Refused(t, num.Uniform(ocltest.Default(t), []float64{0}, 1)) {
		checkRandomNumbers[float64](t, ocltest.Default(t), "double")
	}
}

func TestProducts(t *testing.T) {
	const m, n, k = 65, 70, 61
	whole := func(n int) []float32 { return grid.Tabulate(n, func(i int) float32 { return float32(i*7%11 - 5) }) }
	a, b := whole(m*k), whole(n*k + 1)[1:]
	var want mat.Dense
	want.Mul(mat.NewDense(m, k, converted[float64](a)), mat.NewDense(n, k, converted[float64](b)).T())
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		y, z := make([]float32, m*n), make([]float32, m*n)
		run(t, rt, "y[r,c] = sum[k](a[r,k] * b[k,c]); half := a / 2; z[c,r] = 2 * sum[k](b[k,c] * half[r,k])",
			num.Vars{"a": num.Matrix(a, m, k), "b": num.Matrix(b, n, k).T(), "y": y, "z": num.Matrix(z, m, n).T()})
		wantClose(t, y, want.RawMatrix().Data, 0)
		wantClose(t, z, want.RawMatrix().Data, 0)
	})
}

func TestVariablesThatOverlapSeeEachOthersWrites(t *testing.T) {
	const code = "later = 2 * earlier; total = sum(all); earlier += first"
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		x, total := []float32{1, 2, 3, 4}, float32(0)
		run(t, rt, code, num.Vars{"earlier": x[:3], "later": x[1:], "all": x, "total": &total, "first": &x[0]})
		ocltest.WantEqual(t, append(x, total), []float32{2, 3, 5, 6, 13})

		b := ocltest.Must(oclrun.Upload(rt, []float32{1, 2, 3, 4}))(t)
		defer b.Close()
		part := func(lo, hi int) any { return ocltest.Must(b.Slice(lo, hi))(t) }
		run(t, rt, code, num.Vars{"earlier": part(0, 3), "later": part(1, 4), "all": b, "total": &total, "first": part(0, 1)})
		ocltest.WantEqual(t, append(ocltest.Must(b.Read())(t), total), []float32{2, 3, 5, 6, 13})
	})
}

func TestGonumValues(t *testing.T) {
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		m := mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9})
		var copied mat.Dense
		var sums mat.VecDense
		vars := num.Vars{"corner": m.Slice(0, 2, 1, 3), "column": m.ColView(1), "t": m.T(), "copied": &copied, "sums": &sums}
		const code = "corner[r,c] += column[r+1]; copied = t; sums[r] = sum[c](copied[r,c])"
		if ocltest.Refused(t, num.Do(t.Context(), rt, code, vars)) {
			return
		}
		ocltest.WantEqual(t, m.RawMatrix().Data, []float64{1, 7, 8, 4, 13, 14, 7, 8, 9})
		ocltest.WantEqual(t, copied.RawMatrix().Data, []float64{1, 4, 7, 7, 13, 8, 8, 14, 9})
		ocltest.WantEqual(t, sums.RawVector().Data, []float64{12, 28, 31})
	})
}

func TestRangesThatDoNotCountAreNotRun(t *testing.T) {
	const code = `
		y[r] = end[r] <= len(x) ? sum[k in 0:end[r]](x[k]) : -1
		z[r,c in 0:40] = sum[k in start[r]:start[r+1]](x[k] * c * mean[j in start[r]:start[r+1]](x[j]))
		byKey[start[t] % 2] += sum[k in 0:2](cumsum[t](x[t] * k)) * 100`
	y, z, byKey := make([]float32, 2), make([]float32, 80), []uint8{200, 7}
	run(t, ocltest.Default(t), code, num.Vars{
		"x": []float32{1, 2, 3}, "end": []int{3, 1 << 50}, "start": []int32{0, 0, 3}, "y": y, "z": num.Matrix(z, 2, 40), "byKey": byKey,
	})
	ocltest.WantEqual(t, append(y, z[39], z[79]), []float32{6, -1, 0, 6 * 39 * 2})
	ocltest.WantEqual(t, byKey, []uint8{255, 255})
}

func TestABufferOfOneElementIsAnArrayToo(t *testing.T) {
	rt := ocltest.Default(t)
	x := ocltest.Must(oclrun.Upload(rt, []float32{3}))(t)
	defer x.Close()
	var y, running, none []float32
	const code = "twice := 2*x + i; y[k] = twice[k] + sum(x); running = cumsum(many * twice); x = cumsum(x); none[k in 1:len(empty)] = empty[k]"
	run(t, rt, code, num.Vars{"x": x, "many": []float32{1, 2}, "empty": []float32{}, "y": &y, "running": &running, "none": &none})
	ocltest.WantEqual(t, slices.Concat(y, running, none, ocltest.Must(x.Read())(t)), []float32{9, 6, 18, 3})
	ocltest.WantError(t, num.Eval(rt, make([]uint8, 3), "x", num.Vars{"x": x}), `has 3 elements and the arrays in "x" have 1`)
}

// The stand-in driver gives the test a turn between the transfers.
func TestGapsBetweenOverlappingViewsAreNotWritten(t *testing.T) {
	rt, m := ocltest.OpenAs(t, oclrun.Config{}, ocltest.Staging), mat.NewDense(3, 2, []float64{1, 0, 2, 0, 3, 0})
	defer ocltest.Watch(ocltest.Launch, func(int) { m.Set(1, 1, 9) })()
	if !ocltest.Refused(t, num.Do(t.Context(), rt, "b = 2*a", num.Vars{"a": m.Slice(0, 2, 0, 1), "b": m.Slice(1, 3, 0, 1)})) {
		ocltest.WantEqual(t, m.RawMatrix().Data, []float64{1, 0, 2, 9, 4, 0})
	}
}

// Bounds are checked on the host wherever it can compute a subscript. Here it computes the first range of each pair if it can, and
// a kernel the second, which begins at data.
func TestTheHostComputesIntegersAsAKernelDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	forms := []string{
		"(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / %s)", "(%s %% %s)", "div(%s, %s)", "min(%s, %s)", "max(%s, -%s)", "(%s & %s)",
		"(%s ^ %s)", "(abs(%s) >> %s)", "(long)(%s / %s * 2)", "(int)(%s - %s)",
	}
	var integer func(depth int) string
	integer = func(depth int) string {
		if depth == 0 {
			return []string{"a", "b", "c", "2", "3u"}[r.IntN(5)]
		}
		return fmt.Sprintf(forms[r.IntN(len(forms))], integer(depth-1), integer(r.IntN(depth)))
	}
	differences := grid.Tabulate(30, func(bit int) string {
		return fmt.Sprintf("((sum[k in -50:%s %% 50](1) != sum[k in zero[0]-50:%[1]s %% 50](1)) << %d)", integer(2), bit)
	})
	differing := []float32{1}
	// In a GPU's shape each of the sums has barriers, and PoCL takes minutes to compile so many.
	run(t, ocltest.OpenAs(t, oclrun.Config{}, poses["cpu"]), "differing = "+strings.Join(differences, " |\n"),
		num.Vars{"a": -7, "b": int32(5), "c": uint32(9), "zero": []int32{0}, "differing": differing})
	if differing[0] != 0 {
		t.Errorf("the bits %b are set by\n%s", int(differing[0]), strings.Join(differences, "\n"))
	}
}

func TestALargeTemporaryOutlivesWhatItReads(t *testing.T) {
	const n = 260
	x, squares := grid.Tabulate(n, func(i int) float32 { return float32(i % 2) }), float32(0)
	run(t, ocltest.Default(t), "d[p,q] := x[p] - x[q]; x[p] += sum[q](d[p,q]); squares = sum(d*d)", num.Vars{"x": x, "squares": &squares})
	ocltest.WantEqual(t, []float32{x[0], x[1], squares}, []float32{-n / 2, 1 + n/2, n * n / 2})
}
