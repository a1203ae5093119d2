package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// plant stores a made-up result for a configuration.
func plant(t *testing.T, s Search, config Config, result Result, changes ...func(*record)) {
	c := ocltest.Must(s.caseFor(config))(t)
	r := ocltest.Must(s.recordOf(config, &c))(t)
	result.Precision = oclrun.Single
	r = r.with(result)
	for _, change := range changes {
		change(&r)
	}
	ocltest.Check(t, store(s.Store).append(r))
}

func taking(d time.Duration) Result {
	return Result{Kernel: Timing{Low: d, Median: d, High: d}, Samples: 10, Stop: Steady}
}

func TestAProgramStartsWithWhatWasTuned(t *testing.T) {
	s, _ := doubling(t)
	s.Defines["MODE"] = []any{0, 1, 2}
	best, _ := ocltest.Must(Tune(t.Context(), s))(t).Best()

	y := ramp(4*items, 1)
	program := Search{
		Runtime: ocltest.Open(t, oclrun.Config{}), Source: tunable, Kernel: "twice", Case: Case{Size: ocl.Dim(len(y)), Args: []any{y}},
	}
	config := ocltest.Must(program.Lookup([]byte(readText(t, s.Store))))(t)
	if builds := program.Runtime.Stats().Builds; !reflect.DeepEqual(config, best.Config) || builds != 0 {
		t.Fatalf("got %v after %d builds, want %v", config, builds, best.Config)
	}
	c := ocltest.Must(program.Prepare(config))(t)
	ocltest.Check(t, oclrun.Run(c.Kernel, c.Size, c.Args...))
	ocltest.WantEqual(t, y, ramp(len(y), 2))
}

func TestLookupChooses(t *testing.T) {
	s, _ := doubling(t)
	s.Kernel = "twice"
	at := func(n, mode int, result Result, changes ...func(*record)) {
		s.Case.N, s.Case.Size = n, ocl.Dim(n)
		plant(t, s, Config{Defines: map[string]any{"MODE": mode}, Group: []int{4}}, result, changes...)
	}
	at(1000, 10, taking(5))
	at(1000, 11, taking(4))
	at(1000, 12, taking(1), func(r *record) { r.Device = "another" })
	at(1000, 13, taking(1), func(r *record) { r.Driver = "older" })
	at(1000, 14, taking(1)) // found wrong later
	at(1000, 14, Result{Failed: Verify, Reason: "wrong"}, func(r *record) { r.Key += "'" })
	at(1000, 15, Result{}, func(r *record) { r.Begun = 1 })
	at(1e6, 10, taking(500))
	at(1e6, 11, taking(600), func(r *record) { r.Tag = "sorted" })
	at(1e9, 16, taking(1), func(r *record) { r.Driver = "oldest" })
	at(1e9, 17, taking(2), func(r *record) { r.Driver = "older" })
	stored := []byte(readText(t, s.Store))
	for name, c := range map[string]struct {
		s    Search
		want any // MODE, or a phrase of the error
	}{
		"the very size":                {Search{Case: Case{N: 1000}}, 11},
		"the range's size":             {Search{Case: Case{Size: ocl.Dim(1e6)}}, 10},
		"nearest by ratio":             {Search{Case: Case{N: 40_000}}, 10},
		"below the middle":             {Search{Case: Case{N: 30_000}}, 11},
		"a group that does not divide": {Search{Case: Case{Size: ocl.Dim(1001)}}, "none that works"},
		"other dimensions":             {Search{Case: Case{Size: ocl.Dim(1000, 1000)}}, "none that works"},
		"a padded range":               {Search{Case: Case{Size: ocl.Dim(1001).Pad()}}, 11},
		"an adjusted range":            {Search{Case: Case{Size: ocl.Dim(1001)}, Adjust: func(Config, *Case) error { return nil }}, 11},
		"no size":                      {Search{}, 11},
		"another driver":               {Search{Case: Case{N: 1e9}}, 17},
		"a tag":                        {Search{Case: Case{N: 1000}, Tag: "sorted"}, 11},
		"a constraint":                 {Search{Allow: func(c Config) bool { return c.Int("MODE") != 11 }}, 10},
		"listed values":                {Search{Defines: map[string][]any{"MODE": {uint8(10), 99}}}, uint8(10)},
		"unused precision":             {Search{Build: oclrun.BuildOptions{Precision: oclrun.Single}}, 11},
		"only failures":                {Search{Defines: map[string][]any{"MODE": {14, 15}}}, "none that works"},
		"other groups":                 {Search{Groups: [][]int{{8}}}, "none that works"},
		"another macro":                {Search{Defines: map[string][]any{"TILE": {8}}}, "none that works"},
		"another kernel":               {Search{Kernel: "thrice"}, "none that works"},
		"an edited source":             {Search{Source: tunable + "\n// edited"}, "none that works"},
		"a fixed macro more":           {Search{Build: oclrun.BuildOptions{Defines: map[string]any{"N": 1}}}, "none that works"},
		"other flags":                  {Search{Build: oclrun.BuildOptions{Flags: []string{"-cl-mad-enable"}}}, "none that works"},
	} {
		c.s.Source = cmp.Or(c.s.Source, tunable)
		config, err := c.s.Lookup(stored)
		if phrase, fails := c.want.(string); fails && (!errors.Is(err, ErrNotTuned) || !strings.Contains(err.Error(), phrase)) ||
			!fails && (err != nil || config.Defines["MODE"] != c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, config, err, c.want)
		}
	}
	at(1000, 11, taking(4), func(r *record) { r.Key, r.Kernel = "other", "thrice" })
	_, err := Search{Source: tunable}.Lookup([]byte(readText(t, s.Store)))
	ocltest.WantError(t, err, "several kernels (thrice, twice)")
}

