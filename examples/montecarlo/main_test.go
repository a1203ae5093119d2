package main

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	const want = "simulation: 8.05 ± 0.12\nformula:    8.02\n"
	var out strings.Builder
	if ocltest.Check(t, run(&out)); out.String() != want {
		t.Errorf("the output is\n%swant\n%s", &out, want)
	}
}
