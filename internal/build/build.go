// Package build compiles a user's source and works out the signatures of its kernels.
package build

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/csrc"
)

// A Program is a built source. Its owner releases Handle.
type Program struct {
	Handle   cl.Program
	Kernels  []Kernel // by name
	Warnings string
}

// An Error says why a source does not compile, with the user's own files and lines.
type Error struct {
	Log string
	Err error // the driver's, if it got that far
}

func (e *Error) Error() string { return e.Log }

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
	policy, given := takeWarningFlags(given)
	prelude := preludeFor(unit, context.Device, opts.Double)
	if policy.ignore {
		prelude.text += csrc.NoWarnings
	}
	unit.Prepend(csrc.File{Name: "<prelude>", Text: prelude.text})
	unit.AddPlaceholders()
	listing := unit.Listing()
	flags := strings.Join(append(given, prelude.flags...), " ")

	handle, log, err := context.Build(listing.Text, flags)
	log = strings.TrimSpace(listing.Translate(chatter.ReplaceAllString(log, "")))
	switch {
	case errors.Is(err, cl.InvalidBuildOptions):
		return nil, &Error{Log: strings.TrimSpace("the compiler refuses the flags " + flags + "\n" + log), Err: err}
	case errors.Is(err, cl.BuildProgramFailure):
		return nil, &Error{Log: log, Err: err}
	case err != nil:
		return nil, err
	}
	var kernels []Kernel
	if log, err = policy.apply(log); err == nil {
		reader := signatures{context: context, unit: unit, flags: flags, types: prelude.numeric}
		kernels, err = reader.read(handle)
	}
	if err != nil {
		handle.Release()
		return nil, err
	}
	slices.SortFunc(kernels, func(a, b Kernel) int { return strings.Compare(a.Name, b.Name) })
	return &Program{Handle: handle, Kernels: kernels, Warnings: log}, nil
}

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
