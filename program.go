package oclrun

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/engine"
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
type Program engine.Program

func (p *Program) inner() *engine.Program { return (*engine.Program)(p) }

// Kernel returns the named kernel of source; "" names the only one. The runtime keeps the sources that were used
// last, so asking again builds nothing. If the source does not compile, the error is a *BuildError.
func (rt *Runtime) Kernel(source, name string) (*Kernel, error) {
	if err := rt.inner().Check(); err != nil {
		return nil, wrap("build", err)
	}
	k, err := rt.inner().Kernel(source, name)
	return (*Kernel)(k), err
}

// Compile builds source, anew each time. Its includes are looked for in the working directory and opts.IncludeDirs.
// If it does not compile, the error is a *BuildError.
func (rt *Runtime) Compile(source string, opts BuildOptions) (*Program, error) {
	options, err := rt.buildOptions(opts)
	if err != nil {
		return nil, wrap("build", err)
	}
	p, err := rt.inner().CompileText(source, options)
	return (*Program)(p), wrap("build", err)
}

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
	options, err := rt.buildOptions(opts)
	if err != nil {
		return nil, wrap("build "+path, err)
	}
	p, err := rt.inner().Compile(source, options)
	return (*Program)(p), wrap("build "+path, err)
}

func (rt *Runtime) buildOptions(opts BuildOptions) (build.Options, error) {
	if err := rt.inner().Check(); err != nil {
		return build.Options{}, err
	}
	double, err := cmp.Or(opts.Precision, rt.Precision()).isDouble(&rt.inner().Config().Device)
	return build.Options{Defines: opts.Defines, IncludeDirs: opts.IncludeDirs, Flags: opts.Flags, Double: double}, err
}

// Kernel returns the named kernel; "" names the only one.
func (p *Program) Kernel(name string) (*Kernel, error) {
	k, err := p.inner().Kernel(name)
	return (*Kernel)(k), err
}

// Kernels returns the program's kernels, in the order of their names. It leaves out any that the driver cannot run;
// Kernel says why.
func (p *Program) Kernels() []*Kernel {
	if p == nil {
		return nil
	}
	var kernels []*Kernel
	for _, k := range p.inner().Kernels() {
		kernels = append(kernels, (*Kernel)(k))
	}
	return kernels
}

// Warnings returns what the compiler had to say, with the user's own files and line numbers.
func (p *Program) Warnings() string {
	if p == nil {
		return ""
	}
	return p.inner().Warnings()
}

// Close waits for the calls of the program's kernels, then frees it. Close may be repeated, or left to the collector.
func (p *Program) Close() error {
	p.inner().Close()
	return nil
}
