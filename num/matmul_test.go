package num

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func smallDense(rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, smallNumbers[float64](rows*cols))
}

// plainProduct is the Go twin of the products. No call writes to its operands, so the race detector would only slow it.
//
//go:norace
func plainProduct[T Number](a, b []T, m, n, k int) []T {
	c := make([]T, m*n)
	for i := range c {
		for d := range k {
			c[i] += a[i/n*k+d] * b[d*n+i%n]
		}
	}
	return c
}

// laidOut returns the matrix in a, held row after row or column after column.
func laidOut[T Number](a []T, rows, cols int, transposed bool) Shaped {
	if transposed {
		return Matrix(plainTranspose(a, rows, cols), cols, rows).T()
	}
	return Matrix(a, rows, cols)
}

type productCase struct {
	m, n, k int
	ta, tb  bool
}

// checkProduct compares multiply with the twin, on a dst that holds other numbers.
func checkProduct[T Number](t *testing.T, c productCase, multiply func(dst []T, a, b Shaped) error) {
	t.Helper()
	a, b, got := smallNumbers[T](c.m*c.k), smallNumbers[T](c.k*c.n), slices.Repeat([]T{1 << 30}, c.m*c.n)
	ocltest.Check(t, multiply(got, laidOut(a, c.m, c.k, c.ta), laidOut(b, c.k, c.n, c.tb)))
	for i, want := range plainProduct(a, b, c.m, c.n, c.k) {
		if got[i] != want {
			t.Fatalf("%T %+v: element (%d, %d) is %v, want %v", want, c, i/c.n, i%c.n, got[i], want)
		}
	}
}

func checkProducts[T Number](t *testing.T, cases ...productCase) {
	t.Helper()
	for _, c := range cases {
		checkProduct(t, c, func(dst []T, a, b Shaped) error { return MatMulShaped(ocltest.Default(t), dst, a, b) })
	}
}

// everyLayout returns each shape with a and b laid out both ways.
func everyLayout(shapes ...[3]int) (cases []productCase) {
	for _, s := range shapes {
		for i := range 4 {
			cases = append(cases, productCase{s[0], s[1], s[2], i&1 != 0, i&2 != 0})
		}
	}
	return cases
}

func wantMatrix(t *testing.T, got, want mat.Matrix) {
	t.Helper()
	if !mat.Equal(got, want) {
		t.Fatalf("got\n%v\nwant\n%v", mat.Formatted(got, mat.Excerpt(4)), mat.Formatted(want, mat.Excerpt(4)))
	}
}

func gonumProduct(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(mat.DenseCopyOf(a), mat.DenseCopyOf(b))
	return &c
}

func square(rt *oclrun.Runtime, x []float64) error {
	return MatMulShaped(rt, x, Matrix(x, 1, 1), Matrix(x, 1, 1))
}

func TestMatMulCPUKernel(t *testing.T) {
	ocltest.PoseAsGPU(t, false)
	cases := everyLayout([3]int{2, 2, 1}, [3]int{12, 32, 5}, [3]int{13, 35, 7}, [3]int{3, 2, 600})
	if !ocltest.Simulated() { // past each of the blocks, and with k cut into parts
		cases = append(cases, everyLayout([3]int{1100, 9, 20}, [3]int{30, 601, 270}, [3]int{20, 19, 3001})...)
	}
	inDouble(func(t *testing.T) { checkProducts[float64](t, cases...) }, square)(t)
	checkProducts[float32](t, cases...)
}

func TestMatMulGPUKernel(t *testing.T) {
	ocltest.PoseAsGPU(t, true)
	// Each layout is a kernel of its own, which a CPU is slow to build. These few read each operand in every way.
	ocltest.Widest(checkProducts[float64], checkProducts[float32])(t,
		productCase{m: 66, n: 70, k: 18}, productCase{m: 2, n: 2, k: 2}, productCase{m: 4, n: 6, k: 394},
		productCase{m: 67, n: 65, k: 17}, productCase{m: 3, n: 2, k: 1}, productCase{m: 5, n: 3, k: 261})
	checkProducts[uint](t, productCase{5, 67, 9, true, true})

	if ocltest.Real().Type == ocl.GPU {
		cases := everyLayout([3]int{260, 132, 100}, [3]int{129, 257, 43})
		checkProducts[float32](t, cases...)
		checkProducts[float32](t, productCase{m: 2048, n: 2044, k: 36}, productCase{20, 24, 20000, true, false})
	}
}

func TestMatMulIntegersWrap(t *testing.T) {
	a, b, got := []int32{math.MaxInt32, -3, 1 << 20, 7}, []int32{2, 1 << 15, -5, 1}, make([]int32, 4)
	ocltest.Check(t, MatMulShaped(ocltest.Default(t), got, Matrix(a, 2, 2), Matrix(b, 2, 2)))
	ocltest.WantEqual(t, got, plainProduct(a, b, 2, 2, 2))
}

