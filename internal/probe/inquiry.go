package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/spec"
)

// An inquiry gathers the questions for one build.
type inquiry struct {
	questionnaire
	prober   *Prober
	structs  map[*csrc.Shape]*finding // each is asked about once, however often it is used
	findings map[string]*finding      // by spelling
	tooDeep  bool
}

func (p *Prober) newInquiry() *inquiry {
	return &inquiry{prober: p, structs: map[*csrc.Shape]*finding{}, findings: map[string]*finding{}}
}

// inquire returns the questions about some types. With an error, it returns an inquiry that asks nothing.
func (p *Prober) inquire(spellings []string) (*inquiry, error) {
	in := p.newInquiry()
	for _, spelling := range spellings {
		if in.findings[spelling] = in.about(spelling, p.Declarations.Lookup(spelling), 0); in.tooDeep {
			return p.newInquiry(), fmt.Errorf("%s nests structs and arrays more than %d deep", spelling, csrc.MaxNesting)
		}
	}
	return in, nil
}

// A finding receives the answers about one type.
type finding struct {
	shape       *csrc.Shape
	builtin     int // a position in Prober.builtins, from 1
	beyondInt   int // 1 for an enum with a constant that no int holds
	size, align int
	parts       []*finding // the members, or the element
	offsets     []int
	resolved    *spec.Type
}

// about asks about the type of a C expression, or a type that is spelled out.
func (in *inquiry) about(of string, shape *csrc.Shape, depth int) *finding {
	f := &finding{shape: shape}
	if in.tooDeep = in.tooDeep || depth > csrc.MaxNesting; in.tooDeep || shape.Form == csrc.Sizeless {
		return f
	}
	t := in.name(of)
	in.ask(&f.size, "sizeof(%s)", t)
	in.ask(&f.align, "__alignof__(%s)", t)
	switch shape.Form {
	case csrc.Plain:
		in.ask(&f.builtin, "__OCLRUN_BUILTIN(%s)", t)
	case csrc.Enum:
		in.ask(&f.builtin, "__OCLRUN_BUILTIN(%s)", t)
		in.ask(&f.beyondInt, "((%s) > 0x7FFFFFFF)", strings.Join(append([]string{"0"}, shape.Constants...), " | "))
	case csrc.Array:
		f.parts = []*finding{in.about("(*("+t+" *)0)[0]", shape.Elem, depth+1)}
	case csrc.Struct:
		if known := in.structs[shape]; known != nil {
			f.parts, f.offsets = known.parts, known.offsets
			break
		}
		f.offsets = make([]int, len(shape.Members))
		for i, m := range shape.Members {
			in.ask(&f.offsets[i], "__builtin_offsetof(%s, %s)", t, m.Name)
			f.parts = append(f.parts, in.about("(("+t+" *)0)->"+m.Name, m.Shape, depth+1))
		}
		in.structs[shape] = f
	}
	return f
}

// put builds the questions after the user's source, stores the answers, and reports whether there were any.
func (in *inquiry) put() (answered bool, err error) {
	var kernels []cl.KernelInfo
	if p := in.prober; len(in.answers) > 0 {
		kernels, err = p.build(p.unit.Listing().Text + p.unit.Epilogue(p.Declarations) + in.text())
	}
	return in.store(kernels), err
}

// store gives the prober the types that the kernels of a build describe, and reports whether they describe them all.
func (in *inquiry) store(kernels []cl.KernelInfo) bool {
	if !in.read(kernels) {
		return false
	}
	for spelling, f := range in.findings {
		t := *f.result(in.prober.builtins)
		t.Name = spelling
		in.prober.answered[spelling] = &t
	}
	return true
}

// text returns the questions as source.
func (in *inquiry) text() string {
	if len(in.answers) == 0 {
		return ""
	}
	p := in.prober
	// Not _Generic, which takes the wrong branch on NVIDIA.
	terms := []string{fmt.Sprintf("%d * __builtin_types_compatible_p(T, signed char)", 1+slices.Index(p.builtins, "char"))}
	for i, name := range p.builtins {
		terms = append(terms, fmt.Sprintf("%d * __builtin_types_compatible_p(T, %s)", i+1, name))
	}
	pragma := ""
	if slices.Contains(p.builtins, "half2") {
		pragma = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
	}
	return pragma + "#define __OCLRUN_BUILTIN(T) (" + strings.Join(terms, " + ") + ")\n" + in.source()
}

// result turns the answers into a type.
func (f *finding) result(builtins []string) *spec.Type {
	if f.resolved != nil {
		return f.resolved
	}
	t := &spec.Type{Name: cmp.Or(f.shape.Name, "opaque")}
	switch form := f.shape.Form; {
	case form == csrc.Sizeless:
		return unprobed(f.shape)
	case 1 <= f.builtin && f.builtin <= len(builtins):
		t = spec.Builtin(builtins[f.builtin-1])
		if t.Enum = form == csrc.Enum; t.Enum && t.Kind == spec.Uint32 && f.beyondInt == 0 {
			t.Kind = spec.Int32 // its constants are ints, though Clang makes it unsigned when none is negative
		}
	case form == csrc.Plain && atomicValue(f.shape.Name, f.size) != nil:
		t = atomicValue(f.shape.Name, f.size)
	case form == csrc.Array:
		t.Kind, t.Elem = spec.Array, f.parts[0].result(builtins)
		t.Len = f.size / max(t.Elem.Size, 1)
		t.Name = t.String()
	case form == csrc.Struct:
		t.Kind = spec.Struct
		for i, m := range f.shape.Members {
			t.Members = append(t.Members, spec.Member{Name: m.Name, Offset: f.offsets[i], Type: f.parts[i].result(builtins)})
		}
	}
	t.Size, t.Align = f.size, f.align
	f.resolved = t
	return t
}

// atomicValue returns the type of the number that an atomic type such as atomic_int holds, or nil for any other type.
func atomicValue(name string, size int) *spec.Type {
	value, isAtomic := strings.CutPrefix(name, "atomic_")
	integer := map[int]string{4: "int", 8: "long"}[size]
	switch value {
	case "flag", "intptr_t", "ptrdiff_t":
		value = integer
	case "size_t", "uintptr_t":
		value = "u" + integer
	}
	if t := spec.Builtin(value); isAtomic && t != nil && t.Size == size {
		return t
	}
	return nil
}
