package bench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/grid"
)

// ErrNotTuned reports that a store has no working configuration for a Search's source, kernel and device.
var ErrNotTuned = errors.New("it has not been tuned")

// Lookup returns the fastest configuration in store, the contents of a Store file, for the search's source, kernel and
// device. It takes the trials whose N is nearest, by ratio, to that of the Case. It never builds or measures, so a
// program can embed its store and start with the best configuration. If there is none, the error is [ErrNotTuned].
//
// Only the source is needed. Defines, Groups, Allow and Tag, where they are set, narrow the choice. So does the Case's Size, which
// the group must divide unless there is Pad or Adjust.
func (s Search) Lookup(store []byte) (Config, error) {
	config, err := s.lookup(store)
	return config, named("lookup", err)
}

// A candidate is a stored trial of a Search's source and device.
type candidate struct {
	record
	config Config
}

func (s *Search) lookup(store []byte) (Config, error) {
	if err := s.settle(); err != nil {
		return Config{}, err
	}
	if _, err := s.identity(Config{}); err != nil { // a missing file is not to pass for one that is not tuned
		return Config{}, err
	}
	records, err := decodeStore(store)
	if err != nil {
		return Config{}, fmt.Errorf("the store: %w: %w", ErrBadStore, err)
	}
	records = current(records)
	candidates := s.candidates(records)
	if len(candidates) == 0 {
		return Config{}, s.whyNotTuned(records)
	}
	if kernels := kernelsOf(candidates); len(kernels) > 1 {
		return Config{}, fmt.Errorf("the store has trials of several kernels (%s); name one", strings.Join(kernels, ", "))
	}
	wanted := s.Case.label(s.Runtime)
	distance := func(c candidate) float64 { return math.Abs(math.Log(float64(max(c.N, 1)) / float64(max(wanted.N, 1)))) }
	nearest := slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(b.N, a.N))
	})
	// Times can be compared only within one size and one driver: the present one, or else the last that was tuned on.
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.N != nearest.N })
	driver := candidates[max(0, slices.IndexFunc(candidates, func(c candidate) bool { return c.Driver == wanted.Driver }))].Driver
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.Driver != driver })
	slices.Reverse(candidates) // of equal times the earlier wins, as in Tune
	return slices.MinFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.Median, b.Median) }).config, nil
}

// candidates returns the trials that work and that the search admits, the latest first. Where a configuration
// has been tried twice at one size, as on other data or against another reference, the later trial counts.
func (s *Search) candidates(records []record) (found []candidate) {
	type problem struct {
		source, kernel, config, driver string
		n                              int
	}
	device, _ := identify(s.Runtime.Device())
	listed, digests, seen := s.listedValues(), map[string]string{}, map[problem]bool{}
	for _, r := range slices.Backward(records) {
		if r.Device != device || !r.ended() {
			continue
		}
		if r.Source == "" {
			r = s.upgraded(r)
		}
		if s.Kernel != "" && r.Kernel != "" && r.Kernel != s.Kernel || s.Tag != "" && r.Tag != s.Tag {
			continue
		}
		config, admitted := s.configOf(&r, listed)
		p := problem{r.Source, r.Kernel, config.String(), r.Driver, r.N}
		if r.Source == "" || !admitted || seen[p] {
			continue
		}
		seen[p] = true
		macros := fmt.Sprintf("%q", r.Defines)
		if _, known := digests[macros]; !known {
			id, _ := s.identity(config) // with macros that are not this source's, the digest differs
			digests[macros] = id.sourceDigest()
		}
		if digests[macros] == r.Source && r.Failed == "" && s.divides(config.Group) && (s.Allow == nil || s.Allow(config)) {
			found = append(found, candidate{r, config})
		}
	}
	return found
}

// divides reports whether a group suits the Case's range, if that is the range that will be run.
func (s *Search) divides(group []int) bool {
	if s.Adjust != nil || len(group) == 0 || s.Case.request().Check() != nil {
		return true
	}
	r := grid.Range(s.Case.Size.Group(group...)).Open()
	return r.Check() == nil && (r.Pad || r.Group.Divides(r.Size))
}

// listedValues returns the values in Defines, by their macro and their text.
func (s *Search) listedValues() map[string]map[string]any {
	listed := map[string]map[string]any{}
	for name, values := range s.Defines {
		listed[name] = map[string]any{}
		for _, value := range values {
			listed[name][macroText(value)] = value
		}
	}
	return listed
}

// configOf returns a record's configuration, and whether it has only values that the search lists.
func (s *Search) configOf(r *record, listed map[string]map[string]any) (_ Config, admitted bool) {
	config := Config{Defines: map[string]any{}, Group: r.Group}
	for name, text := range r.Defines {
		config.Defines[name] = text
		if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
			config.Defines[name] = n
		}
	}
	for name, values := range listed {
		text, stored := r.Defines[name]
		value, ok := values[text]
		if !stored || !ok {
			return config, false
		}
		config.Defines[name] = value
	}
	// The group may have been fixed, or worked out by Adjust. A search that has no way to set one gets that group.
	if len(config.Group) == 0 && s.Adjust == nil && s.Case.request().Group.Dims == 0 {
		config.Group = groupIn(r.Range)
	}
	return config, len(s.Groups) == 0 || slices.ContainsFunc(s.Groups, func(g []int) bool { return slices.Equal(g, config.Group) })
}

var (
	groupCall = regexp.MustCompile(`\.Group\([\d, ]+\)`)
	digits    = regexp.MustCompile(`\d+`)
)

// groupIn returns the group of a range as it is printed, or nil.
func groupIn(printed string) (group []int) {
	for _, text := range digits.FindAllString(groupCall.FindString(printed), -1) {
		side, _ := strconv.Atoi(text)
		group = append(group, side)
	}
	return group
}

// upgraded completes a record of version 1, if it is a trial of this very search. Its key cannot be taken apart, so it
// serves no other.
func (s *Search) upgraded(old record) record {
	config, words := Config{Defines: map[string]any{}}, " "+old.Config+" "
	for name, values := range s.Defines {
		i := slices.IndexFunc(values, func(value any) bool {
			return strings.Contains(words, " "+Config{Defines: map[string]any{name: value}}.String()+" ")
		})
		if i < 0 {
			return old
		}
		config.Defines[name] = values[i]
	}
	for _, group := range orZero(s.Groups) {
		if config.Group = slices.Clone(group); config.String() != old.Config || s.Allow != nil && !s.Allow(config) {
			continue
		}
		if trial, r, found := s.recall(config, map[string]*record{old.Key: &old}); found {
			return r.with(trial.Result)
		}
	}
	return old
}

func kernelsOf(candidates []candidate) []string {
	names := map[string]bool{}
	for _, c := range candidates {
		names[c.Kernel] = true
	}
	delete(names, "") // the only kernel of its source
	return slices.Sorted(maps.Keys(names))
}

func (s *Search) whyNotTuned(records []record) error {
	device, _ := identify(s.Runtime.Device())
	records = slices.DeleteFunc(records, func(r record) bool { return r.Device != device })
	why := "none that works is for this source, with these macros, flags, precision, range and constraints; tune it"
	if len(records) == 0 {
		why = "tune it on this device"
	} else if slices.ContainsFunc(records, func(r record) bool { return r.Source == "" }) {
		why += ", or run the search that wrote version 1 of the file again, which updates its trials"
	}
	return fmt.Errorf("%w: the store has %d trials on %s: %s", ErrNotTuned, len(records), device, why)
}
