package main

import (
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, `600 observations of 48 predictors
first coefficients: [0.50 1.00 1.50 2.00]
standard deviation of the residuals: 0.01
`)
	if ocltest.Default(t).Stats().Builds == 0 {
		t.Error("the device was not used")
	}
}
