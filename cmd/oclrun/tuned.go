package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

// A tunedCall is a call of run or bench, which may take its macros and its group from a store.
type tunedCall struct {
	*call
	store   string
	kernels map[builtFor]*oclrun.Kernel
}

type builtFor struct {
	rt     *oclrun.Runtime
	macros string
}

func newTunedCall(l *call, c *cobra.Command) *tunedCall {
	t := &tunedCall{call: l, kernels: map[builtFor]*oclrun.Kernel{}}
	c.Flags().StringVar(&t.store, "store", "", "use the macros and the group that tune has found best, at the nearest size, in a `FILE`")
	return t
}

// prepare returns the kernel and the range for a size.
func (t *tunedCall) prepare(rt *oclrun.Runtime, size string) (k *oclrun.Kernel, s shape, err error) {
	var config bench.Config
	if t.store != "" {
		if config, err = t.lookup(rt, size); err != nil {
			return nil, s, fmt.Errorf("--store %s: %w", t.store, err)
		}
	}
	if k, err = t.kernelOf(rt, config); err != nil {
		return nil, s, err
	}
	t.app.noteWarnings(k)
	s, err = t.shapeOf(k, size, config)
	return k, s, err
}

func (t *tunedCall) kernelOf(rt *oclrun.Runtime, config bench.Config) (k *oclrun.Kernel, err error) {
	key := builtFor{rt, fmt.Sprintf("%#v", t.macros(config))}
	if t.kernels[key] == nil {
		t.kernels[key], err = t.build(rt, config)
	}
	return t.kernels[key], err
}

// lookup asks the store twice: first for any configuration, without whose macros the size may have no value.
func (t *tunedCall) lookup(rt *oclrun.Runtime, size string) (bench.Config, error) {
	stored, err := os.ReadFile(argument.ExpandHome(t.store))
	if err != nil {
		return bench.Config{}, fmt.Errorf("%w; oclrun tune --store makes it", err)
	}
	search := bench.Search{Runtime: rt, File: t.file, Kernel: t.kernel, Build: t.options(), Allow: t.hasGivenMacros}
	config, err := search.Lookup(stored)
	var k *oclrun.Kernel
	if err == nil && t.asksForArrays() {
		k, err = t.kernelOf(rt, config)
	}
	if err != nil {
		return config, err
	}
	search.Case.N = t.problemSize(k, size, config)
	search.Allow = func(c bench.Config) bool { return t.hasGivenMacros(c) && t.fits(k, size, c) }
	if config, err = search.Lookup(stored); errors.Is(err, bench.ErrNotTuned) {
		return config, errors.New("no stored configuration fits this --size and --group; tune it for them or, " +
			"if the kernel tests its index, add --pad")
	} else if err == nil {
		t.app.note(fmt.Sprintf("--size %s takes %s from %s", size, cmp.Or(t.flagsFor(config), "no flags"), t.store))
	}
	return config, err
}

// hasGivenMacros reports whether a configuration agrees with each -D.
func (t *tunedCall) hasGivenMacros(config bench.Config) bool {
	for name, given := range t.options().Defines {
		if value, tuned := config.Defines[name]; tuned && fmt.Sprint(value) != given {
			return false
		}
	}
	return true
}

// fits reports whether a configuration's group agrees with --group, and divides the range. A range that cannot be worked
// out passes, so that the call tells why.
func (t *tunedCall) fits(k *oclrun.Kernel, size string, config bench.Config) bool {
	s, err := t.shapeOf(k, size, bench.Config{Defines: config.Defines})
	if err != nil || config.Group == nil {
		return true
	}
	if len(config.Group) != len(s.size) || s.group != nil && !slices.Equal(s.group, config.Group) {
		return false
	}
	for d, side := range config.Group {
		if s.size[d]%side != 0 && !t.pad {
			return false
		}
	}
	return true
}

// problemSize returns the size by which stored trials are compared: the work-items with each tuned macro at 1, so that
// --size 4096/STEP is one problem for every STEP. If that has no value, it is the configuration's own work-items.
func (l *call) problemSize(k *oclrun.Kernel, size string, config bench.Config) int {
	ones := bench.Config{Defines: map[string]any{}}
	for name := range config.Defines {
		ones.Defines[name] = 1
	}
	for _, c := range []bench.Config{ones, config} {
		if sizes, err := l.newShape(k, c).define("size", size); err == nil && array.Count(sizes) > 0 {
			return array.Count(sizes)
		}
	}
	return 0
}
