// Package ocltest is what the tests of every package that uses a device have in common.
package ocltest

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/move"
)

// Strategies are the ways of moving data, by the names that $OCLTEST_STRATEGY takes. With that set, all tests move
// data so, whatever the device.
var Strategies = map[string]move.Strategy{"sharing": move.Sharing, "copying": move.Copying, "staging": move.Staging}

// Main is a TestMain. The run fails if there is no device, and if any OpenCL handle is left at its end.
func Main(m *testing.M) {
	name := os.Getenv("OCLTEST_STRATEGY")
	if _, known := Strategies[name]; name != "" && !known {
		exit("$OCLTEST_STRATEGY is not sharing, copying or staging")
	}
	move.Force(Strategies[name])
	rt, err := oclrun.Default()
	if err != nil {
		exit(err)
	}
	simulator = rt.Device().Platform == cl.Simulator
	code := m.Run()
	if rt, err := oclrun.Default(); err != nil || rt.Close() != nil {
		exit("the default runtime does not close:", err)
	}
	if !Eventually(func() bool { return len(cl.Live()) == 0 }) {
		exit("leaked OpenCL handles:", cl.Live())
	}
	os.Exit(code)
}

func exit(why ...any) {
	fmt.Fprintln(os.Stderr, append([]any{"FAIL:"}, why...)...)
	os.Exit(1)
}

// Eventually runs the collector until done is true, and reports whether it became so within a generous time.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(10 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		runtime.GC()
	}
	return true
}

// Default returns the default runtime.
func Default(t testing.TB) *oclrun.Runtime {
	t.Helper()
	return Must(oclrun.Default())(t)
}

// Open returns a runtime that is closed when the test ends.
func Open(t testing.TB, config oclrun.Config) *oclrun.Runtime {
	t.Helper()
	rt := Must(oclrun.Open(config))(t)
	t.Cleanup(func() { Check(t, rt.Close()) })
	return rt
}

// OpenWith is Open for a runtime that moves data by the given strategy.
func OpenWith(t testing.TB, config oclrun.Config, strategy move.Strategy) *oclrun.Runtime {
	t.Helper()
	defer move.Force(strategy)()
	return Open(t, config)
}

// Simulated reports whether the device is Oclgrind, which is thousands of times slower than any other.
func Simulated() bool { return simulator }

var simulator bool

// Scale returns the size of a problem: full on hardware, and simulated under Oclgrind.
func Scale(full, simulated int) int {
	if Simulated() {
		return simulated
	}
	return full
}

// A TB is the part of testing.TB that the checks need. A *rapid.T has it too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check ends the test if err is not nil.
func Check(t TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Must is Check for a call that returns a value too: Must(f())(t).
func Must[T any](value T, err error) func(TB) T {
	return func(t TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// WantError ends the test unless err's message has all the phrases.
func WantError(t TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", phrases)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Fatalf("the error lacks %q:\n%v", phrase, err)
		}
	}
}

// WantEqual ends the test at the first difference between two slices.
func WantEqual[T comparable](t TB, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d of %d is %v, want %v", i, len(got), got[i], want[i])
		}
	}
}
