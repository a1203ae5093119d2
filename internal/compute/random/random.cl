// Fills an array of T with the numbers of oclrun/random.h. One counter gives a BLOCK of PER elements, of WORDS 32-bit words each.
// Each of the LANES lanes of the vectors V and WIDE works on a block of its own.

#include <oclrun/random.h>

#if LANES == 1
#define FOR_LANES(name) name
#else
#define FOR_LANES(name) NAME(name, LANES)
#define DEFINE_FOR(lanes) OCLRUN_RANDOM(lanes)
DEFINE_FOR(LANES)
#endif

#define PER (4 / WORDS)
#define BITS(j) (WORDS == 1 ? c[j] : c[(j) * WORDS] | c[(j) * WORDS + WORDS - 1] << 32)

static inline void elements(const WIDE c[4], V x[PER]) {
#pragma unroll
	for (int j = 0; j < PER; j++)
#if FLOAT
		x[j] = NAME(oclrun_fraction_, V)(BITS(j));
#else
		x[j] = NAME(convert_, V)(BITS(j));
#endif
#if NORMAL
#pragma unroll
	for (int j = 0; j < PER; j += 2) {
		const V radius = NAME(oclrun_radius_, V)(BITS(j)), turn = 2 * x[j + 1];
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
		WIDE c[4];
		FOR_LANES(oclrun_block)(c, (WIDE)(seed), blocks.all, NORMAL);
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