func TestLookupGivesBackEachKindOfMacroAndAFixedGroup(t *testing.T) {
	s, _ := doubling(t)
	s.Source, s.Build.Precision, s.Case.Size = "kernel void k(global numeric *y) {}", oclrun.Single, ocl.Dim(8, 8).Group(4, 2)
	plant(t, s, Config{Defines: map[string]any{"F": float32(2), "B": true, "T": "unsigned int", "O": "010", "E": ""}}, taking(1))
	stored := []byte(readText(t, s.Store))
	program := Search{Source: s.Source, Build: s.Build}
	want := Config{Defines: map[string]any{"F": "2.0f", "B": 1, "T": "unsigned int", "O": "010", "E": ""}, Group: []int{4, 2}}
	if got := ocltest.Must(program.Lookup(stored))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	program.Build.Precision = oclrun.Double
	_, err := program.Lookup(stored)
	ocltest.WantIs(t, err, ErrNotTuned)
}

func TestLookupRefusals(t *testing.T) {
	s := Search{Source: tunable}
	for text, want := range map[string]error{"": ErrNotTuned, readText(t, fixture): ErrNotTuned, "kernel": ErrBadStore} {
		if _, err := s.Lookup([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", text, err, want)
		}
	}
	_, err := Search{File: "missing.cl"}.Lookup(nil)
	ocltest.WantError(t, err, "bench: lookup: ", "missing.cl")
}

// asVersion1 returns a store as the first release wrote it, for trials on this device.
func asVersion1(t *testing.T, records []record) string {
	for i := range records {
		r := &records[i]
		r.Source, r.Kernel, r.Tag, r.N, r.Defines, r.Group, r.Remeasured = "", "", "", 0, nil, nil, false
	}
	file := map[string]any{"format": "oclrun-tuning", "version": 1, "trials": records}
	return string(ocltest.Must(json.MarshalIndent(file, "", "  "))(t))
}

func TestVersion1ResumesAndIsLookedUp(t *testing.T) {
	s, _ := doubling(t)
	all := s.Groups
	s.Groups = all[:2]
	best, _ := ocltest.Must(Tune(t.Context(), s))(t).Best()
	others := ocltest.Must(store(fixture).load())(t)
	old := asVersion1(t, append(ocltest.Must(store(s.Store).load())(t), others...))

	if got := ocltest.Must(s.Lookup([]byte(old)))(t); !reflect.DeepEqual(got, best.Config) {
		t.Errorf("the search that made it finds %v, want %v", got, best.Config)
	}
	program := Search{Source: tunable, Groups: all[:2]}
	_, err := program.Lookup([]byte(old))
	ocltest.WantError(t, err, "run the search that wrote version 1")

	s.Store, s.Groups = string(writeStore(t, old)), all
	if tuning := ocltest.Must(Tune(t.Context(), s))(t); countStored(tuning) != 2 || len(tuning.Trials) != 3 {
		t.Errorf("it resumes as %+v", tuning)
	}
	if got := ocltest.Must(program.Lookup([]byte(readText(t, s.Store))))(t); !reflect.DeepEqual(got, best.Config) {
		t.Errorf("after the migration a program finds %v, want %v", got, best.Config)
	}
	if records := ocltest.Must(store(s.Store).load())(t); len(records) != 6 || !reflect.DeepEqual(records[:3], others) {
		t.Errorf("the file has %+v", records)
	}
}
