// Names, types and comments that are awkward in Go.

#include "structs.cl"

typedef struct { float x, y; } place;
typedef struct { float x, y; } heading;
typedef struct node_s { place at; heading to[2]; struct { short depth; } extra; } node;
typedef enum { SLOW, FAST } pace;
/** Members that differ in little. */
typedef struct __attribute__((packed)) { int x, X, a_b, ab, _2d; numeric weight; } twins;
struct bare { uchar type; }; // not the comment of what follows
kernel void twins_(global twins *t) { t->x = 1; t->X = 2; t->a_b = 3; t->ab = 4; t->_2d = 5; t->weight /= 4; }

/*
 * Walks a `node`, in "quotes" and */ /* more.
 */
//go:generate false
// +build ignore
kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void walk(global node *node, const struct node_s by, struct bare type, pace len, int size, int N, int n) {
	node->at.x += by.to[1].y + type.type + len + size + N + n + STEP;
	node->extra.depth = by.extra.depth;
}

// Not the comment of scale.

kernel void scale(global numeric *x, constant float2 *by, local numeric *tmp, numeric ctx) {
	tmp[0] = by->y * ctx;
	x[get_global_id(0)] *= tmp[0];
}

kernel void look(read_only image2d_t image, sampler_t s, global float *red) { *red = read_imagef(image, s, (int2)(0, 0)).x; }

kernel void nothing(void) {}
