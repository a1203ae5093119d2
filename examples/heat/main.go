// Heat lets a hot ring spread its heat over an insulated plate, and saves the temperatures as heat.png.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"os"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/num"
)

var (
	size  = flag.Int("size", 256, "the side of the plate, in cells")
	steps = flag.Int("steps", 500, "how many steps of time to take")
)

const (
	ring = `
		square[r in 0:n, c in 0:n] := pow(2*r - n, 2) + pow(2*c - n, 2)
		u = square > n*n/8 && square < n*n/4 ? 100 : 0`

	// The right side reads u as it was before the step. With edge, no heat crosses the plate's sides.
	step = `u[r,c] += 0.2 * (u[edge(r-1),c] + u[edge(r+1),c] + u[r,edge(c-1)] + u[r,edge(c+1)] - 4*u[r,c])`

	draw = `hottest = max(u); average = mean(u); pixel = rint(255 * u / hottest)`
)

func main() {
	flag.Parse()
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	ctx, n := context.Background(), *size
	if n < 8 {
		return fmt.Errorf("-size is %d, and must be at least 8", n)
	}
	u, err := oclrun.NewBuffer[float32](rt, n*n)
	if err != nil {
		return err
	}
	defer u.Close()
	var hottest, average float32
	picture := image.NewGray(image.Rect(0, 0, n, n))
	vars := num.Vars{"u": num.Shape(u, n, n), "n": n, "pixel": picture.Pix, "hottest": &hottest, "average": &average}
	if err := num.Do(ctx, rt, ring, vars); err != nil {
		return err
	}
	for range *steps {
		// The Buffer orders the jobs, so there is no need to keep or to wait for them.
		if _, err := num.Start(ctx, rt, step, vars); err != nil {
			return err
		}
	}
	if err := num.Do(ctx, rt, draw, vars); err != nil { // which waits for the jobs, and reports their failure
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	fmt.Fprintf(w, "the hottest cell has %.1f°, and the average is %.1f°; see heat.png\n", hottest, average)
	return os.WriteFile("heat.png", file.Bytes(), 0o644)
}
