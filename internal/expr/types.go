package expr

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

var castKinds = map[string]spec.Kind{
	"bool": spec.Bool, "char": spec.Int8, "uchar": spec.Uint8, "short": spec.Int16, "ushort": spec.Uint16,
	"int": spec.Int32, "uint": spec.Uint32, "long": spec.Int64, "ulong": spec.Uint64,
	"float": spec.Float32, "double": spec.Float64,
	"unsigned": spec.Uint32, "unsigned char": spec.Uint8, "unsigned short": spec.Uint16,
	"unsigned int": spec.Uint32, "unsigned long": spec.Uint64,
}

// rank orders the types as C's usual arithmetic conversions do.
var rank = map[spec.Kind]int{spec.Int32: 1, spec.Uint32: 2, spec.Int64: 3, spec.Uint64: 4, spec.Float32: 5, spec.Float64: 6}

// Common returns the type in which C computes with an a and a b.
func Common(a, b spec.Kind) spec.Kind {
	if rank[a] >= rank[b] {
		return a
	}
	return b
}

// Promoted returns the type that a variable stored as k has in Setting.Vars: an int for an integer of 8 or 16 bits, as in C.
func Promoted(k spec.Kind) spec.Kind {
	if k == spec.Bool {
		return k
	}
	return Common(spec.Int32, k)
}

// Mask returns the signed integer type of k's size. Comparing vectors of k gives that type, and select takes it.
func Mask(k spec.Kind) spec.Kind {
	if k == spec.Int64 || k == spec.Uint64 || k == spec.Float64 {
		return spec.Int64
	}
	return spec.Int32
}

func isSigned(k spec.Kind) bool { return k == spec.Int32 || k == spec.Int64 }

// TypeName returns OpenCL C's name for a vector of k with the given number of lanes, or for k itself if that is 1.
func TypeName(k spec.Kind, lanes int) string {
	if lanes == 1 {
		return k.String()
	}
	return k.String() + strconv.Itoa(lanes)
}

// mathConstants are treated as floating literals: they are rounded to the type in which they are used.
var mathConstants = map[string]float64{
	"M_E": math.E, "M_LOG2E": math.Log2E, "M_LOG10E": math.Log10E, "M_LN2": math.Ln2, "M_LN10": math.Ln10,
	"M_PI": math.Pi, "M_PI_2": math.Pi / 2, "M_PI_4": math.Pi / 4, "M_1_PI": 1 / math.Pi, "M_2_PI": 2 / math.Pi,
	"M_2_SQRTPI": 2 / math.SqrtPi, "M_SQRT2": math.Sqrt2, "M_SQRT1_2": 1 / math.Sqrt2,
}

// constants has the types of OpenCL C's other named constants.
var constants = map[string]spec.Kind{
	"true": spec.Int32, "false": spec.Int32,
	"INT_MIN": spec.Int32, "INT_MAX": spec.Int32, "UINT_MAX": spec.Uint32,
	"LONG_MIN": spec.Int64, "LONG_MAX": spec.Int64, "ULONG_MAX": spec.Uint64,
	"NAN": spec.Float32, "INFINITY": spec.Float32, "MAXFLOAT": spec.Float32, "HUGE_VALF": spec.Float32,
	"FLT_MIN": spec.Float32, "FLT_MAX": spec.Float32, "FLT_EPSILON": spec.Float32,
	"HUGE_VAL": spec.Float64, "DBL_MIN": spec.Float64, "DBL_MAX": spec.Float64, "DBL_EPSILON": spec.Float64,
}

var (
	integerPattern = regexp.MustCompile(`^(0x[\da-f]+|\d+)(u?l?|lu)$`)
	realPattern    = regexp.MustCompile(`^((?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+|0x[\da-f.]+p[-+]?\d+)(f?)$`)
)

// integerLiteral returns the value of digits, and the first type that C would try in which it fits.
func integerLiteral(digits, suffix string) (uint64, spec.Kind, error) {
	x, err := strconv.ParseUint(digits, 0, 64)
	unsigned, long, decimal := strings.Contains(suffix, "u"), strings.Contains(suffix, "l"), digits[0] != '0'
	switch {
	case x <= math.MaxInt32 && !unsigned && !long:
		return x, spec.Int32, err
	case x <= math.MaxUint32 && !long && (unsigned || !decimal):
		return x, spec.Uint32, err
	case x <= math.MaxInt64 && !unsigned:
		return x, spec.Int64, err
	}
	return x, spec.Uint64, err
}

// floatLiteral returns x as a hexadecimal literal of type k, which the compiler reads without rounding.
func floatLiteral(x float64, k spec.Kind) string {
	if k == spec.Float32 {
		return fmt.Sprintf("%xf", float32(x))
	}
	return fmt.Sprintf("%x", x)
}
