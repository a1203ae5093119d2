package main

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestRun(t *testing.T) {
	inFolder(t, "a:b.csv", "\uFEFFHeights\r\nname;h:m\r\nA;1,5\r\nB;2,25\r\n")
	o := invoke(t, "run saxpy.cl --size 2 y=1,2 x=@a:b.csv:h:m a=2")
	if o.status != 0 || o.stdout != "y = [4 6.5]\n" || !strings.Contains(o.stderr, "note: x: a:b.csv: lines up to 1") {
		t.Errorf("got %+v", o)
	}
	wantOutput(t, "run saxpy.cl --size 4 --precision single y=zeros:size x=nan,inf,-inf,0.1 a=1 --json",
		"{\n  \"y\": [\"NaN\",\"Infinity\",\"-Infinity\",0.1]\n}\n")
	wantOutput(t, "run plain.cl -k sum --size 8 sums=zeros:2 v=1,2,3,4,5,6,7,8 tmp=local:4", "sums = [10 26]\n")
	wantOutput(t, "run plain.cl -k ids -D N=99 --size N-1 --offset 1 --group 8 --pad out=zeros:N n=N",
		"out = [0 1 2 3 ... 95 96 97 98] (99 elements)\n")
}

func TestIntegersAreExact(t *testing.T) {
	inFolder(t, "l.csv", "0\n9007199254740993\n", "u.csv", "u\n0\n1.8446744073709551613e19\n")
	const want = `{
  "l": [-9223372036854775807,9007199254740993],
  "u": [18446744073709551615,18446744073709551613]
}
`
	const call = "run plain.cl -k wide --size 1 --json a=-9223372036854775807 b=18446744073709551615"
	wantOutput(t, call+" l=@l.csv u=@u.csv --save l=l.npy --save u=u.csv", want)
	wantOutput(t, call+" l=@l.npy u=@u.csv", want)
}

func TestStructsVectorsAndBytes(t *testing.T) {
	inFolder(t, "p.csv", "in.tag,in.mass,id,speed[0],speed[1],speed[2]\n9,1.5,1,2,3,4\n")
	const call = `run structs.cl -k drift --size 1 v=1,2,3 range=10,20 by={"id":1,"speed":[1,1,1],"in":{"mass":2,"tag":30}}`
	wantOutput(t, call+" p=@p.csv --save p=p.npy", "p = [{id: 2, speed: (3 4 5), in: {mass: 3, tag: 9}}]\nv = [(11 22 33)]\n")
	wantOutput(t, call+" p=@p.npy --json", `{
  "p": [{"id":3,"speed":[4,5,6],"in":{"mass":6,"tag":9}}],
  "v": [[11,22,33]]
}
`)
	wantOutput(t, "run structs.cl -k odd --size 1 bytes=0,7 w=0,0,0x80,0x3F h=0.25 maybe=null found=true",
		"bytes = [63 7]\nh = [0.5]\nfound = [false]\n")
}

func TestPictures(t *testing.T) {
	in := image.NewNRGBA(image.Rect(0, 0, 3, 2))
	for i := range in.Pix {
		in.Pix[i] = byte(10*i + 5)
	}
	var file bytes.Buffer
	ocltest.Check(t, png.Encode(&file, in))
	inFolder(t, "in.png", file.String())
	succeed(t, "run images.cl -k invert --size 3,2 src=@in.png dst=zeros:3x2 s=nearest,border shift=1 --save dst=out.png")
	succeed(t, "run images.cl -k reds --size 3,2 src=@in.png same=@in.png out=zeros:size --save out=red.png")
	out := ocltest.Must(png.Decode(strings.NewReader(readFile(t, "out.png"))))(t)
	red := ocltest.Must(png.Decode(strings.NewReader(readFile(t, "red.png"))))(t)
	for i := range 6 {
		x, y := i%3, i/3
		c := in.NRGBAAt(x+1, y) // zeros beyond the edge
		if want := (color.NRGBA{255 - c.R, 255 - c.G, 255 - c.B, c.A}); out.At(x, y) != want {
			t.Errorf("inverted, (%d, %d) is %v, want %v", x, y, out.At(x, y), want)
		}
		if want := (color.Gray{in.NRGBAAt(x, y).R}); red.At(x, y) != want {
			t.Errorf("the red of (%d, %d) is %v, want %v", x, y, red.At(x, y), want)
		}
	}
}

func TestGuard(t *testing.T) {
	inFolder(t)
	wantFailure(t, "run plain.cl -k ids --size 4 out=zeros:3 n=4 --save out=out.csv", "wrote at index 3, outside the 3 elements")
	if _, err := os.Stat("out.csv"); err == nil {
		t.Error("a failed run has saved its output")
	}
	t.Setenv("OCLRUN_GUARD", "maybe")
	wantFailure(t, "run saxpy.cl --size 1 y=1 x=1 a=1", "$OCLRUN_GUARD")
	wantOutput(t, "run saxpy.cl --size 1 y=1 x=1 a=1 --no-guard", "y = [2]\n")
}

