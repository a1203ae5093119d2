package expr

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A class says which types a function takes and gives.
type class uint8

const (
	ofFloats      class = iota // takes floats, to which integers are converted
	ofSingles                  // takes only float, not double
	floatTest                  // takes floats, and gives 0 or 1
	ofFloatAndInt              // takes a float and an int
	floatToInt                 // takes a float, and gives an int
	ofIntegers                 // takes only integers
	ofNumbers                  // takes integers or floats, and gives the same
)

type function struct {
	class class
	arity int
}

// functions are OpenCL C's built-in functions of numbers, and div.
var functions = func() map[string]function {
	all := map[string]function{}
	for f, names := range map[function]string{
		{ofFloats, 1}: `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp exp10
			exp2 expm1 fabs floor lgamma log log10 log1p log2 logb radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh
			tanpi tgamma trunc`,
		{ofFloats, 2}: "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step",
		{ofFloats, 3}: "fma mad mix smoothstep",
		{ofSingles, 1}: `native_cos native_exp native_exp10 native_exp2 native_log native_log10 native_log2 native_recip
			native_rsqrt native_sin native_sqrt native_tan half_cos half_exp half_exp10 half_exp2 half_log half_log10 half_log2
			half_recip half_rsqrt half_sin half_sqrt half_tan`,
		{ofSingles, 2}: "native_divide native_powr half_divide half_powr",
		{floatTest, 1}: "isfinite isinf isnan isnormal signbit",
		{floatTest, 2}: `isequal isgreater isgreaterequal isless islessequal islessgreater isnotequal isordered
			isunordered`,
		{ofFloatAndInt, 2}: "ldexp pown rootn",
		{floatToInt, 1}:    "ilogb",
		{ofIntegers, 1}:    "clz popcount",
		{ofIntegers, 2}:    "abs_diff add_sat hadd mul_hi rhadd rotate sub_sat",
		{ofIntegers, 3}:    "bitselect mad_hi mad_sat",
		{ofNumbers, 1}:     "abs",
		{ofNumbers, 2}:     "div max min",
		{ofNumbers, 3}:     "clamp select",
	} {
		for _, name := range strings.Fields(names) {
			all[name] = f
		}
	}
	return all
}()

// TakesInteger reports whether argument i of the named function must be an integer.
func TakesInteger(function string, i int) bool {
	f, known := functions[function]
	return known && (f.class == ofIntegers || f.class == ofFloatAndInt && i == 1)
}

var conversionPattern = regexp.MustCompile(
	`^(?:as_(u?int|u?long|float|double)|convert_(?:(u?(?:char|short|int|long))(_sat)?|(float|double))(_rt[eznp])?)$`)

// remedies has what to write for some of NumPy's functions, and scriptRemedies has those that take a script.
var (
	remedies = map[string]string{
		"where": "write a choice as condition ? a : b", "clip": "write clamp(x, lo, hi)", "power": "write pow(x, y)",
		"maximum": "write max(x, y)", "minimum": "write min(x, y)",
		"median": "num.Quantile finds that", "quantile": "num.Quantile finds that", "sort": "num.Sort does that",
	}
	scriptRemedies = map[string]string{
		"std":     "write sqrt(var(x)), whose divisor is n-1, as with ddof=1",
		"dot":     "write sum(x * y)",
		"nansum":  "write sum(isnan(x) ? 0 : x)",
		"nanmean": "write sum(isnan(x) ? 0 : x) / sum(!isnan(x))",
		"sum":     "name the axis with an index, as in y[c] = sum[r](x[r,c])",
		"mean":    "name the axis with an index, as in y[c] = mean[r](x[r,c])",
	}
)

// checkCall returns the function that n calls, and whether that exists and has its arguments.
func (e *emitter) checkCall(n *Node) (function, bool) {
	f, known := functions[n.text]
	if conversionPattern.MatchString(n.text) {
		f, known = function{arity: 1}, true
	}
	remedy := remedies[n.text]
	if e.script {
		remedy = cmp.Or(scriptRemedies[n.text], remedy)
	}
	switch {
	case !known && remedy != "":
		e.fail(n.token, "there is no such function as %v; %s", n, remedy)
	case !known:
		e.fail(n.token, "unknown function %v; use one of OpenCL C's for numbers, such as exp, pow, fabs or min", n.token)
	case len(n.args) != f.arity:
		e.fail(n.token, "%s takes %d argument(s), and is given %d", n.text, f.arity, len(n.args))
	}
	return f, known && len(n.args) == f.arity
}

func (e *emitter) call(n *Node, wantInteger bool) value {
	f, ok := e.checkCall(n)
	if !ok {
		return e.integerConstant(spec.Int32, 0)
	}
	if conversion := conversionPattern.FindStringSubmatch(n.text); conversion != nil {
		return e.conversion(n, conversion)
	}
	args := make([]value, f.arity)
	for i := range args {
		switch {
		case f.class == ofIntegers:
			args[i] = e.narrow(e.integerOperand(n, e.value(n.args[i], true)))
		case f.class == ofFloatAndInt && i == 1:
			args[i] = e.integerOperand(n, e.value(n.args[i], true))
		default:
			args[i] = e.value(n.args[i], wantInteger && f.class == ofNumbers)
		}
	}
	switch f.class {
	case ofIntegers:
		return e.integerFunction(n.text, args)
	case ofNumbers:
		return e.numberFunction(n.text, args)
	}
	return e.withExactPower(e.floatFunction(n.text, f.class, slices.Clone(args)), n.text, args)
}

