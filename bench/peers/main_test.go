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
	inDouble := []string{"numeric", "product", "solve", "solve-shapes", "sort", "spectral", "spectral-gonum"}
	if !ocltest.Refused(t, run(&out, inDouble, 1, 20)) {
		jobs = append(jobs, "normal density", "gonum", "sort uint32", "EigenSym", "SVD")
	}
	for _, job := range jobs {
		if !strings.Contains(out.String(), job) {
			t.Errorf("there is no row for %s in\n%s", job, &out)
		}
	}
}

// The jobs are all of float32, to keep the builds few.
func TestSortingJobsRunAndVerify(t *testing.T) {
	c := &comparison{rt: ocltest.Default(t)}
	for function, k := range map[string]int{"sort": 0, "sortrows": 0, "top": 5, "quantiles": 3, "filter": 0, "histogram": 10, "normal": 0} {
		ocltest.Check(t, timeSortingJob[float32](c, sortingJob{function, "float32", 1, ocltest.Scale(300, 10), k}))
	}
	wrong := sortingRun[float32]{sortingJob: sortingJob{"top", "float32", 1, 4, 2}, host: []float32{5, 9, 5, 1}}
	if !wrong.isOrder(nil, []int64{1, 0}) || wrong.isOrder(nil, []int64{1, 2}) || wrong.areQuantiles([]float32{9}, nil) {
		t.Error("the checks do not tell right results from wrong ones")
	}
}

func TestAPeerThatLacksOneOfItsModulesIsLeftOut(t *testing.T) {
	c := &comparison{rt: ocltest.Default(t), dir: t.TempDir()}
	ocltest.Check(t, c.python("saxpy.py", []string{"json", "oclrun_absent"}))
	ocltest.WantEqual(t, c.notes, []string{"json or oclrun_absent is not installed, and is left out"})
}

func TestRefusals(t *testing.T) {
	ocltest.WantError(t, run(io.Discard, []string{"saxby"}, 1, 0), `"saxby"`, "saxpy")
	ocltest.WantError(t, verifySaxpy([]float32{1, 4}, 1), "element 1 is 4, not 3")
}
