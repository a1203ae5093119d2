package build

import (
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/csrc"
)

// FuzzDefine holds that a define is refused, or is one line that leaves the source after it alone and is no option.
func FuzzDefine(f *testing.F) {
	for _, value := range []string{"1", "a -DB", "/*", "x\\ ", "\n#include <y>", `"/*"`, "// \\"} {
		f.Add("NAME", value)
	}
	f.Add("A B", "")
	f.Fuzz(func(t *testing.T, name, value string) {
		s, err := Options{Defines: map[string]any{name: value}}.settings()
		if err != nil {
			return
		}
		unit, err := csrc.Read(nil, csrc.File{Name: "all", Text: s.defines + "typedef int after;"})
		if err != nil || strings.Count(s.defines, "\n") != 1 || len(s.flags) != 0 || !unit.Defines("after") {
			t.Fatalf("%q gives %+v, %v", value, s, err)
		}
	})
}

func TestFlagsAreSortedOut(t *testing.T) {
	s, err := Options{Flags: []string{"-D", "A=1 + 2", " -DB", "-I my dir", "", "-w"}, Defines: map[string]any{"B": 2.5}}.settings()
	if err != nil || s.defines != "#define A 1 + 2\n#define B 2.5\n" || !slices.Equal(s.includeDirs, []string{"my dir"}) ||
		!slices.Equal(s.flags, []string{"-w"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}
