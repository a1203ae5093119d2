package num

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
)

// A twin is an expression in x and y, and the same in Go.
type twin[T any] struct {
	code string
	want func(x, y T) T
}

// checkTwins evaluates each twin on every pair of values, so that each value has unlike neighbours in a vector. They all
// go into one expression, since a build takes longer than the rest of the test.
func checkTwins[T Number](t *testing.T, values []T, twins []twin[T], agree func(got, want T) bool) {
	var code strings.Builder
	for k, tw := range twins {
		fmt.Fprintf(&code, "which == %d ? (%s) : ", k, tw.code)
	}
	var x, y []T
	for shift := range ocltest.Scale(len(values), 2) {
		for i := range values {
			x, y = append(x, values[i]), append(y, values[(i+shift)%len(values)])
		}
	}
	got := make([]T, len(x))
	for k, tw := range twins {
		ocltest.Check(t, Eval(ocltest.Default(t), got, code.String()+"0", Vars{"which": k, "x": x, "y": y}))
		for i := range got {
			if want := tw.want(x[i], y[i]); !agree(got[i], want) {
				t.Errorf("%s is %v at x = %v, y = %v; want %v", tw.code, got[i], x[i], y[i], want)
				break
			}
		}
	}
}

func oneIf[T Number](b bool) T {
	if b {
		return 1
	}
	return 0
}

func either[T any](b bool, yes, no T) T {
	if b {
		return yes
	}
	return no
}

// closeTo reports whether got is want to within a relative error, or both are NaN.
func closeTo[T Number](got, want T, tolerance float64) bool {
	g, w := float64(got), float64(want)
	return got == want || math.IsNaN(g) && math.IsNaN(w) || !math.IsInf(w, 0) && math.Abs(g-w) <= tolerance*math.Abs(w)
}

var awkwardFloats = []float64{3, 0, -1, 0.25, math.NaN(), 2.5, 1e9, -0.75, math.Inf(1), 1e-5, 17, math.Inf(-1), -3e7}

// checkFloatTwins is checkTwins on the awkward floats, as a T. Go computes in float64, and rounds the result.
func checkFloatTwins[T float32 | float64](t *testing.T, twins []twin[float64], tolerance float64) {
	rounded := tabulate(len(twins), func(k int) twin[T] {
		return twin[T]{twins[k].code, func(x, y T) T { return T(twins[k].want(float64(x), float64(y))) }}
	})
	checkTwins(t, converted[T](awkwardFloats), rounded, func(got, want T) bool { return closeTo(got, want, tolerance) })
}

func TestFloatOperatorsKeepTheirScalarMeaning(t *testing.T) {
	truth := oneIf[float64]
	twins := []twin[float64]{
		{"(x>0)*x", func(x, _ float64) float64 { return truth(x > 0) * x }},
		{"(x<y) + (x>=y) + 2*(x!=y) - (x==y)", func(x, y float64) float64 {
			return truth(x < y) + truth(x >= y) + 2*truth(x != y) - truth(x == y)
		}},
		{"!x + 2*(x && y) + 4*(x || y)", func(x, y float64) float64 {
			return truth(x == 0) + 2*truth(x != 0 && y != 0) + 4*truth(x != 0 || y != 0)
		}},
		{"x ? y : 7", func(x, y float64) float64 { return either(x != 0, y, 7) }},
		{"select(x, y, x > 1)", func(x, y float64) float64 { return either(x > 1, y, x) }},
		{"isnan(x) + 2*isinf(x) + 4*isless(x, y)", func(x, y float64) float64 {
			return truth(math.IsNaN(x)) + 2*truth(math.IsInf(x, 0)) + 4*truth(x < y)
		}},
		{"(int)x / 2 + 1/2", func(x, _ float64) float64 {
			return either(math.IsNaN(x), 0, math.Trunc(math.Trunc(min(max(x, math.MinInt32), math.MaxInt32))/2))
		}},
		{"(long)x == 0", func(x, _ float64) float64 { return truth(math.IsNaN(x) || math.Abs(x) < 1) }},
		{"(float)x * 0.1f", func(x, _ float64) float64 { return float64(float32(x) * 0.1) }},
		{"-x - -M_PI", func(x, _ float64) float64 { return -x + math.Pi }},
		{"abs(x) + clamp(y, -1, 2)", func(x, y float64) float64 { return math.Abs(x) + either(math.IsNaN(y), -1, min(max(y, -1), 2)) }},
		{ocltest.Widest("as_double(as_long(x) & LONG_MAX)", "as_float(as_int(x) & INT_MAX)"), func(x, _ float64) float64 { return math.Abs(x) }},
	}
	eachShape(t, func(t *testing.T) {
		ocltest.Widest(checkFloatTwins[float64], checkFloatTwins[float32])(t, twins, ocltest.Widest(0, 1e-6))
	})
}

