package csrc

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

func finder(files map[string]string) Finder {
	return func(_, name string) (File, error) {
		if text, ok := files[name]; ok {
			return File{name, text}, nil
		}
		return File{}, fs.ErrNotExist
	}
}

func read(t *testing.T, main string, headers map[string]string) *Unit {
	t.Helper()
	u, err := Read(finder(headers), File{"main", main})
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// code returns the tokens that are in no directive, and any #error, under whatever condition.
func code(u *Unit) string {
	var words []string
	for _, l := range u.lines {
		if name, _ := l.directive(); len(l.tokens) > 0 && (name == "" || name == "error") {
			words = append(words, join(l.tokens))
		}
	}
	return strings.Join(words, " ")
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF":           "a\r\nb\\\r\nc\r\n",
		"CR":             "a\rb\\\rc",
		"UTF-8 mark":     "\xEF\xBB\xBFa\nbc",
		"UTF-16":         "\xFF\xFEa\x00\n\x00b\x00c\x00",
		"Latin-1":        "a // caf\xE9\nbc",
		"no-break space": "a\u00A0bc",
		"comments":       "a /* \" \n */ bc // \\\n d",
		"last backslash": "a\nbc\\",
	} {
		if got := code(read(t, text, nil)); got != "a bc" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestIncludes(t *testing.T) {
	headers := map[string]string{
		"plain":   "p",
		"guarded": "#ifndef G\n#define G\ng\n#include \"once\"\n#endif",
		"once":    "#pragma once\no\n#include \"guarded\"",
		"a/b":     "ab",
	}
	for main, want := range map[string]string{
		"#include \"plain\"\n#include <plain>":                           "p p",
		"#include \"guarded\"\n#include \"once\"\n#include \"guarded\"":  "g o",
		"#if A\n#include \"once\"\n#endif\n#include \"once\"":            "o g o g",
		"#include \"guarded\"\n#undef G\n#include \"guarded\"":           "g o g",
		"/*\n#include \"plain\"\n*/ x":                                   "x",
		`#include "a\b"`:                                                 "ab",
		"#define S(x) #x\n#include S(plain)":                             "p",
		"#define H <a/b>\n#ifndef H\n#define H <no>\n#endif\n#include H": "ab",
	} {
		if got := code(read(t, main, headers)); got != want {
			t.Errorf("%q: got %q, want %q", main, got, want)
		}
	}
}

func TestIncludeOfAMacroNeverGuessesACondition(t *testing.T) {
	const (
		either    = "#if A\n#define H <a>\n#else\n#define H <b>\n#endif\n"
		byDefault = "#ifndef H\n#define H <b>\n#endif\n#include H"
		refused   = "#error the file that H names depends on a condition; put an #include under each condition."
	)
	for main, want := range map[string]string{
		either + "#include H":                                                        refused,
		either + "#define FILE H\n#include FILE":                                     refused,
		"#if A\n#define H <a>\n#endif\n" + byDefault:                                 refused,
		"#define H <a>\n#if A\n#undef H\n#endif\n" + byDefault:                       refused,
		"#if A\n#define H <b>\n#endif\n" + byDefault:                                 "b",
		either + "#undef H\n" + byDefault:                                            "b",
		"#if A\n#define H <a>\n#include H\n#else\n#define H <b>\n#include H\n#endif": "a b",
	} {
		if got := code(read(t, main, map[string]string{"a": "a", "b": "b"})); got != want {
			t.Errorf("%q: got %q, want %q", main, got, want)
		}
	}
}

func TestHasIncludeIsAnsweredHere(t *testing.T) {
	u := read(t, "#if defined(__has_include) && __has_include(\"h\")\n#elif __has_include(<a/b.h>) || \\\n__has_include(<h>)\n#endif",
		map[string]string{"h": ""})
	if got, want := u.lines[0].text+u.lines[1].text, "#if defined(__has_include) && 1\n#elif 0 || 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHeadersThatIncludeOneAnotherDoNotMultiply(t *testing.T) {
	headers, all := map[string]string{}, ""
	for i := range 50 {
		headers[fmt.Sprint(i)] = fmt.Sprintf("#if !defined(H%d)\n#define H%[1]d\n%sx\n#endif", i, all)
		all = fmt.Sprintf("#include \"%d\"\n", i) + all
	}
	if n := strings.Count(code(read(t, all, headers)), "x"); n != 50 {
		t.Errorf("%d copies of 50 headers", n)
	}
}

func expandAll(defines, text string) (string, error) {
	e := expander{macros: map[string]*macro{}}
	for define := range strings.SplitSeq(defines, ";") {
		name, m := parseMacro(tokenize(define))
		e.macros[name] = m
	}
	tokens, err := e.expand(tokenize(text))
	return strings.ReplaceAll(join(tokens), " ", ""), err
}

func TestMacros(t *testing.T) {
	for _, c := range [][3]string{
		{"A B;B A", "A B", "AB"},
		{"F(x) [x]", "F(F(1)) F (2) F", "[[1]][2]F"},
		{"F (x) [x]", "F", "(x)[x]"},
		{"CAT(a,b) a##b;V(a,b) CAT(a,b);N 4", "CAT(f,N), V(f,N), CAT(,x), CAT(x,)", "fN,f4,x,x"},
		{"CAT(a,b) a ## b;AB done", "CAT(A,B)", "done"},
		{"F(a,...) a(__VA_ARGS__)", "F(g,1,(2,3)) F(h)", "g(1,(2,3))h()"},
		{"LIST(X) X(a) X(b);M(n) int n,", "LIST(M)", "inta,intb,"},
		{"G F;F(x) x x", "G(y)", "yy"},
		{"x x+1;ID(a) a", "ID(ID(x))", "x+1"},
	} {
		if got, err := expandAll(c[0], c[1]); got != c[2] || err != nil {
			t.Errorf("%s in %s: got %s, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
	if _, err := expandAll("D(x) x x x x x x x x", strings.Repeat("D(", 20)+"x"+strings.Repeat(")", 20)); !errors.Is(err, errExpansion) {
		t.Errorf("8^20 tokens: %v", err)
	}
}

func describe(s *Shape, depth int) string {
	switch {
	case depth > 3:
		return ""
	case s.Form == Array:
		return "[]" + describe(s.Elem, depth+1)
	case s.Form == Struct:
		var members []string
		for _, m := range s.Members {
			members = append(members, m.Name+" "+describe(m.Shape, depth+1))
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	return [...]string{Plain: "plain", Enum: "enum", Opaque: "opaque", Sizeless: "sizeless"}[s.Form]
}

func TestDeclarations(t *testing.T) {
	for source, want := range map[string]string{
		"typedef unsigned long int T;":                                      "plain",
		"typedef struct S T; struct S { int a, b[2][3]; global char *p; };": "{a plain, b [][]plain, p opaque}",
		"typedef struct { struct { int a; }; enum { A, B = 2 } e; } *P, T;": "{a plain, e enum}",
		"typedef struct { int (a)[2]; int (*b)[2]; } T;":                    "{a []plain, b opaque}",
		"void f(void) { typedef struct { int no; } T; } typedef void T;":    "sizeless",
		"constant int t[] = {1, 2}, u = 3; typedef union { int a; } T;":     "opaque",
		"typedef struct { int a : 3; } T;":                                  "opaque",
		"typedef struct { int n; int rest[]; } T;":                          "opaque",
		"typedef struct { int n; union { int a; }; } T;":                    "opaque",
		"typedef struct Never T;":                                           "sizeless",
	} {
		d := read(t, source, nil).Guess(nil)
		if got := describe(d.Lookup("T"), 0); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	u := read(t, "__kernel __attribute__((x))\nvoid a() {} kernel void b(void) {}\nkernel void c() {} kernel void d(void *p) { c(); }", nil)
	u.AddPlaceholders()
	want := strings.ReplaceAll("__kernel __attribute__((x)) void a(P) {} kernel void b(P) {} kernel void c() {} kernel void d(void *p) { c(); }",
		"P", "int "+Placeholder)
	if got := code(u); got != want {
		t.Errorf("got %s", got)
	}
}

func TestTranslate(t *testing.T) {
	listing := read(t, "one\n#include \"h\"\nthree", map[string]string{"h": "\nsecond"}).Listing()
	before, _, _ := strings.Cut(listing.Text, "three")
	physical := 1 + strings.Count(before, "\n")
	for log, want := range map[string]string{
		fmt.Sprintf("<kernel>:%d:2: error: x", physical):             "main:3:2: error: x",
		"error: oclrun-file-1:2:5 <Spelling=oclrun-file-0:1:1>: x":   "error: h:2:5 <Spelling=main:1:1>: x",
		"/usr/share/opencl-c.h:2:5: note: x\n<built-in>:1:1: note: ": "/usr/share/opencl-c.h:2:5: note: x\n<built-in>:1:1: note: ",
	} {
		if got := listing.Translate(log); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzSource holds, for any two files, that reading ends without a panic, and that each line of the listing which
// holds code is the line that it is said to be.
func FuzzSource(f *testing.F) {
	f.Add("#include \"h\"\n#ifdef A\ntypedef struct { P(a); } T;\n#endif\nkernel void k(image2d_t i) { read_imagef(i); }",
		"#pragma once\r\n#define P(x, ...) int x##_[2] /* \n */\\\n __VA_ARGS__")
	f.Add("#define A A(\n#include A\n#else\ntypedef struct T { struct T t; } (T", "#include \"h\"\n'")
	f.Add("#if A > 1\nint f(int n) { return n ? n * f(n - 1) : 1; }\n#endif\nkernel void k(global char *x, local int *t, int n) {\n"+
		"local struct { int a[4]; } s; int i = get_group_id(0) * n + get_local_id(0); for (int c = 0; c < 4; c++) t[i * 4 + c] = s.a[0];\n"+
		"switch (n) { case 1: *(global int *)&x[i] = f(i); default: return; } do i += 8; while (i < n && !x[i--]); }", "structT")
	f.Fuzz(func(t *testing.T, main, header string) {
		files := map[string]string{"main": main, "h": header}
		u, err := Read(finder(files), File{"main", main})
		if err != nil {
			return
		}
		u.Defines("numeric")
		guess := u.Guess(nil)
		u.Conditions().Checked(guess, "")
		for _, d := range []*Declarations{guess, u.Corrected(guess, []string{surprisePrefix + "0", surprisePrefix + "2"})} {
			describe(d.Lookup("T"), 0)
			d.Lookup(d.Respace(header))
			d.ImageUse("k", 0)
			d.Usage("k")
			d.Recursions()
		}
		listing := u.Listing()
		listing.Translate(header)
		saved := map[string][]string{}
		for name, text := range files {
			text, _ = decode(text)
			saved[name] = strings.Split(text, "\n")
		}
		for i, text := range strings.Split(listing.Text, "\n") {
			if text == "" || text[0] == '#' {
				continue
			}
			if at := listing.origins[i]; saved[listing.files[at.file]][at.line-1] != text {
				t.Fatalf("%q is not line %d of %s", text, at.line, listing.files[at.file])
			}
		}
		if u.AddPlaceholders(); len(u.Listing().origins) != len(listing.origins) {
			t.Fatal("the placeholders have moved lines")
		}
	})
}
