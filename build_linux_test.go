package oclrun_test

import (
	"errors"
	"fmt"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func init() {
	scenarios["ignored SIGCHLD"] = func() error {
		signal.Ignore(syscall.SIGCHLD)
		return launch()
	}
	scenarios["rotation"] = rotation
}

// PoCL runs ld as a child process, and the other drivers need none. Either way the process must survive.
func TestALinkerThatCannotRunIsNamed(t *testing.T) {
	for cause, outcome := range map[string]string{
		"$PATH":   inFreshProcess(t, "launch", nil, "PATH="+t.TempDir()),
		"SIGCHLD": inFreshProcess(t, "ignored SIGCHLD", nil),
	} {
		if !strings.Contains(outcome, "result: <nil>") {
			wantPhrases(t, outcome, "result: oclrun:", "linker ld", cause)
		}
	}
}

// rotation runs both kernels of a source, and prints their results after any reason why the second needs a flag.
func rotation() error {
	const source = `kernel void plain(global uint *x) { x[0] = 1u << 31 | 1; }
kernel void rotates(global uint *x) { x[1] = x[0] << 3 | x[0] >> 29; }`
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	plain, err := rt.Kernel(source, "plain")
	if err != nil {
		return err
	}
	rotates, err := rt.Kernel(source, "rotates")
	if errors.As(err, new(*oclrun.BuildError)) {
		fmt.Println(err)
		p, _ := rt.Compile(source, oclrun.BuildOptions{Flags: []string{"-cl-opt-disable"}})
		rotates, err = p.Kernel("rotates")
	}
	x := make([]uint32, 2)
	err = errors.Join(err, oclrun.Run(plain, 1, x), oclrun.Run(rotates, 1, x))
	fmt.Println(x, oclrun.Run(source, 1, x))
	return err
}

// This has a process of its own because Oclgrind prints a fatal error, which would fail the whole run.
func TestAKernelThatTheDriverCannotLoadSparesTheOthers(t *testing.T) {
	outcome := inFreshProcess(t, "rotation", nil)
	wantPhrases(t, outcome, "[2147483649 12]", "2 kernels (plain, rotates)", "result: <nil>")
	if ocltest.Simulated() {
		wantPhrases(t, outcome, "the kernel rotates and cannot load it", "-cl-opt-disable")
	}
}
