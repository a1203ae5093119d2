package script_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

func TestMistakesAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	rt, canary := ocltest.Default(t), []float32{1}
	var unsized []float32
	s := float32(0)
	vars := num.Vars{
		"canary": canary, "x": num.Matrix(make([]float32, 12), 3, 4), "y": make([]float32, 12), "v": make([]float32, 4), "w": make([]float32, 3),
		"id": make([]int32, 3), "z": make([]complex64, 3), "s": &s, "n": 5, "none": []float32{}, "unsized": &unsized, "huge": 1e300,
		"text": "a", "bad": num.Shape(canary, 2, 1), "deep": num.Shape(canary, 1, 1, 1, 1, 1, 1, 1), "long": 1, "nothing": (*int)(nil),
		"rows": [][]float32{canary}, "dense": mat.Dense{},
	}
	for code, want := range map[string]string{
		"y[r,c] = x[r,c] + v[r]":                 `line 2, column 21, in "y[r,c] = x[r,c] + v[r]": r runs over axis 0 of x, which has 3 elements (x is 3×4), and over axis 0 of v`,
		"w[r] = x[r,c]":                          "nothing is summed by implication: write sum[c]",
		"w[r] = x[r]":                            "x is 3×4, and is given 1 subscript",
		"w[r] = y[r,0]":                          "give it a shape",
		"w[r] = v":                               "no subscripts, in a statement that has indices",
		"w = v":                                  "w has 3 elements and v has 4",
		"w[0] = v":                               "w[0] is one number, and the value has 4 elements",
		"w[w > 0] = 0":                           "selects no elements",
		"s = std(v)":                             "write sqrt(var(x))",
		"s = nanmean(v)":                         "sum(!isnan(x))",
		"v = clip(v, 0, 1)":                      "write clamp(x, lo, hi)",
		"v = pi * v":                             "write M_PI",
		"w = mean(x, axis=1)":                    "as in mean[r](x[r,c])",
		"w = x.mean(1)":                          "there are no methods",
		"none = v":                               "as in &none",
		"v = rows":                               "slices.Concat",
		"dense = x":                              "put & before it",
		"z = z * 2i":                             "complex(0, 2)",
		"v[(long)(n/2*2) - 1] = 1":               "reaches 4",
		"v[k] = k > 0 ? cumsum[k](v[k-1]) : 0":   "reaches -1",
		"v[r] = sum[k in 0:r](w[k+1])":           "reaches 3",
		"w[r] = sum[k in 0:cumsum[r](id[r])](1)": "cannot have a cumsum",
		"s = v":                                  "reduce them",
		"w[r] = n[r]":                            "takes no subscripts",
		"w[r] = v(r)":                            "square brackets",
		"v[r,c] = x[r,c]":                        "v has 4 elements, and is written as 3×4",
		"v[k] = v[k-1]":                          "(k - 1) reaches -1, which is outside axis 0 of v",
		"v[k in 0:n] = 1":                        "reaches 4",
		"w[r] = v[2*r] + none[0]":                "reaches 4",
		"w[r] = none[wrap(r)]":                   "outside axis 0 of none",
		"v[k] = k > 0 ? v[k-2] : 0":              "reaches -1",
		"v[k] = w[k*k % 5]":                      "reaches 4",
		"w[r] = v[w[r]]":                         "must be an integer",
		"w[r] = v[w[r] > 0]":                     "selects no elements",
		"w[r] = wrap(r)":                         "must stand in one",
		"w[r] = r/2":                             "as in 1.0/2; to round down, use div",
		"w = w * (1/2)":                          "as in 1.0/2",
		"w = w // n":                             "use div",
		"s = sum[k](k)":                          "give it a range",
		"s = sum[v](w[v])":                       "v is a variable, and so cannot be an index",
		"s = sum(2)":                             "name the indices",
		"s = median[k](v[k])":                    "not a reduction",
		"s = min(none)":                          "too few elements: min needs at least 1",
		"s = var(canary)":                        "var needs at least 2",
		"s = sum[k](cumsum[k](v[k]))":            "one index of its statement",
		"y[r,c in 0:r] = x[r,c]":                 "write a choice",
		"w = dim(x, 2)":                          "x has 2 axes",
		"w = z":                                  "take its real, imag or abs",
		"z = sqrt(z)":                            "sqrt does not take complex numbers",
		"t = 1":                                  "write := for a temporary",
		"w := 1":                                 "write = to set w",
		"t := 1; t := 2":                         "defined already",
		"t := w; t += 1":                         "cannot change",
		"t[k in 1:3] := w[k]":                    "runs from 0",
		"n = 1":                                  "pass a pointer",
		"w = unsized; unsized = w":               "read before a statement has given it a size",
		"unsized = w; w = m":                     `unknown name "m"`,
		"unsized = w * huge":                     "huge is 1e+300, which is too large for float32",
		"w = text":                               "text (string): it is not an array",
		"w = nothing":                            "the pointer is nil",
		"w = bad":                                "bad is 2×1, and its data has 1 elements",
		"w = deep":                               "at most 6",
		"w = 2 * long":                           "cannot be in Vars",
	} {
		err := num.Do(t.Context(), rt, "canary = 2\n"+code, vars)
		if ocltest.WantError(t, err, "num.Do: ", want); canary[0] != 1 || unsized != nil {
			t.Fatalf("%s has written %v and %v", code, canary, unsized)
		}
	}
}

