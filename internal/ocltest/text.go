package ocltest

import (
	"io"
	"strings"
)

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