func TestMatMulOfNothing(t *testing.T) {
	rt := ocltest.Default(t)
	checkProducts[float32](t, productCase{m: 3, n: 2}, productCase{n: 2, k: 3}, productCase{m: 2, k: 3}, productCase{})
	var empty mat.Dense
	ocltest.Refused(t, MatMul(rt, &empty, &mat.Dense{}, &mat.Dense{}))
	if !empty.IsEmpty() {
		t.Fatal("the product of empty matrices is not empty")
	}
}

func TestMatMulTakesGonumMatrices(t *testing.T) {
	rt, parent := ocltest.Default(t), smallDense(12, 12)
	column := parent.Slice(0, 6, 0, 6).(*mat.Dense).ColView(2)
	squares := []mat.Matrix{smallDense(6, 6), parent.Slice(1, 7, 3, 9), parent.Slice(4, 10, 2, 8).T().T(),
		mat.NewSymDense(6, smallNumbers[float64](36)), mat.NewTriDense(6, mat.Upper, smallNumbers[float64](36)).TTri(),
		mat.NewDiagDense(6, smallNumbers[float64](6))}
	pairs := [][2]mat.Matrix{{column.T(), column}, {column, column.T()}, {squares[1].T(), squares[1]}}
	for i, a := range squares {
		pairs = append(pairs, [2]mat.Matrix{a, squares[(i+1)%len(squares)]}, [2]mat.Matrix{a, column}, [2]mat.Matrix{column.T(), a})
	}
	for _, pair := range pairs {
		var got mat.Dense
		if ocltest.Refused(t, MatMul(rt, &got, pair[0], pair[1])) {
			continue
		}
		wantMatrix(t, &got, gonumProduct(pair[0], pair[1]))
	}
}

func TestMatMulIntoItsOperands(t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt, n := ocltest.Default(t), ocltest.Scale(300, 10)
		a := smallDense(n, n)
		want := gonumProduct(a, a)
		buffer := ocltest.Must(oclrun.UploadAs(rt, a.RawMatrix().Data, ocl.Numeric))(t)
		ocltest.Check(t, MatMulShaped(rt, buffer, Matrix(buffer, n, n), Matrix(buffer, n, n)))
		ocltest.WantEqual(t, ocltest.Must(buffer.Read())(t), want.RawMatrix().Data)
		if ocltest.Refused(t, MatMul(rt, a, a, a)) {
			return
		}
		wantMatrix(t, a, want)

		parent := smallDense(10, 10)
		left, right, want := parent.Slice(0, 4, 0, 6), parent.Slice(2, 8, 3, 7), mat.DenseCopyOf(parent)
		want.Slice(1, 5, 2, 6).(*mat.Dense).Copy(gonumProduct(left, right))
		ocltest.Check(t, MatMul(rt, parent.Slice(1, 5, 2, 6).(*mat.Dense), left, right))
		wantMatrix(t, parent, want)
	})
}

func TestMatMulShapedOperands(t *testing.T) {
	ocltest.Widest(testMatMulShapedOperands[float64], testMatMulShapedOperands[float32])(t)
}

func testMatMulShapedOperands[T float32 | float64](t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		rt, data := ocltest.Default(t), smallNumbers[T](61)
		a, b := data[1:25], data[25:] // aligned for no vector
		want, got := plainProduct(a, b, 4, 6, 6), make([]T, 24)
		ocltest.Check(t, MatMulShaped(rt, got, Matrix(a, 4, 6), ocltest.Widest[any](mat.NewDense(6, 6, converted[float64](b)), Matrix(b, 6, 6))))
		ocltest.WantEqual(t, got, want)
		ocltest.Check(t, MatMulShaped(rt, Matrix(got, 4, 6).T(), Matrix(b, 6, 6).T(), Matrix(a, 4, 6).T()))
		ocltest.WantEqual(t, got, want)

		all := ocltest.Must(oclrun.Upload(rt, append(data, got...)))(t)
		slice := func(lo, hi int) *oclrun.Buffer[T] { return ocltest.Must(all.Slice(lo, hi))(t) }
		ocltest.Check(t, slice(61, 85).Fill(T(math.NaN())))
		ocltest.Check(t, MatMulShaped(rt, slice(61, 85), Matrix(slice(1, 25), 4, 6), Matrix(slice(25, 61), 6, 6)))
		ocltest.WantEqual(t, ocltest.Must(all.Read())(t), append(data, want...))
	})
}

