package spec_test

import (
	"fmt"
	"testing"

	"github.com/oclrun/oclrun/spec"
)

func TestBuiltin(t *testing.T) {
	for name, want := range map[string]string{
		"uchar": "1 uint8", "half": "2 float32", "float3": "16 [3]float32", "long16": "128 [16]int64",
		"float5": "", "bool2": "", "float04": "", "size_t": "", "": "",
	} {
		got := ""
		if b := spec.Builtin(name); b != nil && b.String() == name {
			got = fmt.Sprint(b.Size, " ", b.GoType())
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func ExampleParam() {
	p := spec.Param{Name: "points", Space: spec.Global, Type: spec.Builtin("float3")}
	fmt.Println(p, "takes a", p.GoType())
	// Output: global const float3 *points takes a [][3]float32
}
