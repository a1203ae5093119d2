// Package probe asks the device's compiler what the types in a kernel's signature are. Drivers report typedefs and
// structs by name only. The source gives the names of members; every type, size and offset comes from the compiler.
package probe

import (
	"errors"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/spec"
)

// A Prober answers questions about one source. It guesses from the source which conditions hold and which types will
// be asked about, so that the user's own build can carry the check and the questions. Only a wrong guess costs another.
type Prober struct {
	context  cl.Context
	unit     *csrc.Unit
	options  string
	builtins []string // the types that the device has
	// Declarations is what the source declares. Its conditions are a guess until Read or CheckConditions.
	Declarations *csrc.Declarations

	carried  *inquiry              // the questions in Source
	answered map[string]*spec.Type // by spelling
}

// New returns a Prober for unit, which is to be built with options.
func New(context cl.Context, unit *csrc.Unit, options string) *Prober {
	return &Prober{
		context: context, unit: unit, options: options, builtins: builtinsOf(context.Device),
		Declarations: unit.Guess(predefined(context.Device, options)), answered: map[string]*spec.Type{},
	}
}

// Source returns the user's source, followed by the check of its conditions and by questions about the given types.
func (p *Prober) Source(spellings []string) *csrc.Unit {
	p.carried, _ = p.inquire(spellings) // Types reports the error, if the guess was right
	return p.unit.Checked(p.Declarations, p.carried.text())
}

// Read takes the answers from the kernels of a build of Source, and returns the kernels that are the user's.
func (p *Prober) Read(kernels []cl.KernelInfo) []cl.KernelInfo {
	guess := p.Declarations
	if p.Declarations = p.unit.Corrected(guess, namesOf(kernels)); p.Declarations == guess {
		p.carried.store(kernels)
	}
	return slices.DeleteFunc(kernels, func(k cl.KernelInfo) bool {
		return csrc.IsSurprise(k.Name) || strings.HasPrefix(k.Name, kernelPrefix)
	})
}

// CheckConditions checks the conditions with a build of their own, which holds none of the user's code.
func (p *Prober) CheckConditions() error {
	const anchor = "__kernel void " + kernelPrefix + "0(__global char *__oclrun_p) {}\n" // so that a good build has a kernel
	kernels, err := p.build(p.unit.Conditions().Checked(p.Declarations, anchor).Listing().Text)
	if p.Declarations = p.unit.Corrected(p.Declarations, namesOf(kernels)); kernels == nil {
		p.Declarations = csrc.NoDeclarations() // nothing read under an unknown condition could be trusted
	}
	return err
}

func namesOf(kernels []cl.KernelInfo) []string {
	names := make([]string, len(kernels))
	for i, k := range kernels {
		names[i] = k.Name
	}
	return names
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
func (p *Prober) Types(spellings []string) (map[string]*spec.Type, error) {
	missing := slices.DeleteFunc(slices.Clone(spellings), func(spelling string) bool { return p.answered[spelling] != nil })
	in, err := p.inquire(missing)
	if err != nil {
		return nil, err
	}
	if answered, err := in.put(); answered || err != nil {
		return p.answered, err
	}
	if len(missing) == 1 {
		return p.answered, p.outline(missing[0])
	}
	for i := range missing { // one type that breaks the probe must not spoil the others
		if _, err := p.Types(missing[i : i+1]); err != nil {
			return nil, err
		}
	}
	return p.answered, nil
}

// outline records what can be known of a type whose probe does not build. A struct may still have a size, without
// which ocl.Raw would go unchecked.
func (p *Prober) outline(spelling string) error {
	shape := p.Declarations.Lookup(spelling)
	if shape.Form == csrc.Struct || shape.Form == csrc.Array {
		in := p.newInquiry()
		in.findings[spelling] = in.about(spelling, &csrc.Shape{Form: csrc.Opaque}, 0)
		if answered, err := in.put(); answered || err != nil {
			return err
		}
	}
	p.answered[spelling] = unprobed(shape)
	p.answered[spelling].Name = spelling
	return nil
}

// unprobed returns what the source alone says of a type.
func unprobed(shape *csrc.Shape) *spec.Type {
	if shape.Form == csrc.Sizeless && shape.Name == "sampler_t" {
		return &spec.Type{Kind: spec.Sampler}
	}
	if t := spec.Builtin(shape.Name); t != nil {
		return t
	}
	return &spec.Type{}
}
