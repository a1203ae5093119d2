// Kernels that reach a device's limits. CHAINS is the number of independent sums in a work-item, which hide the latency
// of one another; each takes STEPS multiply-adds in a round.

kernel void copy(global uint4 *to, global const uint4 *from) {
	size_t i = get_global_id(0);
	to[i] = from[i];
}

// An update in place is the faster on a CPU, where writing a line of the cache means reading it first.
kernel void update(global uint4 *x) {
	x[get_global_id(0)] += 1;
}

#define REPEAT(i, n) _Pragma("unroll") for (int i = 0; i < n; i++)

// With a below 1, each chain tends to b / (1 - a), so it neither overflows nor becomes subnormal.
#define ARITHMETIC(name, type) \
	kernel void name(global type *out, numeric a, numeric b, int rounds) { \
		type x[CHAINS], sum = 0; \
		REPEAT(c, CHAINS) x[c] = out[get_global_id(0)] + (numeric)c; \
		for (int i = 0; i < rounds; i++) { \
			REPEAT(step, STEPS) REPEAT(c, CHAINS) x[c] = x[c] * a + b; \
		} \
		REPEAT(c, CHAINS) sum += x[c]; \
		out[get_global_id(0)] = sum / (numeric)CHAINS; \
	}

// Vectors that are too narrow leave lanes idle, and ones too wide run out of registers, so two widths are tried.
ARITHMETIC(narrow, NARROW)
ARITHMETIC(wide, WIDE)
