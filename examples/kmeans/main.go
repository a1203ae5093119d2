// Kmeans finds three clusters among points in the plane by Lloyd's algorithm. The points and their labels stay on the
// device; only the centres come back.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

const points = 3000

type point struct{ x, y float64 }

// A cloud is the points, each with its nearest centre and the square of the distance to that.
type cloud struct {
	rt         *oclrun.Runtime
	x, y, best *oclrun.Buffer[float32]
	label      *oclrun.Buffer[int32]
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	rt, err := oclrun.Open(oclrun.Config{})
	if err != nil {
		return err
	}
	defer rt.Close() // and with it the Buffers
	c, err := newCloud(rt)
	if err != nil {
		return err
	}
	centres, sizes := []point{{1, 1}, {2, 1}, {1, 2}}, make([]int, 3)
	for before := []point(nil); !slices.Equal(centres, before); {
		before = slices.Clone(centres)
		if err := c.assign(centres); err != nil {
			return err
		}
		for k := range centres {
			if sizes[k], err = c.recentre(k, &centres[k]); err != nil {
				return err
			}
		}
	}
	for k, centre := range centres {
		fmt.Fprintf(w, "%d points around (%.1f, %.1f)\n", sizes[k], centre.x, centre.y)
	}
	return nil
}

// newCloud scatters a third of the points around each of (1, 1), (13, 1) and (1, 13).
func newCloud(rt *oclrun.Runtime) (*cloud, error) {
	x, errX := oclrun.NewBuffer[float32](rt, points)
	y, errY := oclrun.NewBuffer[float32](rt, points)
	best, errBest := oclrun.NewBuffer[float32](rt, points)
	label, errLabel := oclrun.NewBuffer[int32](rt, points)
	const shift = "z + (i%3 == far ? 13 : 1)"
	return &cloud{rt, x, y, best, label}, errors.Join(errX, errY, errBest, errLabel,
		num.Normal(rt, x, 1), num.Eval(rt, x, shift, num.Vars{"z": x, "far": 1}),
		num.Normal(rt, y, 2), num.Eval(rt, y, shift, num.Vars{"z": y, "far": 2}))
}

// assign labels each point with its nearest centre. The centres are variables, so no round builds a kernel but the first.
func (c *cloud) assign(centres []point) error {
	const distance = "(x-cx)*(x-cx) + (y-cy)*(y-cy)"
	for k, centre := range centres {
		vars := num.Vars{"x": c.x, "y": c.y, "best": c.best, "label": c.label, "k": k, "cx": centre.x, "cy": centre.y}
		if err := num.Eval(c.rt, c.label, "k == 0 || "+distance+" < best ? k : label", vars); err != nil {
			return err
		}
		if err := num.Eval(c.rt, c.best, "label == k ? "+distance+" : best", vars); err != nil {
			return err
		}
	}
	return nil
}

// recentre moves centre k to the mean of its points, if it has any, and returns how many it has.
func (c *cloud) recentre(k int, centre *point) (int, error) {
	total := func(v *oclrun.Buffer[float32]) (float64, error) {
		return num.Sum[float64](c.rt, num.Expr("label == k ? v : 0", num.Vars{"label": c.label, "k": k, "v": v}))
	}
	size, err := num.Sum[int](c.rt, num.Expr("label == k", num.Vars{"label": c.label, "k": k}))
	x, errX := total(c.x)
	y, errY := total(c.y)
	if size > 0 {
		*centre = point{x / float64(size), y / float64(size)}
	}
	return size, errors.Join(err, errX, errY)
}
