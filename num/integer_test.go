package num

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/trait"
)

var (
	extremeInt32s  = []int32{0, 1, -1, 3, -7, 20, 1<<24 + 1, 1 << 24, math.MinInt32, math.MaxInt32}
	extremeInt64s  = []int64{0, 1, -1, 3, -7, 20, 1<<53 + 1, 1 << 53, math.MinInt64, math.MaxInt64}
	extremeUint32s = []uint32{0, 1, 5, 1 << 31, math.MaxUint32}
	extremeUint64s = []uint64{0, 1, 5, 1<<63 - 1, 1 << 63, math.MaxUint64}
)

func toBig[T Number](x T) *big.Int {
	n, _ := new(big.Int).SetString(fmt.Sprint(x), 10)
	return n
}

// lowBits returns n modulo 2^64.
func lowBits(n *big.Int) int64 {
	return int64(new(big.Int).And(n, toBig(uint64(math.MaxUint64))).Uint64())
}

// nearestInt64 returns n, or the limit of int64 that it exceeds.
func nearestInt64(n *big.Int) int64 {
	return either(n.IsInt64(), n.Int64(), either[int64](n.Sign() < 0, math.MinInt64, math.MaxInt64))
}

func floorQuotient[A, B Number](a A, b B) int64 {
	if b == 0 {
		return 0
	}
	q := new(big.Rat).SetFrac(toBig(a), toBig(b)) // its denominator is positive, so that Div rounds down
	return lowBits(new(big.Int).Div(q.Num(), q.Denom()))
}

func checkMixedSigns[A, B Number](t *testing.T, as []A, bs []B) {
	order, bit := func(a A, b B) int { return toBig(a).Cmp(toBig(b)) }, oneIf[int64]
	checkFormulas(t, as, bs, []formula[A, B, int64]{
		{"(a < b) + 2*(a <= b) + 4*(a == b) + 8*(b != a) + 16*(b < a) + 32*(b <= a)", func(a A, b B) int64 {
			return []int64{1 + 2 + 8, 2 + 4 + 32, 8 + 16 + 32}[order(a, b)+1]
		}},
		{"a > -1", func(A, B) int64 { return 1 }},
		{"b < 1u", func(_ A, b B) int64 { return bit(b < 1) }},
		{"min(a, b)", func(a A, b B) int64 { return either(order(a, b) < 0, int64(a), int64(b)) }},
		{"max(b, a)", func(a A, b B) int64 { return either(order(a, b) > 0, int64(a), int64(b)) }},
		{"clamp(a, -1, 3)", func(a A, _ B) int64 { return int64(min(a, 3)) }},
		{"a > 1 ? a : b", func(a A, b B) int64 { return either(a > 1, int64(a), int64(b)) }},
		{"div(a, b)", floorQuotient[A, B]},
		{"div(b, a)", func(a A, b B) int64 { return floorQuotient(b, a) }},
	})
}

func TestIntegersCompareByValue(t *testing.T) {
	checkMixedSigns(t, extremeUint32s, extremeInt32s)
	checkMixedSigns(t, extremeUint64s, extremeInt64s)
	checkFormulas(t, extremeUint64s, extremeInt64s, []formula[uint64, int64, float32]{
		{"a > b", func(a uint64, b int64) float32 { return oneIf[float32](b < 0 || a > uint64(b)) }},
		{"min(a, b)", func(a uint64, b int64) float32 { return min(float32(a), float32(b)) }},
		{"a > 1 ? a : b", func(a uint64, b int64) float32 { return either(a > 1, float32(a), float32(b)) }},
	})
	below := ocltest.Must(Sum[int](ocltest.Default(t), Expr("u < t", Vars{"u": []uint64{1, 5}, "t": -1})))(t)
	ocltest.WantEqual(t, []int{below}, []int{0})
}

