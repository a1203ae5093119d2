package main

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	const want = "1000 points around (1.0, 1.0)\n1000 points around (13.0, 1.0)\n1000 points around (1.0, 13.0)\n"
	var out strings.Builder
	if ocltest.Check(t, run(&out)); out.String() != want {
		t.Errorf("the output is\n%swant\n%s", &out, want)
	}
}