// comparisons has the operator that each function of this kind stands for.
var comparisons = map[string]string{
	"isequal": "==", "isnotequal": "!=", "isless": "<", "islessequal": "<=", "isgreater": ">", "isgreaterequal": ">=",
}

func (e *emitter) floatFunction(name string, c class, args []value) value {
	switch {
	case comparisons[name] != "":
		return e.compare(args[0], comparisons[name], args[1])
	case c == ofSingles:
		for i := range args {
			args[i] = e.convert(args[i], spec.Float32)
		}
		return e.let(spec.Float32, "%s", callText(name, args))
	case c == ofFloatAndInt:
		k, v := e.unify(e.floatKind(), args[0])
		return e.builtin(k, name, append(v, e.saturate(args[1], spec.Int32, "")))
	}
	squares := name == "pow" && args[1].isConstant(2)
	k, args := e.unify(e.floatKind(), args...)
	switch {
	case squares: // which is quicker than a driver's pow, and correctly rounded
		return e.let(k, "%s * %[1]s", args[0].text)
	case c == floatTest:
		return e.boolean(callText(name, args))
	case c == floatToInt:
		k = spec.Int32
	case name == "step": // Intel's step gives different results for NaN in a vector and in a scalar
		return e.choose(k, e.compare(args[1], "<", args[0]), e.constant(k, "0"), e.constant(k, "1"))
	case (name == "sin" || name == "cos" || name == "tan") && k == spec.Float32 && e.lanes > 1:
		return e.periodic(name, args[0])
	}
	return e.builtin(k, name, args)
}

// wrongAsDouble8 are the functions whose double8 forms PoCL 3.1 gets wrong on a CPU with AVX-512: pow(-1, -1) is -2, and
// fmod may take minutes. Their double4 forms are right.
var wrongAsDouble8 = strings.Fields("fmod pow pown powr remainder rootn")

// builtin emits a call of a function of floats, four lanes at a time where a driver needs that.
func (e *emitter) builtin(k spec.Kind, name string, args []value) value {
	const most = 4
	if k != spec.Float64 || e.lanes <= most || !slices.Contains(wrongAsDouble8, name) {
		return e.let(k, "%s", callText(name, args))
	}
	var parts []string
	for lane := 0; lane < e.lanes; lane += most {
		part := slices.Clone(args)
		for i := range part {
			part[i].text += fmt.Sprintf(".s%x%x%x%x", lane, lane+1, lane+2, lane+3)
		}
		parts = append(parts, callText(name, part))
	}
	return e.let(k, "(%s)(%s)", e.typeName(k), strings.Join(parts, ", "))
}

// integerFunction gives its result the type of the arguments, although OpenCL C's abs_diff is unsigned.
func (e *emitter) integerFunction(name string, args []value) value {
	k, args := e.unify(spec.Int32, args...)
	return e.let(k, "as_%s(%s)", e.typeName(k), callText(name, args))
}

func (e *emitter) numberFunction(name string, args []value) value {
	switch name {
	case "abs":
		return e.abs(args[0])
	case "div":
		return e.floorDivide(args[0], args[1])
	case "clamp":
		return e.extreme("min", e.extreme("max", args[0], args[1]), args[2])
	case "select":
		return e.conditional(e.truth(args[2]), args[1], args[0])
	}
	return e.extreme(name, args[0], args[1])
}

// periodic emits sin, cos or tan for a vector of floats. If one lane is 2^23 or more, PoCL reduces the range of all lanes
// by a method that is wrong for small ones: sin(1e-5) is 0.01. So large and small lanes go into separate calls.
func (e *emitter) periodic(name string, x value) value {
	const k = spec.Float32
	zero, limit := e.constant(k, "0").text, e.constant(k, "0x1p23f").text
	small := e.let(spec.Int32, "fabs(%s) < %s", x.text, limit).text
	ofLarge := e.let(k, "all(%s) ? %s : %s(select(%s, %s, %[1]s))", small, zero, name, x.text, limit)
	return e.let(k, "select(%s, %s(select(%s, %s, %s)), %[5]s)", ofLarge.text, name, zero, x.text, small)
}

func callText(name string, args []value) string {
	texts := make([]string, len(args))
	for i, a := range args {
		texts[i] = a.text
	}
	return fmt.Sprintf("%s(%s)", name, strings.Join(texts, ", "))
}

// conversion emits an as_ or a convert_ function. parts are the submatches of conversionPattern in its name.
func (e *emitter) conversion(n *Node, parts []string) value {
	reinterprets := parts[1] != ""
	k := e.available(n.token, castKinds[parts[1]+parts[2]+parts[4]])
	v := e.value(n.args[0], reinterprets)
	switch {
	case reinterprets:
		if v = e.narrow(v); Mask(k) != Mask(v.kind) {
			return e.fail(n.token, "%s is given a %v, which has another size", n.text, v.kind)
		}
		return e.let(k, "as_%s(%s)", e.typeName(k), v.text)
	case k.IsInteger() && v.exact != nil && parts[5] == "":
		return e.promote(e.convert(v, k))
	case k.IsInteger() && v.kind.IsFloat():
		return e.promote(e.saturate(e.convert(v, v.kind), k, parts[5]))
	}
	return e.promote(e.let(k, "convert_%s%s%s(%s)", e.typeName(k), parts[3], parts[5], e.convert(v, v.kind).text))
}