func checkSigned[T int32 | int64](t *testing.T, values []T, width uint) {
	abs := func(a T) T { return max(a, -a) }
	exactly := func(op func(z, x, y *big.Int) *big.Int, a, b T) *big.Int { return op(new(big.Int), toBig(a), toBig(b)) }
	checkFormulas(t, values, values, []formula[T, T, T]{
		{"abs(a)", func(a, _ T) T { return abs(a) }},
		{"abs(a) < 0", func(a, _ T) T { return oneIf[T](abs(a) < 0) }},
		{"abs(a) / 2", func(a, _ T) T { return abs(a) / 2 }},
		{"abs(a) % 7 + (abs(a) >> 3)", func(a, _ T) T { return abs(a)%7 + abs(a)>>3 }},
		{"max(abs(a - b), 5)", func(a, b T) T { return max(abs(a-b), 5) }},
		{"abs_diff(a, b) / 2", func(a, b T) T { return (max(a, b) - min(a, b)) / 2 }},
		{"hadd(a, b)", func(a, b T) T { return a>>1 + b>>1 + a&b&1 }},
		{"mul_hi(a, b)", func(a, b T) T { return T(new(big.Int).Rsh(exactly((*big.Int).Mul, a, b), width).Int64()) }},
		{"mad_hi(a, b, b) < 0", func(a, b T) T {
			return oneIf[T](T(new(big.Int).Rsh(exactly((*big.Int).Mul, a, b), width).Int64())+b < 0)
		}},
		{"div(a, b)", func(a, b T) T { return T(floorQuotient(a, b)) }},
		{"div(a, 3) % 2", func(a, _ T) T { return T(floorQuotient(a, 3)) % 2 }},
	})
}

func TestSignedIntegersAtTheirLimits(t *testing.T) {
	checkSigned(t, extremeInt32s, 32)
	checkSigned(t, extremeInt64s, 64)
}

func TestDivAndConversionsOfFloats(t *testing.T) {
	if ocltest.Doubles() && !deviceOf(ocltest.Default(t)).Traits.Has(trait.InexactDoubles) { // div needs fmod
		checkDivAndConversions[float64](t, 3e10)
	} else {
		checkDivAndConversions[float32](t, 3e4)
	}
}

// checkDivAndConversions takes a large number whose quotients a T holds exactly.
func checkDivAndConversions[T float32 | float64](t *testing.T, large T) {
	isNaN := func(a T) bool { return math.IsNaN(float64(a)) }
	floorDivide := func(a, b T) T {
		if b == 0 {
			return a / b
		} else if isNaN(a) {
			return a
		}
		q := new(big.Rat).Quo(new(big.Rat).SetFloat64(float64(a)), new(big.Rat).SetFloat64(float64(b)))
		return T(new(big.Int).Div(q.Num(), q.Denom()).Int64())
	}
	checkFormulas(t, []T{1, -1, 7, -7.5, 0, large, T(math.NaN())}, []T{0.1, -0.1, 3, -2.5, 0}, []formula[T, T, T]{
		{"div(a, b)", floorDivide},
		{"div(7, b)", func(_, b T) T { return floorDivide(7, b) }},
		{"convert_int_rte(a)", func(a, _ T) T { return either(isNaN(a), 0, T(min(math.RoundToEven(float64(a)), math.MaxInt32))) }},
		{"convert_uchar(a)", func(a, _ T) T { return either(isNaN(a), 0, min(max(a, 0), 255)) }},
	})
}

