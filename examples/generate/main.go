// Generate calls kernels through typed functions, which go generate has written into bodies_cl.go. An argument of the
// wrong type, or one too few, fails to compile.
package main

//go:generate go run github.com/oclrun/oclrun/cmd/oclrun gen bodies.cl

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/ocl"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	ctx := context.Background()
	rt, err := oclrun.Default()
	if err != nil {
		return err
	}
	// A pointer takes a Buffer, as for the bodies, or a slice, as for the energies.
	bodies, err := oclrun.Upload(rt, []Body{
		{Id: 1, Velocity: [3]float32{6, 8, 0}, Mass: 2},
		{Id: 2, Velocity: [3]float32{0, 0, 4}, Mass: 10},
	})
	if err != nil {
		return err
	}
	defer bodies.Close()
	all, energies := ocl.Dim(bodies.Len()), make([]float32, bodies.Len())
	if err := BrakeAll(ctx, rt, all, bodies, 0.5); err != nil {
		return err
	}
	if err := KineticEnergy(ctx, rt, all, energies, bodies); err != nil {
		return err
	}
	fmt.Fprintln(w, "at half their speeds, the bodies have the energies", energies)
	return nil
}
