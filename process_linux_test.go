package oclrun_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/standin"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
)

// What a driver does to a process shows only in a fresh one. The test binary runs one of these if $OCLTEST_SCENARIO
// names it, before anything else has touched OpenCL.
var scenarios = map[string]func() error{
	"recover": func() (err error) {
		defer func() {
			if _, ok := recover().(runtime.Error); !ok && err == nil {
				err = errors.New("there was nothing to recover from")
			}
		}()
		if err := launch(); err != nil {
			return err
		}
		*nowhere = 1
		return nil
	},
	"notify": func() error {
		caught := make(chan os.Signal, 1)
		signals := []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
		signal.Notify(caught, signals...)
		err := launch()
		for _, s := range signals {
			err = errors.Join(err, raise(s.(syscall.Signal), caught))
		}
		return err
	},
	"interrupted build": func() error { return signalledThroughout(syscall.SIGINT, 5*time.Millisecond) },
	"hangups":           func() error { return signalledThroughout(syscall.SIGHUP, 20*time.Millisecond) },
	"division by zero": func() error {
		x := []int32{1, 0, 0}
		if err := oclrun.Run(`kernel void k(global int *x) { x[0] /= x[1]; x[2] = 7; }`, 1, x); err != nil || x[2] != 7 {
			return fmt.Errorf("%v: %w", x, err)
		}
		return nil
	},
	"concurrent start": func() error {
		var wg sync.WaitGroup
		errs := make([]error, 8)
		for i := range errs {
			wg.Go(func() { errs[i] = second(oclrun.Open(oclrun.Config{})) })
		}
		wg.Wait()
		return errors.Join(errs...)
	},
	"notify during a build": func() error {
		signal.Ignore(syscall.SIGHUP) // as under nohup
		caught := make(chan os.Signal, 1)
		if _, err := (standin.Pose{Quirk: ocltest.Faults.Quirk}).Install(); err != nil {
			return err
		}
		defer ocltest.Watch("clBuildProgram", func(int) { signal.Notify(caught, syscall.SIGHUP) })()
		return errors.Join(launch(), raise(syscall.SIGHUP, caught))
	},
	"full disk": func() error { // PoCL compiles each shape of group into its cache as it first runs it
		cache := os.Getenv("POCL_CACHE_DIR")
		y, x := make([]float32, 8), ramp[float32](8)
		run := func(group int) error { return oclrun.Run(saxpy, ocl.Dim(8).Group(group), ocl.Out(y), x, group) }
		if err := errors.Join(run(2), os.RemoveAll(cache), os.WriteFile(cache, nil, 0o600)); err != nil {
			return err
		}
		for range 2 {
			if err := run(4); err == nil && y[0] != 4 {
				return errors.New("a kernel that never ran is said to have succeeded")
			}
		}
		return errors.Join(os.Remove(cache), run(4), same(y[:1], []float32{4}))
	},
	"launch": launch,
	"printf": func() error { return oclrun.Run(`kernel void k(int n) { printf("%d from the kernel, ", n); }`, 1, 42) },
	"wild write": func() error {
		const wild = `kernel void k(global float *y) { y[1L << 40] = 1; }`
		if err := oclrun.Run(wild, 1, []float32{0}); !errors.Is(err, oclrun.ErrDeviceLost) {
			return fmt.Errorf("got %w", err)
		}
		if err := launch(); !errors.Is(err, oclrun.ErrDeviceLost) {
			return fmt.Errorf("then got %w", err)
		}
		rt, err := oclrun.Default()
		return errors.Join(err, rt.Close())
	},
}

var nowhere *int

// raise sends the process a signal, and waits until it is caught.
func raise(s syscall.Signal, caught <-chan os.Signal) error {
	if err := syscall.Kill(os.Getpid(), s); err != nil {
		return err
	}
	select {
	case <-caught:
		return nil
	case <-time.After(10 * time.Second):
		return fmt.Errorf("%v was lost", s)
	}
}

// signalledThroughout launches kernels while a signal that the program handles arrives again and again, from before the
// driver is loaded.
func signalledThroughout(s syscall.Signal, period time.Duration) error {
	signal.Notify(make(chan os.Signal, 1), s)
	go func() {
		for range time.Tick(period) {
			_ = syscall.Kill(os.Getpid(), s)
		}
	}()
	return errors.Join(launch(), launch())
}

