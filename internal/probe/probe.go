// Package probe asks the device's compiler what the types in a kernel's signature are. Drivers report typedefs and
// structs by name only. The source gives the names of members; every type, size and offset comes from the compiler.
package probe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/spec"
)

// A Prober answers questions about a source that has been built once already. Its own builds are separate, so that
// nothing it does can change or break the user's program.
type Prober struct {
	context  cl.Context
	unit     *csrc.Unit
	options  string
	builtins []string // the types that the device has
	// Declarations is what the source declares under the conditions that hold on this device.
	Declarations *csrc.Declarations
}

// New returns a Prober for unit, built with options.
func New(context cl.Context, unit *csrc.Unit, options string) (*Prober, error) {
	p := &Prober{context: context, unit: unit, options: options, builtins: builtinsOf(context.Device)}
	var branches []string
	if source := unit.BranchProbe(); source != "" {
		kernels, err := p.build(source)
		if err != nil {
			return nil, err
		}
		if kernels == nil { // nothing read under an unknown condition could be trusted
			unit = new(csrc.Unit)
		}
		for _, k := range kernels {
			branches = append(branches, k.Name)
		}
	}
	var err error
	if p.Declarations, err = unit.Declarations(branches); err != nil {
		p.Declarations, err = new(csrc.Unit).Declarations(nil)
	}
	return p, err
}

// build returns the kernels of a probe, or none if it does not compile.
func (p *Prober) build(source string) ([]cl.KernelInfo, error) {
	program, _, err := p.context.Build(csrc.NoWarnings+source, p.options)
	if errors.Is(err, cl.BuildProgramFailure) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer program.Release()
	return program.Describe(p.context.Device)
}

func builtinsOf(d *cl.Device) []string {
	names := []string{"bool"}
	for k := spec.Int8; k <= spec.Float64; k++ {
		if k == spec.Float64 && !d.Double {
			continue
		}
		names = append(names, k.String())
		if k == spec.Float16 && !slices.Contains(d.Extensions, "cl_khr_fp16") {
			continue
		}
		for _, lanes := range []string{"2", "3", "4", "8", "16"} {
			names = append(names, k.String()+lanes)
		}
	}
	return names
}

// Types returns the types that a driver spells so. One that the compiler will not describe is Opaque, of unknown
// size, unless the source plainly makes it a built-in type.
func (p *Prober) Types(spellings []string) ([]*spec.Type, error) {
	in := inquiry{prober: p, structs: map[*csrc.Shape]*finding{}}
	findings := make([]*finding, len(spellings))
	for i, spelling := range spellings {
		findings[i] = in.about(spelling, p.Declarations.Lookup(spelling), 0)
		if in.tooDeep {
			return nil, fmt.Errorf("%s nests structs and arrays more than %d deep", spelling, csrc.MaxNesting)
		}
	}
	answered, err := in.put()
	if err != nil {
		return nil, err
	}
	types := make([]*spec.Type, len(spellings))
	for i, spelling := range spellings {
		var t spec.Type
		switch {
		case answered:
			t = *findings[i].result(p.builtins)
		case len(spellings) > 1: // one type that breaks the probe must not spoil the others
			alone, err := p.Types(spellings[i : i+1])
			if err != nil {
				return nil, err
			}
			t = *alone[0]
		default:
			if t, err = p.outline(spelling, findings[i].shape); err != nil {
				return nil, err
			}
		}
		t.Name = spelling
		types[i] = &t
	}
	return types, nil
}

// outline returns what can be known of a type whose probe does not build. A struct may still have a size, without
// which ocl.Raw would go unchecked.
func (p *Prober) outline(spelling string, shape *csrc.Shape) (spec.Type, error) {
	if shape.Form == csrc.Struct || shape.Form == csrc.Array {
		in := inquiry{prober: p}
		f := in.about(spelling, &csrc.Shape{Form: csrc.Opaque}, 0)
		if answered, err := in.put(); answered || err != nil {
			return *f.result(nil), err
		}
	}
	return *unprobed(shape), nil
}

// unprobed returns what the source alone says of a type.
func unprobed(shape *csrc.Shape) *spec.Type {
	if shape.Form == csrc.Sizeless && shape.Name == "sampler_t" {
		return &spec.Type{Kind: spec.Sampler}
	}
	// "int" may be what is left of "unsigned int", so the words that combine are not trusted.
	combines := slices.Contains([]string{"char", "short", "int", "long"}, shape.Name)
	if t := spec.Builtin(shape.Name); t != nil && !combines {
		return t
	}
	return &spec.Type{}
}

// An inquiry gathers the questions for one build.
type inquiry struct {
	questionnaire
	prober  *Prober
	structs map[*csrc.Shape]*finding // each is asked about once, however often it is used
	tooDeep bool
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

// put builds the questions after the user's source, and reports whether they were answered.
func (in *inquiry) put() (bool, error) {
	if len(in.answers) == 0 {
		return true, nil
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
	kernels, err := p.build(p.unit.Listing().Text + p.unit.Epilogue(p.Declarations) + pragma +
		"#define __OCLRUN_BUILTIN(T) (" + strings.Join(terms, " + ") + ")\n" + in.source())
	return in.read(kernels), err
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
