package main

import (
	"io"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// The suites verify their own results. Those with a peer in C are left to make bench, which installs its headers.
func TestSuitesRunAndVerify(t *testing.T) {
	var out strings.Builder
	ocltest.Check(t, run(&out, []string{"convert", "cumsum"}, 1, 20))
	jobs := []string{"repack structs", "cumulative sum"}
	if !ocltest.Refused(t, run(&out, []string{"numeric", "product", "sort", "spectral", "spectral-gonum"}, 1, 20)) {
		jobs = append(jobs, "normal density", "gonum", "sort uint32", "EigenSym", "SVD")
	}
	for _, job := range jobs {
		if !strings.Contains(out.String(), job) {
			t.Errorf("there is no row for %s in\n%s", job, &out)
		}
	}
}

func TestRefusals(t *testing.T) {
	ocltest.WantError(t, run(io.Discard, []string{"saxby"}, 1, 0), `"saxby"`, "saxpy")
	ocltest.WantError(t, verifySaxpy([]float32{1, 4}, 1), "element 1 is 4, not 3")
}
