#pragma once

// A Body is a point with a mass.
typedef struct {
	int id;
	float3 position, velocity;
	float mass;
} Body;
