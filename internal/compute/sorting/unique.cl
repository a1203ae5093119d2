// Finds the heads of one sorted row: the elements that differ from the one before them.

INLINE bool is_head(ulong k, ulong end, SRC_PARAMS) {
	ulong at = min(k, end - 1);
	return (k < end) & ((k == 0) | (KEY(SRC(at)) != KEY(SRC(at - (at > 0)))));
}

// unique_tally stores two numbers for each run: how many heads it has, and how far into the run the last one is.
KERNEL void unique_tally(global uint *tallies, RUN_PARAMS) {
	local uint tally[2];
	Run r = my_run(cols, runs, span);
	uint me = get_local_id(0), heads = 0, last = 0;
	if (me == 0) tally[0] = tally[1] = 0;
	SYNC();
	for (uint from = me; r.at + from < r.end; from += BATCH * GROUP) {
		UNROLL for (uint j = 0, k = from; j < BATCH; j++, k += GROUP) {
			bool head = is_head(r.at + k, r.end, SRC_ARGS);
			heads += head, last = head ? k : last;
		}
	}
	if (heads) atomic_add(&tally[0], heads), atomic_max(&tally[1], last);
	SYNC();
	if (me == 0) vstore2(vload2(0, tally), get_group_id(0), tallies);
}

// unique_store stores each head, and its distance from the next. For each run, earlier has two numbers: how many heads come
// before it, and where the last of those is. After them the kernel stores the number of all the heads.
KERNEL void unique_store(global SRC_T *values, global T *counts, int has_counts, global ulong *earlier, RUN_PARAMS) {
	local SUM cells[SCAN_CELLS], heads[BATCH * GROUP];
	Run r = my_run(cols, runs, span);
	uint me = get_local_id(0), id = get_group_id(0);
	ulong found = earlier[2 * id], last = earlier[2 * id + 1], stop = id == runs - 1 ? cols : earlier[2 * id + 2];
	for (; found < stop && r.at < r.end; r.at += BATCH * GROUP) {
		uint mine = 0;
		UNROLL for (uint j = 0; j < BATCH; j++) mine |= is_head(r.at + me * BATCH + j, r.end, SRC_ARGS) << j;
		SUM total, before = group_scan(popcount(mine), &total, cells);
		UNROLL for (uint j = 0; j < BATCH; j++) {
			if (mine >> j & 1) heads[before++] = r.at + me * BATCH + j;
		}
		SYNC();
		for (uint h = me; h < total; h += GROUP) {
			values[found + h] = SRC(heads[h]);
			if (has_counts && found + h > 0) counts[found + h - 1] = heads[h] - (h ? heads[h - 1] : last);
		}
		if (total) found += total, last = heads[total - 1];
	}
	if (id != runs - 1 || me != 0) return;
	if (has_counts) counts[found - 1] = cols - last;
	earlier[2 * runs] = found;
}
