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
	if used := ocltest.Default(t).Stats().Builds > 0; used != ocltest.Doubles() {
		t.Errorf("the device was used: %v; it has double precision: %v", used, ocltest.Doubles())
	}
}
