// Particles moves plain Go structs on the device, whose compiler lays them out quite differently.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"reflect"

	"github.com/oclrun/oclrun"
)

const source = `
typedef struct { int id; float3 position, velocity; } Particle;
typedef struct { float3 gravity; float dt; int steps; } World;

kernel void advance(global Particle *particles, World world) {
	global Particle *p = &particles[get_global_id(0)];
	for (int step = 0; step < world.steps; step++) {
		p->position += (p->velocity + world.gravity * world.dt / 2) * world.dt;
		p->velocity += world.gravity * world.dt;
	}
}`

type particle struct {
	ID                 int32
	Position, Velocity [3]float32
}

// Members pair by name, so their order is free, and numbers are converted.
type world struct {
	Steps   int
	DT      float64
	Gravity [3]float64
}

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
	advance, err := rt.Kernel(source, "advance")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "a particle takes %d bytes in Go, and %d on the device\n", reflect.TypeFor[particle]().Size(), advance.Params()[0].Type.Size)

	particles := []particle{
		{ID: 1, Position: [3]float32{0, 0, 100}},
		{ID: 2, Velocity: [3]float32{3, 0, 10}},
	}
	if err := oclrun.Run(advance, len(particles), particles, world{Steps: 16, DT: 0.125, Gravity: [3]float64{0, 0, -10}}); err != nil {
		return err
	}
	for _, p := range particles {
		fmt.Fprintf(w, "after two seconds, particle %d is at %v, moving at %v\n", p.ID, p.Position, p.Velocity)
	}
	return nil
}
