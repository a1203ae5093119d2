package main

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
)

// reasons returns why each trial has failed, or "" if it has not, by its value of FAULT.
func reasons(tuning bench.Tuning) map[int]string {
	all := map[int]string{}
	for _, trial := range tuning.Trials {
		all[trial.Config.Int("FAULT")] = strings.TrimPrefix(string(trial.Failed)+": "+trial.Reason, ": ")
	}
	return all
}

func TestASearchGoesOnAfterAHang(t *testing.T) {
	inFolder(t)
	const line = "tune faulty.cl --size 2 x=1,2 --expect x=2,4 --time 1ms --json --try FAULT=0,"
	succeed(t, line+"3") // which fills the driver's cache, so that no sound trial comes near the limit
	tuning := decode[bench.Tuning](t, succeed(t, line+"1,3 --timeout 4s --store s.json"))
	got := reasons(tuning)
	if wantPhrases(t, got[1], "launch: timed out", "4s", "--timeout"); len(got) != 3 || got[0]+got[3] != "" ||
		slices.ContainsFunc(tuning.Trials, func(trial bench.Trial) bool { return trial.Stored || trial.Device == "" }) {
		t.Errorf("got %+v", tuning)
	}
	again := decode[bench.Tuning](t, succeed(t, line+"1,3 --timeout 0 --store s.json")) // which would never end, were it tried
	if last := again.Trials[2]; !last.Stored || reasons(again)[1] != got[1] {
		t.Errorf("the stored search gives %+v", again)
	}
}

func TestASearchGoesOnAfterACrash(t *testing.T) {
	want := "launch: "
	if ocltest.Simulated() { // which drops the write
		want = "verify: "
	}
	inFolder(t)
	// The first configuration is the model, which runs before the search does.
	for _, faults := range []string{"2,0,3", "0,2,3"} {
		tuning := decode[bench.Tuning](t, succeed(t, "tune faulty.cl --size 2 x=1,2 --expect x=2,4 --time 1ms --json --try FAULT="+faults))
		if got := reasons(tuning); len(got) != 3 || got[0]+got[3] != "" || !strings.HasPrefix(got[2], want) || tuning.Allowed != 3 {
			t.Errorf("%s: got %+v", faults, tuning)
		}
	}
	if o := invoke(t, "bench faulty.cl -D FAULT=2 --size 2 x=1,2 --expect x=2,4"); o.status != 1 || o.stdout != "" {
		t.Errorf("bench gives %+v", o)
	}
}

// A child whose folder has this file loses its device, as after a kernel's fault on a GPU. That happens at the first
// launch after the store has come to hold the file's text, and removes the file.
const loseDevice = "lose-device"

// This is a variable so that it runs before the init function that turns the test binary into a child.
var _ = func() error {
	after, err := os.ReadFile(loseDevice)
	if err != nil || os.Getenv(markVariable) == "" {
		return err
	}
	var lost atomic.Bool
	ocltest.Faults.FailCalls(func(call string) cl.Status {
		if store, _ := os.ReadFile("s.json"); call == "clEnqueueNDRangeKernel" && bytes.Contains(store, after) {
			lost.Store(true)
			os.Remove(loseDevice)
		}
		if lost.Load() && (call == "clFinish" || call == "clWaitForEvents" || call == "clEnqueueNDRangeKernel") {
			return cl.Status(-36) // CL_INVALID_COMMAND_QUEUE
		}
		return cl.Success
	})
	_, err = standin.Pose{Quirk: ocltest.Faults.Quirk}.Install()
	return err
}()

func TestASearchGoesOnAfterLosingTheDevice(t *testing.T) {
	for after, loser := range map[string]int{"": 0, "FAULT=0": 3} { // in the model's run, and in a trial
		inFolder(t, loseDevice, after)
		got := reasons(decode[bench.Tuning](t, succeed(t, "tune faulty.cl --size 2 x=1,2 --time 1ms --json --store s.json --try FAULT=0,3,4")))
		if wantPhrases(t, got[loser], "launch: ", "the device has failed"); len(got) != 3 || got[0]+got[3]+got[4] != got[loser] {
			t.Errorf("got %v", got)
		}
	}
}

func TestWhenAnotherChildIsStarted(t *testing.T) {
	trial := func(fault int, failed bench.Stage) *bench.Trial {
		return &bench.Trial{Config: bench.Config{Defines: map[string]any{"FAULT": fault}}, Result: bench.Result{Failed: failed}}
	}
	type life struct {
		reports *bench.Trial
		end     error
	}
	lost, crash := &ending{"lost", true}, &death{during: trial(2, bench.Launch), state: "signal"}
	for name, c := range map[string]struct {
		lives  []life
		failed int
		fails  bool
	}{
		"a trial loses the device":      {[]life{{trial(1, bench.Launch), lost}, {trial(0, ""), nil}}, 1, false},
		"it is lost without a trial":    {[]life{{trial(1, bench.Launch), lost}, {trial(1, bench.Launch), lost}}, 1, true},
		"a crash that does not recur":   {[]life{{nil, crash}, {trial(2, ""), nil}}, 0, false},
		"a crash that does":             {[]life{{nil, crash}, {nil, crash}, {nil, nil}}, 1, false},
		"a child that repeats a fault":  {[]life{{nil, crash}, {nil, crash}, {nil, crash}}, 1, true},
		"a build that hangs":            {[]life{{nil, &death{during: trial(1, bench.Build), timeout: time.Second}}, {nil, nil}}, 1, false},
		"a crash outside any trial":     {[]life{{trial(0, ""), &death{}}}, 0, true},
		"a mistake on the command line": {[]life{{nil, &ending{Failure: "no such file"}}}, 0, true},
	} {
		s, started := newSupervisor(nil), 0
		err := s.run(func(o order, take func(message)) error {
			if len(o.Trials) != len(s.trials) {
				t.Errorf("%s: a child is told of %d of the %d trials", name, len(o.Trials), len(s.trials))
			}
			started++
			take(message{Trial: c.lives[started-1].reports})
			return c.lives[started-1].end
		})
		if started != len(c.lives) || s.failures != c.failed || (err != nil) != c.fails {
			t.Errorf("%s: %d children, %d failures, and the error %v", name, started, s.failures, err)
		}
	}
}
