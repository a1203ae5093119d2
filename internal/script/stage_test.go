package script

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/expr"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/spec"
)

var (
	cpu = Device{Units: 8, Memory: 16 << 30, Double: true}
	gpu = Device{GPU: true, Units: 128, Group: 256, LargestGroup: 1024, Memory: 16 << 30, Double: true}
)

// shapes gives arrays their dimensions. Those whose names begin with "id" hold ints, and the others floats.
type shapes map[string][]int

func (dims shapes) of(s *expr.Script) []Variable {
	vars := make([]Variable, len(s.Names))
	for i, name := range s.Names {
		if d, ok := dims[name]; ok {
			v := Variable{Class: Array, Kind: spec.Float32, Rank: len(d), Memory: i, Whole: true}
			if strings.HasPrefix(name, "id") {
				v.Kind = spec.Int32
			}
			copy(v.Dims[:], d)
			copy(v.Strides[:], rowMajor(d, 1))
			vars[i] = v
		}
	}
	return vars
}

func checkedScript(t *testing.T, code string, dims shapes, d Device) *program {
	s := ocltest.Must(expr.ParseScript(code))(t)
	return check(s, dims.of(s), nil, d)
}

func compiled(t *testing.T, code string, dims shapes, d Device) *Plan {
	s := ocltest.Must(expr.ParseScript(code))(t)
	return ocltest.Must(Compile(s, dims.of(s), nil, d))(t)
}

func lines(statements []statement) string { return join(statements, "\n", statement.String) }

func TestCheck(t *testing.T) {
	dims := shapes{"x": {3, 4}, "y": {3, 4}, "v": {4}, "w": {3}, "id": {3}, "s": {}}
	for code, want := range map[string]string{
		"y[r,c] += x[r,c] * v[c]":           "y[r,c] = (y[r,c] + (x[r,c] * v[c])) for r in 0:3, c in 0:4",
		"y = x - s":                         "y[i0,i1] = (x[i0,i1] - s) for i0 in 0:3, i1 in 0:4",
		"w[r] = sum[k in 1:dim(x,1)](v[k])": "w[r] = sum[k in 1:4](v[k]) for r in 0:3",
		"v[k] = w[wrap(k+1)]":               "v[k] = w[wrap((k + 1))] for k in 0:4",
		"v[id[r]] += w[r]":                  "v[checked(id[r])] += w[r] for r in 0:3",
		"n := len(v) - 1; v[k in 0:n] = 1":  "v[k] = 1 for k in 0:3",
		"v[k] = k > 0 ? v[k-1] : 0":         "check checked((k - 1)) for k in 0:4\nv[k] = ((k > 0) ? v[edge((k - 1))] : 0) for k in 0:4",
		"w[k in 2:2] = v[k+9]":              "",
	} {
		ocltest.WantText(t, lines(checkedScript(t, code, dims, cpu).statements), want)
	}
}

func TestInline(t *testing.T) {
	dims := shapes{"x": {3, 4}, "y": {3, 4}, "v": {4}, "w": {4}}
	for code, want := range map[string]string{
		"t[r,c] := x[r,c] * 2; u := v; y = t + 1": "y[rc] = ((x[rc] * 2) + 1) for rc in 0:12",
		"t := v * 2; w[k] = t[edge(k-1)]":         "w[i0] = (v[edge((i0 - 1))] * 2) for i0 in 0:4",
		"t := exp(v); w[k] = t[edge(k-1)]":        "t[i0] = exp(v[i0]) for i0 in 0:4\nw[i0] = t[edge((i0 - 1))] for i0 in 0:4",
		"t := v; v = w; w = t":                    "t[i0] = v[i0] for i0 in 0:4\nv[i0] = w[i0] for i0 in 0:4\nw[i0] = t[i0] for i0 in 0:4",
		"t := sum(x); v = t; w = t":               "t = sum[i0i1 in 0:12](x[i0i1])\nv[i0] = t for i0 in 0:4\nw[i0] = t for i0 in 0:4",
	} {
		ocltest.WantText(t, lines(checkedScript(t, code, dims, cpu).inline()), want)
	}
}

const (
	softmax     = "top[r] := max[c](x[r,c]); e[r,c] := exp(x[r,c] - top[r]); y[r,c] = e[r,c] / sum[k](e[r,k])"
	standardise = "m[c] := mean[r](x[r,c]); s[c] := sqrt(var[r](x[r,c])); y[r,c] = (x[r,c] - m[c]) / s[c]"
	nearest     = "id[p] = argmin[k](sum[d](pow(x[p,d] - centre[k,d], 2)))"
)

func matrices(rows, cols int) shapes { return shapes{"x": {rows, cols}, "y": {rows, cols}} }

