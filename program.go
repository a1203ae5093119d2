package oclrun

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/move"
)

// BuildOptions say how to compile a source. The zero value works.
type BuildOptions struct {
	// Defines are macros. A value is a string of code, a number, a bool (1 or 0), or nil (1). A float32 is spelled as
	// a float, a float64 as a double.
	Defines map[string]any
	// IncludeDirs are searched for an #include after the including file's own folder. For CompileFS they are paths
	// within the file system.
	IncludeDirs []string
	// Flags are compiler options, one to an element, such as "-cl-fast-relaxed-math".
	Flags []string
	// Precision is what numeric means. Unset is the runtime's.
	Precision Precision
}

// A Program is a built source.
type Program struct {
	runtime   *Runtime
	handle    *move.Program
	precision Precision
	kernels   []*Kernel
	warnings  string
}

// Kernel returns the named kernel of source; "" names the only one. The runtime keeps the sources that were used
// last, so asking again builds nothing. If the source does not compile, the error is a *BuildError.
func (rt *Runtime) Kernel(source, name string) (*Kernel, error) {
	if err := rt.enter(); err != nil {
		return nil, wrap("build", err)
	}
	defer rt.device.Leave()
	p, err := rt.cached(source, true)
	if err != nil {
		return nil, err
	}
	return p.Kernel(name)
}

// Compile builds source, anew each time. Its includes are looked for in the working directory and opts.IncludeDirs.
// If it does not compile, the error is a *BuildError.
func (rt *Runtime) Compile(source string, opts BuildOptions) (*Program, error) {
	if fileName.MatchString(source) {
		return nil, wrap("build", fmt.Errorf("%q is the name of a file, and not a source; build it with Runtime.CompileFile", source))
	}
	p, err := rt.compile(build.Text(source), opts)
	return p, wrap("build", err)
}

var fileName = regexp.MustCompile(`^[^\n;{}#]+\.cl$`)

// CompileFile is Compile for a file. It reads the file and its includes anew each time.
func (rt *Runtime) CompileFile(path string, opts BuildOptions) (*Program, error) {
	return rt.compileFile(nil, path, opts)
}

// CompileFS is CompileFile within a file system, such as an embed.FS.
func (rt *Runtime) CompileFS(fsys fs.FS, path string, opts BuildOptions) (*Program, error) {
	if fsys == nil {
		return nil, wrap("build", errors.New("the file system is nil"))
	}
	return rt.compileFile(fsys, path, opts)
}

func (rt *Runtime) compileFile(fsys fs.FS, path string, opts BuildOptions) (*Program, error) {
	source, err := build.File(fsys, path)
	if err != nil {
		return nil, wrap("build", err)
	}
	p, err := rt.compile(source, opts)
	return p, wrap("build "+path, err)
}

// enter keeps the runtime open until its device is left.
func (rt *Runtime) enter() error {
	if err := rt.check(); err != nil {
		return err
	}
	return rt.device.Enter()
}

func (rt *Runtime) compile(source build.Source, opts BuildOptions) (*Program, error) {
	if err := rt.enter(); err != nil {
		return nil, err
	}
	defer rt.device.Leave()
	precision, err := cmp.Or(opts.Precision, rt.precision).on(&rt.info)
	if err != nil {
		return nil, err
	}
	rt.builds.Add(1)
	built, err := build.Compile(rt.device.Context, source, build.Options{
		Defines: opts.Defines, IncludeDirs: opts.IncludeDirs, Flags: opts.Flags, Double: precision == Double,
	})
	if err != nil {
		return nil, err
	}
	p := &Program{runtime: rt, handle: rt.device.Adopt(built.Handle), precision: precision, warnings: built.Warnings}
	for i := range built.Kernels {
		p.kernels = append(p.kernels, newKernel(p, &built.Kernels[i]))
	}
	runtime.AddCleanup(p, func(handle *move.Program) { handle.Close() }, p.handle)
	return p, nil
}

// Kernel returns the named kernel; "" names the only one.
func (p *Program) Kernel(name string) (*Kernel, error) {
	if p == nil || p.handle == nil {
		return nil, errors.New("oclrun: the Program is nil or the zero value; get one from Runtime.Compile")
	}
	if name == "" && len(p.kernels) == 1 {
		return p.kernels[0], nil
	}
	var names []string
	for _, k := range p.kernels {
		if k.Name() == name {
			return k, nil
		}
		names = append(names, k.Name())
	}
	switch list := strings.Join(names, ", "); {
	case len(names) == 0:
		return nil, errors.New("oclrun: the source has no kernel; declare one as kernel void NAME(...)")
	case name == "":
		return nil, fmt.Errorf("oclrun: the source has %d kernels (%s); ask for one by name, with Runtime.Kernel or Program.Kernel", len(names), list)
	default:
		return nil, fmt.Errorf("oclrun: the source has no kernel %q; it has %s", name, list)
	}
}

// Kernels returns the program's kernels, in the order of their names.
func (p *Program) Kernels() []*Kernel {
	if p == nil {
		return nil
	}
	return slices.Clone(p.kernels)
}

// Warnings returns what the compiler had to say, with the user's own files and line numbers.
func (p *Program) Warnings() string {
	if p == nil {
		return ""
	}
	return p.warnings
}

// Close waits for the calls of the program's kernels, then frees it. Close may be repeated, or left to the collector.
func (p *Program) Close() error {
	if p != nil && p.handle != nil {
		<-p.handle.Close()
	}
	return nil
}
