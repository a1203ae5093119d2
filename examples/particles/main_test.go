package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, `a particle takes 28 bytes in Go, and 48 on the device
after two seconds, particle 1 is at [0 0 80], moving at [0 0 -20]
after two seconds, particle 2 is at [6 0 0], moving at [3 0 -10]
`)
}
