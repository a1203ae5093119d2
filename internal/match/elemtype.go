package match

import (
	"strings"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// KindOf returns the kind of one of ocl.Int8 to ocl.Float64, and spec.Opaque for any other Type.
func KindOf(t ocl.Type) spec.Kind {
	if t < ocl.Int8 || t > ocl.Float64 {
		return spec.Opaque
	}
	return spec.Int8 + spec.Kind(t-ocl.Int8) // the two lists are in the same order
}

// TypeOf is the reverse of KindOf. For any other kind it returns ocl.Auto.
func TypeOf(k spec.Kind) ocl.Type {
	if !k.IsInteger() && !k.IsFloat() {
		return ocl.Auto
	}
	return ocl.Int8 + ocl.Type(k-spec.Int8)
}

// LocalTypeFor returns, as Go source, the ocl.Type that suits elements of t best.
func LocalTypeFor(t *spec.Type) string {
	name := TypeOf(t.Kind).String()
	if t.Name == "numeric" {
		name = t.Name
	} else if t.Kind == spec.Void || t.Size == 0 {
		name = ocl.Byte.String()
	}
	return "ocl." + strings.ToUpper(name[:1]) + name[1:]
}
