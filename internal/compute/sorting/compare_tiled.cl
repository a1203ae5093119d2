// Sorts by comparison, for GPUs. Short rows share a tile. Longer ones are cut into tiles, which are then merged all at once.

// load_tile gives each of so many rows 2^levels entries, and pads them with entries that sort to the end.
INLINE void load_tile(local Tile *tile, ulong at, uint rows, uint cols, uint levels, SRC_PARAMS) {
	BITS key[8];
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) {
		uint row = k >> levels, col = k - (row << levels);
		key[j] = KEY(SRC(at + min(row, rows - 1) * cols + min(col, cols - 1))) | (col < cols ? 0 : ONES);
	}
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) set(tile, k, (Entry){key[j], k});
}

// compare_rows sorts the rows that fit a tile, if each is padded to 2^levels elements.
KERNEL void compare_rows(RESULT_PARAMS, ulong all_rows, uint cols, uint levels, SRC_PARAMS) {
	local Tile tile;
	ulong first = (ulong)get_group_id(0) * (TILE >> levels);
	uint rows = min(all_rows - first, (ulong)(TILE >> levels)), mask = (1 << levels) - 1;
	load_tile(&tile, first * cols, rows, cols, levels, SRC_ARGS);
	sort_tile(&tile, rows, levels, cols);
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
KERNEL void compare_tiles(global SRC_T *sorted, global ushort *places, int has_places, uint cols, uint tiles, SRC_PARAMS) {
	local Tile tile;
	uint id = get_group_id(0), start = id % tiles * TILE, size = min(cols - start, (uint)TILE), levels = 32 - clz(size - 1);
	ulong at = (ulong)(id / tiles) * cols + start;
	load_tile(&tile, at, 1, size, 31 - clz((uint)TILE), SRC_ARGS);
	sort_tile(&tile, 1, levels, size);
	SRC_T x[8];
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) x[j] = SRC(at + tile.places[cell(min(k, size - 1))]);
	UNROLL for (uint j = 0, k = get_local_id(0); j < 8; j++, k += GROUP) {
		if (k < size) sorted[at + k] = x[j];
		if (k < size && has_places) places[at + k] = tile.places[cell(k)];
	}
}

// count_before returns how many keys of the tile other come before one of the tile mine. The row's last element stands in for
// those that its last tile lacks.
INLINE uint count_before(global const SRC_T *row, uint cols, uint other, uint mine, BITS key) {
	uint at = other * TILE;
	BITS most = key - (other > mine);
	UNROLL for (uint step = TILE; step > 0; step /= 2) {
		uint half_step = max(step / 2, 1u);
		at += KEY(row[min(at + half_step, cols) - 1]) <= most ? half_step : 0;
	}
	return most <= key ? min(at, cols) - other * TILE : 0;
}

// compare_merge puts each element of the sorted tiles after those that come before it in any of them. It takes parts groups for
// each tile. A group has 2^levels elements, and the work-items that have the same one share out the other tiles.
KERNEL void compare_merge(RESULT_PARAMS, global const SRC_T *sorted, global const ushort *places, uint cols, uint tiles,
		uint parts, uint levels) {
	local uint counts[GROUP];
	uint id = get_group_id(0), me = get_local_id(0), row = id / parts / tiles, mine = id / parts % tiles;
	uint rank = (id % parts << levels) + (me & ((1 << levels) - 1)), col = mine * TILE + rank, count = 0;
	sorted += (ulong)row * cols;
	SRC_T x = sorted[min(col, cols - 1)];
	for (uint t = me >> levels; t < tiles - 1 && col < cols; t += GROUP >> levels)
		count += count_before(sorted, cols, t + (t >= mine), mine, KEY(x));
	counts[me] = count;
	SYNC();
	if (col >= cols || me >> levels) return;
	for (uint k = me; k < GROUP; k += 1 << levels) rank += counts[k];
	store(RESULT_ARGS, row, rank, x, has_indices ? mine * TILE + places[(ulong)row * cols + col] : 0);
}
