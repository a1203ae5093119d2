// Density computes the normal density in single and in double precision, from one source.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/oclrun/oclrun"
)

// The kernel follows the convention of Call: the output and its length come first.
const source = `kernel void dnorm(global numeric *out, uint count, global const numeric *x, numeric mu, numeric sigma) {
	size_t i = get_global_id(0);
	numeric z = (x[i] - mu) / sigma;
	out[i] = exp(-0.5 * z * z) / (sigma * sqrt(2 * M_PI));
}`

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	x, normal := []float64{-1, 0, 0.5, 3}, distuv.Normal{Mu: 0, Sigma: 1.5}
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "device:", rt.Device())
	fmt.Fprintln(w, "x:     ", x)
	for _, precision := range []oclrun.Precision{oclrun.Single, oclrun.Best} {
		program, err := rt.Compile(source, oclrun.BuildOptions{Precision: precision})
		if err != nil {
			return err
		}
		dnorm, err := program.Kernel("dnorm")
		if err != nil {
			return err
		}
		// The same float64 values serve both kernels.
		density, err := oclrun.Call[float64](dnorm, len(x), x, normal.Mu, normal.Sigma)
		if err != nil {
			return err
		}
		digits := map[oclrun.Precision]int{oclrun.Single: 5, oclrun.Double: 12}[dnorm.Precision()]
		fmt.Fprintf(w, "%v: %.*f\n", dnorm.Precision(), digits, density)
	}
	for i := range x {
		x[i] = normal.Prob(x[i])
	}
	fmt.Fprintf(w, "gonum:  %.12f\n", x)
	return nil
}
