package main

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	ocltest.WantOutput(t, run, `300 samples of 50 sensors
component 1 has 75.0% of the variance; changes of sign: 1
component 2 has 20.1% of the variance; changes of sign: 2
component 3 has 4.8% of the variance; changes of sign: 3
the rest is noise of 0.10
`)
}

func TestVariancesAreGonums(t *testing.T) {
	readings, x := observe(), mat.NewDense(samples, sensors, nil)
	x.Apply(func(i, j int, _ float64) float64 { return float64(readings[i*sensors+j]) }, x)
	var pc stat.PC
	if !pc.PrincipalComponents(x, nil) {
		t.Fatal("gonum's analysis has failed")
	}
	got, _, err := analyze(ocltest.Default(t), readings)
	ocltest.Check(t, err)
	for i, want := range pc.VarsTo(nil) {
		if !(math.Abs(float64(got[i])-want) < 1e-3*want) {
			t.Errorf("variance %d is %g, and gonum's is %g", i, got[i], want)
		}
	}
}
