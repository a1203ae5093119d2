package build

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestExpandPutsDefinesAndIncludesInPlace(t *testing.T) {
	source, err := File(fstest.MapFS{"k.cl": {Data: []byte("#include PART\n")}, "inc/a.h": {Data: []byte("int a;\n")}}, "k.cl")
	if err != nil {
		t.Fatal(err)
	}
	text, flags, err := Expand(source, Options{Defines: map[string]any{"PART": `"a.h"`}, Flags: []string{"-Iinc", "-w"}})
	if err != nil || !strings.Contains(text, `#define PART "a.h"`) || !strings.Contains(text, "int a;") ||
		!slices.Equal(flags, []string{"-w"}) {
		t.Fatalf("got %q, %q, %v", text, flags, err)
	}
}
