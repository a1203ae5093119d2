// Parameters whose layout only the compiler knows.
typedef struct { float mass; uchar tag; } inner;
typedef struct { int id; float3 speed; inner in; } particle;
typedef union { uint bits; float value; } word;

kernel void drift(global particle *p, particle by, global float3 *v, int2 range) {
	size_t i = get_global_id(0);
	p[i].id += by.id;
	p[i].speed += by.speed;
	p[i].in.mass *= by.in.mass;
	v[i] += (float3)(range.x, range.y, by.in.tag);
}

kernel void odd(global void *bytes, word w, global half *h, global const int *maybe, global bool *found) {
	((global uchar *)bytes)[0] = w.bits >> 24;
	vstore_half(2 * vload_half(0, h), 0, h);
	found[0] = maybe != 0;
}