// launch builds a source that no driver has cached, and runs it.
func launch() error {
	want, got := time.Now().UnixNano(), int64(0)
	if err := oclrun.Run(fmt.Sprintf("kernel void k(global long *x) { *x = %d; }", want), 1, &got); err != nil || got == want {
		return err
	}
	return fmt.Errorf("got %d, want %d", got, want)
}

func init() {
	beforeMain = func() {
		if name := os.Getenv("OCLTEST_SCENARIO"); name != "" {
			fmt.Print("result: ", scenarios[name]())
			os.Exit(0)
		}
	}
}

// inFreshProcess returns all that a scenario printed, and how its process ended if that was a failure.
func inFreshProcess(t *testing.T, name string, wrapper []string, env ...string) string {
	t.Helper()
	command := slices.Concat(wrapper, []string{must(os.Executable())(t)})
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(append(os.Environ(), env...), "OCLTEST_SCENARIO="+name)
	out, err := cmd.CombinedOutput()
	return errors.Join(errors.New(string(out)), err).Error()
}

func TestDriversLeaveTheProcessAlone(t *testing.T) {
	names := []string{"recover", "notify", "notify during a build", "interrupted build", "hangups", "division by zero", "concurrent start"}
	if ocltest.Real().Type == ocl.GPU && ocltest.Has(t, trait.ReportsFaults) { // elsewhere the process may end
		names = append(names, "wild write")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { wantPhrases(t, inFreshProcess(t, name, nil), "result: <nil>") })
	}
	if !ocltest.Has(t, trait.AbortsWithoutCache) {
		t.Run("full disk", func(t *testing.T) {
			wantPhrases(t, inFreshProcess(t, "full disk", nil, "POCL_CACHE_DIR="+filepath.Join(t.TempDir(), "cache")), "result: <nil>")
		})
	}
	if ocltest.Simulated() {
		t.Run("oclgrind command", func(t *testing.T) {
			wantPhrases(t, inFreshProcess(t, "launch", []string{"oclgrind"}, "OCL_ICD_VENDORS="+t.TempDir()), "result: <nil>")
		})
	}
}

func TestNoDriverSaysHowToInstallOne(t *testing.T) {
	out := inFreshProcess(t, "launch", nil, "OCL_ICD_VENDORS="+t.TempDir(), "OCL_ICD_FILENAMES=")
	wantPhrases(t, out, ocl.ErrNoDevice.Error(), "pocl-opencl-icd")
	if ocltest.Default(t).Device().Platform == "Portable Computing Language" && len(must(ocl.Devices())(t)) == 1 {
		wantPhrases(t, inFreshProcess(t, "launch", nil, "POCL_CACHE_DIR=/dev/null/cache"), "is installed", "POCL_CACHE_DIR")
	}
	if os.Getenv("RUSTICL_ENABLE") != "" && len(must(ocl.Devices())(t)) == 1 {
		wantPhrases(t, inFreshProcess(t, "launch", nil, "RUSTICL_ENABLE="), `"rusticl" is installed`, "$RUSTICL_ENABLE")
	}
}

func TestTheLibraryCanBeNamed(t *testing.T) {
	loaded := regexp.MustCompile(`/.*libOpenCL\.so.*`).Find(must(os.ReadFile("/proc/self/maps"))(t))
	moved := filepath.Join(t.TempDir(), "another name.so")
	named := "OCLRUN_LIBRARY=" + moved
	wantPhrases(t, inFreshProcess(t, "launch", nil, named), ocl.ErrNoDevice.Error(), "$OCLRUN_LIBRARY is "+moved)
	check(t, os.Symlink(string(loaded), moved))
	wantPhrases(t, inFreshProcess(t, "launch", nil, named), "result: <nil>")
	wantPhrases(t, inFreshProcess(t, "launch", nil, "OCLRUN_LIBRARY=libm.so.6"), "is not OpenCL", "$OCLRUN_LIBRARY is libm.so.6")
}

func TestPrintfReachesAPipeBeforeTheCallReturns(t *testing.T) {
	wantPhrases(t, inFreshProcess(t, "printf", nil), "42 from the kernel, result: <nil>")
}
