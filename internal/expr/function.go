package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/spec"
)

// A class says how a function is typed.
type class uint8

const (
	floats   class = iota // of floats, to which integers are converted
	singles               // of float alone
	tests                 // of floats, giving 0 or 1
	scaled                // of a float and an int
	exponent              // of a float, giving an int
	integers              // of integers
	numbers               // of either
	selects
)

type function struct {
	class class
	arity int
}

// functions are OpenCL C's built-in functions of numbers.
var functions = func() map[string]function {
	all := map[string]function{}
	for f, names := range map[function]string{
		{floats, 1}: `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp exp10
			exp2 expm1 fabs floor lgamma log log10 log1p log2 logb radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh
			tanpi tgamma trunc`,
		{floats, 2}: "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step",
		{floats, 3}: "fma mad mix smoothstep",
		{singles, 1}: `native_cos native_exp native_exp10 native_exp2 native_log native_log10 native_log2 native_recip
			native_rsqrt native_sin native_sqrt native_tan half_cos half_exp half_exp10 half_exp2 half_log half_log10 half_log2
			half_recip half_rsqrt half_sin half_sqrt half_tan`,
		{singles, 2}: "native_divide native_powr half_divide half_powr",
		{tests, 1}:   "isfinite isinf isnan isnormal signbit",
		{tests, 2}: `isequal isgreater isgreaterequal isless islessequal islessgreater isnotequal isordered
			isunordered`,
		{scaled, 2}:   "ldexp pown rootn",
		{exponent, 1}: "ilogb",
		{integers, 1}: "clz popcount",
		{integers, 2}: "abs_diff add_sat hadd mul_hi rhadd rotate sub_sat",
		{integers, 3}: "bitselect mad_hi mad_sat",
		{numbers, 1}:  "abs",
		{numbers, 2}:  "max min",
		{numbers, 3}:  "clamp",
		{selects, 3}:  "select",
	} {
		for _, name := range strings.Fields(names) {
			all[name] = f
		}
	}
	return all
}()

var conversionPattern = regexp.MustCompile(
	`^(?:as_(u?int|u?long|float|double)|convert_(?:(u?(?:char|short|int|long))(_sat)?|(float|double))(_rt[eznp])?)$`)

func (e *emitter) call(n *node, whole bool) value {
	f, known := functions[n.text]
	conversion := conversionPattern.FindStringSubmatch(n.text)
	if conversion != nil {
		f, known = function{arity: 1}, true
	}
	switch {
	case !known:
		return e.fail(n.token, "unknown function %v; use one of OpenCL C's for numbers, such as exp, pow, fabs or min", n.token)
	case len(n.args) != f.arity:
		return e.fail(n.token, "%s takes %d argument(s), and is given %d", n.text, f.arity, len(n.args))
	case conversion != nil:
		return e.conversion(n, conversion)
	}
	args := make([]value, f.arity)
	for i := range args {
		if f.class == integers || f.class == scaled && i == 1 {
			args[i] = e.integer(n, i)
		} else {
			args[i] = e.value(n.args[i], whole && (f.class == numbers || f.class == selects))
		}
	}
	return e.apply(n.text, f.class, args)
}

func (e *emitter) apply(name string, c class, args []value) value {
	switch c {
	case integers, numbers:
		return e.applyToNumbers(name, args)
	case selects:
		return e.either(e.truth(args[2]), args[1], args[0])
	case singles:
		for i := range args {
			args[i] = e.convert(args[i], spec.Float32)
		}
		return e.let(spec.Float32, "%s", invoke(name, args))
	case scaled:
		k, v := e.unify(e.floating(), args[0])
		return e.library(k, name, append(v, e.convert(args[1], spec.Int32)))
	}
	k, args := e.unify(e.floating(), args...)
	switch {
	case c == tests:
		return e.boolean(invoke(name, args))
	case c == exponent:
		k = spec.Int32
	case name == "step": // Intel's treats NaN in a vector otherwise than alone
		return e.choose(k, e.compare(args[1], "<", args[0]), e.constant(k, "0"), e.constant(k, "1"))
	case (name == "sin" || name == "cos" || name == "tan") && k == spec.Float32 && e.lanes > 1:
		return e.periodic(name, args[0])
	}
	return e.library(k, name, args)
}

// halved are the functions whose double8 forms PoCL 3.1 gets wrong on a CPU with AVX-512: pow(-1, -1) is -2, and fmod may
// take minutes. Their double4 forms are right.
var halved = strings.Fields("fmod pow pown powr remainder rootn")

// library emits a call of a function of floats.
func (e *emitter) library(k spec.Kind, name string, args []value) value {
	const most = 4
	if k != spec.Float64 || e.lanes <= most || !slices.Contains(halved, name) {
		return e.let(k, "%s", invoke(name, args))
	}
	var parts []string
	for lane := 0; lane < e.lanes; lane += most {
		part := slices.Clone(args)
		for i := range part {
			part[i].text += fmt.Sprintf(".s%x%x%x%x", lane, lane+1, lane+2, lane+3)
		}
		parts = append(parts, invoke(name, part))
	}
	return e.let(k, "(%s)(%s)", e.typeName(k), strings.Join(parts, ", "))
}

// applyToNumbers gives floats the functions that are defined for NaN and infinities, which min and max are not.
func (e *emitter) applyToNumbers(name string, args []value) value {
	k, args := e.unify(spec.Int32, args...)
	switch {
	case name == "clamp":
		return e.applyToNumbers("min", []value{e.applyToNumbers("max", args[:2]), args[2]})
	case k.IsFloat():
		return e.let(k, "%s", invoke("f"+name, args))
	}
	// OpenCL C's abs is unsigned, which would make abs(k) - 5 huge. C's is not.
	return e.let(k, "as_%s(%s)", e.typeName(k), invoke(name, args))
}

// periodic emits sin, cos or tan for a vector of floats. If one lane is 2^23 or more, PoCL reduces them all by a method
// that is wrong for small ones: sin(1e-5) is 0.01. So large and small lanes are never passed together.
func (e *emitter) periodic(name string, x value) value {
	const k = spec.Float32
	zero, limit := e.constant(k, "0").text, e.constant(k, "0x1p23f").text
	small := e.let(spec.Int32, "fabs(%s) < %s", x.text, limit).text
	ofLarge := e.let(k, "all(%s) ? %s : %s(select(%s, %s, %[1]s))", small, zero, name, x.text, limit)
	return e.let(k, "select(%s, %s(select(%s, %s, %s)), %[5]s)", ofLarge.text, name, zero, x.text, small)
}

func invoke(name string, args []value) string {
	texts := make([]string, len(args))
	for i, a := range args {
		texts[i] = a.text
	}
	return fmt.Sprintf("%s(%s)", name, strings.Join(texts, ", "))
}

// conversion emits an as_ or a convert_ function, given the parts of its name.
func (e *emitter) conversion(n *node, parts []string) value {
	reinterprets := parts[1] != ""
	k := e.available(n.token, castKinds[parts[1]+parts[2]+parts[4]])
	v := e.value(n.args[0], reinterprets)
	v = e.convert(v, v.kind)
	switch {
	case !reinterprets:
		return e.promote(e.let(k, "convert_%s%s%s(%s)", e.typeName(k), parts[3], parts[5], v.text))
	case Mask(k) != Mask(v.kind):
		return e.fail(n.token, "%s is given a %v, which has another size", n.text, v.kind)
	}
	return e.let(k, "as_%s(%s)", e.typeName(k), v.text)
}
