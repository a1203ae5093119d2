package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, "1000 points around (1.0, 1.0)\n1000 points around (13.0, 1.0)\n1000 points around (1.0, 13.0)\n")
}
