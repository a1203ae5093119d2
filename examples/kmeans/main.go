// Kmeans finds three clusters among points in the plane by Lloyd's algorithm. The points stay on the device; only the
// centres and the sizes come back.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

const points, clusters = 3000, 3

// scatter puts a third of the points around each of (1, 1), (13, 1) and (1, 13).
const scatter = `x[p,d] = normal(1, p*len(d) + d) + (p%3 == d+1 ? 13 : 1)`

// round moves each centre to the mean of the points that are nearest to it, if there are any.
const round = `
	label[p]   := argmin[k](sum[d](pow(x[p,d] - centre[k,d], 2)))
	size[k]     = sum[p](label[p] == k)
	centre[k,d] = size[k] > 0 ? sum[p](label[p] == k ? x[p,d] : 0) / size[k] : centre[k,d]`

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	x, err := oclrun.NewBuffer[float32](rt, points*2)
	if err != nil {
		return err
	}
	defer x.Close()
	ctx, centres, sizes := context.Background(), []float32{1, 1, 2, 1, 1, 2}, make([]int32, clusters)
	vars := num.Vars{"x": num.Shape(x, points, 2), "centre": num.Shape(centres, clusters, 2), "size": sizes}
	if err := num.Do(ctx, rt, scatter, vars); err != nil {
		return err
	}
	for before := []float32(nil); !slices.Equal(centres, before); {
		before = slices.Clone(centres)
		if err := num.Do(ctx, rt, round, vars); err != nil {
			return err
		}
	}
	for k, size := range sizes {
		fmt.Fprintf(w, "%d points around (%.1f, %.1f)\n", size, centres[2*k], centres[2*k+1])
	}
	return nil
}
