#include "body.h"

// brake_all multiplies each body's velocity by factor.
kernel void brake_all(global Body *bodies, float factor) {
	bodies[get_global_id(0)].velocity *= factor;
}

// kinetic_energy finds that of each body.
kernel void kinetic_energy(global float *energies, global const Body *bodies) {
	Body b = bodies[get_global_id(0)];
	energies[get_global_id(0)] = b.mass * dot(b.velocity, b.velocity) / 2;
}
