package csrc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/grid"
)

const helpers = `
#define BLOCK 64
#define bx get_group_id(0)
#define tx get_local_id(0)
enum { HALF = BLOCK / 2, NEXT };
constant int WIDTH = 4 * BLOCK;
typedef ushort pixel;
typedef struct { float a[3]; int b; } Cell;
int place(int group) { return group * BLOCK + tx; }
float at(global const float *p, int i) { return p[i]; }
kernel void other(global float *x) { local float own[8]; x[0] = own[tx]; }
`

// usageOf reads the body of a kernel with the parameters x, t, bytes and n.
func usageOf(t *testing.T, body string) Usage {
	t.Helper()
	u := read(t, helpers+"kernel void k(global float *x, local float *t, global uchar *bytes, int n) {\n"+body+"\n}", nil).Guess(nil).Usage("k")
	if len(u.Params) != 4 {
		t.Fatalf("%s is not understood", body)
	}
	return u
}

func factorText(f grid.Factor) string {
	if f.Scaled {
		return fmt.Sprintf("%d*param%d", f.N, f.Param)
	}
	return fmt.Sprint(f.N)
}

func hintText(h grid.Hint) string {
	var words []string
	for d, strides := range h.Strides {
		for _, stride := range strides {
			words = append(words, "xyz"[d:d+1]+factorText(stride))
		}
	}
	for _, step := range h.Steps {
		words = append(words, fmt.Sprint("step", step))
	}
	if h.Certain {
		words = append(words, "certain")
	}
	return strings.Join(words, " ")
}

func TestStrides(t *testing.T) {
	for body, want := range map[string]string{
		"int i = get_group_id(0)*256 + get_local_id(0); if (i < n) x[i] = 1;": "x256 certain",
		"int g, l, i; g = bx; l = tx; i = l + (g * BLOCK); x[i] = 1;":         "x64 certain",
		"size_t i = bx << 5; i += tx; x[i] = x[i - 1] + x[i + 1];":            "x32 certain",
		"x[bx << 5 | tx] = 1;":                                                        "x32 certain",
		"x[mad24((int)bx, WIDTH, (int)tx)] = 1;":                                      "x256 certain",
		"const int size = NEXT - 1; x += size * bx; x[tx] = 1;":                       "x32 certain",
		"x[0] = at(x, place(bx));":                                                    "x64 certain",
		"x[bx*64 + tx*4] = x[bx*64 + tx*4 + 3];":                                      "x16 certain",
		"t[tx] = x[place(bx)]; barrier(1); if (tx == 0) x[bx] = t[1];":                "x64 certain",
		"x[(get_group_id(1)*8 + get_local_id(1)) * n + bx*16 + tx] = 1;":              "x16 y8 certain",
		"x[get_global_id(1) * n + bx*16 + tx] = 1;":                                   "x16 certain",
		"if (BLOCK > 99) x[bx*2 + tx] = 1; else x[bx*4 + tx] = 1;":                    "x4 certain",
		"int i = 3; { int i = place(bx); x[i] = 0; } x[i] = 1;":                       "x64 certain",
		"x += bx*n; x[tx] = x[tx + n/2];":                                             "",
		"x[bx*n + tx] = 1;":                                                           "x1*param3",
		"x[bx*512 + tx] = x[bx*512 + tx + 256];":                                      "x512 step256",
		"for (int j = 0; j < 4; j++) x[bx*256 + j*64 + tx] = 1;":                      "x256 step64",
		"for (int j = 0; j < 256; j += 32) x[bx*256 + tx + j] = 1;":                   "x256 step32",
		"for (int i = bx*256 + tx; i < n; i += get_global_size(0)) x[i] = 1;":         "x256",
		"t[tx] = x[bx*62 + tx]; barrier(1); if (tx > 0 && tx < 63) x[0] = t[tx-1];":   "x62",
		"x[bx*16 + tx] = x[bx*32 + tx];":                                              "x32 x16",
		"x[bx*16 + tx] = get_local_id(1);":                                            "x16",
		"x[get_global_id(0)] = 1;":                                                    "",
		"x[bx*get_local_size(0) + tx] = 1;":                                           "",
		"int i = bx*get_local_size(0)*2 + tx; x[i] += x[i + get_local_size(0)];":      "",
		"for (int j = 0; j < 512; j += get_local_size(0)) x[bx*512 + tx + j] = 1;":    "",
		"for (int j = tx; j < 512; j += get_local_size(0)) x[bx*512 + j] = 1;":        "",
		"if (tx < 16) x[bx*16 + tx] = 1;":                                             "",
		"if (tx >= n) return; x[bx*n + tx] = 1;":                                      "",
		"int size = 16; if (n) size = 32; x[bx*size + tx] = 1;":                       "",
		"int size = 16; fract(1.f, &size); x[bx*size + tx] = 1;":                      "",
		"int size = 16; while (n--) { x[bx*size + tx] = 1; size *= 2; }":              "",
		"int size = 1; switch (n) { case 0: size = 8; case 1: x[bx*size + tx] = 1; }": "",
	} {
		if got := hintText(usageOf(t, body).Groups); got != want {
			t.Errorf("%s\ngot %q, want %q", body, got, want)
		}
	}
}

