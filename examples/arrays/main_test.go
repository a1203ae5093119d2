package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, `[1 -2 3 40] squared is [1 4 9 1600]
oclrun: kernel square: parameter 0 (global const int *in): got []int; element 1 is 1099511627776, which is outside the range of int; use a wider type on the device
`)
}
