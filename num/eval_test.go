package num

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// The tests share this expression, so that they share its builds.
const affine = "a*x + i"

func wantAffine[T Number](x []T, a T) []T {
	return grid.Tabulate(len(x), func(i int) T { return a*x[i] + T(i) })
}

func TestEvalAtAnyLength(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt := ocltest.Default(t)
		for _, n := range []int{0, 1, 3, 4, 15, 16, 17, 1023, 2048, 2049, ocltest.Scale(300_001, 4100)} {
			x, y := smallWhole[float32](n + 1)[1:], make([]float32, n+2) // neither is aligned for vectors
			ocltest.Check(t, Eval(rt, y[1:n+1], affine, Vars{"a": 2, "x": x}))
			ocltest.WantEqual(t, y, slices.Concat([]float32{0}, wantAffine(x, 2), []float32{0}))
		}
	})
}

func TestEvalOnBuffersBuildsOnce(t *testing.T) {
	rt := ocltest.Default(t)
	x := smallWhole[float64](100)
	b := ocltest.Must(oclrun.UploadAs(rt, x, ocl.Float32))(t)
	defer b.Close()
	var builds []int64
	for a := range 3 {
		ocltest.Check(t, Eval(rt, b, affine, Vars{"a": a + 1, "x": b, "unused": "anything"}))
		x, builds = wantAffine(x, float64(a+1)), append(builds, rt.Stats().Builds)
	}
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), x)
	ocltest.WantEqual(t, builds[1:], builds[:2])
}

func TestEvalTypes(t *testing.T) {
	rt := ocltest.Default(t)
	type weight float32
	single, double := []weight{0}, []float64{0}
	ocltest.Check(t, Eval(rt, single, "(x + small - x) + (x + 1e-10 - x)", Vars{"x": []float32{1}, "small": 1e-10}))
	ocltest.WantEqual(t, single, []weight{0})
	// Integers become floats to be divided, but not to be compared or where only an integer will do.
	got := make([]float32, 2)
	ocltest.Check(t, Eval(rt, got, "k/n + 10*(big == same) + 100*(big % n) + i/2",
		Vars{"k": []uint32{1, 3}, "n": 4, "big": []int{1<<40 + 1, 1<<40 + 2}, "same": int64(1<<40 + 1)}))
	ocltest.WantEqual(t, got, []float32{110.25, 200.75})

	// Nor to be chosen between.
	id := []int{1<<40 + 1, 1<<40 + 2}
	ocltest.Check(t, Eval(rt, id, "x > 0 ? id : -1", Vars{"x": []float32{1, 0}, "id": id}))
	ocltest.WantEqual(t, id, []int{1<<40 + 1, -1})

	whole := []uint64{math.MaxUint64, 7}
	ocltest.Check(t, Eval(rt, whole, "on ? u / n : 0", Vars{"u": whole, "n": uint8(2), "on": true}))
	ocltest.WantEqual(t, whole, []uint64{math.MaxInt64, 3})

	if ocltest.Refused(t, Eval(rt, double, "(x + small - x) + (x + 1e-10 - x)", Vars{"x": []float32{1}, "small": 1e-10})) {
		return
	}
	wantClose(t, "the result in a float64 dst", double[0], 2e-10, 1e-5)
}

func TestEvalWithGonum(t *testing.T) {
	rt := ocltest.Default(t)
	parent := mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9})
	var m mat.Dense
	if ocltest.Refused(t, Eval(rt, &m, affine, Vars{"a": 10, "x": parent.Slice(0, 2, 0, 3).T()})) {
		return
	}
	if want := mat.NewDense(3, 2, []float64{10, 41, 22, 53, 34, 65}); !mat.Equal(&m, want) {
		t.Errorf("an empty dst became %v", mat.Formatted(&m))
	}
	var v mat.VecDense
	ocltest.Check(t, Eval(rt, &v, affine, Vars{"a": 10, "x": parent.ColView(1)}))
	ocltest.WantEqual(t, v.RawVector().Data, []float64{20, 51, 82})
	corner := parent.Slice(1, 3, 1, 3)
	ocltest.Check(t, Eval(rt, corner, affine, Vars{"a": 10, "x": corner}))
	ocltest.WantEqual(t, parent.RawMatrix().Data, []float64{1, 2, 3, 4, 50, 61, 7, 82, 93})
}

func TestEvalBeyondTheMemoryLimit(t *testing.T) {
	limit := ocltest.Scale(128<<10, 64<<10)
	rt := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(limit)}, ocltest.Staging)
	n := ocltest.Scale(1<<18, limit/4) + 5
	x := smallWhole[float32](n + 1)
	for name, at := range map[string][2]int{"in place": {0, 0}, "shifted up": {1, 0}, "shifted down": {0, 1}} {
		t.Run(name, func(t *testing.T) {
			y := slices.Clone(x)
			ocltest.Check(t, Eval(rt, y[at[0]:][:n], affine, Vars{"a": 3, "x": y[at[1]:][:n]}))
			ocltest.WantEqual(t, y[at[0]:][:n], wantAffine(x[at[1]:][:n], 3))
		})
	}
	for _, cols := range []int{7, n / 3} { // many rows in a piece, and many pieces in a row
		rows := n / (cols + 1)
		parent := mat.NewDense(rows, cols+1, converted[float64](x[:rows*(cols+1)]))
		from, to := parent.Slice(0, rows, 0, cols), parent.Slice(0, rows, 1, cols+1)
		want := wantAffine(mat.DenseCopyOf(from).RawMatrix().Data, 3)
		if ocltest.Refused(t, Eval(rt, to, affine, Vars{"a": 3, "x": from})) {
			continue
		}
		ocltest.WantEqual(t, mat.DenseCopyOf(to).RawMatrix().Data, want)
	}

	b := ocltest.Must(oclrun.Upload(rt, x[:2500]))(t)
	ocltest.Check(t, Eval(rt, b, affine, Vars{"a": 3, "x": x[1:2501]}))
	ocltest.WantEqual(t, ocltest.Must(b.Read())(t), wantAffine(x[1:2501], 3))
	ocltest.Check(t, b.Close())
	if live := rt.Stats().LiveBytes; live != 0 {
		t.Errorf("%d bytes are still in use", live)
	}
}

