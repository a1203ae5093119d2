// Running sums in one pass over the data, for devices on which a work-group that has begun always goes on running.
//
// Groups post their tiles' totals in a table, and read those of the earlier tiles. They take tiles in the order in which
// they begin, so none waits for a group that has not. The totals are added in a fixed tree of GROUP branches, and not
// as they happen to arrive, so that floats round the same way every time.
//
// Word 0 of the table counts the tiles taken. A total has a word for each 32 of its bits, with POSTED above them.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define WORDS (sizeof(SUM) / 4)
#define POSTED (1ul << 32)
#define PREFETCH(p) __asm__ volatile("prefetch.global.L2 [%0];" :: "l"(p))

typedef union { SUM whole; uint word[2]; } Total;

static inline ulong peek(global ulong *word) {
#if PTX
	return *(volatile global ulong *)word;
#else
	return atom_add(word, 0);
#endif
}

static inline void post(global ulong *entry, SUM sum) {
	Total t = {sum};
	for (uint w = 0; w < WORDS; w++) atom_xchg(entry + w, POSTED | t.word[w]);
}

static inline SUM await(global ulong *entry) {
	Total t;
	ulong low, high;
	do low = peek(entry), high = WORDS == 1 ? low : peek(entry + 1);
	while (min(low, high) < POSTED);
	t.word[0] = low, t.word[1] = high;
	return t.whole;
}

// lookback posts a tile's total, and returns the sum of the earlier ones. The last tile under a node posts the node's total
// before it waits for anything further away, so the waits form no long chain.
static inline SUM lookback(global ulong *table, uint node, SUM total, local SUM *cells) {
	uint me = get_local_id(0), nodes = get_num_groups(0), last = 1; // whether the tile is the last under its node
	SUM carry = NOTHING;
	do {
		uint earlier = node % GROUP;
		if (last && me == 0) post(table + node * WORDS, total);
		SUM before = NOTHING;
		if (me < earlier) before = await(table + (node - earlier + me) * WORDS);
		group_scan(before, &before, cells);
		carry += before;
		total += before;
		last &= earlier == GROUP - 1;
		table += nodes * WORDS;
		nodes = (nodes + GROUP - 1) / GROUP;
		node /= GROUP;
	} while (node || last);
	return carry;
}

kernel void cumsum_clear(global ulong *table) { table[get_global_id(0)] = 0; }

KERNEL void cumsum_lookback(global DST_T *dst, global ulong *table, ulong n, PARAMS) {
	local SUM tile[TILE], cells[SCAN_CELLS];
	local uint taken;
	if (get_local_id(0) == 0) taken = atom_add(table, 1);
#if PTX
	// Groups begin nearly in order, so some group soon wants this tile. Fetching it hides the wait for the counter.
	const uint line = 128 / sizeof(SUM);
	for (uint j = get_local_id(0) * line; j < TILE; j += GROUP * line) {
		ulong k = get_group_id(0) * TILE + j;
		if (k < n) SRC_EACH(PREFETCH, k);
	}
#endif
	SYNC();
	ulong at = (ulong)taken * TILE;
	uint size = min(n - at, (ulong)TILE);
	SUM total, before = group_scan(load_tile(tile, at, size, ARGS), &total, cells);
	store_tile(dst, n, tile, at, size, lookback(table + 1, taken, total, cells), before, ARGS);
}
