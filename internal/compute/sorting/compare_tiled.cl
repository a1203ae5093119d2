// A bitonic sort of tiles in local memory, for GPUs. Each key goes with its place in the tile, which settles ties.
// A work-item takes 8 entries at a time, and makes up to three of the network's steps on them in registers.

typedef struct { BITS key; uint place; } Entry;
typedef struct { BITS keys[TILE]; uint places[TILE]; } Tile;

// cell returns where entry k lies, so that neighbouring work-items use different banks whichever 8 entries each takes.
static inline uint cell(uint k) { return k ^ (k >> 3 & 31); }

static inline bool follows(Entry a, Entry b) {
	if (sizeof(BITS) == 4) return upsample((uint)a.key, a.place) > upsample((uint)b.key, b.place);
	return (a.key > b.key) | ((a.key == b.key) & (a.place > b.place));
}

// exchange orders the entries that are distance apart. Bit j of down says that entry j is in a descending block.
INLINE void exchange(Entry e[8], uint distance, uint down) {
	UNROLL for (uint j = 0; j < 8; j++) {
		if (j & distance) continue;
		Entry a = e[j], b = e[j + distance];
		bool swap = follows(a, b) != (bool)(down >> j & 1);
		e[j].key = swap ? b.key : a.key, e[j].place = swap ? b.place : a.place;
		e[j + distance].key = swap ? a.key : b.key, e[j + distance].place = swap ? a.place : b.place;
	}
}

// sort_tile sorts each block of 2^levels among the first used entries.
INLINE void sort_tile(local Tile *tile, uint levels, uint used) {
	uint me = get_local_id(0);
	SYNC();
	for (uint level = 1, top = 1; level <= levels;) {
		// This trip makes the steps for the bits of an entry's number from low up to top.
		uint low = max(top, 3u) - 3, first = (me >> low << (low + 3)) | (me & ((1 << low) - 1));
		uint down = level == levels ? 0 : level == 1 ? 0xcc : level == 2 ? 0xf0 : -(first >> level & 1);
		if (8 * me < used) {
			Entry e[8];
			uint at[8];
			UNROLL for (uint j = 0; j < 8; j++) {
				at[j] = j == 0 ? cell(first) : j & (j - 1) ? at[j & (j - 1)] ^ cell((j & -j) << low) : at[0] ^ cell(j << low);
				e[j].key = tile->keys[at[j]], e[j].place = tile->places[at[j]];
			}
			if (top > 2) exchange(e, 4, down);
			if (top > 1) exchange(e, 2, down);
			exchange(e, 1, down);
			UNROLL for (uint j = 0; j < 8; j++) tile->keys[at[j]] = e[j].key, tile->places[at[j]] = e[j].place;
		}
		SYNC();
		top = low ? low : ++level;
	}
}

// load_tile gives each of so many rows 2^levels entries, and pads them with entries that sort to the end.
INLINE void load_tile(local Tile *tile, ulong at, uint rows, uint cols, uint levels, SRC_PARAMS) {
	BITS key[8];
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) {
		uint row = k >> levels, col = k - (row << levels);
		key[j] = KEY(SRC(at + min(row, rows - 1) * cols + min(col, cols - 1))) | (col < cols ? 0 : ONES);
	}
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) tile->keys[cell(k)] = key[j], tile->places[cell(k)] = k;
}

// compare_rows sorts the rows that fit a tile, if each is padded to 2^levels elements.
kernel TILED void compare_rows(RESULT_PARAMS, ulong all_rows, uint cols, uint levels, SRC_PARAMS) {
	local Tile tile;
	ulong first = (ulong)get_group_id(0) * (TILE >> levels);
	uint rows = min(all_rows - first, (ulong)(TILE >> levels)), mask = (1 << levels) - 1;
	load_tile(&tile, first * cols, rows, cols, levels, SRC_ARGS);
	sort_tile(&tile, levels, rows << levels);
	SRC_T x[8];
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) {
		bool is_wanted = has_values && k >> levels < rows && (k & mask) < keep;
		x[j] = is_wanted ? SRC(first * cols + ((k >> levels) * cols + (tile.places[cell(k)] & mask))) : 0;
	}
	barrier(CLK_GLOBAL_MEM_FENCE); // the results may replace the source
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) {
		if (k >> levels < rows) store(RESULT_ARGS, first + (k >> levels), k & mask, x[j], tile.places[cell(k)] & mask);
	}
}

// compare_tiles sorts each of the tiles that a longer row is cut into.
kernel TILED void compare_tiles(global SRC_T *sorted, global ushort *places, int has_places, uint cols, uint tiles, SRC_PARAMS) {
	local Tile tile;
	uint id = get_group_id(0), start = id % tiles * TILE, size = min(cols - start, (uint)TILE), levels = 32 - clz(size - 1);
	ulong at = (ulong)(id / tiles) * cols + start;
	load_tile(&tile, at, 1, size, 31 - clz((uint)TILE), SRC_ARGS);
	sort_tile(&tile, levels, 1 << levels);
	SRC_T x[8];
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) x[j] = SRC(at + tile.places[cell(min(k, size - 1))]);
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) {
		if (k < size) sorted[at + k] = x[j];
		if (k < size && has_places) places[at + k] = tile.places[cell(k)];
	}
}

// count_before returns how many keys come before one of the tile mine, in so many of the other tiles from first on. It searches
// them side by side, so that their reads overlap. The row's last element stands in for those that its last tile lacks.
INLINE uint count_before(global const SRC_T *row, uint cols, uint others, uint mine, BITS key, uint first, const uint ways) {
	uint start[8], at[8], count = 0;
	BITS most[8];
	UNROLL for (uint w = 0; w < ways; w++) {
		uint other = min(first + w, others - 1);
		at[w] = start[w] = (other + (other >= mine)) * TILE;
		most[w] = key - (other >= mine);
	}
	UNROLL for (uint step = TILE; step > 0; step /= 2) {
		uint half_step = max(step / 2, 1u);
		UNROLL for (uint w = 0; w < ways; w++) at[w] += KEY(row[min(at[w] + half_step, cols) - 1]) <= most[w] ? half_step : 0;
	}
	UNROLL for (uint w = 0; w < ways; w++) count += first + w < others && most[w] <= key ? min(at[w], cols) - start[w] : 0;
	return count;
}

// compare_merge puts each element of the sorted tiles after those that come before it in any of them. It takes so many groups for each.
kernel TILED void compare_merge(RESULT_PARAMS, global const SRC_T *sorted, global const ushort *places, uint cols, uint tiles, uint parts) {
	uint id = get_group_id(0), row = id / parts / tiles, mine = id / parts % tiles;
	uint rank = id % parts * GROUP + get_local_id(0), col = mine * TILE + rank;
	if (col >= cols || rank >= keep) return;
	sorted += (ulong)row * cols;
	SRC_T x = sorted[col];
	uint index = has_indices ? mine * TILE + places[(ulong)row * cols + col] : 0;
	if (tiles > 4) {
		for (uint first = 0; first < tiles - 1; first += 8) rank += count_before(sorted, cols, tiles - 1, mine, KEY(x), first, 8);
	} else {
		for (uint first = 0; first < tiles - 1; first++) rank += count_before(sorted, cols, tiles - 1, mine, KEY(x), first, 1);
	}
	store(RESULT_ARGS, row, rank, x, index);
}
