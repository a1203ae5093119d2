package oclrun_test

import (
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

func init() {
	scenarios["ignored SIGCHLD"] = func() error {
		signal.Ignore(syscall.SIGCHLD)
		return launch()
	}
}

// PoCL runs ld as a child process, and the other drivers need none. Either way the process must survive.
func TestALinkerThatCannotRunIsNamed(t *testing.T) {
	for cause, outcome := range map[string]error{
		"$PATH":   inFreshProcess(t, "launch", nil, "PATH="+t.TempDir()),
		"SIGCHLD": inFreshProcess(t, "ignored SIGCHLD", nil),
	} {
		if !strings.Contains(outcome.Error(), "result: <nil>") {
			wantError(t, outcome, "result: oclrun:", "linker ld", cause)
		}
	}
}