// passes returns the number of kernels that read the array x.
func passes(kernels []*kernel) (n int) {
	for _, k := range kernels {
		if slices.ContainsFunc(find(opLoad, k.terms()...), func(load *term) bool { return load.array.name == "x" }) {
			n++
		}
	}
	return n
}

func TestLowerFusesAndStoresLittle(t *testing.T) {
	const n = 1 << 20
	for _, c := range []struct {
		code            string
		dims            shapes
		passes, scratch int // the most elements of scratch memory
	}{
		{softmax, matrices(8192, 8192), 1, 0},
		{softmax, matrices(n, 10), 1, 0},
		{softmax, matrices(3, 8*n), 3, n / 64},
		{standardise, matrices(8192, 8192), 2, 16 * n},
		{"d := log(x) + 1; a = erf(d); b = exp(-d*d); c = a * b", shapes{"x": {n}, "a": {n}, "b": {n}, "c": {n}}, 1, 0},
		{"a = sum(x); b = max(x)", shapes{"x": {n}, "a": {}, "b": {}}, 1, 1024},
		{nearest, shapes{"x": {n, 3}, "centre": {64, 3}, "id": {n}}, 1, 0},
		{nearest, shapes{"x": {n, 200}, "centre": {64, 200}, "id": {n}}, 1, 0},
		{"f[p,d] = sum[q](x[q,d] / sqrt(sum[e](pow(x[q,e] - x[p,e], 2))))", shapes{"x": {n, 3}, "f": {n, 3}}, 1, 0},
		{"d[p,q] := sum[e](x[p,e] * x[q,e]); id[p] = argmin[q](d[p,q]); f[p] = min[q](d[p,q])", shapes{"x": {n, 3}, "f": {n}, "id": {n}}, 1, 0},
		{"d[p,q] := x[p] - x[q]; x[p] = 0; f[p] = sum[q](d[p,q])", shapes{"x": {n}, "f": {n}}, 1, n},
		{"s = sum[a](sum[b](x[a] * x[b]))", shapes{"x": {n}, "s": {}}, 1, n + 1024},
	} {
		for _, d := range []Device{cpu, gpu} {
			p := checkedScript(t, c.code, c.dims, d)
			kernels, scratch := p.lower(p.inline()), 0
			for _, s := range p.plan(kernels).Scratch {
				scratch += s.Len
			}
			if passes(kernels) != c.passes || scratch > c.scratch {
				t.Errorf("%s for %v on %+v: %d passes over x, and %d elements of scratch memory", c.code, c.dims, d, passes(kernels), scratch)
			}
		}
	}
}

func TestLowerFindsProducts(t *testing.T) {
	dims := shapes{"a": {100, 200}, "b": {300, 200}, "y": {100, 300}, "v": {300}, "id": {100}}
	for code, want := range map[string]string{
		"y[r,c] = sum[k](a[r,k] * b[c,k])":           "1. y (line 1): the matrix product of 100×200 and 200×300\nscratch memory: 0 bytes",
		"y[r,c] = sum[k](b[c,k] * a[r,k]) + v[c]":    "1. partial results for y (line 1): the matrix product of 100×200 and 200×300",
		"t := 2*a; y[r,c] = sum[k](t[r,k] * b[c,k])": "2. y (line 1): the matrix product",
		"id[r] = argmax[c](sum[k](a[r,k] * b[c,k]))": "kernels: 1\n  1. id (line 1): 100 side by side",
		"y[r,c] = sum[k in 1:200](a[r,k] * b[c,k])":  "kernels: 1\n  1. y (line 1): 100×300 side by side",
	} {
		if got := compiled(t, code, dims, cpu).String(); !strings.Contains(got, want) {
			t.Errorf("%s gives\n%swithout %q", code, got, want)
		}
	}
}

func TestSchedule(t *testing.T) {
	for _, c := range []struct {
		code string
		dims shapes
		on   Device
		want schedule
	}{
		{softmax, matrices(8192, 8192), gpu, schedule{along: true, resident: true, lanes: 8, group: 1024, team: 1024, span: 1, rows: 1}},
		{softmax, matrices(8192, 100), gpu, schedule{along: true, resident: true, lanes: 4, group: 256, team: 32, span: 8, rows: 1}},
		{softmax, matrices(1<<20, 10), gpu, schedule{along: true, resident: true, lanes: 4, group: 256, team: 4, span: 64, rows: 1}},
		{softmax, matrices(8192, 8192), cpu, schedule{along: true, lanes: 16, group: 1, team: 1, span: 1, rows: 1}},
		{"y[r,c] = x[r,wrap(c+1)]", matrices(999, 100), gpu, schedule{lanes: 8, group: 256, team: 16, span: 128, rows: 16}},
		{"y[c] = sum[r](x[r,c])", shapes{"x": {65536, 1025}, "y": {1025}}, gpu, schedule{lanes: 4, group: 256, team: 32, span: 128, rows: 8}},
	} {
		p := checkedScript(t, c.code, c.dims, c.on)
		if got := c.on.schedule(p.lower(p.inline())[0]); got != c.want {
			t.Errorf("%s for %v on %+v has the schedule %+v, and should have %+v", c.code, c.dims, c.on, got, c.want)
		}
	}
}

