// Package ocltest is what the tests of every package that uses a device have in common.
package ocltest

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/pick"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// Main is a TestMain. It installs the stand-in driver, in the one of Poses that $OCLTEST_POSE names, if any. The run fails if
// there is no device, and if any OpenCL handle is left at its end.
func Main(m *testing.M) {
	name := os.Getenv("OCLTEST_POSE")
	if _, known := Poses[name]; name != "" && !known {
		exit("$OCLTEST_POSE is not one of", slices.Sorted(maps.Keys(Poses)))
	}
	var err error
	if realDevice, err = pick.Device(""); err != nil {
		exit(err)
	}
	for _, pose := range []standin.Pose{{Quirk: Faults.Quirk}, Poses[name]} {
		if _, err := pose.Install(); err != nil {
			exit(err)
		}
	}
	rt, err := oclrun.Default()
	if err != nil {
		exit(err)
	}
	simulator, doubles = trait.IsSimulator(realDevice.Platform), rt.Device().Double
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

// Real describes the device that runs the kernels, whatever it poses as.
func Real() ocl.Device { return realDevice }

var realDevice ocl.Device

// Has reports whether the default runtime's device has the traits.
func Has(t testing.TB, traits trait.Set) bool {
	t.Helper()
	return (*engine.Runtime)(Default(t)).Hardware().Traits.Has(traits)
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

// Together runs work in several goroutines and waits for them. The test fails with the errors that they return.
func Together(t testing.TB, goroutines int, work func(g int) error) {
	t.Helper()
	errs := make([]error, goroutines)
	var wg sync.WaitGroup
	for g := range goroutines {
		wg.Go(func() { errs[g] = work(g) })
	}
	wg.Wait()
	for g, err := range errs {
		if err != nil {
			t.Errorf("goroutine %d: %v", g, err)
		}
	}
}