func TestIntegersFollowC(t *testing.T) {
	truth := oneIf[int32]
	twins := []twin[int32]{
		{"(x>0)*x", func(x, _ int32) int32 { return max(x, 0) }},
		{"y != 0 ? x / y : -5", func(x, y int32) int32 { return either(y != 0, x/either(y != 0, y, 1), -5) }},
		{"x % y", func(x, y int32) int32 { return x % either(y != 0, y, 1) }},
		{"x / y", func(x, y int32) int32 { return truth(y != 0) * (x / either(y != 0, y, 1)) }},
		{"x * y + ~x - -y", func(x, y int32) int32 { return x*y + ^x + y }},
		{"x + 1 > x", func(x, _ int32) int32 { return truth(x != math.MaxInt32) }},
		{"x << y ^ x >> 3 | 1 & y", func(x, y int32) int32 { return (x<<(y&31) ^ x>>3) | 1&y }},
		{"x < 1u", func(x, _ int32) int32 { return truth(x < 1) }},
		{"(long)x * y >> 32", func(x, y int32) int32 { return int32(int64(x) * int64(y) >> 32) }},
		{"(uchar)x + (unsigned char)y + (char)x", func(x, y int32) int32 { return int32(uint8(x)) + int32(uint8(y)) + int32(int8(x)) }},
		{"abs(x % 9) - 5 < 0", func(x, _ int32) int32 { return truth(max(x%9, -(x%9)) < 5) }},
		{"min(x, y) + popcount(x) + 010 + 0x10", func(x, y int32) int32 { return min(x, y) + int32(bits.OnesCount32(uint32(x))) + 24 }},
		{"x & 2 ? 1 : (bool)y", func(x, y int32) int32 { return truth(x&2 != 0 || y != 0) }},
	}
	values, equal := []int32{3, 0, -1, math.MinInt32, 7, math.MaxInt32, -200, 33, 1 << 20}, func(got, want int32) bool { return got == want }
	checkTwins(t, values, twins, equal)
	// This one is apart, since it would make floats of the others.
	checkTwins(t, values, []twin[int32]{{"x * 0.5", func(x, _ int32) int32 { return ocltest.Widest(x/2, int32(float32(x)/2)) }}}, equal)
}

// mathTwins returns the functions whose vector forms have branches or tables, where a lane might disturb another.
func mathTwins() (twins []twin[float64]) {
	for name, f := range map[string]func(float64) float64{
		"exp": math.Exp, "log": math.Log, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "tanh": math.Tanh, "sqrt": math.Sqrt,
		"erf": math.Erf, "round": math.Round,
	} {
		twins = append(twins, twin[float64]{name + "(x)", func(x, _ float64) float64 { return f(x) }})
	}
	for name, f := range map[string]func(x, y float64) float64{"pow": math.Pow, "fmod": math.Mod} {
		twins = append(twins, twin[float64]{name + "(x, y)", f})
	}
	return twins
}

func TestFunctionsKeepTheirScalarMeaning(t *testing.T) {
	checkFloatTwins[float32](t, mathTwins(), 2e-6)
	if !ocltest.Refused(t, Eval(ocltest.Default(t), []float64{0}, "sin(1)", nil)) {
		twins, tolerance := mathTwins(), 1e-13
		if deviceOf(ocltest.Default(t)).Traits.Has(trait.InexactDoubles) {
			twins = slices.DeleteFunc(twins, func(tw twin[float64]) bool { return tw.code == "fmod(x, y)" })
			tolerance = 1e-7
		}
		checkFloatTwins[float64](t, twins, tolerance)
	}
}

func converted[To, From Number](x []From) []To {
	y := make([]To, len(x))
	for i := range x {
		y[i] = To(x[i])
	}
	return y
}
