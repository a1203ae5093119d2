package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

const tunable = `
#if MODE == 1
#error no such mode
#endif
kernel void twice(global float *y) {
#if MODE != 2 // which leaves y as it finds it
	y[get_global_id(0)] *= 2;
#endif
}`

// doubling returns a search over a kernel that doubles y. MODE 1 does not build, and 2 is wrong.
func doubling(t *testing.T) (s Search, y []float32) {
	y = ramp(items, 1)
	return Search{
		Runtime: ocltest.Default(t), Source: tunable, Store: filepath.Join(t.TempDir(), "tuning.json"),
		Defines: map[string][]any{"MODE": {0}}, Groups: [][]int{{4}, {8}, {16}},
		Case: Case{Size: ocl.Dim(items), Args: []any{y}, Sampling: quick, Verify: func() error { return Near(y, ramp(items, 2), 0) }},
	}, y
}

func outcomes(tuning Tuning) []string {
	var all []string
	for _, trial := range tuning.Trials {
		all = append(all, strings.TrimSpace(trial.Config.String()+" "+string(trial.Failed)))
	}
	slices.Sort(all)
	return all
}

func countStored(tuning Tuning) (n int) {
	for _, trial := range tuning.Trials {
		if trial.Stored {
			n++
		}
	}
	return n
}

func TestTuneRecordsFailuresAndGoesOn(t *testing.T) {
	s, y := doubling(t)
	s.Defines["MODE"], s.Groups = []any{0, 1, 2, 3}, [][]int{{4}, {7}, {8}, {32}}
	s.Allow = func(c Config) bool { return c.Int("MODE") == 0 || c.Group[0] == 4 }
	s.Adjust = func(c Config, _ *Case) error {
		if c.Group[0] == 32 || c.Int("MODE") == 3 {
			return errors.New("not today")
		}
		return nil
	}
	var seen []Progress
	s.Progress = func(p Progress) { seen = append(seen, p) }
	builds := s.Runtime.Stats().Builds
	tuning := ocltest.Must(Tune(t.Context(), s))(t)
	ocltest.WantEqual(t, y, ramp(items, 1))
	ocltest.WantEqual(t, outcomes(tuning), []string{
		"MODE=0 group=32 setup", "MODE=0 group=4", "MODE=0 group=7 launch", "MODE=0 group=8",
		"MODE=1 group=4 build", "MODE=2 group=4 verify", "MODE=3 group=4 setup",
	})
	reasons := map[Stage]string{Setup: "not today", Launch: "Pad", Build: "no such mode", Verify: "element 0 is 1, want 2"}
	for i, trial := range tuning.Trials {
		if works := i < 2; works != (trial.Kernel.Median > 0) || works != trial.Verified || trial.Precision != oclrun.Single ||
			!strings.Contains(trial.Reason, reasons[trial.Failed]) {
			t.Errorf("trial %d is %+v", i, trial)
		}
	}
	best, _ := tuning.Best()
	if last := seen[len(seen)-1]; len(seen) != 7 || last.Done != 7 || last.Total != 7 || last.Best.Name != best.Name || tuning.Allowed != 7 {
		t.Errorf("%d reports of progress, the last %+v", len(seen), last)
	}
	if best.Kernel.Median > tuning.Trials[1].Kernel.Median {
		t.Errorf("the best is not the fastest: %+v", tuning.Trials)
	}
	if n := s.Runtime.Stats().Builds - builds; n != 3 {
		t.Errorf("%d builds; want one for each mode that gets so far", n)
	}

	again := ocltest.Must(Tune(t.Context(), s))(t)
	ocltest.WantEqual(t, outcomes(again), outcomes(tuning))
	stored, _ := again.Best()
	if n := s.Runtime.Stats().Builds - builds; n != 3 || countStored(again) != 5 || stored.Kernel.Median != best.Kernel.Median ||
		stored.Precision != oclrun.Single || !stored.Verified {
		t.Errorf("after %d builds in all, the second search gives %+v", n, again)
	}

	c := ocltest.Must(s.Prepare(best.Config))(t)
	ocltest.Check(t, oclrun.Run(c.Kernel, c.Size, c.Args...))
	ocltest.WantEqual(t, y, ramp(items, 2))
}

