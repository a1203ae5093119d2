package build

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/grid"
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

	MaxGroupSize   int
	RequiredGroup  [3]int    // zeros if there is none
	LocalBase      int       // bytes of local memory that are taken before any argument's
	OwnLocal       bool      // it declares local memory of its own
	NeedsGroup     bool      // that memory makes it right only for certain groups
	Groups         grid.Hint // what its source says of its groups
	SeesGroups     bool      // it may depend on how its range is divided
	PerGroup       bool      // it uses a group's id by itself, as for an output of each group
	FixesSubGroups bool      // it may require a size of sub-group
	Prints         bool      // it may call printf
	Loops          bool      // a work-item's time may depend on the arguments
	Align          int       // of the widest type that it might cast a pointer to
}

// A Param is a parameter, with what the source shows of its use.
type Param struct {
	spec.Param
	csrc.ParamUsage
	ImageUse  []string // of an image: see csrc.Declarations.ImageUse
	ReadWrite bool     // of an image: the kernel both reads and writes it
}

// signatures turns a driver's description of a program's kernels into Kernels.
func (b *builder) signatures(infos []cl.KernelInfo) ([]Kernel, error) {
	if err := b.resolveTypes(infos); err != nil {
		return nil, err
	}
	declarations := b.prober.Declarations
	seesGroups, align := b.unit.Mentions(groupWord.MatchString), b.widestAlignment()
	prints, loops := b.unit.Has("printf"), b.unit.Mentions(loopWord.MatchString)
	kernels := make([]Kernel, len(infos))
	for i, info := range infos {
		k := Kernel{
			Name: b.asWritten(info.Name), Symbol: info.Name,
			MaxGroupSize: info.MaxGroupSize, RequiredGroup: info.RequiredGroup,
			SeesGroups: seesGroups, Prints: prints, FixesSubGroups: b.unit.Has("intel_reqd_sub_group_size"), Loops: loops, Align: align,
		}
		for j, arg := range info.Args {
			if k.Placeholder = arg.Name == csrc.Placeholder; k.Placeholder {
				break
			}
			p := b.param(arg)
			if isImage(arg) {
				p.Type = imageType(declarations.Lookup(b.spelling(arg)).Name)
				p.ImageUse = declarations.ImageUse(k.Name, j)
			}
			k.Params = append(k.Params, p)
		}
		usage := declarations.Usage(k.Name)
		if len(usage.Params) != len(info.Args) { // a macro of the driver's has made it another function
			usage = csrc.Usage{}
		}
		for j := range min(len(usage.Params), len(k.Params)) {
			k.Params[j].ParamUsage = usage.Params[j]
		}
		k.Groups, k.PerGroup = usage.Groups, usage.PerGroup
		b.countLocalMemory(&k, info.LocalMemory, usage)
		kernels[i] = k
	}
	return kernels, nil
}

// countLocalMemory weighs the local memory that the driver reports for a kernel against what the source shows. PoCL 6
// reports none for an array, most drivers none for a single number, and clvk that of the whole program.
func (b *builder) countLocalMemory(k *Kernel, reported int, usage csrc.Usage) {
	isReported := reported > 1 || reported == 1 && !b.traits.Has(trait.ExtraLocalByte)
	k.OwnLocal = usage.LocalBytes > 0 || isReported && !usage.LocalsKnown
	// A single number fits groups of any size. It matters only if each group has a result, and no spec says what the groups are.
	hasSpecs := slices.ContainsFunc(k.Params, func(p Param) bool { return p.Space == spec.Local })
	k.NeedsGroup = k.OwnLocal && (isReported || usage.LocalArray || usage.PerGroup && !hasSpecs)
	if k.LocalBase = reported; reported == 0 || b.traits.Has(trait.ReportsProgramLocal) && usage.LocalsKnown {
		k.LocalBase = usage.LocalBytes
	}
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
func (b *builder) widestAlignment() int {
	const widestOfAll = 128
	if b.unit.Defines(NoPointerCasts) {
		return 1
	}
	for align := widestOfAll; align > 1; align /= 2 {
		if b.unit.Mentions(func(word string) bool {
			t := cmp.Or(b.types[word], spec.Builtin(word))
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
func (b *builder) asWritten(text string) string {
	return renamed.ReplaceAllStringFunc(text, func(name string) string {
		if b.unit.Has(name) {
			return name
		}
		return strings.TrimPrefix(name, "_cl_")
	})
}

func isImage(arg cl.ArgInfo) bool {
	return arg.Access == cl.AccessReadOnly || arg.Access == cl.AccessWriteOnly || arg.Access == cl.AccessReadWrite
}

func imageType(name string) *spec.Type { return &spec.Type{Name: name, Kind: spec.Image} }

var qualifier = regexp.MustCompile(`\b(__(global|local|constant|private)|const|volatile) `)

// spelling returns the name of a parameter's type, or of what it points to.
func (b *builder) spelling(arg cl.ArgInfo) string {
	name := b.prober.Declarations.Respace(b.asWritten(strings.TrimSuffix(arg.TypeName, "*")))
	return strings.ReplaceAll(strings.TrimSpace(qualifier.ReplaceAllString(name, "")), " [", "[")
}

// resolveTypes fills b.types.
func (b *builder) resolveTypes(infos []cl.KernelInfo) error {
	b.types["sampler_t"] = &spec.Type{Name: "sampler_t", Kind: spec.Sampler}
	unknown := map[string]bool{}
	for _, info := range infos {
		for _, arg := range info.Args {
			switch name := b.spelling(arg); {
			case isImage(arg) || b.types[name] != nil:
			case name == "":
				return fmt.Errorf("the driver %s does not report the types of a kernel's parameters, so no argument could be "+
					"checked; use a driver of OpenCL 1.2 or later (Mesa's is Rusticl)", b.context.Device.Platform.Name)
			case spec.Builtin(name) != nil:
				b.types[name] = spec.Builtin(name)
			default:
				unknown[name] = true
			}
		}
	}
	types, err := b.prober.Types(slices.Sorted(maps.Keys(unknown)))
	maps.Copy(b.types, types)
	return err
}

func (b *builder) param(arg cl.ArgInfo) Param {
	p := Param{Param: spec.Param{Name: b.asWritten(arg.Name), Type: b.types[b.spelling(arg)]}}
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
