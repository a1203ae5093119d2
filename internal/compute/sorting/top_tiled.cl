// Finds the first few elements of a run without sorting it, for GPUs. The elements are dealt out to some lanes, and the least
// of each lane are sorted. That gives a bound which at least keep elements reach, and seldom many more. Only those are sorted.

// A column is the elements that lie a whole number of tiles apart. read_columns finds the least entry of each of the
// work-item's 8 columns, and the second least key.
INLINE void read_columns(Entry least[8], BITS second[8], Run r, SRC_PARAMS) {
	uint me = get_local_id(0);
	UNROLL for (uint j = 0; j < 8; j++) least[j] = (Entry)(ONES, me + j * GROUP), second[j] = ONES;
	for (uint from = 0; from < r.size; from += TILE) {
		BITS key[8];
		if (from + TILE <= r.size) {
			UNROLL for (uint j = 0; j < 8; j++) key[j] = KEY(SRC(r.start + from + me + j * GROUP));
		} else {
			UNROLL for (uint j = 0, k = from + me; j < 8; j++, k += GROUP)
				key[j] = KEY(SRC(r.start + min(k, r.size - 1))) | (k < r.size ? 0 : ONES);
		}
		UNROLL for (uint j = 0; j < 8; j++) {
			second[j] = min(second[j], max(KEY_IN(least[j]), key[j]));
			least[j] = either(key[j] < KEY_IN(least[j]), (Entry)(key[j], from + me + j * GROUP), least[j]);
		}
	}
}

// least_of_lanes leaves the least entry of each of 2^levels lanes in the tile.
INLINE void least_of_lanes(local Tile *tile, const Entry least[8], uint levels) {
	UNROLL for (uint j = 0; j < 8; j++) set(tile, get_local_id(0) + j * GROUP, least[j]);
	for (uint lanes = TILE / 2; lanes >> levels; lanes /= 2) {
		SYNC();
		for (uint k = get_local_id(0); k < lanes; k += GROUP) {
			Entry a = get(tile, k), b = get(tile, k + lanes);
			set(tile, k, either(follows(a, b), b, a));
		}
	}
}

INLINE void append(local Tile *tile, local uint *count, Entry e) {
	uint k = atomic_inc(count);
	if (k < TILE) set(tile, k, e);
}

// collect puts the entries that do not follow the bound in the tile, as far as they fit, and counts them all. It reads only those
// columns again that may have more than one.
INLINE void collect(local Tile *tile, local uint *count, Entry bound, const Entry least[8], const BITS second[8], Run r, SRC_PARAMS) {
	uint again = 0;
	UNROLL for (uint j = 0; j < 8; j++) {
		if (follows(least[j], bound)) continue;
		if (second[j] <= KEY_IN(bound)) again |= 1 << j;
		else append(tile, count, least[j]);
	}
	for (; again; again &= again - 1) {
		for (uint from = get_local_id(0) + (31 - clz(again & -again)) * GROUP; from < r.size; from += 8 * TILE) {
			Entry e[8];
			UNROLL for (uint j = 0, k = from; j < 8; j++, k += TILE) e[j] = (Entry)(KEY(SRC(r.start + (k < r.size ? k : from))), k);
			UNROLL for (uint j = 0; j < 8; j++) {
				if (PLACE_IN(e[j]) < r.size && !follows(e[j], bound)) append(tile, count, e[j]);
			}
		}
	}
}

KERNEL void top_of_runs(TOP_PARAMS) {
	local Tile tile;
	local uint count[1];
	Run r = top_run(cols, runs);
	uint me = get_local_id(0);
	Entry least[8];
	BITS second[8];
	read_columns(least, second, r, SRC_ARGS);
	uint levels = max(33 - clz(keep - 1), 5u), used = 1 << levels;
	least_of_lanes(&tile, least, levels);

	// If more entries reach a bound than the tile holds, those that it does hold give a tighter one.
	for (bool has_all = false;;) {
		sort_tile(&tile, 1, levels, used);
		if (has_all) break;
		Entry bound = get(&tile, keep - 1);
		if (me == 0) *count = 0;
		SYNC();
		collect(&tile, count, bound, least, second, r, SRC_ARGS);
		SYNC();
		has_all = *count <= TILE, used = min(*count, (uint)TILE), levels = 32 - clz(max(used, 8u) - 1);
		for (uint k = used + me; k < 1 << levels; k += GROUP) set(&tile, k, (Entry)(ONES, r.size + k));
	}
	for (uint k = me; k < keep; k += GROUP) store_top(TOP_ARGS, r, k, PLACE_IN(get(&tile, k)));
}