func TestEmitKeepsBoundsOutOfTheInterior(t *testing.T) {
	source := compiled(t, "y[r,c] = x[r,wrap(c-1)] + x[r,mirror(c+1)]", matrices(50, 50), cpu).Source.Value()
	_, kernel, _ := strings.Cut(source, "kernel __attribute__")
	interior, edges, _ := strings.Cut(kernel, "else {")
	if strings.Count(interior, "vload16") != 2 || strings.Contains(interior, "wrap") || !strings.Contains(edges, "mirror") {
		t.Error(kernel)
	}
}

func TestNewSizesGiveFewSources(t *testing.T) {
	for _, code := range []string{softmax, standardise, "y[r,c] = x[r,c] - x[edge(r-1),wrap(c+1)]", "y = x * x"} {
		for _, d := range []Device{cpu, gpu} {
			sources := map[string]bool{}
			for n := 2; n < 20_000; n += 1 + n/3 {
				for _, dims := range []shapes{matrices(n, 100), matrices(100, n), matrices(n, n)} {
					sources[compiled(t, code, dims, d).Source.Value()] = true
				}
			}
			if len(sources) > either(d.GPU, 40, 16) { // a GPU's teams are constants
				t.Errorf("%s has %d sources on %+v", code, len(sources), d)
			}
		}
	}
}

func TestLimitsAreRefusedWithBoundedWork(t *testing.T) {
	var doubling strings.Builder
	for i := range 200 {
		fmt.Fprintf(&doubling, "t%d[r,c] := t%d[c,r] + sum[k](t%[2]d[r,k] * t%[2]d[k,c])\n", i+1, i)
	}
	dims := shapes{"x": {2}, "s": {}, "t0": {3, 3}, "y": {3, 3}}
	for code, want := range map[string]string{
		"s = " + strings.Repeat("sum[k](x[k] + ", 13) + "0" + strings.Repeat(")", 13): "12 in use at once",
		"s = " + strings.Repeat("sum(x + ", 40) + "0" + strings.Repeat(")", 40):       "12 in use at once",
		"s = sum[a,b,c,d,e,f,g](1)":                      "at most 6 indices",
		"s = sum[a in 0:1<<31, b in 0:1<<31](1)":         "too many",
		"t[a in 0:1<<30, b in 0:1<<29] := 1; s = t[0,0]": "more than any device holds",
		strings.Repeat("s = 1\n", 4000):                  "split it up",
		"s = " + strings.Repeat("x[", 600) + "0":         "nested too deeply",
		doubling.String() + "y = t200":                   "",
	} {
		s, err := expr.ParseScript(code)
		if err == nil {
			_, err = Compile(s, dims.of(s), nil, gpu)
		}
		if want == "" {
			ocltest.Check(t, err)
		} else {
			ocltest.WantError(t, err, want)
		}
	}
}

// Any text compiles, or is refused in the script's own terms.
func FuzzCompile(f *testing.F) {
	for _, code := range []string{
		softmax, standardise, "v[id[r]] += cumsum[r](w[r]) // r", "s = argmax(x); y[r,c in 1:4] = c > 1 ? x[mirror(r-1),c-2] : len(c)",
		"w[r] = mean[k in id[r]:id[wrap(r+1)]](abs(complex(v[k], normal(1, k))))", "v = e[0] + any(e)",
	} {
		f.Add(code)
	}
	dims := shapes{"x": {3, 40}, "y": {3, 40}, "v": {40}, "w": {3}, "id": {3}, "s": {}, "e": {0}, "big": {1 << 20}}
	f.Fuzz(func(t *testing.T, code string) {
		s, err := expr.ParseScript(code)
		for _, d := range []Device{cpu, gpu} {
			if err == nil {
				_, err = Compile(s, dims.of(s), nil, d)
			}
		}
		if err != nil && !strings.HasPrefix(err.Error(), "line ") && !strings.HasSuffix(err.Error(), "split it up") {
			t.Errorf("%q gives an error with no place: %v", code, err)
		}
	})
}
