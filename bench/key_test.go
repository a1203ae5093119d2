package bench

import (
	"image"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestTheKeyCoversAllThatATimeDependsOn(t *testing.T) {
	keyAfter := func(change func(*Search, fstest.MapFS, *Config)) string {
		files := fstest.MapFS{
			"k.cl": {Data: []byte("#include \"a.h\"\n#include IMPL\n")}, "a.h": {Data: []byte("#include <b.h>\n")},
			"inc/b.h": {Data: []byte("int b;\n")}, "other/b.h": {Data: []byte("long b;\n")}, "fast.h": {Data: []byte("int f;\n")},
		}
		s := Search{
			Runtime: ocltest.Default(t), FS: files, File: "k.cl",
			Build: oclrun.BuildOptions{IncludeDirs: []string{"inc"}, Precision: oclrun.Single},
			Case:  Case{Size: ocl.Dim(8), Args: []any{make([]float32, 8), 8}},
		}
		config := Config{Defines: map[string]any{"IMPL": `"fast.h"`}, Group: []int{4}}
		change(&s, files, &config)
		c := ocltest.Must(s.caseFor(config))(t)
		return ocltest.Must(s.recordOf(config, &c))(t).Key
	}
	edit := func(name string) func(*Search, fstest.MapFS, *Config) {
		return func(_ *Search, files fstest.MapFS, _ *Config) {
			files[name].Data = append(files[name].Data, "int c;\n"...)
		}
	}
	set := func(change func(*Search)) func(*Search, fstest.MapFS, *Config) {
		return func(s *Search, _ fstest.MapFS, _ *Config) { change(s) }
	}
	base := keyAfter(set(func(*Search) {}))
	seen := map[string]string{base: "nothing"}
	for name, change := range map[string]func(*Search, fstest.MapFS, *Config){
		"the source":                  edit("k.cl"),
		"a nested include":            edit("inc/b.h"),
		"an include named by a macro": edit("fast.h"),
		"a tuned macro":               func(_ *Search, _ fstest.MapFS, c *Config) { c.Defines["N"] = 1 },
		"the group":                   func(_ *Search, _ fstest.MapFS, c *Config) { c.Group[0] = 2 },
		"the include path":            set(func(s *Search) { s.Build.IncludeDirs[0] = "other" }),
		"a fixed macro":               set(func(s *Search) { s.Build.Defines = map[string]any{"N": 2} }),
		"a flag":                      set(func(s *Search) { s.Build.Flags = []string{"-cl-mad-enable"} }),
		"the precision":               set(func(s *Search) { s.Build.Precision = oclrun.Double }),
		"the kernel":                  set(func(s *Search) { s.Kernel = "other" }),
		"the tag":                     set(func(s *Search) { s.Tag = "sorted" }),
		"the range":                   set(func(s *Search) { s.Case.Size = ocl.Dim(16) }),
		"a length":                    set(func(s *Search) { s.Case.Args[0] = make([]float32, 16) }),
		"a scalar":                    set(func(s *Search) { s.Case.Args[1] = 16 }),
		"verifying":                   set(func(s *Search) { s.Case.Verify = func() error { return nil } }),
		"flushing":                    set(func(s *Search) { s.Case.Sampling.Flush = true }),
		"an adjusted range": set(func(s *Search) {
			s.Adjust = func(_ Config, c *Case) error { c.Size = ocl.Dim(4); return nil }
		}),
	} {
		key := keyAfter(change)
		if other, ok := seen[key]; ok {
			t.Errorf("changing %s gives the same key as changing %s", name, other)
		}
		seen[key] = name
	}
	if base != keyAfter(set(func(s *Search) {
		s.Case.Args[0], s.Case.Name, s.MaxTrials, s.Case.Sampling = ramp(8, 1), "new", 5, quick
	})) {
		t.Error("the key depends on an array's contents, the name or a budget")
	}
}

func TestTheKeyCoversTheDeviceAndTheDriver(t *testing.T) {
	keys := map[string]bool{}
	for _, d := range []ocl.Device{{}, {Name: "x"}, {Platform: "x"}, {DriverVersion: "x"}} {
		var id identity
		id.device, id.driver = identify(d)
		keys[keyOf(id, &Case{})] = true
	}
	if len(keys) != 4 {
		t.Errorf("four devices have %d keys", len(keys))
	}
}

func TestAnEditedHeaderIsTunedAnew(t *testing.T) {
	s, _ := doubling(t)
	dir := t.TempDir()
	s.Source, s.File, s.Groups = "", filepath.Join(dir, "k.cl"), s.Groups[:1]
	ocltest.Check(t, os.WriteFile(s.File, []byte(`#include "body.h"`), 0o600))
	ocltest.Check(t, os.WriteFile(filepath.Join(dir, "body.h"), []byte(tunable), 0o600))
	ocltest.Must(Tune(t.Context(), s))(t)
	ocltest.Check(t, os.WriteFile(filepath.Join(dir, "body.h"), []byte("#error edited\n"), 0o600))
	_, err := Tune(t.Context(), s)
	ocltest.WantError(t, err, "body.h:1", "edited")
}

// An extent has a matrix's Dims, and is a struct that a kernel takes by value.
type extent struct{ rows, cols, border int }

func (e extent) Dims() (rows, cols int) { return e.rows, e.cols }

func TestDescribe(t *testing.T) {
	buffer := ocltest.Must(oclrun.UploadAs(ocltest.Default(t), []float64{1, 2}, ocl.Float32))(t)
	defer buffer.Close()
	type point struct{ x, y float32 }
	for want, value := range map[string]any{
		"<nil>()":                               nil,
		"float64(2.5)":                          2.5,
		"[2]int([3 4])":                         [2]int{3, 4},
		"bench.point({1 2})":                    point{1, 2},
		"*bench.point()":                        &point{1, 2},
		"*[3]int32()":                           new([3]int32),
		"out []float32(3)":                      ocl.Out(ramp(3, 1)),
		"in arg.Raw(5)":                         ocl.In(ocl.Raw(make([]byte, 5))),
		"local float32[16]":                     ocl.Local(16, ocl.Float32),
		"*oclrun.Buffer[float64](2 of float32)": buffer,
		"*mat.Dense(2x3)":                       mat.NewDense(2, 3, nil),
		"*mat.CDense(2x3)":                      mat.NewCDense(2, 3, nil),
		"bench.extent({2 3 1})":                 extent{2, 3, 1},
		"*mat.Dense":                            (*mat.Dense)(nil),
		"*image.Gray(4,5)":                      image.NewGray(image.Rect(0, 0, 4, 5)),
		"*ocl.Image[float32]({2 3 0 0 6})":      &ocl.Image[float32]{Width: 2, Height: 3, Pix: ramp(6, 1)},
	} {
		if got := describe(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
