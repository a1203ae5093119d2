// Tune finds the fastest tile for a matrix product, on whatever device it runs on.
//
// Interrupt it and run it again: it goes on where it stopped.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/bench"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed matmul.cl
var source string

var (
	size   = flag.Int("n", 512, "the side of the matrices, a multiple of 8")
	trials = flag.Int("trials", 0, "the most configurations to try; 0 is all")
	store  = flag.String("store", "matmul-tuning.json", "the file that keeps the results")
)

func main() {
	flag.Parse()
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	rt, err := oclrun.Open(oclrun.Config{})
	if err != nil {
		return err
	}
	defer rt.Close()
	n := *size
	problem, err := product(rt, n)
	if err != nil {
		return err
	}
	tuning, err := bench.Tune(ctx, bench.Search{
		Runtime: rt, Source: source, Case: problem,
		Defines: map[string][]any{"TILE": {8, 16, 32, 64}, "WORK": {1, 2, 4, 8}},
		Allow:   func(c bench.Config) bool { return n%c.Int("TILE") == 0 && c.Int("WORK") < c.Int("TILE") },
		Adjust: func(c bench.Config, problem *bench.Case) error {
			work, side := c.Int("WORK"), c.Int("TILE")/c.Int("WORK")
			problem.Size = ocl.Dim(n/work, n/work).Group(side, side)
			return nil
		},
		MaxTrials: *trials, Store: *store,
		Progress: func(p bench.Progress) {
			if !p.Last.Stored {
				fmt.Fprintf(w, "tried %d of %d: %v\n", p.Done, p.Total, p.Last.Config)
			}
		},
	})
	// Even an interrupted search has something to show.
	err = errors.Join(err, bench.Write(w, bench.Table, tuning.Results()...))
	if best, ok := tuning.Best(); ok {
		fmt.Fprintf(w, "The fastest of %d is %v.\n", len(tuning.Trials), best.Config)
	}
	return err
}

// product returns a product of random matrices, to be checked against gonum's. They are in Buffers, since slices would
// be moved for every sample.
func product(rt *oclrun.Runtime, n int) (bench.Case, error) {
	if n < 8 || n > 1<<14 || n%8 != 0 {
		return bench.Case{}, fmt.Errorf("-n is %d; give a multiple of 8, up to %d", n, 1<<14)
	}
	hostA, hostB, want := random(n), random(n), random(n)
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, hostA, hostB, 0, want)
	a, errA := oclrun.Upload(rt, hostA.Data)
	b, errB := oclrun.Upload(rt, hostB.Data)
	c, errC := oclrun.NewBuffer[float32](rt, n*n)
	return bench.Case{
		Name: "matmul", Args: []any{c, a, b, n}, N: n, Flops: 2 * float64(n*n*n),
		Verify: func() error {
			got, err := c.Read()
			if err != nil {
				return err
			}
			return bench.Near(got, want.Data, 1e-4)
		},
	}, errors.Join(errA, errB, errC)
}

func random(n int) blas32.General {
	m := blas32.General{Rows: n, Cols: n, Stride: n, Data: make([]float32, n*n)}
	for i := range m.Data {
		m.Data[i] = rand.Float32() - 0.5
	}
	return m
}
