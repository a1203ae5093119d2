// Running sums of TERM(k), for CPUs: a work-item for each tile. The kernels are those of cumsum_tiled.cl.

#define SUM8 VECTOR(SUM, 8)

static inline SUM8 eight_terms(ulong k, PARAMS) {
	return (SUM8)(TERM(k), TERM(k + 1), TERM(k + 2), TERM(k + 3), TERM(k + 4), TERM(k + 5), TERM(k + 6), TERM(k + 7));
}

static inline SUM8 running_sums(SUM8 v) {
	SUM8 none = NOTHING;
	v += (SUM8)(none.s0, v.s012, none.s0, v.s456);
	v += (SUM8)(none.s01, v.s01, none.s01, v.s45);
	return v + (SUM8)(none.lo, v.s3333);
}

kernel void cumsum_totals(global SUM *totals, ulong n, PARAMS) {
	ulong k = get_global_id(0) * (ulong)TILE, end = min(n, k + TILE);
	SUM8 lanes = NOTHING;
	for (; k + 8 <= end; k += 8) lanes += eight_terms(k, ARGS);
	SUM sum = running_sums(lanes).s7;
	for (; k < end; k++) sum += TERM(k);
	totals[get_global_id(0)] = sum;
}

kernel void cumsum_store(global DST_T *dst, ulong room, global const SUM *totals, ulong n, PARAMS) {
	ulong k = get_global_id(0) * (ulong)TILE, end = min(n, k + TILE);
	SUM carry = k ? totals[get_global_id(0) - 1] : NOTHING, sum = NOTHING;
#if FILTER
	// Whether an element is kept is hard to predict, so each is written, and overwritten if it is not.
	ulong to = carry, stop = min(room, (ulong)totals[get_global_id(0)]);
	for (; to + 8 <= stop && k + 8 <= end; k += 8) { // the compiler can compute eight terms as a vector
		SUM kept[8];
		vstore8(eight_terms(k, ARGS), 0, kept);
#pragma unroll
		for (uint j = 0; j < 8; to += kept[j++]) dst[to] = SRC(k + j);
	}
	for (; to < stop && k < end; k++) {
		SUM kept = TERM(k);
		dst[to] = SRC(k);
		to += kept;
	}
#else
	for (; k + 8 <= end; k += 8) {
		SUM8 sums = running_sums(eight_terms(k, ARGS));
		SUM each[8];
		vstore8(carry + (sum + sums), 0, each);
		for (uint j = 0; j < 8; j++) dst[k + j] = each[j];
		sum += sums.s7;
	}
	for (; k < end; k++) dst[k] = carry + (sum += TERM(k));
#endif
}
