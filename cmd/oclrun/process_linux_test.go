package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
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

	for line, want := range map[string]string{"run --save out=-": "1\n", "bench --time 1ms --json": "[", "tune --time 1ms --json": "{"} {
		if got := string(ocltest.Must(process(t, line+" talk.cl --size 1 out=0").Output())(t)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %.40q", line, got)
		}
	}
	if got := string(ocltest.Must(process(t, "run talk.cl --size 1 out=0").Output())(t)); got != "hello\nout = [1]\n" {
		t.Errorf("through a pipe, without --json, got %q", got)
	}
}

// await polls until a condition holds.
func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it has not happened that", what)
		}
	}
}

// A stat is what Linux tells of a process.
type stat struct {
	pid, parent, group int
	state              string
}

func livingProcesses(t *testing.T) (all []stat) {
	for _, path := range ocltest.Must(filepath.Glob("/proc/[0-9]*/stat"))(t) {
		var s stat
		text, _ := os.ReadFile(path) // it may have just ended
		_, rest, _ := strings.Cut(string(text), ") ")
		if n, _ := fmt.Sscan(filepath.Base(filepath.Dir(path))+" "+rest, &s.pid, &s.state, &s.parent, &s.group); n == 4 && s.state != "Z" {
			all = append(all, s)
		}
	}
	return all
}

// hangingSearch starts a search, in a process group as a shell would, whose third trial never ends. It waits for
// the first two, and returns the command and its child.
func hangingSearch(t *testing.T, stdout io.Writer) (*exec.Cmd, stat) {
	inFolder(t)
	c := process(t, "tune faulty.cl --size 1 x=1 --time 1ms --timeout 0 --store kept.json --json --plot bars.svg --try FAULT=0,3,1,4")
	c.Stdout, c.SysProcAttr = stdout, &syscall.SysProcAttr{Setpgid: true}
	ocltest.Check(t, c.Start())
	await(t, "two trials end", func() bool {
		store, _ := os.ReadFile("kept.json")
		return strings.Contains(string(store), "FAULT=3")
	})
	all := livingProcesses(t)
	return c, all[slices.IndexFunc(all, func(s stat) bool { return s.parent == c.Process.Pid })]
}

func hasEnded(t *testing.T, child stat) bool {
	return !slices.ContainsFunc(livingProcesses(t), func(s stat) bool { return s.group == child.group })
}

func TestCtrlCKeepsTheTableAndThePlot(t *testing.T) {
	var stdout strings.Builder
	c, child := hangingSearch(t, &stdout)
	if child.group == c.Process.Pid {
		t.Error("a terminal's Ctrl-C would reach the driver and its linker")
	}
	ocltest.Check(t, syscall.Kill(-c.Process.Pid, syscall.SIGINT))
	ocltest.WantError(t, c.Wait(), "exit status 130")
	tuning := decode[bench.Tuning](t, stdout.String())
	if best, ok := tuning.Best(); !ok || best.Samples == 0 || len(tuning.Trials) > 2 || tuning.Allowed != 4 {
		t.Errorf("got %+v", tuning)
	}
	wantPhrases(t, readFile(t, "bars.svg"), "FAULT=0")
	await(t, "the child ends", func() bool { return hasEnded(t, child) })
	if strings.Contains(readFile(t, "kept.json"), "FAULT=1") {
		t.Error("the interruption counts against the trial")
	}
}

func TestNoChildOutlivesAKilledCommand(t *testing.T) {
	c, child := hangingSearch(t, nil)
	ocltest.Check(t, c.Process.Kill())
	ocltest.WantError(t, c.Wait(), "killed")
	await(t, "the child ends", func() bool { return hasEnded(t, child) })
}

func TestASignalDuringASaveLeavesNoDraft(t *testing.T) {
	inFolder(t)
	c := process(t, "run saxpy.cl --size 1 y=zeros:4e6 x=1 a=1 --precision single --no-guard --save y=a.npy --save y=b.npy")
	ocltest.Check(t, c.Start())
	await(t, "it writes", func() bool {
		return slices.ContainsFunc(ocltest.Must(os.ReadDir("."))(t), func(e os.DirEntry) bool {
			info, err := e.Info()
			return err == nil && info.Size() > 1e6
		})
	})
	ocltest.Check(t, c.Process.Signal(syscall.SIGTERM))
	_ = c.Wait() // it may have finished first
	saved, drafts := ocltest.Must(filepath.Glob("*.npy"))(t), ocltest.Must(filepath.Glob(".oclrun-*"))(t)
	if len(saved) == 1 || drafts != nil {
		t.Errorf("it has left %v and %v", saved, drafts)
	}
}

func TestAFolderThatTakesNoFileIsFoundBeforeTheWork(t *testing.T) {
	inFolder(t)
	const endless = " faulty.cl -D FAULT=1 --size 1 x=1 " // and nobody, not even root, can make a file in /proc
	wantFailure(t, "run"+endless+"--save x=/proc/x.csv", "no file can be made in /proc")
	wantFailure(t, "bench"+endless+"--plot /proc/x.svg", "no file can be made in /proc")
	wantFailure(t, "tune"+endless+"--plot /proc/x.svg", "no file can be made in /proc")
	wantFailure(t, "tune saxpy.cl --size 1 y=1 x=1 a=1 --store /proc/s.json", "saving to /proc/s.json")
}

func TestFilesAreSavedThoughNobodyReadsTheOutput(t *testing.T) {
	inFolder(t, "x.csv", "Title\n\nx\n1\n") // which gives a note
	r, w, err := os.Pipe()
	ocltest.Check(t, errors.Join(err, r.Close()))
	defer w.Close()
	for line, file := range map[string]string{"bench --time 1ms --plot ": "a.svg", "tune --time 1ms --plot ": "b.svg", "run --save y=": "y.csv"} {
		c := process(t, line+file+" saxpy.cl --size 1 y=1 x=@x.csv a=1")
		c.Stdout, c.Stderr = w, w
		if ocltest.WantError(t, c.Run(), "exit status 141"); readFile(t, file) == "" {
			t.Errorf("%s is empty", file)
		}
	}
}
