package num

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// A formula is an expression in the arrays a and b, and the same in Go.
type formula[A, B, R Number] struct {
	code string
	want func(a A, b B) R
}

// checkPairs evaluates each formula on every pair of values, with a cast before it if there is one. The formulas share one
// expression, since a build takes longer than the rest of the test.
func checkPairs[A, B, R Number](t *testing.T, as []A, bs []B, formulas []formula[A, B, R], cast string, tolerance float64) {
	var code strings.Builder
	for k, f := range formulas {
		fmt.Fprintf(&code, "which == %d ? %s(%s) : ", k, cast, f.code)
	}
	// In this order, the neighbouring lanes of a vector differ in both values.
	n := len(as) * len(bs)
	a := grid.Tabulate(n, func(i int) A { return as[i%len(as)] })
	b := grid.Tabulate(n, func(i int) B { return bs[(i%len(as)+i/len(as))%len(bs)] })
	got := make([]R, n)
	for k, f := range formulas {
		// The array of zeros lets a formula bring float32 into an expression whose result is an integer.
		vars := Vars{"which": k, "a": a, "b": b, "zeros": make([]float32, n)}
		ocltest.Check(t, Eval(ocltest.Default(t), got, code.String()+"0", vars))
		for i := range got {
			if want := f.want(a[i], b[i]); !closeTo(got[i], want, tolerance) {
				t.Errorf("%s is %v at a = %v, b = %v; want %v", f.code, got[i], a[i], b[i], want)
				break
			}
		}
	}
}

// checkFormulas asks for exact results, from a CPU's vector code and from a GPU's scalar code. Each formula is cast to R, as
// storing it would do.
func checkFormulas[A, B, R Number](t *testing.T, as []A, bs []B, formulas []formula[A, B, R]) {
	casts := map[string]string{"int32": "(int)", "int64": "(long)", "float32": "(float)", "float64": "(double)"}
	ocltest.EachShape(t, func(t *testing.T) { checkPairs(t, as, bs, formulas, casts[fmt.Sprintf("%T", R(0))], 0) })
}
