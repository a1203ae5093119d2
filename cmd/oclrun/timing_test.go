package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestBench(t *testing.T) {
	inFolder(t)
	t.Setenv("OCLRUN_GUARD", "would be refused, if it were looked at")
	results := decode[[]bench.Result](t, succeed(t, "bench saxpy.cl --size 4 --size 4,1 --size 16 --precision single,best "+
		"y=zeros:size x=random:size a=0 --expect y=zeros:size --time 1ms --json --plot times.svg"))
	var ranges []string
	for _, r := range results {
		if ranges = append(ranges, r.Range); r.Call.Median <= 0 || !r.Verified {
			t.Errorf("got %+v", r)
		}
	}
	ocltest.WantEqual(t, ranges, slices.Repeat([]string{"Dim(4)", "Dim(4, 1)", "Dim(16)"}, 2))
	if results[0].Precision != oclrun.Single {
		t.Errorf("the first precision is %v", results[0].Precision)
	}
	wantPhrases(t, readFile(t, "times.svg"), "<svg", "saxpy")
}

func TestBenchGoesOnAfterAFailure(t *testing.T) {
	inFolder(t)
	o := invoke(t, "bench plain.cl -k ids --size 3 --size 4 --group 4 out=zeros:4 n=size --time 1ms --format csv")
	if lines := strings.Split(o.stdout, "\n"); o.status != 1 || len(lines) != 4 || !strings.Contains(lines[1], "add --pad") {
		t.Errorf("got %+v", o)
	}
}

// cancelling is a Ctrl-C at the moment when text is written to it.
type cancelling struct {
	text   string
	cancel func()
}

func (c cancelling) Write(p []byte) (int, error) {
	if strings.Contains(string(p), c.text) {
		c.cancel()
	}
	return len(p), nil
}

func TestInterruptedBenchKeepsItsResults(t *testing.T) {
	inFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const save = "run saxpy.cl --size 1 --precision double y=1,2 x=1 a=1 --save y=y.npy"
	if !ocltest.Doubles() {
		wantPhrases(t, invoke(t, save).stderr, "no double precision", "--precision single")
		return
	}
	succeed(t, save)
	var stdout strings.Builder // only the second case rounds the file's doubles, and says so
	line := "bench saxpy.cl --size 1 --precision double,single y=@y.npy x=1 a=1 --time 1ms --json"
	status := execute(ctx, strings.Fields(line), &stdout, cancelling{"rounded", cancel})
	if results := decode[[]bench.Result](t, stdout.String()); status != 130 || len(results) != 1 || results[0].Samples == 0 {
		t.Errorf("status %d, with %+v", status, results)
	}
}

func TestTuneMacros(t *testing.T) {
	inFolder(t)
	const line = "tune tunable.cl --size 12/STEP --try STEP=3,2,4,6 --where STEP<6 --group 1 x=random:12 --time 1ms --store s.json"
	outcomes := map[int]bench.Stage{}
	for _, trial := range decode[bench.Tuning](t, succeed(t, line+" --json --plot bars.png")).Trials {
		outcomes[trial.Config.Int("STEP")] = "/" + trial.Failed
	}
	if len(outcomes) != 3 || outcomes[2] != "/" || outcomes[3] != "/build" || outcomes[4] != "/verify" {
		t.Errorf("got %v", outcomes)
	}
	wantPhrases(t, readFile(t, "bars.png"), "\x89PNG")
	wantPhrases(t, succeed(t, line), "no threes", "fastest of 3 tried: -D STEP=2 --group 1\n")
}

func TestStoredTrialsServeOnlyTheSameDataAndAnswer(t *testing.T) {
	inFolder(t, "x.csv", "1\n2\n3\n4\n")
	best := func(flags string) bench.Trial {
		return decode[bench.Tuning](t, succeed(t, "tune tunable.cl --size 4/STEP x=@x.csv --time 1ms --store s.json --json "+flags)).Trials[0]
	}
	for _, c := range []struct {
		flags  string
		step   int
		stored bool
	}{
		{"--try STEP=4,2", 4, false},
		{"--try STEP=4,2,1", 4, true},
		{"--try STEP=2,4", 2, false},
		{"--try STEP=2,4 --expect x=3,6,9,12", 4, false},
		{"--try STEP=4,2 --expect x=3,6,9,12", 4, true},
		{"--try STEP=4,2 --expect x=2,4,6,8", 2, false},
		{"--try STEP=4,2 --expect x=2,4,6,8 --tolerance 0", 2, false},
	} {
		if got := best(c.flags); got.Config.Int("STEP") != c.step || got.Stored != c.stored {
			t.Errorf("%s: the best is %v, and stored: %t", c.flags, got.Config, got.Stored)
		}
	}
	ocltest.Check(t, os.WriteFile("x.csv", []byte("1\n2\n3\n5\n"), 0o666))
	if best("--try STEP=4,2").Stored {
		t.Error("a trial on other data is reused")
	}
}

