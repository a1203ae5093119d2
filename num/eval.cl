// Stores a source. A work-item takes RUN vectors, which lie a group apart.

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if GPU
#define LOAD(k) SRC_ALIGNED(k)
#define STORE(v, p) (*(global SRC_V *)(p) = (v))
#else
#define LOAD(k) SRC_VECTOR(k)
#define STORE(v, p) JOIN(vstore, SRC_LANES)(v, 0, p)
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void eval(global SRC_T *dst, long n, SRC_PARAMS) {
	long k = ((long)get_group_id(0) * GROUP * RUN + (long)get_local_id(0)) * SRC_LANES;
#if GPU
	if (k + (GROUP * (RUN - 1) + 1) * SRC_LANES <= n) {
		// dst may be an input, so the compiler would not move a load ahead of a store by itself.
		SRC_V v[RUN];
#pragma unroll
		for (int r = 0; r < RUN; r++)
			v[r] = LOAD(k + r * GROUP * SRC_LANES);
#pragma unroll
		for (int r = 0; r < RUN; r++)
			STORE(v[r], dst + k + r * GROUP * SRC_LANES);
		return;
	}
#endif
#pragma unroll 1
	for (int r = 0; r < RUN && k < n; r++, k += GROUP * SRC_LANES) {
		if (k + SRC_LANES <= n) {
			STORE(LOAD(k), dst + k);
			continue;
		}
		// The last elements go through the vector code too: a driver's scalar functions may round otherwise.
		const union { SRC_V all; SRC_T lane[SRC_LANES]; } last = {SRC_PARTIAL(k, n - k)};
		for (int j = 0; j < n - k; j++)
			dst[k + j] = last.lane[j];
	}
}
