package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

// A final error is one of the command line's, which no other configuration would mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// planSpace sets the search's macros and groups, and finds its model.
func (t *tuner) planSpace(ctx context.Context) error {
	t.search.Defines = map[string][]any{}
	for _, try := range t.tries {
		name, values, _ := strings.Cut(try, "=")
		if _, fixed := t.search.Build.Defines[name]; fixed || t.search.Defines[name] != nil {
			return fmt.Errorf("--try %s: the macro %s is given twice", try, name)
		}
		for value := range strings.SplitSeq(values, ",") {
			if value = strings.TrimSpace(value); value == "" {
				return fmt.Errorf("--try %s: give the macro and its values, as in TILE=8,16,32", try)
			}
			t.search.Defines[name] = append(t.search.Defines[name], value)
		}
	}
	if err := t.planGroups(); err != nil {
		return err
	}
	return t.findModel(ctx)
}

func (t *tuner) planGroups() error {
	switch {
	case len(t.tries) > 0 && len(t.groups) <= 1: // shapeOf works it out for each configuration
		return nil
	case len(t.groups) == 0:
		return t.proposeGroups()
	}
	for _, group := range t.groups {
		sizes, err := argument.Names(integers(t.search.Build.Defines)).Sizes(group)
		if err != nil {
			return fmt.Errorf("--group: %w (only a single --group may depend on --try)", err)
		}
		t.search.Groups = append(t.search.Groups, sizes)
	}
	return nil
}

// proposeGroups lists the groups whose sides are powers of two that fit the range and the device.
func (t *tuner) proposeGroups() error {
	k, err := t.build(t.search.Runtime, t.search.Build)
	if err != nil {
		return err
	}
	if usesLocalMemory(k) || k.Limits().RequiredGroup != [3]int{} {
		return errors.New("the kernel does not work with just any group; say what to try, with several --group or with --try")
	}
	s, err := t.measurable(t.sizes[0], "", t.search.Build.Defines)
	if err != nil {
		return err
	}
	device, groups := t.search.Runtime.Device(), [][]int{nil}
	for d, size := range s.size {
		var longer [][]int
		for _, group := range groups {
			most := min(device.MaxGroupSizes[d], min(device.MaxGroupSize, 1024)/array.Count(group))
			for side := 1; side <= most && (side == 1 || size%side == 0 || t.pad && side < 2*size); side *= 2 {
				longer = append(longer, append(slices.Clone(group), side))
			}
		}
		groups = longer
	}
	least := min(16, array.Count(slices.MaxFunc(groups, func(a, b []int) int { return array.Count(a) - array.Count(b) })))
	if least < min(16, array.Count(s.size)) && !t.pad {
		t.app.note("only small groups divide this size; if the kernel tests its index, add --pad to try the others")
	}
	t.search.Groups = slices.DeleteFunc(groups, func(group []int) bool { return array.Count(group) < least })
	return nil
}

// allows passes a configuration that cannot be judged, so that its trial tells why.
func (t *tuner) allows(config bench.Config) bool {
	ok, err := t.meetsConditions(config)
	return ok || err != nil
}

func (t *tuner) meetsConditions(config bench.Config) (bool, error) {
	for _, where := range t.wheres {
		s, err := t.shapeOf(config)
		if err != nil {
			return false, err
		}
		if holds, err := s.names.Holds(where); err != nil {
			return false, fmt.Errorf("--where: %w", err)
		} else if !holds {
			return false, nil
		}
	}
	return true, nil
}

// macroValues yields each combination of the values to try, beginning with the first of each.
func (t *tuner) macroValues() iter.Seq[map[string]any] {
	names := slices.Sorted(maps.Keys(t.search.Defines))
	return func(yield func(map[string]any) bool) {
		for n := 0; ; n++ {
			defines, rest := map[string]any{}, n
			for _, name := range names {
				values := t.search.Defines[name]
				defines[name], rest = values[rest%len(values)], rest/len(values)
			}
			if rest > 0 || !yield(defines) {
				return
			}
		}
	}
}

// findModel gives up after a few builds, since a mistake in the source fails them all.
func (t *tuner) findModel(ctx context.Context) error {
	const mostBuilds = 16
	var failure error
	builds := 0
	for defines := range t.macroValues() {
		tried, err := t.findModelWith(defines)
		if t.model != nil || errors.As(err, new(final)) || errors.Is(err, oclrun.ErrDeviceLost) {
			return err
		}
		if failure = cmp.Or(failure, err); tried {
			builds++
		}
		if builds == mostBuilds || ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(ctx.Err(), failure, errors.New("--where allows none of the combinations"))
}

// findModelWith tries each group with one set of macros, and returns the first failure if none works.
func (t *tuner) findModelWith(defines map[string]any) (built bool, failure error) {
	var k *oclrun.Kernel
	for i := range max(len(t.search.Groups), 1) {
		config := bench.Config{Defines: defines, Group: first(t.search.Groups[i:])}
		allowed, err := t.meetsConditions(config)
		if err != nil {
			return built, final{err}
		} else if !allowed {
			continue
		}
		if opts := t.search.Build; !built {
			opts.Defines, built = t.macros(config), true
			if k, err = t.build(t.search.Runtime, opts); err != nil {
				return built, err
			}
		}
		if err = t.tryAsModel(k, config); err == nil || errors.As(err, new(final)) {
			return built, err
		}
		failure = cmp.Or(failure, err)
	}
	return built, failure
}

// flagsFor returns the flags by which run and bench take a configuration.
func (t *tuner) flagsFor(config bench.Config) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(config.Defines)) {
		words = append(words, "-D", fmt.Sprintf("%s=%v", name, config.Defines[name]))
	}
	if group := cmp.Or(joinSizes(config.Group, ","), first(t.groups)); group != "" {
		words = append(words, "--group", group)
	}
	return shellWords(words)
}
