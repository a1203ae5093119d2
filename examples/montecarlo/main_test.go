package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, "simulation: 8.05 ± 0.12\nformula:    8.02\n")
}