func TestMatMulKeepsFloat64(t *testing.T) {
	const fine = 1 + 0x1p-40
	rt := ocltest.Open(t, oclrun.Config{Precision: oclrun.Single})
	a, want := mat.NewDense(2, 2, []float64{fine, -1, 0, fine}), []float64{0x1p-40, fine, fine, 0}
	var got mat.Dense
	if ocltest.Refused(t, MatMulShaped(rt, &got, a, Matrix([]float32{1, 1, 1, 0}, 2, 2))) {
		return
	}
	ocltest.WantEqual(t, got.RawMatrix().Data, want)
	narrow := make([]float32, 4)
	ocltest.Check(t, MatMulShaped(rt, narrow, a, Matrix([]float32{1, 1, 1, 0}, 2, 2)))
	ocltest.WantEqual(t, narrow, []float32{0x1p-40, 1, 1, 0})

	ocltest.WantError(t, MatMul(ocltest.OpenAs(t, oclrun.Config{}, ocltest.NoDoubles), &got, a, a), "no double precision")
}

// The padding of a tile must not bring an infinity into another element as NaN.
func TestMatMulConfinesInfinities(t *testing.T) {
	ocltest.Widest(testMatMulConfinesInfinities[float64], testMatMulConfinesInfinities[float32])(t)
}

func testMatMulConfinesInfinities[T float32 | float64](t *testing.T) {
	ocltest.EachShape(t, func(t *testing.T) {
		inf := T(math.Inf(1))
		a, b, got := []T{1, 2, 3, 4, 5, inf}, []T{1, 1, 1, 1, 1, 1, 1, 1, inf}, make([]T, 6)
		ocltest.Check(t, MatMulShaped(ocltest.Default(t), got, Matrix(a, 2, 3), Matrix(b, 3, 3)))
		ocltest.WantEqual(t, got, []T{6, 6, inf, inf, inf, inf})
	})
}

func TestMatMulRefuses(t *testing.T) {
	rt, six := ocltest.Default(t), make([]float32, 6)
	a, b, dst := Matrix(six, 2, 3), Matrix(six, 3, 2), []float32{1, 2, 3, 4}
	var empty mat.Dense
	for phrase, err := range map[string]error{
		"num.MatMulShaped: a is 2×3 and b is 2×3":         MatMulShaped(rt, dst, a, a),
		"a ([]float32) has no shape; pass num.Matrix(a, ": MatMulShaped(rt, dst, six, b),
		"b is 3×3, and its data has 6 elements":           MatMulShaped(rt, dst, a, Matrix(six, 3, 3)),
		"a is -2×-3":                                      MatMulShaped(rt, dst, Matrix(six, -2, -3), b),
		"its data has 0 elements":                         MatMulShaped(rt, dst, Matrix(six[:0], 1<<32, 1<<32), b),
		"the result is 1073741824×1073741824":             MatMulShaped(rt, &empty, Matrix(six[:0], 1<<30, 0), Matrix(six[:0], 0, 1<<30)),
		"dst has 4 elements, and the result is 3×3":       MatMulShaped(rt, dst, b, a),
		"dst is 1×4, and the result is 2×2":               MatMulShaped(rt, Matrix(dst, 1, 4), a, b),
		"holds float32 and b holds int32":                 MatMulShaped(rt, dst, a, Matrix(make([]int32, 6), 3, 2)),
		"a (<nil>): it is not an array":                   MatMulShaped(rt, dst, Shaped{}, b),
		"Runtime is nil":                                  MatMul(nil, &empty, smallDense(2, 2), smallDense(2, 2)),
	} {
		ocltest.WantError(t, err, phrase)
	}
	single := ocltest.Must(oclrun.UploadAs(rt, make([]float64, 6), ocl.Float32))(t)
	for phrase, err := range map[string]error{
		"b (<nil>)": MatMul(rt, &empty, smallDense(2, 2), nil),
		"num.MatMul: dst (*mat.Dense): the pointer is": MatMul(rt, nil, smallDense(2, 2), smallDense(2, 2)),
		"dst is 4×1, and the result is 2×2":            MatMulShaped(rt, mat.NewVecDense(4, nil), a, b),
		"holds float64 and b holds int32":              MatMulShaped(rt, &empty, a, Matrix(make([]int32, 6), 3, 2)),
		"holds float64 and a holds float32":            MatMulShaped(rt, &empty, Matrix(single, 2, 3), b),
	} {
		ocltest.WantError(t, err, ocltest.Widest(phrase, "no double precision"))
	}
	ocltest.WantEqual(t, dst, []float32{1, 2, 3, 4})
	if !empty.IsEmpty() {
		t.Error("a refused call has sized dst")
	}
}

func TestMatMulOutOfMemory(t *testing.T) {
	rt := ocltest.Open(t, oclrun.Config{MemoryLimit: 16 << 10})
	view := smallDense(200, 201).Slice(0, 200, 0, 200) // which no device uses in place
	if err := MatMul(rt, &mat.Dense{}, view, view); !ocltest.Doubles() {
		ocltest.Refused(t, err)
	} else {
		ocltest.WantIs(t, err, oclrun.ErrOutOfMemory)
	}
	if live := rt.Stats().LiveBytes; live != 0 {
		t.Fatalf("%d bytes are still in use", live)
	}
}