func TestRunRefusals(t *testing.T) {
	inFolder(t, "bad.cl", "kernel void k(global int *a) {\n\n\ta[0] = b;\n}\n", "gap.csv", "x,y\n1,2\n3,\n")
	for line, want := range map[string]string{
		"run --size 1 y=1":                                                "name the kernel's file first",
		"run saxpy.cl y=1":                                                "--size 1024",
		"run saxpy.cl --size 1,000,000":                                   "without them",
		"run saxpy.cl --size 1 --size 2":                                  "give one --size",
		"run saxpy.cl --size 1 --precision quad":                          "use best, single or double",
		"run saxpy.cl --size 1 --device abacus":                           "no OpenCL device matches",
		"run saxpy.cl --size 1 --decimal dot":                             "point or comma",
		"run saxpy.cl --size len(x) y=1 x=random:size a=1":                "x=random:size depends on the range in turn",
		"run saxpy.cl --size 1 --missing none":                            "such as nan or 0",
		"run saxpy.cl --size 1 y=1 x=1 a=1 --save y=- --json":             "choose one",
		"run saxpy.cl --size 1 y=1 x=1 a=1 --save y=- --save x=npy:-":     "the same file",
		"run absent.cl --size 1":                                          "absent.cl",
		"run bad.cl --size 1 a=1":                                         "bad.cl:3:",
		"run plain.cl --size 1":                                           "(ids, sum, tiled, wide); ask for one by name, with --kernel",
		"run saxpy.cl --size 2 y=1,2 x=@gap.csv:y a=1":                    `line 3, column 2 ("y"): the cell is empty`,
		"run saxpy.cl --size 10 --group 4 y=zeros:10 x=zeros:10 a=1":      "add --pad",
		"run plain.cl -k sum --size 8 sums=1 v=1 tmp=local-per-item:1":    "(local float *tmp): its size depends on that of the group; give the work-group that the kernel and its local memory are made for, with --group",
		"run plain.cl -k tiled --size 8 out=zeros:8":                      "give --size as many",
		"run saxpy.cl --size 1 y=zeros:0 x=1 a=1":                         "or write null",
		"run saxpy.cl --size 1 y=1 x=1 a=1 --save y=out.xlsx":             ".npy, .csv or .png",
		"run saxpy.cl --size 1 y=1 x=1 a=1 --save a=a.csv":                "not one of the kernel's arrays (y, x)",
		"run saxpy.cl --size 1 y=1 x=1 a=1 --save y=absent/y.csv":         "no folder absent",
		"run saxpy.cl --size 1 y=1 x=1 a=1 --save y=y.csv --save x=y.csv": "the same file",
	} {
		wantFailure(t, line, want)
	}
}

func TestSaveReplacesAllOrNothing(t *testing.T) {
	inFolder(t, "y.csv", "1\n2\n")
	ocltest.Check(t, os.Chmod("y.csv", 0o600))
	ocltest.Check(t, os.Symlink("y.csv", "link.csv"))
	const call = "run saxpy.cl --size 1,1 y=@y.csv x=nan a=1 --save y=link.csv"
	if o := invoke(t, call+" --save x=x.png"); o.status != 1 || o.stdout != "y = [NaN 2]\n" || readFile(t, "y.csv") != "1\n2\n" {
		t.Errorf("after a picture of NaN, got %+v and the file %q", o, readFile(t, "y.csv"))
	}
	succeed(t, call)
	if info := ocltest.Must(os.Stat("y.csv"))(t); readFile(t, "y.csv") != "NaN\n2\n" || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %q, with the mode %v", readFile(t, "y.csv"), info.Mode())
	}
	ocltest.Check(t, os.Chmod("y.csv", 0o400))
	wantFailure(t, call, "read-only")
	ocltest.WantEqual(t, ocltest.Must(filepath.Glob(".oclrun-*"))(t), nil)
}

