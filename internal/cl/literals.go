package cl

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// clvk builds every source with -cl-single-precision-constant, so that 0.1 has 24 bits even where it is used as a double.
// For such a driver, the literals of a source that works in doubles are written in another way.

var (
	doubleType = regexp.MustCompile(`\bdouble\d*\b`)
	// literalToken matches a number, and whatever could have the look of one within it: a comment, a string or a name.
	literalToken = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[A-Za-z_]\w*|\.?\d([eEpP][-+]|[\w.])*`)
	// doubleLiteral matches the numbers that have the type double.
	doubleLiteral = regexp.MustCompile(`^(?i:0x[\da-f.]+p[-+]?\d+|(\d+\.\d*|\.\d+)(e[-+]?\d+)?|\d+e[-+]?\d+)$`)
)

// doubleMacros are the literals in the compiler's own header.
var doubleMacros = []struct {
	name  string
	value float64
}{
	{"M_E", math.E}, {"M_LOG2E", math.Log2E}, {"M_LOG10E", math.Log10E}, {"M_LN2", math.Ln2}, {"M_LN10", math.Ln10},
	{"M_PI", math.Pi}, {"M_PI_2", math.Pi / 2}, {"M_PI_4", math.Pi / 4}, {"M_1_PI", 1 / math.Pi}, {"M_2_PI", 2 / math.Pi},
	{"M_2_SQRTPI", 2 / math.SqrtPi}, {"M_SQRT2", math.Sqrt2}, {"M_SQRT1_2", 1 / math.Sqrt2},
	{"DBL_MIN", 0x1p-1022}, {"DBL_MAX", math.MaxFloat64}, {"DBL_EPSILON", 0x1p-52},
}

// needsExactDoubles reports whether a build means its literals as doubles, and has any use for that.
func needsExactDoubles(source, options string) bool {
	return doubleType.MatchString(source) && !strings.Contains(options, "-cl-single-precision-constant")
}

// withExactDoubles returns source with no literal of type double. Its lines keep their numbers.
func withExactDoubles(source string) string {
	var text strings.Builder
	for _, macro := range doubleMacros {
		fmt.Fprintf(&text, "#undef %s\n#define %[1]s %s\n", macro.name, exactDouble(macro.value))
	}
	return text.String() + "#line 1\n" + literalToken.ReplaceAllStringFunc(source, func(token string) string {
		if x, err := strconv.ParseFloat(token, 64); err == nil && doubleLiteral.MatchString(token) {
			return exactDouble(x)
		}
		return token
	})
}

// exactDouble writes x as an integer times powers of two that a float can hold. That is a constant expression, as
// as_double of its bits would not be.
func exactDouble(x float64) string {
	fraction, exponent := math.Frexp(x)
	text := fmt.Sprintf("((double)%dL", int64(fraction*(1<<53)))
	for exponent -= 53; exponent != 0; {
		step := min(max(exponent, -120), 120)
		text += fmt.Sprintf(" * 0x1p%df", step)
		exponent -= step
	}
	return text + ")"
}