func TestLocalIndices(t *testing.T) {
	for body, want := range map[string]string{ // per work-item, per size of the group, and the offset
		"t[tx] = 1;": "1 0 0",
		"for (int c = 0; c < 4; c++) t[tx*4 + c] = 1;":                   "4 0 3",
		"for (int c = 0; c <= 3; ++c) t[c*4 + tx] = 1;":                  "1 0 12",
		"for (int c = 0; c < n; c++) t[tx*4 - c + 9] = 1;":               "4 0 0",
		"for (int c = 0; c < 4; c++) t[tx*n + c] = 1;":                   "1*param3 0 3",
		"local float *row = t + 4*tx; row[1] = *(row + 2);":              "4 0 2",
		"int i = tx; i += get_local_size(0); t[i] = 1;":                  "1 1 0",
		"if (tx > n) t[tx*4] = 1;":                                       "4 0 0",
		"if (tx < 4) return; t[tx*4] = 1;":                               "4 0 0",
		"if (get_global_id(0) < n) t[tx*4] = 1;":                         "4 0 0",
		"t[tx] = 0; if (2*get_global_id(0) < n) t[2*tx] = 1;":            "1 0 0",
		"if (tx < n) t[2*tx] = 1;":                                       "",
		"if (tx >= n) return; t[tx + 1] = 1;":                            "",
		"if (!(tx >= n) && n > 2) t[tx + 1] = 1;":                        "",
		"x[0] = tx == get_local_size(0) - 1 ? 0 : t[tx + 1];":            "",
		"x[0] = tx + 1 < n && t[tx + 1];":                                "",
		"if (tx % 2 == 0) t[tx + 1] = 1;":                                "",
		"bool inside = tx < 3; if (inside) t[tx + 1] = 1;":               "",
		"for (int i = tx; i < n; i += 4) t[i + 1] = 1;":                  "",
		"for (int s = 1; tx < n / s; s *= 2) t[tx + 8] = 1;":             "",
		"int i = tx; if (n) i = 0; t[i + 1] = 1;":                        "",
		"((local char *)t)[4*tx] = 1;":                                   "",
		"local float *end = &t[tx + 1]; *(end - 1) = 0;":                 "1 0 0",
		"for (int c = 0; c < 4; c++) { t[c*4 + tx] = 1; if (n) break; }": "1 0 0",
	} {
		var got []string
		for _, index := range usageOf(t, body).Params[1].Indices {
			got = append(got, fmt.Sprint(factorText(index.PerItem), " ", index.PerSize, " ", index.Offset))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s\ngot %q, want %q", body, got, want)
		}
	}
}

func TestPointerCasts(t *testing.T) {
	for body, want := range map[string]string{
		"bytes[tx] = 1;":                                                          "[uchar]",
		"((global ushort *)bytes)[tx] = 1;":                                       "[ushort]",
		"*(global pixel *)(bytes + mad24(n, 2, 4)) = 1;":                          "[ushort]",
		"global const unsigned long int *p = (global ulong *)&bytes[8]; *x = *p;": "[ulong]",
		"while (n--) { x[n] = at((global float *)bytes, 0); bytes += 4; }":        "[float]",
		"vstore4(vload4(0, (global int *)bytes), 0, (global int *)x);":            "[int]",
		"*(global uchar4 *)bytes = 1;":                                            "[uchar]",
		"*(global uchar *)((global int *)bytes + n) = 1;":                         "[uchar]",
		"((global Cell *)bytes)->b = bytes[0];":                                   "[uchar opaque]",
		"if (bytes) *x = (size_t)bytes & 3;":                                      "[]",
		"{ global uchar *bytes = (global uchar *)x; *(global int *)bytes = 1; }":  "[]",
	} {
		if got := fmt.Sprintf("%v", usageOf(t, body).Params[2].Accessed); got != want {
			t.Errorf("%s\ngot %s, want %s", body, got, want)
		}
	}
}

