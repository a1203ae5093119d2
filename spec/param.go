package spec

import "strings"

// A Space is the address space that a pointer parameter points into.
type Space uint8

// The address spaces. A parameter that is no pointer, images and samplers included, is Private.
const (
	Private Space = iota
	Global
	Constant
	Local
)

// String returns the space's keyword.
func (s Space) String() string {
	switch s {
	case Global:
		return "global"
	case Constant:
		return "constant"
	case Local:
		return "local"
	}
	return "private"
}

// A Param is a kernel's parameter.
type Param struct {
	Name  string
	Space Space
	Type  *Type // of the value, or of what the pointer points to
	// Writable is set where the kernel may change the caller's data: for a global pointer that is not const, and for
	// an image that is not read_only.
	Writable bool
}

// String returns the parameter as a declaration, such as "global const float *x".
func (p Param) String() string {
	switch {
	case p.Type == nil:
		return p.Name
	case p.Type.Kind == Image && p.Writable:
		return "write_only " + p.Type.Name + " " + p.Name
	case p.Space == Private:
		return p.Type.Name + " " + p.Name
	}
	pointer := p.Type.Name + " *" + p.Name
	if elem, dims, isArray := strings.Cut(p.Type.Name, "["); isArray {
		pointer = elem + " (*" + p.Name + ")[" + dims
	}
	if p.Space == Global && !p.Writable {
		return "global const " + pointer
	}
	return p.Space.String() + " " + pointer
}

// GoType returns, as Go source, a type that fits the parameter. For ocl.Raw, that is ocl.Arg.
func (p Param) GoType() string {
	elem := p.Type.GoType()
	switch {
	case p.Space == Local:
		return "ocl.LocalSpec"
	case elem == "":
		return "ocl.Arg"
	case p.Type.Kind == Image && p.Writable:
		return "draw.Image"
	case p.Space == Private:
		return elem
	}
	return "[]" + elem
}
