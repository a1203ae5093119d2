package ocltest

import (
	"errors"
	"io"
	"strings"
)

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
	WantPhrases(t, err.Error(), phrases...)
}

// WantIs ends the test unless err is target, or wraps it.
func WantIs(t TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got %v, want %v", err, target)
	}
}

// WantPhrases ends the test unless text has all the phrases.
func WantPhrases(t TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in:\n%s", phrase, text)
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

// WantText ends the test unless two texts are the same.
func WantText(t TB, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

// WantOutput ends the test unless run succeeds, and writes want.
func WantOutput(t TB, run func(io.Writer) error, want string) {
	t.Helper()
	var out strings.Builder
	Check(t, run(&out))
	WantText(t, out.String(), want)
}