func TestPowersOfIntegersAreExact(t *testing.T) {
	power := func(a, b int64) *big.Int {
		if b < 0 && a*a != 1 { // a fraction is truncated, and 1/0 is beyond every integer
			return new(big.Int).Lsh(toBig(oneIf[int](a == 0)), 70)
		}
		return new(big.Int).Exp(toBig(a), toBig(max(b, -b)), nil)
	}
	plus := func(n *big.Int, k int) int64 { return nearestInt64(n.Add(n, toBig(k))) }
	bases, exponents := []int64{0, 1, -1, 2, -2, 3, 10, 39, -123456789}, []int64{0, 1, 2, 3, 18, 39, 40, 62, 63, 64, 65, -1, -2}
	formulas := []formula[int64, int64, int64]{
		{"pow(a, b)", func(a, b int64) int64 { return nearestInt64(power(a, b)) }},
		{"pown(a, 2)", func(a, _ int64) int64 { return a * a }},
		{"pow(a, 2) - pow(a - 1, 2)", func(a, _ int64) int64 { return 2*a - 1 }},
		{"-pow(a, 2) * 3 + 1", func(a, _ int64) int64 { return -a*a*3 + 1 }},
		{"pow(a, 2) > a*a - 1 && pow(a, 2) == a*a", func(_, _ int64) int64 { return 1 }},
		{"b > 0 ? pow(a, b) - 1 : 7", func(a, b int64) int64 { return either(b > 0, plus(power(a, b), -1), 7) }},
		{"min(pow(abs(a), b), 1000)", func(a, b int64) int64 { return min(nearestInt64(power(max(a, -a), b)), 1000) }},
		{"div(pow(a, 2), 2)", func(a, _ int64) int64 { return a * a / 2 }},
		{"exp10(b)", func(_, b int64) int64 { return nearestInt64(power(10, b)) }},
		{"1001 * pow(2, -abs(b))", func(_, b int64) int64 { return 1001 >> max(b, -b) }},
		{"(int)pow(a, 2)", func(a, _ int64) int64 { return min(a*a, math.MaxInt32) }},
	}
	checkFormulas(t, bases, exponents, formulas)
	// The first five are exact beside a float32 too.
	zeros := formula[int64, int64, int64]{"zeros", func(_, _ int64) int64 { return 0 }}
	checkFormulas(t, bases, exponents, append(formulas[:5:5], zeros))

	rt, squares, large := ocltest.Default(t), make([]int, 2), []uint64{0}
	ocltest.Check(t, Eval(rt, squares, "pow(k, 2)", Vars{"k": []int32{39, 123456789}}))
	ocltest.WantEqual(t, squares, []int{1521, 15241578750190521})
	ocltest.Check(t, Eval(rt, large, "pow(3, n)", Vars{"n": 40}))
	ocltest.WantEqual(t, large, []uint64{12157665459056928801})
	inverses := ocltest.Must(Sum[float64](rt, Expr("pow(k, -1)", Vars{"k": []int32{2, 4}})))(t)
	wantClose(t, "1/2 + 1/4", inverses, 0.75, 1e-6)
}

func checkRoundedOnce[T int32 | int64 | uint32 | uint64, R float32 | float64](t *testing.T, values []T) {
	rounded := func(n *big.Int) R {
		single, _ := new(big.Float).SetInt(n).Float32()
		double, _ := n.Float64()
		_, isSingle := any(R(0)).(float32)
		return either(isSingle, R(single), R(double))
	}
	difference := func(a, b T) *big.Int { return new(big.Int).Sub(toBig(a), toBig(b)) }
	checkFormulas(t, values, values, []formula[T, T, R]{
		{"a - b", func(a, b T) R { return rounded(difference(a, b)) }},
		{"a + b", func(a, b T) R { return rounded(new(big.Int).Add(toBig(a), toBig(b))) }},
		{"-b + a", func(a, b T) R { return rounded(difference(a, b)) }},
		{"a + 1 - a", func(_, _ T) R { return 1 }},
		{"(a - b) / 4", func(a, b T) R { return rounded(difference(a, b)) / 4 }},
		{"abs(a - b)", func(a, b T) R { return rounded(difference(max(a, b), min(a, b))) }},
		{"max(a, b) - b", func(a, b T) R { return rounded(difference(max(a, b), b)) }},
		{"(a - b) * 1024", func(a, b T) R { return rounded(difference(a, b)) * 1024 }},
		{"min(a, b)", func(a, b T) R { return R(min(a, b)) }},
		{"a * 3 - (a - 1) * 3", func(_, _ T) R { return 3 }},
		{"a + 60 > b", func(a, b T) R { return oneIf[R](difference(b, a).Cmp(toBig(60)) < 0) }},
		{"(a > b ? a + 1 : b - 1) - b", func(a, b T) R {
			return either(a > b, rounded(new(big.Int).Add(difference(a, b), toBig(1))), -1)
		}},
	})
}