func TestBadDataIsAnErrorThatEndsTheScript(t *testing.T) {
	const code = `
		picked[r] = use[r] ? x[at[r], 1] : 0
		least[r] = min[k in 0:end[r]](x[k, 0])
		later = 1
		total[key] += 1
		all = sum(big)`
	eachPose(t, func(t *testing.T, rt *oclrun.Runtime) {
		for _, c := range []struct {
			name  string
			value int
			want  string
		}{
			{"", 0, ""},
			{"at", 1 << 40, "line 2, column 26, in \"picked[r] = use[r] ? x[at[r], 1] : 0\": the subscript at[r] is 1099511627776, which is outside axis 0 of x"},
			{"end", math.MaxInt, "the range of k goes beyond"},
			{"end", 1 << 50, "the subscript k is 3, which is outside axis 0 of x, which has 3 elements (x is 3×2)"},
			{"end", 0, "min needs at least 1"},
			{"key", -1, "key is -1, which is outside axis 0 of total"},
			{"big", math.MaxInt, "does not fit in 64 bits"},
		} {
			const n = 37
			total, later, all := make([]float32, 2), make([]float32, n), 0
			vars := num.Vars{
				"x": num.Matrix([]float32{1, 2, 3, 4, 5, 6}, 3, 2), "use": grid.Tabulate(n, func(r int) bool { return r > 0 }),
				"picked": make([]float32, n), "least": make([]float32, n), "total": total, "later": later, "all": &all,
			}
			for _, name := range []string{"at", "end", "key", "big"} {
				values := slices.Repeat([]int{1}, n)
				if vars[name] = values; name == c.name {
					values[20] = c.value
				}
			}
			vars["at"].([]int)[0] = -5 // on the side that is not chosen
			switch err := num.Do(t.Context(), rt, code, vars); {
			case c.want == "":
				ocltest.Check(t, err)
				ocltest.WantEqual(t, append(total, float32(all)), []float32{0, n, n})
			case errors.Is(err, num.ErrEmpty) != (c.name == "end" && c.value == 0) || c.name != "big" && total[1] != 0 || later[0] != 0 && (c.name == "at" || c.name == "end"):
				t.Errorf("%+v gives %v, and the total %v", c, err, total)
			default:
				ocltest.WantError(t, err, c.want)
			}
		}
	})
}
