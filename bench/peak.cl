// Kernels that reach a device's limits. REAL is the type that arithmetic is timed in, and CHAINS the number of
// independent sums in a work-item, which hide the latency of one another.

#define EACH_CHAIN(c) _Pragma("unroll") for (int c = 0; c < CHAINS; c++)

kernel void copy(global uint4 *to, global const uint4 *from) {
	size_t i = get_global_id(0);
	to[i] = from[i];
}

// An update in place is the faster on a CPU, where writing a line of the cache means reading it first.
kernel void update(global uint4 *x) {
	x[get_global_id(0)] += 1;
}

// Each chain tends to b / (1 - a), so it neither overflows nor becomes subnormal.
kernel void arithmetic(global REAL *out, numeric a, numeric b, int rounds) {
	REAL x[CHAINS];
	EACH_CHAIN(c) x[c] = out[get_global_id(0)] + (numeric)c;
	for (int i = 0; i < rounds; i++) {
		_Pragma("unroll") for (int j = 0; j < STEPS; j++)
			EACH_CHAIN(c) x[c] = x[c] * a + b;
	}
	REAL sum = 0;
	EACH_CHAIN(c) sum += x[c];
	out[get_global_id(0)] = sum / (numeric)CHAINS;
}
