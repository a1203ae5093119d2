package oclrun_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// beforeMain lets the process serve as another test's subprocess.
var beforeMain = func() {}

func TestMain(m *testing.M) {
	beforeMain()
	ocltest.Main(m)
}

const saxpy = `kernel void saxpy(global float *y, global const float *x, float a) {
	size_t i = get_global_id(0);
	y[i] += a * x[i];
}`

var (
	check       = ocltest.Check
	wantError   = ocltest.WantError
	wantIs      = ocltest.WantIs
	wantPhrases = ocltest.WantPhrases
)

func must[T any](value T, err error) func(ocltest.TB) T { return ocltest.Must(value, err) }

func wantEqual[T comparable](t ocltest.TB, got, want []T) {
	t.Helper()
	ocltest.WantEqual(t, got, want)
}

func second[T any](_ T, err error) error { return err }

// same is wantEqual for a goroutine, which cannot end the test.
func same[T comparable](got, want []T) error {
	if !slices.Equal(got, want) {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

func upload[T any](t testing.TB, rt *oclrun.Runtime, data []T) *oclrun.Buffer[T] {
	t.Helper()
	return must(oclrun.Upload(rt, data))(t)
}

func wantContents[T comparable](t testing.TB, b *oclrun.Buffer[T], want []T) {
	t.Helper()
	wantEqual(t, must(b.Read())(t), want)
}

// kernel returns a kernel of the default runtime.
func kernel(t testing.TB, source, name string) *oclrun.Kernel {
	t.Helper()
	return must(ocltest.Default(t).Kernel(source, name))(t)
}

func wantBuildError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if failed := new(oclrun.BuildError); !errors.As(err, &failed) || failed.Log == "" {
		t.Fatalf("got %v; want a *BuildError with a Log", err)
	}
	wantError(t, err, phrases...)
}

// wantArgError ends the test unless err is an *ArgError about param, with all the phrases.
func wantArgError(t ocltest.TB, err error, param string, phrases ...string) {
	t.Helper()
	var refused *oclrun.ArgError
	if !errors.As(err, &refused) || refused.Param != param {
		t.Fatalf("got %v; want an *ArgError about %q", err, param)
	}
	wantError(t, err, append(phrases, "kernel "+refused.Kernel, param)...)
}

// fill returns f(0) to f(n-1).
func fill[T any](n int, f func(i int) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = f(i)
	}
	return s
}

// cycle returns n elements that repeat f(0) to f(period-1). It copies them, which the race detector slows far less than a loop.
func cycle[T any](n, period int, f func(i int) T) []T {
	s := make([]T, n)
	for done := copy(s, fill(min(n, period), f)); done < n; {
		done += copy(s[done:], s[:done])
	}
	return s
}

const rampPeriod = 251

// ramp returns small whole numbers, on which float arithmetic is exact.
func ramp[T float32 | float64 | int32 | int](n int) []T {
	return cycle(n, rampPeriod, func(i int) T { return T(i + 1) })
}

// onEveryPath runs a test on a runtime for each way of moving data, and in guard mode.
func onEveryPath(t *testing.T, test func(t *testing.T, rt *oclrun.Runtime)) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(ocltest.Paths)) {
		t.Run(name, func(t *testing.T) { test(t, ocltest.OpenAs(t, oclrun.Config{}, ocltest.Paths[name])) })
	}
	t.Run("guard", func(t *testing.T) { test(t, ocltest.Open(t, oclrun.Config{Guard: true})) })
}
