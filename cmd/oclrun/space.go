package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
)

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
	if err := t.checkSpace(ctx); err != nil {
		return err
	}
	t.noteUnusedMacros()
	return t.findModel(ctx)
}

// noteUnusedMacros looks for a misspelt --try. That is no error, since a source may paste a macro's name together.
func (t *tuner) noteUnusedMacros() {
	if len(t.tries) == 0 {
		return
	}
	text, err := t.text()
	if err != nil { // the build tells why, unless a tried macro mends it
		return
	}
	all := strings.Join(slices.Concat([]string{"", text, t.offset}, t.sizes, t.groups, t.words), " ")
	for _, values := range t.search.Defines {
		all += fmt.Sprint(values)
	}
	for _, name := range slices.Sorted(maps.Keys(t.search.Defines)) {
		if !argument.Mentions(all, name) {
			t.app.note(fmt.Sprintf("--try %s: neither the source nor the range nor an argument names that macro; check its spelling", name))
		}
	}
}

// checkSpace refuses what bench.Tune would, such as too many combinations, before the model is looked for among them.
// With a context that has ended, Tune makes its checks and nothing else.
func (t *tuner) checkSpace(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := bench.Tune(ctx, t.search); !errors.Is(err, context.Canceled) {
		return err
	}
	const takesSeconds = 100_000
	count := max(len(t.search.Groups), 1)
	for _, values := range t.search.Defines {
		count *= len(values)
	}
	if len(t.wheres) > 0 && count >= takesSeconds {
		t.app.note(fmt.Sprintf("each of %d combinations is first held against --where, which takes a while", count))
	}
	return nil
}

func (t *tuner) planGroups() error {
	switch {
	case len(t.groups) <= 1 && (len(t.tries) > 0 || argument.AsksForArrays(t.groups...)): // shapeOf works it out for each configuration
		return nil
	case len(t.groups) == 0:
		return t.proposeGroups()
	}
	for _, group := range t.groups {
		sizes, err := argument.Names(integers(t.search.Build.Defines)).Sizes(group)
		if err != nil {
			return fmt.Errorf("--group: %w (only a single --group may depend on --try or on an array)", err)
		}
		t.search.Groups = append(t.search.Groups, sizes)
	}
	return nil
}

// proposeGroups lists the groups whose sides are powers of two that fit the range and the device.
func (t *tuner) proposeGroups() error {
	k, err := t.watchedBuild(bench.Config{})
	if err != nil {
		return err
	}
	if usesLocalMemory(k) || k.Limits().RequiredGroup != [3]int{} {
		return errors.New("the kernel does not work with just any group; say what to try, with several --group or with --try")
	}
	s, err := t.shapeOf(k, t.sizes[0], bench.Config{})
	if err = cmp.Or(err, s.checkMeasurable(t.sizes[0])); err != nil {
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

func (t *tuner) meetsConditions(config bench.Config) (bool, error) {
	for _, where := range t.wheres {
		s, err := t.shapeOf(t.typed, t.sizes[0], config)
		if err != nil {
			return false, err
		}
		if holds, err := evaluate(s, "where", where, s.names.Holds); err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}
