package probe

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
)

// usualMacros are those that every compiler defines, and that sources often test before defining them for themselves.
var usualMacros = strings.Fields("__clang__ NULL M_PI M_PI_F M_E MAXFLOAT INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON " +
	"DBL_MAX DBL_MIN DBL_EPSILON INT_MAX INT_MIN UINT_MAX")

var (
	versionNumber = regexp.MustCompile(`(\d)\.(\d)`)
	standardFlag  = regexp.MustCompile(`-cl-std=\S+`)
)

// predefined guesses the macros that a device's compiler defines, with their values in a condition.
func predefined(d *cl.Device, options string) map[string]int {
	macros := map[string]int{
		"__OPENCL_VERSION__": versionIn(d.Version), "__OPENCL_C_VERSION__": versionIn(standardFlag.FindString(options)),
		"CL_VERSION_1_0": 100, "CL_VERSION_1_1": 110, "CL_VERSION_1_2": 120, "CL_VERSION_2_0": 200, "CL_VERSION_3_0": 300,
	}
	for _, names := range [][]string{usualMacros, d.Extensions} {
		for _, name := range names {
			macros[name] = 1
		}
	}
	for name, defined := range map[string]bool{
		"__ENDIAN_LITTLE__": d.LittleEndian, "__IMAGE_SUPPORT__": d.Images,
		"__FAST_RELAXED_MATH__": strings.Contains(options, "-cl-fast-relaxed-math"),
	} {
		if defined {
			macros[name] = 1
		}
	}
	return macros
}

// versionIn returns 300 for a text with 3.0 in it. For one with no version it returns 120, the default standard.
func versionIn(text string) int {
	found := versionNumber.FindStringSubmatch(text)
	if found == nil {
		return 120
	}
	version, _ := strconv.Atoi(found[1] + found[2] + "0")
	return version
}