func TestAnInterruptedSearchResumes(t *testing.T) {
	s, y := doubling(t)
	ctx, cancel := context.WithCancel(t.Context())
	verify, runs := s.Case.Verify, 0
	s.Case.Verify = func() error {
		if runs++; runs == 2 {
			cancel()
			return ctx.Err() // as a reference that honours the context would
		}
		return verify()
	}
	tuning, err := Tune(ctx, s)
	if records := ocltest.Must(store(s.Store).load())(t); !errors.Is(err, context.Canceled) || len(records) != 1 {
		t.Fatalf("got %v, and stored %+v", err, records)
	}
	ocltest.WantEqual(t, outcomes(tuning), []string{"MODE=0 group=4"})
	ocltest.WantEqual(t, y, ramp(items, 1))

	tuning = ocltest.Must(Tune(t.Context(), s))(t)
	ocltest.WantEqual(t, outcomes(tuning), []string{"MODE=0 group=16", "MODE=0 group=4", "MODE=0 group=8"})
	if runs != 4 || countStored(tuning) != 1 {
		t.Errorf("%d trials were run in all, and %d were stored", runs, countStored(tuning))
	}

	s.Fresh = true
	tuning = ocltest.Must(Tune(t.Context(), s))(t)
	if records := ocltest.Must(store(s.Store).load())(t); runs != 7 || countStored(tuning) != 0 || len(records) != 3 {
		t.Errorf("after a fresh search, %d trials were run in all and the file has %d", runs, len(records))
	}
}

func TestATrialThatEndsTheProcessTwiceIsPassedOver(t *testing.T) {
	s, _ := doubling(t)
	s.Groups = s.Groups[:2]
	s.Adjust = func(config Config, c *Case) error {
		if config.Group[0] == 4 {
			c.Verify = func() error { panic("a crash") }
		}
		return nil
	}
	for attempt := range mostBeginnings {
		func() {
			defer func() {
				if recover() == nil {
					t.Fatalf("attempt %d has not reached the trial", attempt)
				}
			}()
			_, _ = Tune(t.Context(), s)
		}()
	}
	tuning := ocltest.Must(Tune(t.Context(), s))(t)
	ocltest.WantEqual(t, outcomes(tuning), []string{"MODE=0 group=4 launch", "MODE=0 group=8"})
	ocltest.WantError(t, errors.New(tuning.Trials[1].Reason), "ended twice")
}

func TestBudgets(t *testing.T) {
	s, _ := doubling(t)
	s.Budget = time.Nanosecond
	if tuning := ocltest.Must(Tune(t.Context(), s))(t); len(tuning.Trials) != 1 || tuning.Allowed != 3 {
		t.Errorf("with no time: %+v", tuning)
	}
	s.Budget, s.MaxTrials = 0, 2
	if tuning := ocltest.Must(Tune(t.Context(), s))(t); len(tuning.Trials) != 2 || countStored(tuning) != 1 {
		t.Errorf("with two trials, one of them stored: %+v", tuning)
	}
}

func TestAClosedRuntimeIsNoFaultOfAConfiguration(t *testing.T) {
	s, _ := doubling(t)
	s.Runtime = ocltest.Open(t, oclrun.Config{})
	ocltest.Check(t, s.Runtime.Close())
	tuning, err := Tune(t.Context(), s)
	if records := ocltest.Must(store(s.Store).load())(t); !errors.Is(err, oclrun.ErrClosed) || len(tuning.Trials)+len(records) != 0 {
		t.Errorf("got %+v, %v, and stored %+v", tuning, err, records)
	}
}