func TestOwnLocalMemory(t *testing.T) {
	for body, want := range map[string]string{ // the bytes, and whether there is an array
		"t[0] = 1;":                            "0 false",
		"local float a[BLOCK]; a[tx] = 1;":     "256 true",
		"local float unused[BLOCK];":           "0 false",
		"local int count; atomic_inc(&count);": "4 false",
		"const int m = 3; volatile pixel __local a[m][WIDTH + 1], *p; p = a[0];": "1542 true",
		"local Cell a[2]; local atomic_int b[2]; a[0].b = *b;":                   "40 true",
		"typedef local float4 Tile[2]; Tile a; *x = a[0].x;":                     "32 true",
		"local float *p = t, *rows[2] = {t, t}, (*q)[4]; *p = *rows[0] + **q;":   "0 false",
		"other(x); other(x);": "32 true",
	} {
		u := usageOf(t, body)
		if got := fmt.Sprint(u.LocalBytes, u.LocalArray); got != want || u.LocalsKnown == strings.Contains(body, "unused") {
			t.Errorf("%s\ngot %s, known %v; want %s", body, got, u.LocalsKnown, want)
		}
	}
}

func TestRecursions(t *testing.T) {
	for source, want := range map[string]Recursion{
		"int f(int n) { return n + 1; }":                                                      {},
		"int unused(int n) { return 2 * unused(n) + 1; } int f(int n) { return n; }":          {},
		"__attribute__((overloadable)) int f(int2 n) { return 1 - f(n.x); }":                  {},
		"int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }":                            {"f", "f"},
		"int g(int n) { return n ? 1 - g(n - 1) : 0; } int f(int n) { return g(n); }":         {"g", "g"},
		"float f(int n) { return n ? n * f(n - 1) : 1; }":                                     {"f", "f"},
		"void f(int n) { if (n) { f(n - 1); f(n - 2); } }":                                    {"f", "f"},
		"int f(int n) { if (n & 1) return 2 * f(n - 1); return n ? 1 + f(n - 1) : 0; }":       {"f", "f"},
		"int f(int n) { return n ? n * f(n - 1) : 1; }":                                       {"f", ""},
		"int f(int n) { if (!n) return 1; int r = f(n - 1); return (int)(r * n); }":           {"f", ""},
		"void f(int n) { if (n > 9) { f(n / 2); return; } if (n) f(n - 1); }":                 {"f", ""},
		"int f(int); int g(int n) { return f(n - 1); } int f(int n) { return n ? g(n) : 0; }": {"f", ""},
	} {
		if got := read(t, source+" kernel void k(int n) { f(n); }", nil).Guess(nil).Recursions()["k"]; got != want {
			t.Errorf("%s\ngot %+v, want %+v", source, got, want)
		}
	}
}

// Each shape would take a time that is quadratic or exponential in n if it were read naively. Allocations stand for
// the time, since they do not depend on the machine.
func TestReadingIsLinear(t *testing.T) {
	repeat := func(n int, format string) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i, i+1)
		}
		return b.String()
	}
	for name, source := range map[string]func(n int) string{
		"calls that double": func(n int) string {
			return "int f0(int i) { return i; }" + repeat(n, "int f%[2]d(int i) { return f%[1]d(i) + f%[1]d(i + 1); }\n") +
				"kernel void k0(global int *x) { *x = f60(get_local_id(0)); }"
		},
		"kernels that share a function": func(n int) string {
			return "void f(global int *x) {" + repeat(n, "x[%d] = x[%d];") + "}" + repeat(n, "kernel void k%d(global int *x) { f(x + %d); }")
		},
		"variables that grow": func(n int) string {
			return "kernel void k0(global int *x) { int v0 = get_local_id(0);" + repeat(n, "int v%[2]d = v%[1]d * v%[1]d + x[v%[1]d];") + "}"
		},
		"many loops": func(n int) string {
			return "kernel void k0(global int *x) { int i = 0;" + repeat(n, "while (i < %d) x[i++] = %d;") + "}"
		},
		"deep brackets": func(n int) string {
			return "kernel void k0(global int *x) { *x = " + strings.Repeat("(1 + ", n) + "1" + strings.Repeat(")", n) + "; }"
		},
	} {
		cost := func(n int) float64 {
			u := read(t, source(n), nil)
			return testing.AllocsPerRun(1, func() {
				d := u.Guess(nil)
				d.Recursions()
				for _, k := range d.kernels {
					d.Usage(k.name)
				}
			})
		}
		if small, large := cost(1000), cost(4000); large > 5*small {
			t.Errorf("%s: %v allocations, and %v at four times the size", name, small, large)
		}
	}
}
