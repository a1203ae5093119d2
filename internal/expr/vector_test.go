package expr

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/spec"
)

// calls returns a call of each function for floats, except those whose precision depends on the device.
func calls() (all []string) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		switch f := functions[name]; {
		case f.class == ofIntegers || f.class == ofSingles:
		case f.class == ofFloatAndInt:
			all = append(all, name+"(x, (int)y % 9)")
		case name == "smoothstep": // it is undefined unless the edges are in order
			all = append(all, name+"(-1, 2, fmax(x, -3))")
		default:
			all = append(all, name+"("+strings.Join([]string{"x", "y", "2"}[:f.arity], ", ")+")")
		}
	}
	return all
}

// allAtOnce returns a kernel that computes each of codes, with the given number of lanes.
func allAtOnce(t *testing.T, codes []string, kind spec.Kind, lanes int) string {
	var helpers, body strings.Builder
	for j, code := range codes {
		tree := ocltest.Must(Parse(code))(t)
		text, _, err := tree.Emit(Setting{map[string]spec.Kind{"x": kind, "y": kind}, kind, true}, lanes, kind)
		ocltest.Check(t, err)
		fmt.Fprintf(&helpers, "V f%d(V v0, V v1) {\n%s}\n", j, text)
		fmt.Fprintf(&body, "out[%d * n + k] = f%[1]d(x[k], y[k]);\n", j)
	}
	return fmt.Sprintf("#pragma clang diagnostic ignored \"-Weverything\"\n#define V %s\n%s"+
		"kernel __attribute__((reqd_work_group_size(1, 1, 1))) void all_at_once(global V *out, global const V *x, global const V *y) {\n"+
		"size_t k = get_global_id(0), n = get_global_size(0);\n%s}", TypeName(kind, lanes), &helpers, &body)
}

// mixedNumbers returns special, ordinary, tiny and huge numbers in random order.
func mixedNumbers[T float32 | float64](n int, seed uint64) []T {
	special := []float64{0, 1, -1, 2, 0.5, math.Inf(1), math.Inf(-1), math.NaN()}
	r, x := rand.New(rand.NewPCG(seed, 0)), make([]T, n)
	for i := range x {
		x[i] = T([]float64{
			special[r.IntN(len(special))], r.NormFloat64(), 30 * r.NormFloat64(), math.Ldexp(r.NormFloat64(), r.IntN(200)-100),
		}[r.IntN(4)])
	}
	return x
}

func TestVectorFunctionsAgreeWithScalarOnes(t *testing.T) {
	t.Run("float16", func(t *testing.T) { compareVectors[float32](t, spec.Float32, 16, 1e-5) })
	t.Run("double8", func(t *testing.T) { compareVectors[float64](t, spec.Float64, 8, 1e-13) })
}

func compareVectors[T float32 | float64](t *testing.T, kind spec.Kind, lanes int, tolerance float64) {
	codes, n := calls(), ocltest.Scale(1<<14, 32)
	x, y := mixedNumbers[T](n, 1), mixedNumbers[T](n, 2)
	scalar, vector := make([]T, n*len(codes)), make([]T, n*len(codes))
	ocltest.Check(t, oclrun.Run(allAtOnce(t, codes, kind, 1), n, scalar, x, y))
	ocltest.Check(t, oclrun.Run(allAtOnce(t, codes, kind, lanes), n/lanes, vector, x, y))
	for j, code := range codes {
		for i := range n {
			s, v := float64(scalar[j*n+i]), float64(vector[j*n+i])
			if s != v && (!math.IsNaN(s) || !math.IsNaN(v)) && !(math.Abs(s-v) <= tolerance*min(math.Abs(s), math.Abs(v))+1e-37) {
				t.Errorf("%v: %s at x = %v, y = %v is %v alone and %v in a vector", kind, code, x[i], y[i], s, v)
				break
			}
		}
	}
}
