package build

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/probe"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

// A Kernel is what a call needs to know of one kernel.
type Kernel struct {
	Name   string
	Symbol string // the driver's name for it
	Params []Param
	// Placeholder says that the kernel has no parameters, and has been given one: see csrc.Unit.AddPlaceholders.
	Placeholder bool

	MaxGroupSize  int
	RequiredGroup [3]int // zeros if there is none
	LocalBase     int    // bytes of local memory that are taken before any argument's
	OwnLocal      bool   // it declares local memory of its own
	SeesGroups    bool   // it may depend on how its range is divided
	Prints        bool   // it may call printf
	Loops         bool   // a work-item's time may depend on the arguments
	Align         int    // of the widest type that it might cast a pointer to
}

// A Param is a parameter, with what the source shows of its use.
type Param struct {
	spec.Param
	ImageUse  []string // of an image: see csrc.Declarations.ImageUse
	ReadWrite bool     // of an image: the kernel both reads and writes it
}

// signatures turns a driver's description of a program into Kernels.
type signatures struct {
	context cl.Context
	unit    *csrc.Unit
	flags   string
	types   map[string]*spec.Type // by the driver's spelling
}

func (s *signatures) read(program cl.Program) ([]Kernel, error) {
	infos, err := program.Describe(s.context.Device)
	if err != nil {
		return nil, err
	}
	declarations, err := s.resolveTypes(infos)
	if err != nil {
		return nil, err
	}
	seesGroups, align := s.unit.Mentions(groupWord.MatchString), s.widestAlignment()
	prints := s.unit.Mentions(func(word string) bool { return word == "printf" })
	loops := s.unit.Mentions(loopWord.MatchString)
	kernels := make([]Kernel, len(infos))
	for i, info := range infos {
		k := Kernel{
			Name: s.asWritten(info.Name), Symbol: info.Name,
			MaxGroupSize: info.MaxGroupSize, RequiredGroup: info.RequiredGroup,
			LocalBase: info.LocalMemory, SeesGroups: seesGroups, Prints: prints, Loops: loops, Align: align,
			OwnLocal: info.LocalMemory > 1 || info.LocalMemory == 1 && !s.context.Device.Traits.Has(trait.ExtraLocalByte),
		}
		for j, arg := range info.Args {
			if k.Placeholder = arg.Name == csrc.Placeholder; k.Placeholder {
				break
			}
			p := s.param(arg)
			if isImage(arg) {
				p.Type = imageType(declarations.Lookup(s.spelling(arg)).Name)
				p.ImageUse = declarations.ImageUse(k.Name, j)
			}
			k.Params = append(k.Params, p)
		}
		kernels[i] = k
	}
	return kernels, nil
}

// groupWord matches what lets a kernel see more of the range than its global id, and what could hide that.
var groupWord = regexp.MustCompile(`^(##|_*asm_*|_*local|get_(global_(size|offset|linear)|local|group|num|enqueued|max).*|` +
	`.*(barrier|_group_|__builtin).*)$`)

// loopWord matches what lets a work-item run for any length of time, and what could hide that.
var loopWord = regexp.MustCompile(`^(for|while|goto|##|_*asm_*|printf|async_.*|enqueue_.*)$`)

// NoPointerCasts is a macro that the project's own sources define to promise that they need no alignment beyond that
// of their parameters' types. A CPU can then work on any part of a slice in place.
const NoPointerCasts = "OCLRUN_NO_POINTER_CASTS"

// widestAlignment returns the alignment of the widest type that the source names. OpenCL promises a kernel that its
// buffers are aligned for any type, so it may read a float* as a float4*.
func (s *signatures) widestAlignment() int {
	const widestOfAll = 128
	if s.unit.Defines(NoPointerCasts) {
		return 1
	}
	for align := widestOfAll; align > 1; align /= 2 {
		if s.unit.Mentions(func(word string) bool {
			t := cmp.Or(s.types[word], spec.Builtin(word))
			return t != nil && t.Align >= align || word == "##" || strings.Contains(word, "aligned") ||
				strings.Contains(word, "vector_") || strings.HasPrefix(word, "vloada") || strings.HasPrefix(word, "vstorea")
		}) {
			return align
		}
	}
	return 1
}

var renamed = regexp.MustCompile(`\b_cl_\w+`)

// asWritten undoes PoCL's renaming of anything that is called like a built-in function, such as step or length.
func (s *signatures) asWritten(text string) string {
	return renamed.ReplaceAllStringFunc(text, func(name string) string {
		if s.unit.Mentions(func(word string) bool { return word == name }) {
			return name
		}
		return strings.TrimPrefix(name, "_cl_")
	})
}

func isImage(arg cl.ArgInfo) bool {
	return arg.Access == cl.AccessReadOnly || arg.Access == cl.AccessWriteOnly || arg.Access == cl.AccessReadWrite
}

func imageType(name string) *spec.Type { return &spec.Type{Name: name, Kind: spec.Image} }

var addressSpace = regexp.MustCompile(`\b__(global|local|constant|private) `)

// spelling returns the name of a parameter's type, or of what it points to.
func (s *signatures) spelling(arg cl.ArgInfo) string {
	name := addressSpace.ReplaceAllString(strings.TrimSuffix(arg.TypeName, "*"), "")
	return strings.TrimSpace(s.asWritten(name))
}

// resolveTypes fills s.types. Only a typedef, a struct or an image costs anything: a further build, or two.
func (s *signatures) resolveTypes(infos []cl.KernelInfo) (*csrc.Declarations, error) {
	s.types["sampler_t"] = &spec.Type{Name: "sampler_t", Kind: spec.Sampler}
	var unknown []string
	images := false
	for _, info := range infos {
		for _, arg := range info.Args {
			name := s.spelling(arg)
			if builtin := spec.Builtin(name); isImage(arg) {
				images = true
			} else if builtin != nil {
				s.types[name] = builtin
			} else if s.types[name] == nil && !slices.Contains(unknown, name) {
				unknown = append(unknown, name)
			}
		}
	}
	if len(unknown) == 0 && !images {
		return nil, nil
	}
	prober, err := probe.New(s.context, s.unit, s.flags)
	if err != nil {
		return nil, err
	}
	types, err := prober.Types(unknown)
	for i, t := range types {
		s.types[unknown[i]] = t
	}
	return prober.Declarations, err
}

func (s *signatures) param(arg cl.ArgInfo) Param {
	p := Param{Param: spec.Param{Name: s.asWritten(arg.Name), Type: s.types[s.spelling(arg)]}}
	switch {
	case isImage(arg):
		p.Writable, p.ReadWrite = arg.Access != cl.AccessReadOnly, arg.Access == cl.AccessReadWrite
	case p.Type.Kind == spec.Sampler:
	case arg.Address == cl.AddressGlobal:
		p.Space, p.Writable = spec.Global, !arg.Const
	case arg.Address == cl.AddressConstant:
		p.Space = spec.Constant
	case arg.Address == cl.AddressLocal:
		p.Space = spec.Local
	}
	return p
}
