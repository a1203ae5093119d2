package plot_test

import (
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/bench/plot"
)

// results stands for what bench.Sweep.Run returns.
var results = []bench.Result{
	{Name: "saxpy", N: 1e3, Precision: oclrun.Single, Kernel: bench.Timing{Median: 2e3}, Bytes: 12e3, Flops: 2e3, Peak: peak},
	{Name: "saxpy", N: 1e6, Precision: oclrun.Single, Kernel: bench.Timing{Median: 150e3}, Bytes: 12e6, Flops: 2e6, Peak: peak},
}

var peak = bench.Peak{GBps: 100, GFLOPS: 2000}

// printTitle prints the first text of a figure. A program would call figure.Save("name.svg").
func printTitle(figure *plot.Figure) {
	var svg strings.Builder
	if err := figure.Write(&svg, "svg"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile(`>([^<>]*)</text>`).FindStringSubmatch(svg.String())[1])
}

func ExampleScaling() {
	figure, err := plot.Scaling(results)
	if err != nil {
		log.Fatal(err)
	}
	printTitle(figure)
	// Output: Scaling of saxpy
}

func ExampleRoofline() {
	figure, err := plot.Roofline(results)
	if err != nil {
		log.Fatal(err)
	}
	printTitle(figure)
	// Output: Roofline of saxpy
}

func ExampleTuning() {
	tuning := bench.Tuning{Trials: []bench.Trial{ // as bench.Tune returns it
		{Result: bench.Result{Name: "TILE=16", Kernel: bench.Timing{Median: 900}}},
		{Result: bench.Result{Name: "TILE=64", Failed: bench.Launch}},
	}}
	figure, err := plot.Tuning(tuning)
	if err != nil {
		log.Fatal(err)
	}
	printTitle(figure)
	// Output: Tuning: the fastest 1 of 2 trials, of which 1 failed
}
