// Conjugate solves a sparse linear system by conjugate gradients. The system is Poisson's equation for a square membrane
// that is held at its sides, and sags under an even load.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

// The unknowns are the inner points of a grid.
const side, unknowns = 15, side * side

// step improves the solution x. It keeps the residual r, the square rr of its norm, and the direction p.
const step = `
	q[j in 0:len(x)] := sum[k in start[j]:start[j+1]](value[k] * p[column[k]])
	alpha := rr / sum(p*q)
	x += alpha*p
	r += -alpha*q
	next := sum(r*r)
	p  = r + next/rr * p
	rr = next`

// A sparse matrix has the elements of row j from start[j] up to start[j+1].
type sparse struct {
	start, column []int32
	value         []float32
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	x, err := solve(laplacian(), slices.Repeat([]float32{1.0 / (side + 1) / (side + 1)}, unknowns))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "the middle sags by %.5f of the side\n", x[unknowns/2])
	return err
}

// solve returns the x for which a·x = b. The matrix must be symmetric and positive definite. For a large system on a
// discrete GPU, put the slices in Buffers: the script stays as it is.
func solve(a sparse, b []float32) ([]float32, error) {
	rt, err := oclrun.Default()
	if err != nil {
		return nil, err
	}
	x, rr := make([]float32, len(b)), float32(0)
	for _, v := range b {
		rr += v * v
	}
	enough := 1e-10 * rr // the residual is then 100,000 times smaller than b
	vars := num.Vars{
		"start": a.start, "column": a.column, "value": a.value, "x": x, "r": slices.Clone(b), "p": slices.Clone(b), "rr": &rr,
	}
	for range b { // without rounding, a step for each unknown would be enough
		if rr <= enough {
			return x, nil
		}
		if err := num.Do(context.Background(), rt, step, vars); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("the solution does not converge")
}

// laplacian returns the matrix that multiplies each point of the grid by four, and subtracts its neighbours.
func laplacian() sparse {
	a := sparse{start: []int32{0}}
	for j := range int32(unknowns) {
		a.column, a.value = append(a.column, j), append(a.value, 4)
		for _, k := range []int32{j - side, j - 1, j + 1, j + side} {
			if 0 <= k && k < unknowns && (k/side == j/side || k%side == j%side) {
				a.column, a.value = append(a.column, k), append(a.value, -1)
			}
		}
		a.start = append(a.start, int32(len(a.value)))
	}
	return a
}