func TestSizesFromArrays(t *testing.T) {
	inFolder(t, "m.csv", "1,2,3\n4,5,6\n", "turn.cl", `kernel void turn(global float *o, global const float *m, int rows) {
		o[get_global_id(0) * rows + get_global_id(1)] = m[get_global_id(1) * get_global_size(0) + get_global_id(0)];
	}`)
	wantOutput(t, "run saxpy.cl --size len(x) y=zeros:size x=@m.csv a=2", "y = [2 4 6 8 10 12]\n")
	const turn = "run turn.cl m=@m.csv rows=dim(m,0) "
	wantOutput(t, turn+"--size dim(m,1),dim(m,0) o=zeros:dim(m,0),dim(m,1) --save o=-", "1,4\n2,5\n3,6\n")
	wantPhrases(t, succeed(t, turn+"--size shape(m) o=zeros:shape --save o=npy:-"), "\x93NUMPY", "'shape': (2,3,)")
	o := invoke(t, turn+"--size shape(m) o=zeros:size --save o=o.npy")
	wantPhrases(t, o.stderr+readFile(t, "o.npy"), "give o=zeros:shape", "'shape': (6,)")

	const saxpy = "saxpy.cl --size len(x) y=zeros:len(x) x=@m.csv a=2 --expect y=2,4,6,8,10,12 --time 1ms --json"
	r := decode[[]bench.Result](t, succeed(t, "bench "+saxpy))[0]
	tuning := decode[bench.Tuning](t, succeed(t, "tune "+saxpy+" --bytes 4*len(y) --try G=1,2,4 --group G --where len(x)%G==0"))
	if best, _ := tuning.Best(); r.N != 6 || !r.Verified || len(tuning.Trials) != 2 || best.N != 6 || best.Bytes != 24 {
		t.Errorf("got %+v and %+v", r, tuning)
	}
}

func TestSavingToTheStandardOutput(t *testing.T) {
	inFolder(t)
	o := invoke(t, "run plain.cl -k wide --size 1 l=0,1 u=0 a=7 b=8 --save l=-")
	if o != (outcome{0, "7\n1\n", "u = [8]\n"}) {
		t.Errorf("got %+v", o)
	}
}

func TestNamedColumnsAndMissingValues(t *testing.T) {
	inFolder(t, "k.cl", "typedef struct { int id; float mass; } body; kernel void k(global body *b) { b->mass *= 2; }",
		"more.csv", "mass,remarks,id\n1.5,\"light, fast\",7\n2,,8\n", "less.csv", "id,remarks,colour\n7,a,b\n",
		"other.csv", "id,weight\n7,2\n", "gaps.csv", "id,mass\n7,1\n8,\n9,NA\n", "ids.csv", "id\n7\n8\n", "noid.csv", "id,mass\n,1\n")
	const run = "run k.cl --size 1 b=@"
	for file, want := range map[string]outcome{
		"more.csv":               {0, "b = [{id: 7, mass: 3}\n     {id: 8, mass: 2}]\n", `the columns ["remarks"] are named after no member`},
		"other.csv":              {0, "b = [{id: 7, mass: 4}]\n", `no column is named mass, so ["weight"] is read`},
		"ids.csv":                {1, "", "no column for the member mass"},
		"less.csv":               {1, "", "no column for the member mass"},
		"gaps.csv":               {1, "", `line 3, column 2 ("mass"): the cell is empty; fill it in, remove the row, or add --missing nan`},
		"gaps.csv --missing nan": {0, "b = [{id: 7, mass: 2}\n     {id: 8, mass: NaN}\n     {id: 9, mass: NaN}]\n", ""},
		"noid.csv --missing nan": {1, "", `column 1 ("id"): the value is missing, and --missing nan cannot`},
		"noid.csv --missing -1":  {0, "b = [{id: -1, mass: 2}]\n", ""},
	} {
		if o := invoke(t, run+file); o.status != want.status || o.stdout != want.stdout || !strings.Contains(o.stderr, want.stderr) {
			t.Errorf("%s: got %+v", file, o)
		}
	}
}

func TestAFlagThatTakesOneValueRefusesASecond(t *testing.T) {
	inFolder(t)
	for _, line := range []string{
		"run --kernel a -k b", "inspect -k a -k b", "run --offset 1 --offset 2", "run --seed 1 --seed 2", "run --store a --store b",
		"bench --format csv --format json", "bench --plot a.svg --plot b.svg", "tune --timeout 1s --timeout 2s",
	} {
		wantFailure(t, line+" saxpy.cl", "it takes one value, and has been given")
	}
	wantFailure(t, "inspect saxpy.cl -D A=1 -D A=2", "the macro A is given twice")
	wantFailure(t, "bench saxpy.cl --size 1 y=1 x=1 a=1 --expect y=2 --expect y=3", "y is given twice")
	wantOutput(t, "run saxpy.cl -k saxpy -k saxpy -D A -D A=1 --size 1 y=1 x=1 a=1", "y = [2]\n")
}

func TestAnInterruptedSaveLeavesNoDraft(t *testing.T) {
	inFolder(t, "y.csv", "1\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := replaceFiles(ctx, file{"y.csv", []byte("2\n")})
	if drafts := ocltest.Must(filepath.Glob(".oclrun-*"))(t); !errors.Is(err, context.Canceled) || drafts != nil || readFile(t, "y.csv") != "1\n" {
		t.Errorf("got %v, with the drafts %v", err, drafts)
	}
}
