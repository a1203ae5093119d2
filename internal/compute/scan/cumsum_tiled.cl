// Running sums of TERM(k), for GPUs: a work-group for each tile. STORE(k, sum, before) receives each running sum, and
// the one before it. ITEMS is odd, so that work-items which each walk through their own cells use different banks.

#define TILE (GROUP * ITEMS)

// load_tile puts the tile's terms in local memory, and returns the sum of the work-item's ITEMS neighbouring ones.
INLINE SUM load_tile(local SUM *tile, ulong at, uint size, PARAMS) {
	uint me = get_local_id(0);
	if (size == TILE) {
		SUM term[ITEMS];
		UNROLL for (uint j = 0; j < ITEMS; j++) term[j] = TERM(at + me + j * GROUP);
		UNROLL for (uint j = 0; j < ITEMS; j++) tile[me + j * GROUP] = term[j];
	} else {
		for (uint k = me; k < TILE; k += GROUP) tile[k] = k < size ? TERM(at + k) : NOTHING;
	}
	SYNC();
	SUM sum = NOTHING;
	UNROLL for (uint j = 0; j < ITEMS; j++) sum += tile[me * ITEMS + j];
	return sum;
}

// store_tile stores the running sums, given those of the earlier tiles and of the earlier work-items.
INLINE void store_tile(global DST_T *dst, ulong room, local SUM *tile, ulong at, uint size, SUM carry, SUM sum, PARAMS) {
	uint me = get_local_id(0);
	UNROLL for (uint j = 0; j < ITEMS; j++) tile[me * ITEMS + j] = sum += tile[me * ITEMS + j];
	SYNC();
	if (size == TILE) {
		UNROLL for (uint j = 0, k = me; j < ITEMS; j++, k += GROUP)
			STORE(at + me + j * GROUP, carry + tile[k], k ? carry + tile[k - 1] : carry);
	} else {
		for (uint k = me; k < size; k += GROUP) STORE(at + k, carry + tile[k], k ? carry + tile[k - 1] : carry);
	}
}

// cumsum_totals adds up each tile.
KERNEL void cumsum_totals(global SUM *totals, ulong n, PARAMS) {
	local SUM tile[TILE], cells[SCAN_CELLS];
	ulong at = (ulong)get_group_id(0) * TILE;
	SUM total;
	group_scan(load_tile(tile, at, min(n - at, (ulong)TILE), ARGS), &total, cells);
	if (get_local_id(0) == 0) totals[get_group_id(0)] = total;
}

// cumsum_store stores the running sums. totals has the running sum at the end of each tile.
KERNEL void cumsum_store(global DST_T *dst, ulong room, global const SUM *totals, ulong n, PARAMS) {
	local SUM tile[TILE], cells[SCAN_CELLS];
	ulong at = (ulong)get_group_id(0) * TILE;
	uint size = min(n - at, (ulong)TILE);
	SUM total, before = group_scan(load_tile(tile, at, size, ARGS), &total, cells);
	store_tile(dst, room, tile, at, size, at ? totals[get_group_id(0) - 1] : NOTHING, before, ARGS);
}
