package main

//go:generate go run . gen testdata/awkward.cl -D STEP=100 --output awkward_cl_test.go

import (
	"context"
	"errors"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestGeneratedFilesAreTheSameOnEveryDriver(t *testing.T) {
	t.Setenv("OCLRUN_PRECISION", "single")
	if line := "gen testdata/awkward.cl -D STEP=100 --output awkward_cl_test.go --check"; ocltest.Doubles() {
		succeed(t, line)
	} else {
		wantFailure(t, line, "uses numeric", "double precision", "--device")
	}
	succeed(t, "gen ../../examples/generate/bodies.cl --check")
}

func TestGeneratedFunctions(t *testing.T) {
	ctx, one := t.Context(), ocl.Dim(1)
	rt := ocltest.Open(t, oclrun.Config{Precision: oclrun.Single})

	twins := []Twins{{Weight: 10}}
	ocltest.Check(t, TwinsKernel(ctx, rt, one, twins))
	ocltest.WantEqual(t, twins, []Twins{{1, 2, 3, 4, 5, 2.5}})

	type path []Node
	nodes := path{{At: Place{X: 0.5}}}
	ocltest.Check(t, Walk(ctx, rt, one, nodes, Node{To: [2]Heading{1: {Y: 1}}, Extra: NodeExtra{7}}, Bare{2}, 1, 4, 8, 16))
	ocltest.WantEqual(t, nodes, path{{At: Place{X: 132.5}, Extra: NodeExtra{7}}})

	wide, narrow := []float64{1}, ocltest.Must(oclrun.Upload(rt, []float32{2}))(t)
	by, tmp := [][2]float32{{0, 3}}, ocl.Local(1, ocl.Auto)
	ocltest.Check(t, errors.Join(Scale(ctx, rt, one.Group(1), wide, by, tmp, 0.5), Scale(ctx, rt, one.Group(1), narrow, by, tmp, 0.5)))
	ocltest.WantEqual(t, append(ocltest.Must(narrow.Read())(t), float32(wide[0])), []float32{3, 1.5})

	bytes, halves, found := []byte{0}, []float32{0.25}, []bool{false}
	ocltest.Check(t, Odd(ctx, rt, one, bytes, ocl.Raw([]byte{0, 0, 0, 9}), halves, []int32{0}, found))
	white := &image.Gray{Pix: []byte{255}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}
	red := []float32{0}
	ocltest.Check(t, errors.Join(Look(ctx, rt, one, white, ocl.Sampler{}, red), Nothing(ctx, rt, one)))
	if bytes[0] != 9 || halves[0] != 0.5 || !found[0] || red[0] != 1 || rt.Stats().Builds != 1 {
		t.Errorf("got %v, %v, %v and %v after %d builds", bytes, halves, found, red, rt.Stats().Builds)
	}

	ended, cancel := context.WithCancel(ctx)
	cancel()
	ocltest.WantIs(t, TwinsKernel(ended, rt, one, twins), context.Canceled)
	ocltest.WantEqual(t, twins, []Twins{{1, 2, 3, 4, 5, 2.5}})
}

func TestGenCheck(t *testing.T) {
	inFolder(t, "k.cl", "#include <n.h>\nkernel void k(global int *x) { *x = N; }", "own.go", "package sums\n")
	ocltest.Check(t, errors.Join(os.Mkdir("inc", 0o777), os.WriteFile("inc/n.h", []byte("#define N 1\n"), 0o666)))
	const gen = "gen k.cl -I inc"
	wantFailure(t, gen+" --check", "k_cl.go is stale or missing")
	succeed(t, gen)
	first := readFile(t, "k_cl.go")
	wantPhrases(t, first, "\npackage sums\n", "#define N 1\n")
	ocltest.Check(t, os.WriteFile("k_cl.go", []byte(strings.ReplaceAll(first, "\n", "\r\n")), 0o666))
	succeed(t, gen+" --check")
	ocltest.Check(t, os.WriteFile("inc/n.h", []byte("#define N 2\n"), 0o666))
	if wantFailure(t, gen+" --check", "stale"); strings.Contains(readFile(t, "k_cl.go"), "N 2") {
		t.Error("--check has written")
	}
	wantFailure(t, gen+" -o own.go", "own.go was not written by oclrun gen")
	wantFailure(t, gen+" -o _k.go", "no part of a package")
	wantFailure(t, "gen k.cl", "k.cl:1:", "cannot find <n.h>")
}

func TestGeneratedFilesShareAPackage(t *testing.T) {
	const point = "typedef struct { float x; } point;\n"
	inFolder(t, "a.cl", point+"kernel void first(global point *p) {}", "b.cl", point+"kernel void second(global point *p) {}",
		"c.cl", "typedef struct { int x; } point; kernel void third(global point *p) {}", "own.go", "package p\nfunc Fourth() {}\n",
		"d.cl", "kernel void fourth(global int *x) {}")
	for _, name := range []string{"b.cl", "a.cl", "b.cl --check", "a.cl --check", "c.cl --prefix int"} {
		succeed(t, "gen "+name)
	}
	if all := readFile(t, "a_cl.go") + readFile(t, "b_cl.go"); strings.Count(all, "type Point struct") != 1 {
		t.Errorf("got\n%s", all)
	}
	wantPhrases(t, readFile(t, "c_cl.go"), "type IntPoint struct", "func IntThird[P intCArray[IntPoint]]")
	wantFailure(t, "gen c.cl", "the struct point would be Point, which b_cl.go declares otherwise", "--prefix")
	wantFailure(t, "gen d.cl", "the kernel fourth would be Fourth, which own.go declares otherwise")
}