func TestTuneRefusesBadSearches(t *testing.T) {
	many := make([]any, 5000)
	for i := range many {
		many[i] = i
	}
	for phrase, spoil := range map[string]func(*Search){
		"either the Source or its File": func(s *Search) { s.File = "k.cl" },
		"missing.cl":                    func(s *Search) { s.Source, s.File, s.Defines = "", "missing.cl", nil },
		"goes with a File":              func(s *Search) { s.FS = os.DirFS(".") },
		"leave it nil":                  func(s *Search) { s.Case.Kernel = kernel(t, "saxpy") },
		"Runtime is nil or the zero":    func(s *Search) { s.Runtime = new(oclrun.Runtime) },
		"may be negative":               func(s *Search) { s.MaxTrials = -1 },
		"no values to try":              func(s *Search) { s.Defines["N"] = nil },
		"the value 4 twice":             func(s *Search) { s.Defines["N"] = []any{4, 8, 4} },
		"C identifier":                  func(s *Search) { s.Defines["A B"] = []any{1} },
		"stay on its line":              func(s *Search) { s.Defines["N"] = []any{1, "2\n#error"} },
		"is no shape":                   func(s *Search) { s.Groups = [][]int{{4}, {0}} },
		"listed twice":                  func(s *Search) { s.Groups = [][]int{{4}, {4}} },
		"its Group, 4×4, differ":        func(s *Search) { s.Groups = [][]int{{4}, {4, 4}} },
		"list fewer values":             func(s *Search) { s.Defines["A"], s.Defines["B"] = many, many },
		"allow none":                    func(s *Search) { s.Allow = func(Config) bool { return false } },
		"saving to":                     func(s *Search) { ocltest.Check(t, os.Mkdir(s.Store+".lock", 0o700)) },
	} {
		s, _ := doubling(t)
		spoil(&s)
		builds := s.Runtime.Stats().Builds
		_, err := Tune(t.Context(), s)
		if ocltest.WantError(t, err, "bench: tune: ", phrase); s.Runtime.Stats().Builds != builds {
			t.Errorf("%q was found only after a build", phrase)
		}
	}
}

func TestASearchInWhichNothingWorksIsAnError(t *testing.T) {
	s, _ := doubling(t)
	s.Defines["MODE"] = []any{1}
	tuning, err := Tune(t.Context(), s)
	ocltest.WantError(t, err, "none of the 3 configurations", "MODE=1 group=4", "no such mode")
	if _, ok := tuning.Best(); ok || len(tuning.Trials) != 3 {
		t.Errorf("got %+v", tuning)
	}
	_, err = Tune(t.Context(), s)
	ocltest.WantError(t, err, "as stored; search afresh")
}

func TestAMisspeltKernelEndsTheSearchAtOnce(t *testing.T) {
	s, _ := doubling(t)
	s.Kernel = "thrice"
	tuning, err := Tune(t.Context(), s)
	ocltest.WantError(t, err, `no kernel "thrice"; it has twice`)
	if records := ocltest.Must(store(s.Store).load())(t); len(tuning.Trials)+len(records) != 0 {
		t.Errorf("got %+v, and stored %+v", tuning, records)
	}
}

func TestALostDeviceIsBlamedOnOneTrialOnly(t *testing.T) {
	s, _ := doubling(t)
	s.Runtime = ocltest.Open(t, oclrun.Config{})
	restore := func() {}
	s.Progress = func(Progress) {
		restore() // of the trial before
		restore = ocltest.Faults.FailCalls(func(call string) cl.Status {
			if call == "clFinish" || call == "clWaitForEvents" || call == "clEnqueueNDRangeKernel" {
				return cl.Status(-36) // CL_INVALID_COMMAND_QUEUE, as after a kernel's fault
			}
			return cl.Success
		})
	}
	_, err := Tune(t.Context(), s)
	restore()
	s.Progress = nil
	tuning, again := Tune(t.Context(), s)
	if !errors.Is(err, oclrun.ErrDeviceLost) || !errors.Is(again, oclrun.ErrDeviceLost) {
		t.Fatalf("got %v, then %v", err, again)
	}
	ocltest.WantEqual(t, outcomes(tuning), []string{"MODE=0 group=4", "MODE=0 group=8 launch"})
	s.Runtime = ocltest.Default(t)
	ocltest.WantEqual(t, outcomes(ocltest.Must(Tune(t.Context(), s))(t)),
		[]string{"MODE=0 group=16", "MODE=0 group=4", "MODE=0 group=8 launch"})
}

func TestTrialsAreRankedByTime(t *testing.T) {
	var tuning Tuning
	for i, median := range []time.Duration{0, 30, 10, 0, 30, 20} {
		r := Result{N: i, Kernel: Timing{Median: median}}
		if median == 0 {
			r.Failed = Launch
		}
		tuning.add(Trial{Result: r})
	}
	var order []int
	for _, r := range tuning.Results() {
		order = append(order, r.N)
	}
	ocltest.WantEqual(t, order, []int{2, 5, 1, 4, 0, 3})
}
