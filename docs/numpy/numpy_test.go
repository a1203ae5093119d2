// Package numpy_test holds the table of idioms in scripts.md, and the Fourier transforms, against NumPy. It is apart from the
// manual's other tests, since those also run where there is no Python.
package numpy_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/num"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

type idiom struct{ name, numPy, script string }

func idioms(t *testing.T) (all []idiom) {
	_, table, _ := strings.Cut(string(ocltest.Must(os.ReadFile("../scripts.md"))(t)), "| Idiom | NumPy | Script |\n|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	row := regexp.MustCompile("^\\| (.+) \\| `(.+)` \\| `(.+)` \\|$")
	for line := range strings.SplitSeq(table, "\n") {
		m := row.FindStringSubmatch(line)
		if m == nil {
			t.Fatalf("%q is not a row of the table of idioms", line)
		}
		all = append(all, idiom{m[1], m[2], m[3]})
	}
	return all
}

// An array is one of NumPy's. Kind is that of its dtype.
type array struct {
	Kind       string
	Shape      []int
	Real, Imag []float64
}

// evaluate runs testdata/evaluate.py with Debian's Python, which is the one that has python3-numpy, or with $PYTHON.
func evaluate(t *testing.T, all []idiom) (inputs map[string]array, results []array) {
	cmd := exec.Command(cmp.Or(os.Getenv("PYTHON"), "/usr/bin/python3"), "testdata/evaluate.py")
	for _, i := range all {
		cmd.Args = append(cmd.Args, i.numPy)
	}
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v (this test needs python3-numpy, or $PYTHON set to a Python with NumPy)", err)
	}
	ocltest.Check(t, json.Unmarshal(out, &struct{ Inputs, Results any }{&inputs, &results}))
	return inputs, results
}

// zeros returns a slice of a's length and kind, which any device can compute with.
func (a array) zeros() reflect.Value {
	slice := reflect.TypeOf(map[string]any{"f": []float32{}, "i": []int{}, "b": []bool{}, "c": []complex64{}}[a.Kind])
	return reflect.MakeSlice(slice, len(a.Real), len(a.Real))
}

func (a array) variable() num.Shaped {
	data := a.zeros()
	for i, re := range a.Real {
		if element := data.Index(i); element.CanComplex() {
			element.SetComplex(complex(re, a.Imag[i]))
		} else {
			element.Set(reflect.ValueOf(re).Convert(element.Type()))
		}
	}
	return num.Shape(data.Interface(), a.Shape...)
}

func (a array) isNear(got reflect.Value) bool {
	for i, want := range a.Real {
		value := 0.0
		if element := got.Index(i); element.Kind() != reflect.Bool {
			value = element.Convert(reflect.TypeFor[float64]()).Float()
		} else if element.Bool() {
			value = 1
		}
		if !(math.Abs(value-want) <= 1e-5*(1+math.Abs(want))) {
			return false
		}
	}
	return true
}

// The rows run as one script, since each script is a build. Each row's y and its temporary m get the row's number.
func TestIdioms(t *testing.T) {
	all, vars := idioms(t), num.Vars{}
	inputs, results := evaluate(t, all)
	for name, a := range inputs {
		vars[name] = a.variable()
	}
	var lines []string
	var outputs []reflect.Value
	own := regexp.MustCompile(`\b[ym]\b`)
	for n, i := range all {
		lines, outputs = append(lines, own.ReplaceAllString(i.script, fmt.Sprint("${0}_", n))), append(outputs, results[n].zeros())
		vars[fmt.Sprint("y_", n)] = num.Shape(outputs[n].Interface(), results[n].Shape...)
	}
	ocltest.Check(t, num.Do(t.Context(), ocltest.Default(t), strings.Join(lines, "\n"), vars))
	for n, i := range all {
		if !results[n].isNear(outputs[n]) {
			t.Errorf("%s: %s gives\n%v\nand %s gives\n%v", i.name, i.script, outputs[n], i.numPy, results[n].Real)
		}
	}
}
