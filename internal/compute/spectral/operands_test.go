package spectral_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/compute/spectral"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

func TestBadElements(t *testing.T) { eachVariant(t, badElements[float32], badElements[float64]) }

func badElements[T float](t *testing.T) {
	const n = 5
	rt, sevens := ocltest.Default(t), slices.Repeat([]T{7}, n+2*n*n)
	results := slices.Clone(sevens)
	values, u, vt := results[:n], results[n:][:n*n], results[n+n*n:]
	refuse := func(a []T, phrase string) {
		t.Helper()
		ocltest.WantError(t, num.EigenSym(rt, values, u, num.Matrix(a, n, n)), phrase)
		ocltest.WantError(t, num.SVD(rt, u, values, vt, num.Matrix(a, n, n)), phrase)
		ocltest.WantEqual(t, results, sevens)
	}
	_, widest := limits[T]()
	refuse(slices.Repeat([]T{T(math.Ldexp(1, widest))}, n*n), "too large for float")
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, place := range []int{0, 3*n + 1, n*n - 1} {
			a := slices.Repeat([]T{1}, n*n)
			a[place] = T(bad)
			refuse(a, "a holds NaN or an infinity")
		}
	}
	ocltest.Check(t, num.EigenSym(rt, values[:2], nil, num.Matrix([]T{3, T(math.NaN()), 0, -2}, 2, 2)))
	if math.Abs(float64(values[0]+2))+math.Abs(float64(values[1]-3)) > 1e-5 {
		t.Errorf("with NaN above the diagonal, the values are %v", values[:2])
	}
}

func TestBadOperands(t *testing.T) {
	rt, x := ocltest.Default(t), make([]float32, 12)
	a := num.Matrix(make([]float32, 6), 3, 2)
	for phrase, err := range map[string]error{
		"a is 3×2, and must be square":             num.EigenSym(rt, x[:3], nil, a),
		"values has 3 elements":                    num.SVD(rt, nil, x[:3], nil, a),
		"u is 3×3, and the result is 3×2":          num.SVD(rt, num.Matrix(x[3:], 3, 3), x[:2], nil, a),
		"vt has 6 elements, and the result is 2×2": num.SVD(rt, nil, x[:2], x[6:], a),
		"values and u overlap":                     num.SVD(rt, x[:6], x[5:7], nil, a),
		"values (<nil>): it is not an array":       num.SVD(rt, nil, nil, nil, a),
		"holds int32; use float32 or float64":      num.EigenSym(rt, make([]int32, 1), nil, num.Matrix([]int32{1}, 1, 1)),
	} {
		ocltest.WantError(t, err, phrase)
	}
}

func TestEmptyMatrices(t *testing.T) {
	rt, none := ocltest.Default(t), []float32{}
	ocltest.Check(t, num.EigenSym(rt, none, none, num.Matrix(none, 0, 0)))
	ocltest.Check(t, num.SVD(rt, none, none, none, num.Matrix(none, 0, 3)))
}

// The results size themselves, a is the transpose of a view, and the eigenvectors replace their own matrix.
func TestGonumValues(t *testing.T) {
	rt := ocltest.Default(t)
	for _, n := range []int{4, ocltest.Scale(91, 5)} {
		a := random(n+9, n+3).Slice(1, n+7, 2, n+2).T()
		var u, vt, gram mat.Dense
		var values, squares mat.VecDense
		if ocltest.Refused(t, num.SVD(rt, &u, &values, &vt, a)) {
			return
		}
		gram.Mul(a, a.T())
		before := mat.DenseCopyOf(&gram)
		ocltest.Check(t, num.EigenSym(rt, &squares, &gram, &gram))
		for what, miss := range map[string]float64{
			"SVD":      distance(compose(&u, values.RawVector().Data, &vt), a),
			"EigenSym": distance(compose(&gram, squares.RawVector().Data, gram.T()), before),
		} {
			if !(miss < 1e-10) {
				t.Errorf("%s of %d rows misses by %g", what, n, miss)
			}
		}
	}
}

func TestBuffersAndScratch(t *testing.T) {
	ocltest.Widest(buffersAndScratch[float64], buffersAndScratch[float32])(t)
}

// The runtime's limit leaves room for the operands, two more copies of them, and what products take.
func buffersAndScratch[T float](t *testing.T) {
	epsilon, _ := limits[T]()
	for _, size := range [][2]int{{ocltest.Scale(500, 6), ocltest.Scale(500, 6)}, {ocltest.Scale(300_000, 9), 2}} {
		m, n := size[0], size[1]
		a, elements, device := random(m, n), 2*m*n+n*n+n, ocltest.Default(t).Device()
		rt := ocltest.Open(t, oclrun.Config{MemoryLimit: int64(3*elements*ocltest.Widest(8, 4) + device.ComputeUnits<<22)})
		upload := func(data []T) *oclrun.Buffer[T] { return ocltest.Must(oclrun.Upload(rt, data))(t) }
		read := func(b *oclrun.Buffer[T]) []T { return ocltest.Must(b.Read())(t) }
		u, values, vt := upload(make([]T, m*n)), upload(make([]T, n)), upload(make([]T, n*n))
		ocltest.Check(t, num.SVD(rt, u, values, vt, num.Matrix(upload(convert[T](a.RawMatrix().Data)), m, n)))
		found := convert[float64](read(values))
		if miss := distance(compose(dense(m, n, read(u)), found, dense(n, n, read(vt))), a); !(miss < 200*epsilon*found[0]) {
			t.Errorf("the SVD of %d×%d misses by %g", m, n, miss)
		}
	}
}

// Whichever step runs out of memory, the results stay as they were.
func TestTooLittleMemory(t *testing.T) {
	ocltest.Widest(tooLittleMemory[float64], tooLittleMemory[float32])(t)
}

func tooLittleMemory[T float](t *testing.T) {
	spectral.NothingIsSmall(t)
	m, n := ocltest.Scale(2000, 9), ocltest.Scale(20, 2)
	a, sevens := convert[T](random(m, n).RawMatrix().Data), slices.Repeat([]T{7}, n+n*n+m*n)
	rt, results, failures := ocltest.Open(t, oclrun.Config{MemoryLimit: 1 << 24}), slices.Clone(sevens), 0
	for free := m * n; ; free += free / 4 {
		taken := ocltest.Must(oclrun.NewBuffer[byte](rt, 1<<24-free))(t)
		err := num.SVD(rt, results[n+n*n:], results[:n], results[n:][:n*n], num.Matrix(a, m, n))
		if ocltest.Check(t, taken.Close()); !errors.Is(err, oclrun.ErrOutOfMemory) {
			ocltest.Check(t, err)
			break
		}
		ocltest.WantEqual(t, results, sevens)
		failures++
	}
	if failures == 0 {
		t.Error("the memory has never run out")
	}
}
