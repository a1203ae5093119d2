// Bin b holds the elements from bounds[b] up to bounds[b + 1], and the last holds bounds[bins] too.

// bin_of guesses as if the bins were equal, and searches if that is wrong. So no rounding can misplace an element.
static inline uint bin_of(SRC_T x, global const SRC_T *bounds, uint bins, SRC_T least, float scale) {
	uint b = min(convert_uint_sat((float)((DISTANCE)x - (DISTANCE)least) * scale), bins - 1);
	if (bounds[b] <= x && x < bounds[b + 1]) return b;
	b = 0;
	for (uint left = bins; left > 1; left -= left / 2) b += bounds[b + left / 2] <= x ? left / 2 : 0;
	return b;
}

#if SERIAL
#define BATCH 1
#define COUNT(bin) (bin)++
#else
#define BATCH 8
#define COUNT(bin) atomic_inc(&(bin))
#endif

// histogram adds the group's run of span elements to counts. It counts in own first, if that has room for the bins.
kernel void histogram(global uint *counts, local uint *own, uint own_bins, global const SRC_T *bounds, uint bins, float scale,
                      ulong n, ulong span, SRC_PARAMS) {
	uint me = get_local_id(0), step = get_local_size(0);
	for (uint b = me; b < own_bins; b += step) own[b] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	SRC_T least = bounds[0], most = bounds[bins];
	ulong at = get_group_id(0) * span, end = min(n, at + span);
	for (at += me; at < end; at += BATCH * step) {
		SRC_T x[BATCH];
#pragma unroll
		for (uint j = 0; j < BATCH; j++) x[j] = SRC(min(at + j * step, end - 1));
#pragma unroll
		for (uint j = 0; j < BATCH; j++) {
			if (!(at + j * step < end && x[j] >= least && x[j] <= most)) continue;
			uint b = bin_of(x[j], bounds, bins, least, scale);
			if (own_bins) COUNT(own[b]);
			else atomic_inc(&counts[b]);
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint b = me; b < own_bins; b += step) {
		if (own[b]) atomic_add(&counts[b], own[b]);
	}
}
