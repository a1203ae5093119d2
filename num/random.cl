// Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Block b is the four words for the counter
// (low half of b, high half of b, NORMAL, 0) under the key (low half of the seed, high half). It gives PER elements.
// Each of the LANES lanes of a vector works on a block of its own.

#pragma clang diagnostic ignored "-Weverything"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define CONVERT(type, x) JOIN(convert_, type)(x)

#define PER (4 / WORDS)

// The words are kept in 64-bit lanes, where a CPU multiplies them in one instruction and need not shuffle.
static inline void philox(WIDE c[4], uint key0, uint key1) {
#pragma unroll
	for (int round = 0; round < 10; round++, key0 += 0x9E3779B9u, key1 += 0xBB67AE85u) {
		const WIDE p = (c[0] & 0xFFFFFFFFul) * 0xD2511F53ul, q = (c[2] & 0xFFFFFFFFul) * 0xCD9E8D57ul;
		c[0] = (q >> 32) ^ c[1] ^ (ulong)key0, c[1] = q;
		c[2] = (p >> 32) ^ c[3] ^ (ulong)key1, c[3] = p;
	}
#pragma unroll
	for (int j = 0; j < 4; j++)
		c[j] &= 0xFFFFFFFFul;
}

// uniform returns element j of the blocks. A float is a whole number times a power of two, so no device rounds it.
static inline V uniform(const WIDE c[4], int j) {
#if !FLOAT
	return CONVERT(V, WORDS == 1 ? c[j] : c[2 * j] | c[2 * j + 1] << 32);
#elif WORDS == 1
	return CONVERT(V, CONVERT(INT, c[j] >> 8)) * 0x1p-24f;
#else
	return CONVERT(V, CONVERT(INT, c[2 * j + 1] >> 1)) * 0x1p-31 + CONVERT(V, CONVERT(INT, (c[2 * j + 1] & 1) << 21 | c[2 * j] >> 11)) * 0x1p-53;
#endif
}

static inline void elements(const WIDE c[4], V x[PER]) {
#pragma unroll
	for (int j = 0; j < PER; j++)
		x[j] = uniform(c, j);
#if NORMAL
	// Box and Muller's transform. The radius takes a number in (0, 1], which is fine near zero, for the sake of the tails.
#pragma unroll
	for (int j = 0; j < PER; j += 2) {
#if WORDS == 1
		const V u = x[j] + (CONVERT(V, CONVERT(INT, c[j] & 0xFF)) + 0.5f) * 0x1p-32f;
#else
		const V u = x[j] + 0x1p-54;
#endif
		const V radius = sqrt(fabs(2 * log(u))), turn = 2 * x[j + 1];
		x[j] = radius * cospi(turn), x[j + 1] = radius * sinpi(turn);
	}
#endif
}

// A work-item takes RUN vectors of blocks, which lie a group apart.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void random(global T *dst, long n, ulong seed) {
	long block = ((long)get_group_id(0) * GROUP * RUN + (long)get_local_id(0)) * LANES;
#pragma unroll 1
	for (int r = 0; r < RUN && block * PER < n; r++, block += GROUP * LANES) {
		union { WIDE all; ulong lane[LANES]; } blocks;
		for (int l = 0; l < LANES; l++)
			blocks.lane[l] = block + l;
		WIDE c[4] = {blocks.all, blocks.all >> 32, (WIDE)(NORMAL), (WIDE)(0)};
		philox(c, seed, seed >> 32);
		union { V all[PER]; T lane[PER][LANES]; BLOCK block; } x;
		elements(c, x.all);

		const long at = block * PER;
		if (at + PER * LANES > n) {
#pragma unroll
			for (int k = 0; k < PER * LANES; k++)
				if (at + k < n)
					dst[at + k] = x.lane[k % PER][k / PER];
		} else {
#if GPU
			*(global BLOCK *)(dst + at) = x.block;
#else
#pragma unroll
			for (int k = 0; k < PER * LANES; k++)
				dst[at + k] = x.lane[k % PER][k / PER];
#endif
		}
	}
}
