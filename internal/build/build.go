// Package build compiles a user's source and works out the signatures of its kernels.
package build

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
	"github.com/oclrun/oclrun/internal/probe"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/spec"
)

// A Program is a built source. Its owner releases Handle.
type Program struct {
	Handle   cl.Program
	Kernels  []Kernel // by name
	Warnings string
	// Refused holds, by name, the kernels that this driver cannot run. They are not among Kernels.
	Refused map[string]*Error
	Recipe  Recipe
}

// An Error says why a source does not compile, with the user's own files and lines.
type Error struct {
	Log string
	Err error // the driver's, if it got that far
}

func (e *Error) Error() string { return e.Log }

// Unwrap returns the driver's status.
func (e *Error) Unwrap() error { return e.Err }

// read returns source with its defines and includes in place, and the flags that are left for the compiler.
func read(source Source, opts Options) (*csrc.Unit, []string, error) {
	s, err := opts.settings()
	if err != nil {
		return nil, nil, err
	}
	unit, err := csrc.Read(source.finder(s.includeDirs), csrc.File{Name: "<defines>", Text: s.defines}, source.main)
	if err != nil {
		return nil, nil, &Error{Log: err.Error()}
	}
	return unit, s.flags, nil
}

// Expand returns all that a build depends on, but for the device and the precision: the text of source with its
// defines and includes in place, and the compiler's flags. It calls no driver.
func Expand(source Source, opts Options) (text string, flags []string, err error) {
	unit, flags, err := read(source, opts)
	if err != nil {
		return "", nil, err
	}
	return unit.Listing().Text, flags, nil
}

// Compile builds source.
func Compile(context cl.Context, source Source, opts Options) (*Program, error) {
	unit, given, err := read(source, opts)
	if err != nil {
		return nil, err
	}
	traits := context.Device.Traits
	if traits.Has(trait.NeedsLd) {
		if err := checkLinker(); err != nil {
			return nil, err
		}
	}
	policy, given := takeWarningFlags(given, traits.Has(trait.LogsOnlyFailures))
	prelude := preludeFor(unit, context.Device, opts.Double)
	if policy.ignore {
		prelude.text += csrc.NoWarnings
	}
	unit.Prepend(csrc.File{Name: "<prelude>", Text: prelude.text})
	unit.AddPlaceholders()
	b := builder{context: context, traits: traits, unit: unit, flags: strings.Join(append(given, prelude.flags...), " "), types: prelude.numeric}
	b.prober = probe.New(context, unit, b.flags)

	p := &Program{Refused: map[string]*Error{}}
	infos, err := b.build(p)
	if err == nil {
		p.Warnings, err = policy.apply(p.Warnings)
	}
	if err == nil {
		p.Kernels, err = b.signatures(b.runnable(infos, p.Refused))
	}
	if err == nil && len(p.Kernels) == 0 && len(p.Refused) > 0 {
		err = p.Refused[slices.Min(slices.Collect(maps.Keys(p.Refused)))]
	}
	if err != nil {
		p.Handle.Release()
		return nil, err
	}
	slices.SortFunc(p.Kernels, func(a, b Kernel) int { return strings.Compare(a.Name, b.Name) })
	p.Recipe = Recipe{unit.Listing().Text + "\n" + unit.Epilogue(b.prober.Declarations), b.flags}
	return p, nil
}

// A builder holds what the steps of one Compile share.
type builder struct {
	context cl.Context
	traits  trait.Set
	unit    *csrc.Unit
	flags   string
	prober  *probe.Prober
	types   map[string]*spec.Type // by the driver's spelling
}

// located matches an error that says where in the source it is.
var located = regexp.MustCompile(`(?m)^(error: .*:\d+:\d+|.*:\d+:\d+: (fatal )?error: )`)

// build sets p's Handle and Warnings, and describes the user's kernels. Usually that takes one build, which holds the
// prober's questions too. If those may be what fails it, the source is built as it is.
func (b *builder) build(p *Program) ([]cl.KernelInfo, error) {
	if err := b.checkRecursion(); err != nil {
		return nil, err
	}
	source := b.prober.Source(slices.DeleteFunc(b.prober.Declarations.ParamTypes(), func(name string) bool { return b.types[name] != nil }))
	err := b.compile(source, p)
	var failed *Error
	apart := source != b.unit && errors.Is(err, cl.BuildProgramFailure) && errors.As(err, &failed) &&
		(strings.Contains(failed.Log, csrc.ProbeFile) || !located.MatchString(failed.Log))
	if apart {
		err = b.compile(b.unit, p)
	}
	if err != nil {
		return nil, err
	}
	infos, err := p.Handle.Describe(b.context.Device)
	if err != nil {
		return nil, err
	}
	if apart {
		return infos, b.prober.CheckConditions()
	}
	return b.prober.Read(infos), nil
}

// compile gives a source to the driver, and sets p's Handle and Warnings.
func (b *builder) compile(source *csrc.Unit, p *Program) error {
	listing := source.Listing()
	handle, log, err := b.context.Build(listing.Text, b.flags)
	log = strings.TrimSpace(listing.Translate(chatter.ReplaceAllString(log, "")))
	switch {
	case errors.Is(err, cl.InvalidBuildOptions), err != nil && strings.Contains(log, refusedFlag):
		return &Error{Log: strings.TrimSpace("the compiler refuses the flags " + b.flags + "\n" + log), Err: err}
	case errors.Is(err, cl.BuildProgramFailure):
		return &Error{Log: b.nameRecursion(log), Err: err}
	}
	p.Handle, p.Warnings = handle, log
	return err
}

// refusedFlag is all that Rusticl says of a flag that it does not know.
const refusedFlag = "Couldn't create Clang invocation"

// chatter matches the lines that drivers put in the log whatever the source: NVIDIA's, Intel's, then PoCL's.
var chatter = regexp.MustCompile(`(?m)^(` + strings.Join([]string{
	`.*Warning: Function \S+ is a kernel, so overriding noinline attribute.*`,
	`(Compilation|Linking|Device build) (started|done|failed)`,
	`Options used by backend compiler:.*`,
	`Kernel \S+ was (successfully|not) vectorized.*`,
	`remark: <unknown>:0:0: .*`,
	`Done\.`,
	`Device .* failed to build the program(, log: )?`,
}, "|") + `)\n?`)
