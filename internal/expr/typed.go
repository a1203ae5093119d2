package expr

import "github.com/oclrun/oclrun/spec"

// A Typed is an expression, and all else that its code depends on. No value or length is part of it.
type Typed struct {
	Code   string
	Types  string    // for each of the code's names, a TypeCode or NoVariable
	Real   spec.Kind // the floating type that it is computed in, or Opaque
	Kind   spec.Kind // that its value is converted to
	Double bool      // the device has the type
}

const (
	arrayCode = 0x80
	// NoVariable stands for the index or a constant.
	NoVariable = 0xff
)

// TypeCode returns what stands for a variable in Typed.Types.
func TypeCode(kind spec.Kind, isArray bool) byte {
	if isArray {
		return byte(kind) | arrayCode
	}
	return byte(kind)
}

// Variable describes one of the code's names, by its place.
func (t Typed) Variable(name int) (kind spec.Kind, isArray, isVariable bool) {
	code := t.Types[name]
	return spec.Kind(code &^ arrayCode), code&arrayCode != 0, code != NoVariable
}

// Setting returns the Setting of the code, but for its Vars.
func (t Typed) Setting() Setting { return Setting{Real: t.Real, Double: t.Double} }
