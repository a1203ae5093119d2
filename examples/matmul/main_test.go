package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, `the corner of the product:
⎡7685  7250  6815⎤
⎣7310  6905  6500⎦
all of it is as gonum has it: true
`)
}
