package main

import (
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// The kernels are embedded so that the test binary runs anywhere.
//
//go:embed testdata/*.cl
var testdata embed.FS

const beCommand = "OCLRUN_TEST_BE_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(beCommand) != "" {
		main()
	}
	// Under the race detector, a child would otherwise hide its races, and sleep for a second before it exits.
	os.Setenv("GORACE", os.Getenv("GORACE")+" halt_on_error=1 atexit_sleep_ms=0")
	ocltest.Main(m)
}

// inFolder moves a test to a new folder with the kernels, and with these names and contents of files.
func inFolder(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	t.Setenv("OCLRUN_GUARD", "")
	ocltest.Check(t, os.CopyFS(".", ocltest.Must(fs.Sub(testdata, "testdata"))(t)))
	for i := 0; i < len(files); i += 2 {
		ocltest.Check(t, os.WriteFile(files[i], []byte(files[i+1]), 0o666))
	}
}

type outcome struct {
	status         int
	stdout, stderr string
}

// invoke runs a command line, whose words have no spaces, in this process.
func invoke(t *testing.T, line string) outcome {
	var stdout, stderr strings.Builder
	status := execute(t.Context(), strings.Fields(line), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// process prepares a command line as a process of its own.
func process(t *testing.T, line string, environment ...string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), ocltest.Must(os.Executable())(t), strings.Fields(line)...)
	c.Env = append(os.Environ(), append(environment, beCommand+"=1")...)
	return c
}

func succeed(t *testing.T, line string) string {
	t.Helper()
	o := invoke(t, line)
	if o.status != 0 {
		t.Fatalf("%s: status %d: %s", line, o.status, o.stderr)
	}
	return o.stdout
}

func wantOutput(t *testing.T, line, want string) {
	t.Helper()
	if got := succeed(t, line); got != want {
		t.Errorf("%s:\ngot  %s\nwant %s", line, got, want)
	}
}

// wantFailure also asks that nothing is on stdout, and that the message has no remedy that is written in Go. It returns
// the message.
func wantFailure(t *testing.T, line string, phrases ...string) string {
	t.Helper()
	o := invoke(t, line)
	if o.status != 1 || o.stdout != "" || strings.Contains(o.stderr, "ocl.") || strings.Contains(o.stderr, "oclrun: oclrun") {
		t.Errorf("%s: got %+v", line, o)
	}
	wantPhrases(t, o.stderr, phrases...)
	return o.stderr
}

var wantPhrases = ocltest.WantPhrases

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	return string(ocltest.Must(os.ReadFile(name))(t))
}

func TestHelpAndVersion(t *testing.T) {
	commands := []string{"devices", "doctor", "inspect", "run", "eval", "bench", "tune", "gen"}
	wantPhrases(t, succeed(t, ""), append(commands, "completion")...)
	for _, name := range commands {
		wantPhrases(t, succeed(t, name+" --help"), "Examples:\n  oclrun "+name)
	}
	wantPhrases(t, succeed(t, "--version"), "oclrun version ", " (go1.")
	wantFailure(t, "devcies", "Did you mean this?")
	wantFailure(t, "run --sise 3", "unknown flag: --sise; see oclrun run --help")
}

func TestCompletion(t *testing.T) {
	inFolder(t)
	wantPhrases(t, succeed(t, "completion bash"), "__complete")
	wantFailure(t, "completion tcsh", "bash, zsh")
	wantPhrases(t, succeed(t, "__complete run plain.cl --kernel s"), "sum\n", "ids\n")
	wantPhrases(t, succeed(t, "__complete run plain.cl --device c"), ocltest.Default(t).Device().ID)
	if got := succeed(t, "__complete run saxpy.cl --precision single y=1 x"); !strings.HasPrefix(got, "x=\t") {
		t.Errorf("the first offer is not x=:\n%s", got)
	}
}

func TestDevices(t *testing.T) {
	want := ocltest.Default(t).Device()
	wantPhrases(t, succeed(t, "devices"), want.String()+", the default\n", "local memory")
	defaults := 0
	for _, d := range decode[[]map[string]any](t, succeed(t, "devices --json")) {
		if d["default"] == true {
			if defaults++; d["id"] != want.ID || d["local_memory"] != float64(want.LocalMemory) {
				t.Errorf("the default is %v, want %v", d, want)
			}
		}
	}
	if defaults != 1 {
		t.Errorf("%d devices are the default", defaults)
	}

	t.Setenv("OCLRUN_DEVICE", "abacus")
	o := invoke(t, "devices")
	if o.status != 1 || !strings.Contains(o.stdout, want.String()) || !strings.Contains(o.stderr, "$OCLRUN_DEVICE") {
		t.Errorf("got %+v", o)
	}
}
