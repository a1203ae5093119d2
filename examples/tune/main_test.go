package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

func TestTuningAndResuming(t *testing.T) {
	t.Chdir(t.TempDir())
	*size = 24 // three of the smallest tiles each way, and no other tile divides it
	for _, step := range []struct {
		limit, tried, rows int
		last               string
	}{{1, 1, 1, "The fastest of 1 is TILE=8 WORK="}, {0, 2, 3, "The fastest of 3 is TILE=8 WORK="}, {0, 0, 3, "The fastest of 3"}} {
		var out strings.Builder
		*trials = step.limit
		ocltest.Check(t, run(&out))
		// A row ends with the reason to stop only if it has passed the check against gonum.
		rows := regexp.MustCompile(`(?m)^matmul TILE=8 WORK=[124] +24 .* (steady|budget|samples|outrun)$`).FindAllString(out.String(), -1)
		if text := out.String(); strings.Count(text, "tried ") != step.tried || len(rows) != step.rows || !strings.Contains(text, step.last) {
			t.Fatalf("with -trials %d:\n%s", step.limit, text)
		}
	}
}

func TestABadSize(t *testing.T) {
	*size = 100
	ocltest.WantError(t, run(new(strings.Builder)), "-n is 100", "multiple of 8")
}
