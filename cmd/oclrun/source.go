package main

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/build"
)

// A source is a file of kernels, with the flags that say how and where to build it.
type source struct {
	file                     string
	kernel                   string
	defines, includes, flags []string
	target
}

func (s *source) addFlags(c *cobra.Command) {
	f := c.Flags()
	f.StringVarP(&s.kernel, "kernel", "k", "", "the kernel's `NAME`, if the file has several")
	s.addTextFlags(c)
	f.StringArrayVar(&s.flags, "flag", nil, "a compiler `OPTION`, as in --flag=-cl-fast-relaxed-math")
	s.addPrecisionFlag(c, "numeric")
	complete(c, "kernel", s.completeKernels)
}

// addTextFlags adds those that make up the source's text, and the device that builds it.
func (s *source) addTextFlags(c *cobra.Command) {
	f := c.Flags()
	f.StringArrayVarP(&s.defines, "define", "D", nil, "define a macro, as `NAME=VALUE` or NAME")
	f.StringArrayVarP(&s.includes, "include", "I", nil, "look for headers in `DIR` too")
	s.addDeviceFlag(c)
	c.PreRunE = func(*cobra.Command, []string) error { return s.checkDefines() }
}

// text returns the source with its includes and the macros of -D.
func (s *source) text() (string, error) {
	main, err := build.File(nil, s.file)
	if err != nil {
		return "", err
	}
	text, _, err := build.Expand(main, build.Options{Defines: s.options().Defines, IncludeDirs: s.includes})
	return text, err
}

// needsFile checks the words of a command whose first is a source.
func needsFile(c *cobra.Command, args []string) error {
	if len(args) > 0 {
		if _, err := os.Stat(args[0]); err == nil || !strings.Contains(args[0], "=") {
			return nil
		}
	}
	return fmt.Errorf("name the kernel's file first: %s", c.UseLine())
}

// first returns the first value, or the zero value.
func first[T any](values []T) (value T) {
	if len(values) > 0 {
		value = values[0]
	}
	return value
}

// overrideGuard keeps $OCLRUN_GUARD from turning guard mode on, which no field of oclrun.Config can do.
func overrideGuard() error { return os.Unsetenv("OCLRUN_GUARD") }

func (s *source) options() oclrun.BuildOptions {
	defines := map[string]any{}
	for _, define := range s.defines {
		name, value := splitDefine(define)
		defines[name] = value
	}
	return oclrun.BuildOptions{Defines: defines, IncludeDirs: s.includes, Flags: s.flags}
}

func splitDefine(define string) (name, value string) {
	if name, value, valued := strings.Cut(define, "="); valued {
		return name, value
	}
	return define, "1"
}

// integers returns the macros that are integers.
func integers(defines map[string]any) map[string]int {
	found := map[string]int{}
	for name, value := range defines {
		if n, err := strconv.ParseInt(fmt.Sprint(value), 0, 0); err == nil {
			found[name] = int(n)
		}
	}
	return found
}

// checkDefines refuses a macro that is given two values.
func (s *source) checkDefines() error {
	last := s.options().Defines
	for _, define := range s.defines {
		if name, value := splitDefine(define); last[name] != value {
			return fmt.Errorf("-D %s: the macro %s is given twice; to compare its values, use tune --try", define, name)
		}
	}
	return nil
}

// macros returns those of -D and of a configuration.
func (s *source) macros(config bench.Config) map[string]any {
	all := s.options().Defines
	maps.Copy(all, config.Defines)
	return all
}

func (s *source) build(rt *oclrun.Runtime, config bench.Config) (*oclrun.Kernel, error) {
	opts := s.options()
	opts.Defines = s.macros(config)
	p, err := rt.CompileFile(s.file, opts)
	if err != nil {
		return nil, err
	}
	return p.Kernel(s.kernel)
}

// kernels returns the kernel that is named, or else all.
func (s *source) kernels(rt *oclrun.Runtime) ([]*oclrun.Kernel, error) {
	p, err := rt.CompileFile(s.file, s.options())
	if err != nil {
		return nil, err
	}
	if s.kernel == "" && len(p.Kernels()) > 0 {
		return p.Kernels(), nil
	}
	k, err := p.Kernel(s.kernel)
	return []*oclrun.Kernel{k}, err
}

func (a *app) noteWarnings(k *oclrun.Kernel) {
	if warnings := strings.TrimSpace(k.Warnings()); warnings != "" {
		a.note("the compiler says:\n" + warnings)
	}
}
