package main

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestNoDriver(t *testing.T) {
	c := process(t, "devices", "OCL_ICD_VENDORS="+t.TempDir(), "OCL_ICD_FILENAMES=")
	out, _ := c.CombinedOutput()
	if wantPhrases(t, string(out), "apt-get install pocl-opencl-icd"); c.ProcessState.ExitCode() != 1 {
		t.Errorf("the status is %d", c.ProcessState.ExitCode())
	}
}

func TestKernelsPrintfStaysOutOfJSON(t *testing.T) {
	inFolder(t)
	var stderr strings.Builder
	c := process(t, "run talk.cl --size 1 out=0 --json")
	c.Stderr = &stderr
	out := decode[map[string][]int](t, string(ocltest.Must(c.Output())(t)))
	ocltest.WantEqual(t, out["out"], []int{1})
	wantPhrases(t, stderr.String(), "hello")

	if got := string(ocltest.Must(process(t, "run talk.cl --size 1 out=0").Output())(t)); got != "hello\nout = [1]\n" {
		t.Errorf("through a pipe, without --json, got %q", got)
	}
}

func TestInterruptedSearchKeepsItsTrials(t *testing.T) {
	inFolder(t)
	line := "tune tunable.cl --size 1 -D STEP=1 x=1 --time 50ms --noise 1e-9 --store kept.json --json --try UNUSED=0"
	for i := range 200 {
		line += "," + strconv.Itoa(i+1)
	}
	var stdout, stderr strings.Builder
	c := process(t, line)
	c.Stdout, c.Stderr = &stdout, &stderr
	ocltest.Check(t, c.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if store, _ := os.ReadFile("kept.json"); strings.Contains(string(store), "UNUSED=1") {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("the second trial has not begun")
		}
	}
	ocltest.Check(t, c.Process.Signal(os.Interrupt))
	ocltest.WantError(t, c.Wait(), "exit status 130")
	wantPhrases(t, stderr.String(), "interrupted")
	tuning := decode[bench.Tuning](t, stdout.String())
	if best, ok := tuning.Best(); !ok || best.Samples == 0 || len(tuning.Trials) >= tuning.Allowed {
		t.Fatalf("got %+v", tuning)
	}
}
