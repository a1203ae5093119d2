package main

import (
	"os"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestRun(t *testing.T) {
	t.Chdir(t.TempDir())
	ocltest.WantOutput(t, run, ` 440.0 Hz, amplitude 0.8
 554.4 Hz, amplitude 0.5
1318.6 Hz, amplitude 0.3
see spectrum.svg
`)
	picture := string(ocltest.Must(os.ReadFile("spectrum.svg"))(t))
	if segments := strings.Count(picture, "L"); !strings.Contains(picture, "frequency (Hz)") || segments < rate*seconds/2 {
		t.Errorf("the plot lacks its label, or some of the spectrum: it has %d segments", segments)
	}
}
