// A merge sort of a tile in local memory, for GPUs. A work-item sorts 8 neighbouring entries in registers, and then
// makes the 8 entries at those positions of each merge.

typedef struct { BITS keys[TILE]; uint places[TILE]; } Tile;

// cell returns where entry k lies, so that neighbouring work-items use different banks whether they take 1 entry each or 8.
static inline uint cell(uint k) { return k ^ (k >> 5 & 7); }

INLINE Entry get(local const Tile *tile, uint k) { return (Entry)(tile->keys[cell(k)], tile->places[cell(k)]); }

INLINE void set(local Tile *tile, uint k, Entry e) { tile->keys[cell(k)] = KEY_IN(e), tile->places[cell(k)] = PLACE_IN(e); }

INLINE Entry either(bool first, Entry a, Entry b) {
	return (Entry)(first ? KEY_IN(a) : KEY_IN(b), first ? PLACE_IN(a) : PLACE_IN(b));
}

INLINE void order(Entry e[8], uint i, uint j) {
	Entry a = e[i], b = e[j];
	e[i] = either(follows(a, b), b, a), e[j] = either(follows(a, b), a, b);
}

// sort_eight sorts each block of 2^levels entries by Batcher's network.
INLINE void sort_eight(Entry e[8], uint levels) {
	if (levels > 0) order(e, 0, 1), order(e, 2, 3), order(e, 4, 5), order(e, 6, 7);
	if (levels > 1) order(e, 0, 2), order(e, 1, 3), order(e, 4, 6), order(e, 5, 7), order(e, 1, 2), order(e, 5, 6);
	if (levels > 2) order(e, 0, 4), order(e, 1, 5), order(e, 2, 6), order(e, 3, 7), order(e, 2, 4), order(e, 3, 5);
	if (levels > 2) order(e, 1, 2), order(e, 3, 4), order(e, 5, 6);
}

// get_before returns entry k, or one that follows all others if k is the end of its run.
INLINE Entry get_before(local const Tile *tile, uint k, uint end) { return either(k < end, get(tile, k % TILE), (Entry)(ONES, ~0u)); }

// merge_eight finds the entries from at on, once the two runs of size entries there have been merged.
INLINE void merge_eight(Entry e[8], local const Tile *tile, uint at, uint size) {
	// A binary search finds the entries a and b that a serial merge would compare next. Their sum is known.
	uint middle = (at & -(2 * size)) + size, a = max(at, middle) - size, most = min(at, middle), sum = at + middle;
	while (a < most) {
		uint i = (a + most) / 2, x = cell(i), y = cell(sum - 1 - i);
		bool is_late = tile->keys[x] > tile->keys[y];
		if (tile->keys[x] == tile->keys[y]) is_late = tile->places[x] > tile->places[y];
		most = is_late ? i : most, a = is_late ? a : i + 1;
	}
	uint b = sum - a;
	Entry left = get_before(tile, a, middle), right = get_before(tile, b, middle + size);
	UNROLL for (uint j = 0; j < 8; j++) {
		bool second = follows(left, right);
		e[j] = either(second, right, left);
		a += !second, b += second;
		Entry next = get_before(tile, second ? b : a, second ? middle + size : middle);
		left = either(second, left, next), right = either(second, next, right);
	}
}

// sort_tile sorts so many blocks of 2^levels entries. Those of a block from used on must be in their final places already.
INLINE void sort_tile(local Tile *tile, uint blocks, uint levels, uint used) {
	uint at = 8 * get_local_id(0);
	bool has_work = at >> levels < blocks && (at & ((1 << levels) - 1)) < used;
	Entry e[8];
	SYNC();
	if (has_work) {
		UNROLL for (uint j = 0; j < 8; j++) e[j] = get(tile, at + j);
		sort_eight(e, levels);
	}
	for (uint size = 8;; size *= 2) {
		if (has_work) {
			UNROLL for (uint j = 0; j < 8; j++) set(tile, at + j, e[j]);
		}
		SYNC();
		if (size >> levels) break;
		if (has_work) merge_eight(e, tile, at, size);
		SYNC();
	}
}