// A CPU works on slices in place, unless they overlap or are guarded.
func TestEvalOfCopiedSlicesBeyondTheMemoryLimit(t *testing.T) {
	n := ocltest.Scale(1<<17, 1<<14)
	for shift, guard := range []bool{true, false} {
		rt, x := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(3 * n), Guard: guard}, ocltest.Sharing), smallWhole[float32](n+1)
		want := wantAffine(x[:n], 3)
		ocltest.Check(t, Eval(rt, x[shift:][:n], affine, Vars{"a": 3, "x": x[:n]}))
		ocltest.WantEqual(t, x[shift:][:n], want)
	}
}

func TestEvalOfASliceAndAPartBeyondTheMemoryLimit(t *testing.T) {
	n := ocltest.Scale(1<<17, 1<<14)
	rt, x, y := ocltest.OpenAs(t, oclrun.Config{MemoryLimit: int64(7 * n)}, ocltest.Sharing), smallWhole[float32](n+1), make([]float32, n)
	ocltest.Check(t, Eval(rt, y, affine, Vars{"a": 3, "x": ocltest.Must(bufferWith(t, rt, x).Slice(1, n+1))(t)}))
	ocltest.WantEqual(t, y, wantAffine(x[1:], 3))
}

func TestEvalOfManyParts(t *testing.T) {
	rt := ocltest.Default(t)
	b := bufferWith(t, rt, grid.Tabulate(200, func(i int) int32 { return int32(i) }))
	for _, parts := range []int{2, 70} { // a kernel's arguments have no room for the offsets of 70
		code, vars := "0", Vars{}
		for p := range parts {
			code, vars[fmt.Sprint("x", p)] = fmt.Sprint(code, " + x", p), ocltest.Must(b.Slice(p+1, p+4))(t)
		}
		ocltest.Check(t, Eval(rt, ocltest.Must(b.Slice(195, 198))(t), code, vars))
		sum := int32(parts * (parts + 1) / 2)
		ocltest.WantEqual(t, ocltest.Must(b.Read())(t)[194:199], []int32{194, sum, sum + int32(parts), sum + 2*int32(parts), 198})
	}
}

func TestEvalRefusals(t *testing.T) {
	rt, other := ocltest.Default(t), ocltest.Open(t, oclrun.Config{})
	x := []float32{1, 2, 3, 4, 5, 6}
	closed := ocltest.Must(oclrun.Upload(rt, x))(t)
	half := ocltest.Must(oclrun.UploadAs(rt, x, ocl.Float16))(t)
	defer half.Close()
	ocltest.Check(t, closed.Close())
	for _, c := range []struct {
		code string
		y    any
		want string
	}{
		{"x + z", 1, `num.Eval: in "x + z", at character 5: unknown name "z"; add it to Vars (the known names are x, y, i)`},
		{"x + (y", 1, `at character 7: syntax error: expected ")", and found the end`},
		{"x + y", x[:2], "x has 6 elements and y has 2 elements"},
		{"y", x[:2], `dst has 6 elements and the arrays in "y" have 2 elements`},
		{"y", 1e300, "y is 1e+300, which is too large for float32"},
		{"y", "1", "y (string): it is not an array"},
		{"y", nil, "y (<nil>): it is not an array"},
		{"y", []uintptr{1}, "its elements are uintptr"},
		{"y", [][]float32{x}, "its elements are []float32"},
		{"y", (*mat.Dense)(nil), "the pointer is nil"},
		{"y", mat.Transpose{}, "one of its methods panicked"},
		{"y", Matrix(x, 2, 4), "y is 2×4, and its data has 6 elements"},
		{"y", Matrix(x, 2, 3).T(), "store it with Transpose"},
		{"y", Expr("x", Vars{"x": x}), "store it with Eval"},
		{"y", closed, "closed"},
		{"y", half, "stored as float16"},
		{"y", ocltest.Must(oclrun.Upload(other, x))(t), "another runtime"},
	} {
		dst := slices.Clone(x)
		ocltest.WantError(t, Eval(rt, dst, c.code, Vars{"x": x, "y": c.y}), c.want)
		ocltest.WantEqual(t, dst, x)
	}
	ocltest.WantError(t, Eval(rt, x, "i", Vars{"i": 1}), "the element's index")
	ocltest.WantError(t, Eval(rt, x, "(long) - 1", Vars{"long": x}), `"long" is a type`)
	ocltest.WantError(t, Eval(rt, []float32{}, "z", nil), "unknown name")
	ocltest.WantError(t, Eval(rt, Matrix(x, 2, 3), "m", Vars{"m": Matrix(x, 3, 2)}), "2×3", "3×2")
	ocltest.WantError(t, Eval(rt, mat.NewDense(2, 3, nil).T(), "1", nil), "only a *mat.Dense")
	ocltest.WantError(t, Eval(nil, x, "1", nil), "Runtime")
	ocltest.Check(t, other.Close())
	ocltest.WantIs(t, Eval(other, x, "1", nil), oclrun.ErrClosed)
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
