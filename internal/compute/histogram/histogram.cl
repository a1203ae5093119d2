// Bin b holds the elements from bounds[b] up to bounds[b + 1], and the last holds bounds[bins] too. DISTANCE is a type in which
// one element can be subtracted from another.

// A device may treat subnormal floats as zero. So unless one float is plainly below another, they are compared as int
// keys. Both zeros have the key 0, and the keys of NaNs lie beyond those of the infinities.
#if SINGLE
static inline int key_of(float x) { return as_int(x) < 0 ? INT_MIN - as_int(x) : as_int(x); }
#define BELOW(a, b) ((a) < (b) || key_of(a) < key_of(b))
#define AT_MOST(a, b) ((a) < (b) || key_of(a) <= key_of(b))
#else
#define key_of(x) (x)
#define BELOW(a, b) ((a) < (b))
#define AT_MOST(a, b) ((a) <= (b))
#endif

// bin_of guesses as if the bins were equal, and searches if that bin and its neighbour are wrong. So rounding misplaces nothing.
static inline uint bin_of(SRC_T x, global const SRC_T *bounds, uint bins, SRC_T least, float scale) {
	uint b = min(convert_uint_sat((float)((DISTANCE)x - (DISTANCE)least) * scale), bins - 1);
	bool is_above = AT_MOST(bounds[b], x);
	if (is_above && BELOW(x, bounds[b + 1])) return b;
	b = is_above ? min(b + 1, bins - 1) : max(b, 1u) - 1;
	if (AT_MOST(bounds[b], x) && BELOW(x, bounds[b + 1])) return b;
	b = 0;
	for (uint left = bins; left > 1; left -= left / 2) b += key_of(bounds[b + left / 2]) <= key_of(x) ? left / 2 : 0;
	return b;
}

#if SERIAL
#define BATCH 1
#define COUNT(bin) (bin)++
#else
#define BATCH 8
#define COUNT(bin) atomic_inc(&(bin))
#endif

// add carries from a count's low word to its high one itself, since a device need not have 64-bit atomics.
static inline void add(global long *count, uint n) {
	global uint *words = (global uint *)count;
	if (atomic_add(words, n) > UINT_MAX - n) atomic_inc(words + 1);
}

// histogram adds the group's run of span elements to counts. It counts in own first, if that has room for the bins.
kernel void histogram(global long *counts, local uint *own, uint own_bins, global const SRC_T *bounds, uint bins, float scale,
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
			if (!(at + j * step < end && AT_MOST(least, x[j]) && AT_MOST(x[j], most))) continue;
			uint b = bin_of(x[j], bounds, bins, least, scale);
			if (own_bins) COUNT(own[b]);
			else add(&counts[b], 1);
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint b = me; b < own_bins; b += step) {
		if (own[b]) add(&counts[b], own[b]);
	}
}
