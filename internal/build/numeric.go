package build

import (
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/spec"
)

var laneSuffixes = []string{"", "2", "3", "4", "8", "16"}

// A prelude is what the runtime adds to a source for the sake of precision.
type prelude struct {
	text    string
	flags   []string
	numeric map[string]*spec.Type // the types that text defines
}

func preludeFor(unit *csrc.Unit, device *cl.Device, double bool) prelude {
	p := prelude{numeric: map[string]*spec.Type{}}
	if device.Double {
		p.text = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
	}
	if !unit.Mentions(isTypeOf("numeric")) || unit.Defines("numeric") {
		return p
	}
	scalar := "float"
	if double {
		scalar = "double"
	} else if !unit.Mentions(isTypeOf("double")) {
		// As in R: otherwise each 0.5 would make its expression double, on a device that may be slow at it.
		p.flags = []string{"-cl-single-precision-constant"}
	}
	for _, lanes := range laneSuffixes {
		if name := "numeric" + lanes; !unit.Defines(name) {
			p.text += "typedef " + scalar + lanes + " " + name + ";\n"
			p.numeric[name] = spec.Builtin(scalar + lanes)
			p.numeric[name].Name = name
		}
	}
	return p
}

// isTypeOf returns a test for the name of a scalar or of its vectors.
func isTypeOf(scalar string) func(string) bool {
	return func(token string) bool { return strings.TrimRight(token, "0123456789") == scalar }
}
