package main

import (
	"os"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// telling writes its STEP and its group's size to every element.
const telling = `kernel void tell(global int *x) {
	for (int j = 0; j < STEP; j++) x[get_global_id(0) * STEP + j] = 100 * STEP + get_local_size(0);
}`

func TestRunAndBenchTakeTheStoredBest(t *testing.T) {
	inFolder(t, "tell.cl", telling)
	// Only one configuration is right at each size, so the winners do not depend on the clock.
	const tune = "tune tell.cl --size len(x)/STEP --try STEP=1,2 --group 1 --group 2 --time 1ms --store s.json "
	succeed(t, tune+"x=zeros:4 --expect x=202,202,202,202")
	succeed(t, tune+"x=zeros:16 --expect x=101"+strings.Repeat(",101", 15))

	const run = "run tell.cl --store s.json "
	o := invoke(t, run+"--size len(x)/STEP x=zeros:4")
	if wantPhrases(t, o.stderr, "takes -D STEP=2 --group 2 from s.json"); o.stdout != "x = [202 202 202 202]\n" {
		t.Errorf("got %+v", o)
	}
	const small, large = "x = [202 202 202 202]\n", "x = [101 101 101 101]\n"
	wantOutput(t, run+"--size 4/STEP x=zeros:4", small)
	wantOutput(t, run+"--size 4/STEP x=zeros:4 -D STEP=1", large)
	wantOutput(t, run+"--size 4/STEP x=zeros:4 --group 1", large)
	wantOutput(t, run+"--size 2/STEP x=zeros:2", "x = [101 101]\n") // groups of two do not divide one work-item
	wantOutput(t, run+"--size 12/STEP x=zeros:12", "x = [101"+strings.Repeat(" 101", 11)+"]\n")

	var ranges []string
	for _, r := range decode[[]bench.Result](t, succeed(t, "bench tell.cl --store s.json -n 4/STEP -n 32/STEP x=zeros:size*STEP --time 1ms --json")) {
		ranges = append(ranges, r.Range)
	}
	ocltest.WantEqual(t, ranges, []string{"Dim(2).Group(2)", "Dim(32).Group(1)"})

	program := bench.Search{Source: telling, Case: bench.Case{N: 5}, Build: oclrun.BuildOptions{Precision: oclrun.Single}}
	ocltest.WantText(t, ocltest.Must(program.Lookup([]byte(readFile(t, "s.json"))))(t).String(), "STEP=2 group=2")

	wantFailure(t, run+"--size 4 x=zeros:8 --group 4", "no stored configuration fits")
	wantFailure(t, "run tell.cl --size 4 x=zeros:4 --store absent.json", "oclrun tune --store makes it")
	ocltest.Check(t, os.WriteFile("tell.cl", []byte(telling+"\n// edited\n"), 0o666))
	wantFailure(t, run+"--size 4 x=zeros:4", "--store s.json: it has not been tuned", "this source")
}

func TestAGroupThatDependsOnMacrosIsStored(t *testing.T) {
	inFolder(t, "tell.cl", telling)
	succeed(t, "tune tell.cl --size 2 --try STEP=2 --group STEP x=zeros:4 --time 1ms --store s.json")
	wantOutput(t, "run tell.cl --size 2 x=zeros:4 --store s.json", "x = [202 202 202 202]\n")
	wantOutput(t, "run tell.cl --size 2 x=zeros:4 --store s.json --group STEP", "x = [202 202 202 202]\n")
}

func TestAMisspeltMacroGetsANote(t *testing.T) {
	inFolder(t, "tell.cl", telling)
	stderr := invoke(t, "tune tell.cl --size 2 --try STEP=2 --try SIDE=2 --try SETP=1 --group SIDE --where 0>1 x=zeros:4").stderr
	if wantPhrases(t, stderr, "note: --try SETP: neither"); strings.Count(stderr, "note:") != 1 {
		t.Error(stderr)
	}
}
