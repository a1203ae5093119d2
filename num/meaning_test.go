package num

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
)

var awkwardFloats = []float64{3, 0, -1, 0.25, math.NaN(), 2.5, 1e9, -0.75, math.Inf(1), 1e-5, 17, math.Inf(-1), -3e7}

type floatFormula = formula[float64, float64, float64]

// checkFloats checks the formulas on the awkward floats, as a T. Go computes in float64, and rounds the result.
func checkFloats[T float32 | float64](t *testing.T, formulas []floatFormula, tolerance float64) {
	rounded := grid.Tabulate(len(formulas), func(k int) formula[T, T, T] {
		return formula[T, T, T]{formulas[k].code, func(a, b T) T { return T(formulas[k].want(float64(a), float64(b))) }}
	})
	checkPairs(t, converted[T](awkwardFloats), converted[T](awkwardFloats), rounded, "", tolerance)
}

func TestFloatOperatorsKeepTheirScalarMeaning(t *testing.T) {
	truth := oneIf[float64]
	formulas := []floatFormula{
		{"(a>0)*a", func(a, _ float64) float64 { return truth(a > 0) * a }},
		{"(a<b) + (a>=b) + 2*(a!=b) - (a==b)", func(a, b float64) float64 {
			return truth(a < b) + truth(a >= b) + 2*truth(a != b) - truth(a == b)
		}},
		{"!a + 2*(a && b) + 4*(a || b)", func(a, b float64) float64 {
			return truth(a == 0) + 2*truth(a != 0 && b != 0) + 4*truth(a != 0 || b != 0)
		}},
		{"a ? b : 7", func(a, b float64) float64 { return either(a != 0, b, 7) }},
		{"select(a, b, a > 1)", func(a, b float64) float64 { return either(a > 1, b, a) }},
		{"isnan(a) + 2*isinf(a) + 4*isless(a, b)", func(a, b float64) float64 {
			return truth(math.IsNaN(a)) + 2*truth(math.IsInf(a, 0)) + 4*truth(a < b)
		}},
		{"(int)a / 2 + 1/2", func(a, _ float64) float64 {
			return either(math.IsNaN(a), 0, math.Trunc(math.Trunc(min(max(a, math.MinInt32), math.MaxInt32))/2))
		}},
		{"(long)a == 0", func(a, _ float64) float64 { return truth(math.IsNaN(a) || math.Abs(a) < 1) }},
		{"(float)a * 0.1f", func(a, _ float64) float64 { return float64(float32(a) * 0.1) }},
		{"-a - -M_PI", func(a, _ float64) float64 { return -a + math.Pi }},
		{"abs(a) + clamp(b, -1, 2)", func(a, b float64) float64 { return math.Abs(a) + either(math.IsNaN(b), -1, min(max(b, -1), 2)) }},
		{ocltest.Widest("as_double(as_long(a) & LONG_MAX)", "as_float(as_int(a) & INT_MAX)"), func(a, _ float64) float64 { return math.Abs(a) }},
	}
	ocltest.EachShape(t, func(t *testing.T) {
		ocltest.Widest(checkFloats[float64], checkFloats[float32])(t, formulas, ocltest.Widest(0, 1e-6))
	})
}

func TestIntegersFollowC(t *testing.T) {
	truth := oneIf[int32]
	formulas := []formula[int32, int32, int32]{
		{"(a>0)*a", func(a, _ int32) int32 { return max(a, 0) }},
		{"b != 0 ? a / b : -5", func(a, b int32) int32 { return either(b != 0, a/either(b != 0, b, 1), -5) }},
		{"a % b", func(a, b int32) int32 { return a % either(b != 0, b, 1) }},
		{"a / b", func(a, b int32) int32 { return truth(b != 0) * (a / either(b != 0, b, 1)) }},
		{"a * b + ~a - -b", func(a, b int32) int32 { return a*b + ^a + b }},
		{"a + 1 > a", func(a, _ int32) int32 { return truth(a != math.MaxInt32) }},
		{"a << b ^ a >> 3 | 1 & b", func(a, b int32) int32 { return (a<<(b&31) ^ a>>3) | 1&b }},
		{"a < 1u", func(a, _ int32) int32 { return truth(a < 1) }},
		{"(long)a * b >> 32", func(a, b int32) int32 { return int32(int64(a) * int64(b) >> 32) }},
		{"(uchar)a + (unsigned char)b + (char)a", func(a, b int32) int32 { return int32(uint8(a)) + int32(uint8(b)) + int32(int8(a)) }},
		{"abs(a % 9) - 5 < 0", func(a, _ int32) int32 { return truth(max(a%9, -(a%9)) < 5) }},
		{"min(a, b) + popcount(a) + 010 + 0x10", func(a, b int32) int32 { return min(a, b) + int32(bits.OnesCount32(uint32(a))) + 24 }},
		{"a & 2 ? 1 : (bool)b", func(a, b int32) int32 { return truth(a&2 != 0 || b != 0) }},
	}
	values := []int32{3, 0, -1, math.MinInt32, 7, math.MaxInt32, -200, 33, 1 << 20}
	checkPairs(t, values, values, formulas, "", 0)
	// This one is apart, since it would make floats of the others.
	half := func(a, _ int32) int32 { return ocltest.Widest(a/2, int32(float32(a)/2)) }
	checkPairs(t, values, values, []formula[int32, int32, int32]{{"a * 0.5", half}}, "", 0)
}

// mathFormulas returns the functions whose vector forms have branches or tables, where a lane might disturb another.
func mathFormulas() (formulas []floatFormula) {
	for name, f := range map[string]func(float64) float64{
		"exp": math.Exp, "log": math.Log, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "tanh": math.Tanh, "sqrt": math.Sqrt,
		"erf": math.Erf, "round": math.Round,
	} {
		formulas = append(formulas, floatFormula{name + "(a)", func(a, _ float64) float64 { return f(a) }})
	}
	for name, f := range map[string]func(a, b float64) float64{"pow": math.Pow, "fmod": math.Mod} {
		formulas = append(formulas, floatFormula{name + "(a, b)", f})
	}
	return formulas
}

func TestFunctionsKeepTheirScalarMeaning(t *testing.T) {
	checkFloats[float32](t, mathFormulas(), 2e-6)
	if !ocltest.Refused(t, Eval(ocltest.Default(t), []float64{0}, "sin(1)", nil)) {
		formulas, tolerance := mathFormulas(), 1e-13
		if deviceOf(ocltest.Default(t)).Traits.Has(trait.InexactDoubles) {
			formulas = slices.DeleteFunc(formulas, func(f floatFormula) bool { return f.code == "fmod(a, b)" })
			tolerance = 1e-7
		}
		checkFloats[float64](t, formulas, tolerance)
	}
}
