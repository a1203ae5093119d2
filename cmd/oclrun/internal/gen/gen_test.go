package gen

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestAPackageIsNamedAfterAnEmptyFolder(t *testing.T) {
	for folder, want := range map[string]string{"My-Kernels": "mykernels", "3d": "x3d", "go": "gocl"} {
		dir := filepath.Join(t.TempDir(), folder)
		ocltest.Check(t, os.Mkdir(dir, 0o777))
		ocltest.Check(t, os.WriteFile(filepath.Join(dir, "tool.go"), []byte("//go:build ignore\n\npackage main\n"), 0o666))
		if p, err := ReadPackage(filepath.Join(dir, "k_cl.go")); p.Name != want || err != nil {
			t.Errorf("%s: got %q, %v", folder, p.Name, err)
		}
	}
}

func TestWhichCommentIsAKernels(t *testing.T) {
	const k = "kernel void k(void) { /* within */ }\n"
	for source, want := range map[string]string{
		"// one\n// two\n" + k:                              "one\ntwo",
		"/**\n * one\n *\n * two\n */\n" + k:                "one\n\ntwo",
		"/* one */ /* two */ " + k:                          "one\ntwo",
		"// licence\n\n/// one\n" + k:                       "one",
		"// far\n\n" + k:                                    "",
		"constant int a[] = {1}; /* a's */ // too\n" + k:    "",
		"// N's\n#define N \\\n 1\n" + k:                    "",
		"// f's\nint f(void) { return '}'; }\n// one\n" + k: "one",
		"// one\nkernel void k(void);\n" + k:                "one",
	} {
		if got := outlineOf(source).docs["k"]; got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

// FuzzTextStaysText holds that no source and no name changes more of the file than its constant and its comments.
func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{"a `b` c", "\xff\ufeff\x1b\r", "x\n//go:generate false\n//go:build ignore\n// +build ignore", "*/ var A = 1 /*", "struct{"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source := "/*" + text + "*/\nkernel void k(void) {}\n" + text
		code, err := Generate(Input{File: text, Source: source, Kernels: []Kernel{{Name: "k"}}, Package: Package{Name: "p"}})
		ocltest.Check(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), "", code, 0)
		head, _, _ := strings.Cut(string(code), "package p")
		if err != nil || len(file.Decls) != 4 || head != Header+"\n" || strings.Contains(string(code), "\n//go:") {
			t.Fatalf("%v in\n%s", err, code)
		}
		value := file.Decls[3].(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values[0]
		got, err := types.Eval(token.NewFileSet(), nil, token.NoPos, string(code[value.Pos()-1:value.End()-1]))
		if err != nil || constant.StringVal(got.Value) != source {
			t.Fatalf("%v: the source is %v", err, got.Value)
		}
	})
}
