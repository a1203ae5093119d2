package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/launch"
	"github.com/oclrun/oclrun/internal/match"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/spec"
)

// A Program is a built source.
type Program struct {
	runtime  *Runtime
	handle   *launch.Program
	double   bool
	tries    bool // in guard mode, its calls may have a trial launch
	kernels  []*Kernel
	refused  map[string]*build.Error // the kernels that the driver cannot run
	warnings string
	recipe   build.Recipe
}

// A Kernel is one kernel of a Program.
type Kernel struct {
	program   *Program
	info      *build.Kernel
	signature *match.Signature
	handle    launch.Kernel
	history   *schedule.History
}

var fileName = regexp.MustCompile(`^[^\n;{}#]+\.cl$`)

// CompileText is Compile for a source in a string.
func (rt *Runtime) CompileText(source string, opts build.Options) (*Program, error) {
	if fileName.MatchString(source) {
		return nil, fmt.Errorf("%q is the name of a file, and not a source; build it with Runtime.CompileFile", source)
	}
	return rt.Compile(build.Text(source), opts)
}

// Compile builds a source, anew each time.
func (rt *Runtime) Compile(source build.Source, opts build.Options) (*Program, error) {
	if err := rt.enter(); err != nil {
		return nil, err
	}
	defer rt.leave()
	return rt.compile(source, opts)
}

// compile is Compile for a caller that has entered the runtime.
func (rt *Runtime) compile(source build.Source, opts build.Options) (*Program, error) {
	return rt.build(source.Name(), opts.Double, func() (*build.Program, error) { return build.Compile(rt.device.context, source, opts) })
}

// build takes over the program that compile returns.
func (rt *Runtime) build(name string, double bool, compile func() (*build.Program, error)) (*Program, error) {
	d, start := rt.device, time.Now()
	rt.builds.Add(1)
	built, err := compile()
	p := &Program{runtime: rt, double: double}
	if err == nil {
		p.handle, p.refused, p.warnings, p.recipe = d.adopt(built), built.Refused, built.Warnings, built.Recipe
		p.tries = rt.config.Guard && !built.Handle.HasGlobals() // which a trial would change
		runtime.AddCleanup(p, func(handle *launch.Program) { handle.Close() }, p.handle)
		for i := range built.Kernels {
			info := &built.Kernels[i]
			signature := match.New(info, match.Device{Device: rt.Hardware(), ImageFormats: d.imageFormats}, Numeric(double))
			p.kernels = append(p.kernels, &Kernel{p, info, signature, p.handle.Kernels[i], new(schedule.History)})
		}
	}
	if ctx := context.Background(); rt.Logs(ctx) {
		rt.Log(ctx, "build", err, slog.String("source", name), slog.String("kernels", p.names()), slog.Duration("time", time.Since(start)))
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// adopt makes the device own a program.
func (d *device) adopt(built *build.Program) *launch.Program {
	p := launch.NewProgram(built, func(p *launch.Program) {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.programs, p)
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	d.programs[p] = struct{}{}
	return p
}

// Numeric returns what the type numeric is in double precision, or in single.
func Numeric(double bool) spec.Kind {
	if double {
		return spec.Float64
	}
	return spec.Float32
}

// Kernel returns the named kernel; "" names the only one.
func (p *Program) Kernel(name string) (*Kernel, error) {
	if p == nil || p.handle == nil {
		return nil, errors.New("oclrun: the Program is nil or the zero value; get one from Runtime.Compile")
	}
	count := len(p.kernels) + len(p.refused)
	for _, k := range p.kernels {
		if k.info.Name == name || name == "" && count == 1 {
			return k, nil
		}
	}
	switch {
	case p.refused[name] != nil:
		return nil, p.runtime.config.Wrap("build", p.refused[name])
	case count == 0:
		return nil, errors.New("oclrun: the source has no kernel; declare one as kernel void NAME(...)")
	case name == "":
		return nil, fmt.Errorf("oclrun: the source has %d kernels (%s); ask for one by name, with Runtime.Kernel or Program.Kernel", count, p.names())
	}
	return nil, fmt.Errorf("oclrun: the source has no kernel %q; it has %s", name, p.names())
}

func (p *Program) names() string {
	names := slices.Collect(maps.Keys(p.refused))
	for _, k := range p.kernels {
		names = append(names, k.info.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// Kernels returns the program's kernels, in the order of their names. Callers must not change the slice.
func (p *Program) Kernels() []*Kernel { return p.kernels }

// Warnings returns what the compiler had to say.
func (p *Program) Warnings() string { return p.warnings }

// Double reports whether numeric is double.
func (p *Program) Double() bool { return p.double }

// Runtime returns the runtime that built the program.
func (p *Program) Runtime() *Runtime { return p.runtime }

// Close waits for the calls of the program's kernels, then frees it.
func (p *Program) Close() {
	if p != nil && p.handle != nil {
		<-p.handle.Close()
	}
}

// Info describes the kernel. It returns nil if k is nil or the zero value. Callers must not change the result.
func (k *Kernel) Info() *build.Kernel {
	if k == nil {
		return nil
	}
	return k.info
}

// Program returns the kernel's program.
func (k *Kernel) Program() *Program { return k.program }