func TestTuneGroups(t *testing.T) {
	inFolder(t)
	groups := func(line string) (worked []int) {
		for _, trial := range decode[bench.Tuning](t, succeed(t, line+" --time 1ms --json")).Trials {
			if trial.Failed == "" {
				worked = append(worked, trial.Config.Group...)
			}
		}
		slices.Sort(worked)
		return worked
	}
	ocltest.WantEqual(t, groups("tune saxpy.cl --size 96 y=random:size x=random:size a=2"), []int{16, 32})
	wantPhrases(t, invoke(t, "tune saxpy.cl --size 17 y=random:size x=random:size a=2 --time 1ms").stderr, "--pad")
	const sum = "tune plain.cl -k sum --size 8 --group 3 --group 4 --group 8 sums=zeros:size/group v=1,2,3,4,5,6,7,8 tmp=local:group"
	ocltest.WantEqual(t, groups(sum+" --expect sums=36"), []int{8})
	ocltest.WantEqual(t, groups(sum+" --no-verify"), []int{4, 8})
}

func TestTimingRefusals(t *testing.T) {
	inFolder(t)
	for line, want := range map[string]string{
		"bench saxpy.cl --size 0":                                 "nothing to measure",
		"bench saxpy.cl --size 1 --plot times.gif":                ".svg or .png",
		"bench saxpy.cl --size 1 --roofline roof.svg":             "--bytes and --flops",
		"bench saxpy.cl --size 1 --json --format csv":             "choose one",
		"bench saxpy.cl --size 1 y=1 x=1 a=1 --bytes 8*n":         "undefined: n; the names are size, size0",
		"bench saxpy.cl --size 1 y=1 x=1 a=1 --expect y=3":        "y: element 0 is 2, want 3",
		"bench plain.cl -k ids --size 1 out=7 n=1 --expect out=1": "out: element 0 is 0, want 1",
		"tune saxpy.cl --size 1 --try TILE":                       "as in TILE=8,16,32",
		"tune saxpy.cl --size 1 --try A=1 -D A":                   "given twice",
		"tune saxpy.cl --size 1 --try A=1 --where B>1":            "undefined: B",
		"tune saxpy.cl --size 1 --try A=1 --where A>1":            "allows none",
		"tune tunable.cl --size 1 --try STEP=1,2 y=1":             `no parameter "y"`,
		"tune tunable.cl --size 1 --try STEP=3 x=1":               "no threes",
		"tune saxpy.cl --size 0 y=1 x=1 a=1":                      "--size 0 is empty",
		"tune saxpy.cl --size 1 --max-trials -1":                  "--max-trials and --max-time may not be negative",
		"bench saxpy.cl --size 1 --time -1s":                      "--time is -1s",
		"bench saxpy.cl --size 1 --noise 5":                       "--noise is 5",
		"tune saxpy.cl --size 1 --timeout -1s":                    "--timeout may not be negative",
		"tune plain.cl -k sum --size 8":                           "say what to try",
	} {
		wantFailure(t, line, want)
	}
}

func TestTooManyCombinationsAreRefusedWithAConditionToo(t *testing.T) {
	inFolder(t)
	line := "tune saxpy.cl --size 1 y=1 x=1 a=1 --where A>9"
	for _, name := range "ABCDEFGHIJ" {
		line += " --try " + string(name) + "=0,1,2,3,4,5,6,7,8,9"
	}
	wantFailure(t, line, "more than 16777216 combinations")
}

func TestATieIsCalledOne(t *testing.T) {
	var tuning bench.Tuning
	for i, low := range []time.Duration{90, 105, 111, 110} {
		tuning.Trials = append(tuning.Trials, bench.Trial{
			Config: bench.Config{Group: []int{i + 1}}, Result: bench.Result{Kernel: bench.Timing{Low: low, Median: low + 10, High: low + 20}},
		})
	}
	var out strings.Builder
	tuner := new(tuner)
	tuner.app, tuner.format = &app{stdout: &out}, bench.Table
	ocltest.Check(t, tuner.print(tuning))
	wantPhrases(t, out.String(), "\na tie: within the noise, the fastest cannot be told from group=2; group=4\nfastest of 4 tried: --group 1\n")
	out.Reset()
	tuner.format = bench.JSON
	ocltest.Check(t, tuner.print(tuning))
	if got := decode[struct{ Ties []bench.Config }](t, out.String()); fmt.Sprint(got.Ties) != "[group=2 group=4]" {
		t.Errorf("the ties are %v", got.Ties)
	}
}