func TestSumsOfIntegersAreRoundedOnce(t *testing.T) {
	const seconds, nanoseconds = 1_700_000_000, 1_700_000_000_123_456_789
	checkRoundedOnce[int32, float32](t, append([]int32{seconds, seconds + 60}, extremeInt32s...))
	checkRoundedOnce[int64, float32](t, []int64{seconds, seconds + 60, nanoseconds, nanoseconds + 60, -1, math.MinInt64, math.MaxInt64})
	const tie = 1<<60 + 1<<36 // halfway between two float32s, so that its lowest bit decides the rounding
	checkRoundedOnce[int64, float32](t, []int64{0, 1, -1, tie, -tie, 1<<48 + 1<<24, -1 << 48})
	ocltest.Widest(checkRoundedOnce[uint64, float64], checkRoundedOnce[uint64, float32])(t,
		[]uint64{0, 60, nanoseconds, nanoseconds + 59, math.MaxUint64 - 1, math.MaxUint64})

	id := []int64{1<<40 + 1, math.MaxInt64}
	ocltest.Check(t, Eval(ocltest.Default(t), id, "x > 0 ? id + 1 : -1", Vars{"x": []float32{1, 1}, "id": id}))
	ocltest.WantEqual(t, id, []int64{1<<40 + 2, math.MaxInt64})
}

func TestShiftsAndConstantsLoseNoBits(t *testing.T) {
	checkFormulas(t, extremeInt32s, []int64{0, 1, 30, 31, 32, 40, 63, 64, 100}, []formula[int32, int64, int64]{
		{"1 << b", func(_ int32, b int64) int64 { return 1 << b }},
		{"(1 << (int)b) - 1", func(_ int32, b int64) int64 { return 1<<b - 1 }},
		{"~0 << b", func(_ int32, b int64) int64 { return -1 << b }},
		{"(a > 0) << b", func(a int32, b int64) int64 { return oneIf[int64](a > 0) << b }},
		{"(1 << 40) + (1 << 31) + 24*60*60*1000*1000", func(int32, int64) int64 { return 1<<40 + 1<<31 + 24*60*60*1000*1000 }},
		{"a << b", func(a int32, b int64) int64 { return int64(a << b) }},
		{"a >> b", func(a int32, b int64) int64 { return int64(a >> b) }},
		{"(uint)a >> 32", func(int32, int64) int64 { return 0 }},
		{"(long)a >> b", func(a int32, b int64) int64 { return int64(a) >> b }},
		{"as_int(as_float(a ^ 1 << 31))", func(a int32, _ int64) int64 { return int64(a ^ math.MinInt32) }},
		{"popcount(a ^ 1 << (b & 31))", func(a int32, b int64) int64 { return int64(bits.OnesCount32(uint32(a) ^ 1<<(b&31))) }},
	})
	got := []float32{0}
	ocltest.Check(t, Eval(ocltest.Default(t), got, "1 << k", Vars{"k": 40}))
	ocltest.WantEqual(t, got, []float32{1 << 40})
}

func TestNumPyHabitsAreRightOrRefused(t *testing.T) {
	rt, k, got := ocltest.Default(t), []int32{7, 20, -7}, make([]int32, 3)
	ocltest.Check(t, Eval(rt, got, "k // n", Vars{"k": k}))
	ocltest.WantEqual(t, got, k)
	ocltest.WantError(t, Eval(rt, got, "k // n", Vars{"k": k, "n": 3}), "at character 3", "div(k, 3)")
	ocltest.Check(t, Eval(rt, got, "div(k, n) // rounded down", Vars{"k": k, "n": 3}))
	ocltest.WantEqual(t, got, []int32{2, 6, -3})

	_, err := Filter(rt, got, k, Expr("0 < k < 10", Vars{"k": k}))
	ocltest.WantError(t, err, "&&")
	_, err = Filter(rt, got, k, Expr("~(k > 0)", Vars{"k": k}))
	ocltest.WantError(t, err, "write !")
	n := ocltest.Must(Filter(rt, got, k, Expr("(k > 0) & ~(k > 10)", Vars{"k": k})))(t)
	ocltest.WantEqual(t, got[:n], []int32{7})

	ocltest.Check(t, Eval(rt, got, "~on", Vars{"on": int32(1)}))
	ocltest.WantEqual(t, got, []int32{-2, -2, -2})
	ocltest.WantError(t, Eval(rt, got, "~on", Vars{"on": true}), "write !") // though that code has just run
}
