package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, "sums of the groups: [32896 98432 163968 229504]\n1 + 2 + ... + 1024 = 524800\n")
}
